// Translates the `/proc/cpuinfo` of a RISC-V CPU to LLVM's names.

#include "tools/import/ProcCPUInfo.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"
#include "llvm/TargetParser/Host.h"

using llvm::StringRef;

namespace mlir::halcfg {

/// Returns the extensions of an ISA string such as `rv64imafdc_zba`. LLVM's parser rejects many
/// strings that kernels print, such as `rv64imafdvcsu` and `rv64i2p0m2p0xv5-0p0`.
static NameSet splitISA(StringRef isa) {
  NameSet extensions;
  const auto [letters, longNames] = isa.substr(4).split('_');
  for (const char letter : letters.take_front(letters.find_first_of("sxz")))
    if (StringRef("imafdcbv").contains(letter))
      extensions.insert({letter});
    else if (letter == 'g')
      extensions.insert({"i", "m", "a", "f", "d"});
  static const llvm::Regex versionSuffix("[0-9]+p[0-9]+$");
  for (const StringRef name : llvm::split(longNames, '_'))
    if (name.size() > 1)
      extensions.insert(versionSuffix.sub("", name));
  return extensions;
}

/// Returns true if `v` may mean draft 0.7. A kernel that is too old to print the core's IDs does
/// not list multi-letter extensions either.
static bool mayHaveDraftVectors(const CPUInfoFields &fields, const RISCVTables &riscv) {
  return !fields.getFirst("isa").contains('_') ||
         llvm::is_contained(model::get_list(riscv.draftVectorCores, fields.getFirst("mvendorid")),
                            fields.getFirst("marchid"));
}

static std::string getCoreName(const CPUInfoFields &fields, const model::architecture &arch) {
  std::string uarch = fields.getFirst("uarch").str();
  const StringRef llvmName = llvm::sys::detail::getHostCPUNameForRISCV("uarch : " + uarch);
  if (isKnownCore(llvmName, arch))
    return llvmName.str();
  std::ranges::replace(uarch, ',', '-');
  return isKnownCore(uarch, arch) ? uarch : arch.generic_cpus.front();
}

CPUTarget readRISCVCores(const CPUInfoFields &fields, const model::architecture &arch,
                         const HardwareTables &tables) {
  CPUTarget target{arch.name, getCoreName(fields, arch)};
  if (target.cpu == "generic-rv64")
    target.parent = "rv64gc";
  NameSet listedExtensions = fields.getCommonNames("isa", splitISA);
  if (listedExtensions.contains("v") && mayHaveDraftVectors(fields, tables.riscv)) {
    std::erase_if(listedExtensions,
                  [](StringRef name) { return name == "v" || name.starts_with("zv"); });
    target.notes.emplace_back("v is left out, since it may be the draft 0.7 that IREE cannot use. "
                              "Add \"+v\" if the core has version 1.0.");
  }
  listedExtensions.insert_range(tables.riscv.baseExtensions);

  NameSet impliedExtensions;
  for (const auto &[extension, required] : tables.riscv.impliedExtensions)
    if (containsAll(listedExtensions, required))
      impliedExtensions.insert(extension);
  for (const std::string &extension : listedExtensions) {
    if (!arch.supports_feature(extension, target.cpu))
      continue;
    target.addFeature(extension, true);
    impliedExtensions.insert_range(model::get_list(arch.database->features, extension));
  }
  // No kernel prints the vector length, so the core keeps its `zvl` extensions.
  for (const std::string &extension : model::get_list(arch.database->cpus, target.cpu))
    if (!listedExtensions.contains(extension) && !impliedExtensions.contains(extension) &&
        !(extension.starts_with("zvl") && listedExtensions.contains("v")))
      target.addFeature(extension, false);
  return target;
}

} // namespace mlir::halcfg
