#include "tools/import/HardwareTables.h"

#include "tools/support/InputFile.h"

#include "halcfg/impl/catalogue/data_file.hpp"
#include "halcfg/impl/schema/suggest.hpp"

namespace mlir::halcfg {
namespace {

using model::value;

/// A key of a TOML table, and the member of a record that receives its value.
template <class T> struct Field {
  const char *key;
  T &member;
  /// A required list must not be empty either.
  bool isRequired = true;
};

class RecordReader {
public:
  template <class... T> void readDataFile(const std::string &path, Field<T>... fields) {
    const Result<Buffer> file = readFile(path);
    const Result<value> root =
        file ? model::parse_data_file({path, (*file)->getBuffer().str()}) : file.errors();
    errors.add(root.errors());
    if (root)
      readRecord(*root, fields...);
  }

  model::diagnostics errors;

private:
  bool checkKind(const value &item, value::kind expected, const char *description) {
    if (!item.is(expected))
      errors.add(
          {item.where, model::text::concat({"expected ", description, ", not ", to_string(item)})});
    return item.is(expected);
  }

  template <class... T> void readRecord(const value &table, Field<T>... fields) {
    if (!checkKind(table, value::kind::table, "a table"))
      return;
    const model::strings keys{fields.key...};
    for (const value &entry : table.entries())
      if (!model::text::contains(keys, entry.key))
        errors.add(
            {entry.key_location(), "unknown key " + entry.key, model::suggest(entry.key, keys)});
    (readField(table, fields), ...);
  }

  template <class T> void readField(const value &table, Field<T> field) {
    if (!table[field.key].items().empty())
      readValue(table[field.key], field.member);
    else if (field.isRequired)
      errors.add({table.where, std::string(field.key) + " is missing or empty"});
  }

  void readValue(const value &item, std::string &text) {
    if (checkKind(item, value::kind::string, "a string"))
      text = item.text;
  }

  void readValue(const value &item, int64_t &number) {
    if (checkKind(item, value::kind::integer, "an integer"))
      number = item.integer;
  }

  template <class T> void readValue(const value &list, std::vector<T> &elements) {
    for (const value &item : list.items())
      readValue(item, elements.emplace_back());
  }

  template <class T> void readValue(const value &table, NameMap<T> &map) {
    if (checkKind(table, value::kind::table, "a table"))
      for (const value &entry : table.entries())
        readValue(entry, map[entry.key]);
  }

  void readValue(const value &table, X86Tables::Core &core) {
    readRecord(table, Field{"name", core.name}, Field{"family", core.family},
               Field{"models", core.models, /*isRequired=*/false},
               Field{"flag", core.flag, /*isRequired=*/false});
  }

  void readValue(const value &table, VulkanTables::FeatureMapping &mapping) {
    readRecord(table, Field{"item", mapping.item},
               Field{"feature", mapping.feature, /*isRequired=*/false});
  }

  void readValue(const value &table, VulkanTables::Limit &limit) {
    readRecord(table, Field{"key", limit.key}, Field{"property", limit.property},
               Field{"minimum", limit.minimum});
  }
};

} // namespace

Result<HardwareTables> readHardwareTables(const std::string &configsDirectory) {
  const std::string directory = configsDirectory + "/import/";
  HardwareTables tables;
  auto &[arm, riscv, x86, gpu, vulkan] = tables;
  RecordReader reader;
  reader.readDataFile(directory + "arm.toml", Field{"efficiency_cores", arm.efficiencyCores},
                      Field{"unreliable_features", arm.unreliableFeatures},
                      Field{"aarch64_features", arm.aarch64Features},
                      Field{"arm32_features", arm.arm32Features});
  reader.readDataFile(directory + "riscv.toml", Field{"base_extensions", riscv.baseExtensions},
                      Field{"implied_extensions", riscv.impliedExtensions},
                      Field{"draft_vector_cores", riscv.draftVectorCores});
  reader.readDataFile(directory + "x86.toml", Field{"feature_flags", x86.featureFlags},
                      Field{"cores", x86.cores});
  reader.readDataFile(directory + "gpu.toml",
                      Field{"cuda_workgroup_memory_bytes", gpu.cudaWorkgroupMemoryBytes},
                      Field{"intrinsic_ptx_levels", gpu.intrinsicPTXLevels},
                      Field{"amd_generations", gpu.amdGenerations});
  reader.readDataFile(directory + "vulkan.toml", Field{"runtime_features", vulkan.runtimeFeatures},
                      Field{"compute", vulkan.compute}, Field{"storage", vulkan.storage},
                      Field{"subgroup", vulkan.subgroup}, Field{"dot", vulkan.dot},
                      Field{"capabilities", vulkan.capabilities}, Field{"limits", vulkan.limits},
                      Field{"mask_bits", vulkan.maskBits},
                      Field{"required_since", vulkan.requiredSince});
  if (!reader.errors.empty())
    return reader.errors;
  return tables;
}

} // namespace mlir::halcfg
