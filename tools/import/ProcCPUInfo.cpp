// Splits `/proc/cpuinfo` into fields, and selects the reader for their architecture.

#include "tools/import/ProcCPUInfo.h"

#include "halcfg/impl/resolve/cpu/triple.hpp"
#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace mlir::halcfg {

CPUInfoFields::CPUInfoFields(const Source &source) {
  for (const StringRef line : getNonBlankLines(source))
    if (const auto [key, text] = line.split(':'); line.contains(':'))
      values[key.trim().lower()].push_back(text.trim().lower());
}

NameSet CPUInfoFields::splitWords(StringRef text) {
  llvm::SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return {words.begin(), words.end()};
}

NameSet CPUInfoFields::getCommonNames(StringRef key, NameSet (&split)(StringRef)) const {
  NameSet commonNames = split(getFirst(key));
  for (const std::string &text : getValues(key)) {
    const NameSet coreNames = split(text);
    std::erase_if(commonNames, [&](const std::string &name) { return !coreNames.contains(name); });
  }
  return commonNames;
}

bool isProcCPUInfo(const Source &source) {
  return llvm::any_of(getNonBlankLines(source), [](StringRef line) {
    return line.contains(':') &&
           llvm::is_contained({"processor", "flags", "features", "isa", "bogomips", "vendor_id"},
                              line.split(':').first.trim().lower());
  });
}

Result<ImportedDevice> readProcCPUInfo(const Source &source, ReaderContext context) {
  const CPUInfoFields fields(source);
  const NameSet armFeatures = fields.getCommonNames("features");
  const struct {
    bool matches;
    const char *triple;
    CoreReader &readCores;
  } readers[] = {{fields.getCommonNames("flags").contains("lm"), "x86_64", readX86Cores},
                 {armFeatures.contains("asimd"), "aarch64", readAArch64Cores},
                 {containsAll(armFeatures, {"half", "edsp"}), "armv7a", readArm32Cores},
                 {fields.getFirst("isa").starts_with("rv64"), "riscv64", readRISCVCores},
                 {fields.getFirst("isa").starts_with("rv32"), "riscv32", readRISCVCores}};

  const model::backend *backend = context.profiles.find_backend("llvm-cpu");
  for (const auto &reader : readers) {
    const model::architecture *arch =
        reader.matches && backend ? find_architecture(*backend, reader.triple) : nullptr;
    if (!arch)
      continue;
    CPUTarget target = reader.readCores(fields, *arch, context.tables);
    ImportedDevice cpu = createCPU(target.triple, target.cpu, std::move(target.features),
                                   context.profiles.get_catalogue());
    cpu.parent = target.parent.empty() ? target.cpu : target.parent;
    cpu.notes = std::move(target.notes);
    cpu.table.where = source;
    return cpu;
  }
  return model::diagnostic{
      source, "this cpuinfo lists the features of no x86-64, AArch64, 32-bit Arm or RISC-V CPU",
      "import reads no other architecture, and needs the complete flags, Features or isa lines"};
}

} // namespace mlir::halcfg
