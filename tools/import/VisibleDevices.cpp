// Interprets the environment variables with which CUDA and ROCm hide GPUs from a program.

#include "tools/import/Readers.h"

#include "llvm/ADT/SetVector.h"

using llvm::StringRef;

namespace mlir::halcfg {

Result<GPUs> selectVisibleGPUs(const GPUs &gpus, StringRef list, VisibilityRules rules) {
  llvm::SetVector<size_t> indices;
  bool usesIndex = false;
  for (const StringRef item : model::text::split(list, ',')) {
    const auto matchesPath = [&](const ImportedDevice &gpu) {
      return StringRef(gpu.path).starts_with(item);
    };
    size_t index = gpus.size();
    if (llvm::to_integer(item, index, 10))
      usesIndex |= index < gpus.size();
    else if (llvm::count_if(gpus, matchesPath) == 1)
      index = llvm::find_if(gpus, matchesPath) - gpus.begin();
    if (index >= gpus.size() && (item.starts_with("MIG-") || item.starts_with("GPU-")) &&
        !gpus.empty()) {
      // `item` is a MIG partition, or a UUID that is not in the report.
      if (!areIdentical(gpus))
        return makeError(item +
                         " matches no UUID in the report, whose GPUs are of different models");
      if (!indices.empty())
        break;
      GPUs visible{gpus[0]};
      visible[0].path.clear();
      return visible;
    }
    if (index >= gpus.size() || (!indices.insert(index) && !rules.skipsDuplicates))
      break;
  }
  // The order does not matter if all the GPUs are visible, since each is then opened by its path.
  if (usesIndex && !rules.hasReportOrder && !areIdentical(gpus) && indices.size() < gpus.size())
    return makeError("CUDA numbers GPUs of different models fastest first, and nvidia-smi "
                     "does not; list UUIDs, or set CUDA_DEVICE_ORDER=PCI_BUS_ID");
  const auto visible = llvm::map_range(indices, [&](size_t index) { return gpus[index]; });
  return GPUs(visible.begin(), visible.end());
}

} // namespace mlir::halcfg
