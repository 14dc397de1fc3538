// Records for the files of configs/import/, whose comments describe each field.

#ifndef HALCFG_TOOLS_IMPORT_HARDWARETABLES_H
#define HALCFG_TOOLS_IMPORT_HARDWARETABLES_H

#include "tools/support/Result.h"

#include <map>

namespace mlir::halcfg {

template <class T> using NameMap = std::map<std::string, T, std::less<>>;

struct ArmTables {
  model::strings efficiencyCores, unreliableFeatures;
  NameMap<model::strings> aarch64Features, arm32Features;
};

struct RISCVTables {
  model::strings baseExtensions;
  NameMap<model::strings> impliedExtensions, draftVectorCores;
};

struct X86Tables {
  struct Core {
    std::string name, flag;
    int64_t family = 0;
    std::vector<int64_t> models;
  };

  NameMap<std::string> featureFlags;
  NameMap<std::vector<Core>> cores;
};

struct GPUTables {
  int64_t cudaWorkgroupMemoryBytes = 0;
  NameMap<std::string> intrinsicPTXLevels, amdGenerations;
};

struct VulkanTables {
  struct FeatureMapping {
    std::string item, feature;
  };
  struct Limit {
    std::string key, property;
    std::vector<int64_t> minimum;
  };

  model::strings runtimeFeatures;
  std::vector<FeatureMapping> compute, storage, subgroup, dot, capabilities;
  std::vector<Limit> limits;
  NameMap<NameMap<int64_t>> maskBits;
  NameMap<int64_t> requiredSince;
};

struct HardwareTables {
  ArmTables arm;
  RISCVTables riscv;
  X86Tables x86;
  GPUTables gpu;
  VulkanTables vulkan;
};

/// Reads the `import` directory of `configsDirectory`. An unknown key, a missing key or a value of
/// the wrong type is an error with its location.
Result<HardwareTables> readHardwareTables(const std::string &configsDirectory);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IMPORT_HARDWARETABLES_H
