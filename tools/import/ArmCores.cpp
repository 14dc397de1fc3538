// Translates the `/proc/cpuinfo` of an Arm CPU to LLVM's names.

#include "tools/import/ProcCPUInfo.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/TargetParser/Host.h"

using llvm::is_contained;
using llvm::StringRef;

namespace mlir::halcfg {

/// Returns LLVM's names for the known cores in `fields`. The last is the core to tune for.
static std::vector<StringRef> getCoreNames(const CPUInfoFields &fields,
                                           const model::architecture &arch, const ArmTables &arm) {
  llvm::SetVector<StringRef, std::vector<StringRef>> uniqueNames;
  for (const auto &[implementer, variant, part] :
       llvm::zip(fields.getValues("cpu implementer"), fields.getValues("cpu variant"),
                 fields.getValues("cpu part"))) {
    const StringRef name = llvm::sys::detail::getHostCPUNameForARM(
        llvm::formatv("CPU implementer : {0}\nCPU variant : {1}\nCPU part : {2}\n", implementer,
                      variant, part)
            .str());
    if (isKnownCore(name, arch))
      uniqueNames.insert(name);
  }
  std::vector<StringRef> names = uniqueNames.takeVector();
  std::ranges::stable_partition(
      names, [&](StringRef name) { return is_contained(arm.efficiencyCores, name); });
  return names;
}

CPUTarget readAArch64Cores(const CPUInfoFields &fields, const model::architecture &arch,
                           const HardwareTables &tables) {
  const NameSet hwcaps = fields.getCommonNames("features");
  const std::vector<StringRef> cores = getCoreNames(fields, arch, tables.arm);
  CPUTarget target{arch.name, cores.empty() ? "generic" : cores.back().str()};
  for (const auto &[feature, required] : tables.arm.aarch64Features)
    target.addFeature(feature, containsAll(hwcaps, required));
  if (cores.size() <= 1)
    return target;

  target.notes.push_back("Its cores: " + llvm::join(cores, ", ") + '.');
  for (const StringRef core : cores) {
    const model::strings &coreFeatures = model::get_list(arch.database->cpus, core);
    for (const std::string &feature : tables.arm.unreliableFeatures) {
      if (!is_contained(coreFeatures, "v8a") || is_contained(coreFeatures, feature) ||
          !is_contained(target.features, '+' + feature))
        continue;
      target.addFeature(feature, false);
      target.notes.push_back(feature + " is listed, but " + core.str() + " lacks it.");
    }
  }
  return target;
}

CPUTarget readArm32Cores(const CPUInfoFields &fields, const model::architecture &arch,
                         const HardwareTables &tables) {
  // Linux reports architecture 7 for an ARM1176. Only the CPU's name has the correct version.
  const StringRef version = fields.getFirst("cpu architecture");
  const bool hasV6Name = fields.getFirst("model name").starts_with("armv6") ||
                         fields.getFirst("processor").starts_with("armv6");
  const bool isV6 = hasV6Name || version.starts_with("6");
  const bool isV7 = is_contained({"7", "8", "aarch64"}, version);

  // IREE prints a warning for every kernel if a 32-bit CPU is not generic.
  CPUTarget target{isV6 ? "armv6" : isV7 ? "armv7a" : "armv5te", "generic"};
  if (const std::vector<StringRef> cores = getCoreNames(fields, arch, tables.arm); !cores.empty()) {
    target.parent = cores.back();
    target.notes.push_back("Its cores: " + llvm::join(cores, ", ") + '.');
  }
  const NameSet hwcaps = fields.getCommonNames("features");
  for (const auto &[feature, required] : tables.arm.arm32Features)
    target.addFeature(feature, containsAll(hwcaps, required));
  // NEON implies VFPv3 with all 32 registers, which old kernels do not list with it.
  const bool hasNEON = hwcaps.contains("neon"), hasD32 = hasNEON || hwcaps.contains("vfpd32");
  const bool hasV3 = hasNEON || hwcaps.contains("vfpv3") || hwcaps.contains("vfpv3d16");
  target.addFeature("vfp3d16sp", hasV3);
  target.addFeature(hasD32 ? "vfp3" : "vfp3d16", hasV3);
  target.addFeature(hasD32 ? "vfp4" : "vfp4d16", hwcaps.contains("vfpv4"));
  target.addFeature("d32", hasD32);
  if (hwcaps.contains("crc32"))
    target.notes.emplace_back("This is a 64-bit core, as a 32-bit system sees it.");
  return target;
}

} // namespace mlir::halcfg
