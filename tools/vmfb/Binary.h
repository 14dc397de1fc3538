#ifndef HALCFG_TOOLS_VMFB_BINARY_H
#define HALCFG_TOOLS_VMFB_BINARY_H

#include "tools/vmfb/Container.h"

#include <array>
#include <set>

namespace mlir::halcfg {

/// The maximum requirements of a set of GPU kernels, as their code declares them.
struct KernelRequirements {
  /// For SPIR-V, as a target's features are written: `spirv:v1.3`, `cap:Float16`, `ext:...`.
  std::set<std::string> features = {};
  std::array<int64_t, 3> workgroupSize = {1, 1, 1};
  int64_t threadCount = 1;
  int64_t workgroupBytes = 0;
  /// The subgroup size that each Vulkan pipeline requires; 0 for one that takes the default.
  std::set<int64_t> subgroupSizes = {};
  /// Cooperative matrix products, named as intrinsics without a vendor: `F32_16x16x16_F16`.
  std::set<std::string> matrixProducts = {};

  void add(const KernelRequirements &other);
};

/// One executable, as its header describes it.
struct Binary {
  /// The compiler backend that produced it.
  std::string backend;
  /// LLVM's name for it: `x86_64`, `sm_80`, `gfx942:xnack-`. Empty if the header omits it.
  std::string architecture = {};
  /// Set only if all of the code could be read.
  std::optional<KernelRequirements> requirements = {};
  /// The versions of the binary formats that have changed between releases of IREE.
  Versions versions = {};
  Container::Segment segment = {};
  /// For AMD GPUs, the value of `--iree-rocm-container-type`: `hip`, `amdgpu` or `hsaco`.
  llvm::StringRef containerType = {};
};

/// Returns the executables among the segments of `container`.
Result<std::vector<Binary>> readBinaries(const Container &container);

/// Returns the requirements of a SPIR-V module, or std::nullopt if `bytes` is not a complete one.
std::optional<KernelRequirements> readSPIRV(llvm::StringRef bytes);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_VMFB_BINARY_H
