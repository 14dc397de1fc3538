// Readers of vendors' reports. They accept any text of up to `kMaxReportBytes`, and neither open a
// file nor start a program.

#ifndef HALCFG_TOOLS_IMPORT_READERS_H
#define HALCFG_TOOLS_IMPORT_READERS_H

#include "tools/import/HardwareTables.h"
#include "tools/support/ImportedDevice.h"
#include "tools/support/Source.h"

namespace mlir::halcfg {

/// The data that readers look names up in.
struct ReaderContext {
  model::library &profiles;
  const HardwareTables &tables;
};

/// Reads the profile `profileName` of a Vulkan Profiles file, or all profiles if that is empty.
Result<std::vector<NamedImportedDevice>>
readVulkanProfiles(const Source &source, llvm::StringRef profileName, ReaderContext context);

/// Reads the output of `iree-cpuinfo`.
Result<ImportedDevice> readIREECPUInfo(const Source &source, ReaderContext context);

/// Reads Linux's `/proc/cpuinfo`. The features that all cores list are enabled, and the other
/// features that Linux has a name for are disabled.
Result<ImportedDevice> readProcCPUInfo(const Source &source, ReaderContext context);
bool isProcCPUInfo(const Source &source);

/// The GPUs in a vendor's report, in its order.
using GPUs = std::vector<ImportedDevice>;

/// Reads `nvidia-smi --query-gpu=name,compute_cap,driver_version,uuid --format=csv,noheader`.
Result<GPUs> readNvidiaSMI(const Source &source, ReaderContext context);

/// Reads the same query without `compute_cap`, which driver 470 lacks. It identifies GPUs by name.
Result<GPUs> readOldNvidiaSMI(const Source &source, ReaderContext context);

/// Reads the output of `rocminfo`.
Result<GPUs> readROCmInfo(const Source &source, ReaderContext context);

/// Reads the output of `amd-smi static --asic --json`.
Result<GPUs> readAMDSMI(const Source &source, ReaderContext context);

/// How a vendor's runtime interprets a list of visible devices.
struct VisibilityRules {
  /// A repeated GPU is skipped. Otherwise it ends the list.
  bool skipsDuplicates = false;
  /// The runtime numbers the GPUs as the report does.
  bool hasReportOrder = true;
};

/// Returns the `gpus` that `list`, the value of a variable such as `CUDA_VISIBLE_DEVICES`, selects,
/// in its order. `list` has indices and prefixes of paths, and ends at the first item that is
/// neither. Fails if the report does not determine which GPUs those are.
///
///     selectVisibleGPUs({a, b, c}, "2,0,-1,1") == GPUs{c, a}
Result<GPUs> selectVisibleGPUs(const GPUs &gpus, llvm::StringRef list, VisibilityRules rules = {});

/// Returns true if all `gpus` have the same profile.
inline bool areIdentical(const GPUs &gpus) {
  return std::ranges::adjacent_find(gpus, std::not_equal_to(), &ImportedDevice::table) ==
         gpus.end();
}

/// Returns a CPU with the signed `features`. Disabling a feature disables all that depend on it.
ImportedDevice createCPU(const std::string &triple, const std::string &cpu, model::strings features,
                         const model::catalogue &profiles);

/// Converts the modes of an AMD target ID to features: `sramecc+:xnack-` to `+sramecc`, `-xnack`.
model::strings parseAMDModes(llvm::StringRef modeList);

struct Product {
  model::device device;
  /// False for a related product, such as "RTX 4070" for an "RTX 4070 Ti", whose `chip` differs.
  bool isExact;
};

/// Returns the shipped profile whose name is `prefix` followed by some words of `name`, a vendor's
/// name for a GPU. Falls back to the match in `detect.products` of `backend`.
std::optional<Product> findProductOrFamily(llvm::StringRef name, llvm::StringRef prefix,
                                           const model::backend &backend, model::library &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IMPORT_READERS_H
