// Translates the `/proc/cpuinfo` of an x86-64 CPU to LLVM's names.

#include "tools/import/ProcCPUInfo.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace mlir::halcfg {

static std::optional<std::string> findCoreName(const CPUInfoFields &fields, const NameSet &flags,
                                               const X86Tables &x86) {
  unsigned family = 0, modelNumber = 0;
  const auto vendor = x86.cores.find(fields.getFirst("vendor_id"));
  if (vendor == x86.cores.end() || fields.getFirst("cpu family").getAsInteger(10, family) ||
      fields.getFirst("model").getAsInteger(10, modelNumber))
    return std::nullopt;
  for (const X86Tables::Core &core : vendor->second)
    if (core.family == family && (core.flag.empty() || flags.contains(core.flag)) &&
        (core.models.empty() || llvm::is_contained(core.models, modelNumber)))
      return core.name;
  return std::nullopt;
}

static std::string removePunctuation(std::string name) {
  std::erase_if(name, std::not_fn(llvm::isAlnum));
  return name;
}

CPUTarget readX86Cores(const CPUInfoFields &fields, const model::architecture &arch,
                       const HardwareTables &tables) {
  const NameSet flags = fields.getCommonNames("flags");
  CPUTarget target{arch.name,
                   findCoreName(fields, flags, tables.x86).value_or(arch.generic_cpus.front())};

  NameSet listedFeatures, instructionSets;
  for (const std::string &flag : flags)
    listedFeatures.insert(removePunctuation(flag));
  for (const auto &[feature, flag] : tables.x86.featureFlags)
    if (flags.contains(flag))
      listedFeatures.insert(removePunctuation(feature));
  // A feature that is in no CPU's list is a tuning hint, not an instruction set.
  for (const auto &[cpu, features] : arch.database->cpus)
    instructionSets.insert_range(features);
  for (const std::string &feature : instructionSets)
    target.addFeature(feature, listedFeatures.contains(removePunctuation(feature)));
  return target;
}

} // namespace mlir::halcfg
