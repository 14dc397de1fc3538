// Reads the output of `iree-cpuinfo`.

#include "tools/import/Readers.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace mlir::halcfg {

using model::diagnostic;

ImportedDevice createCPU(const std::string &triple, const std::string &cpu, model::strings features,
                         const model::catalogue &profiles) {
  llvm::sort(features); // Disabled features sort last, so they take precedence.
  ImportedDevice device;
  device.set("id", "local");
  device.set("executable.backend", "llvm-cpu");
  device.set("executable.target_triple", triple);
  device.set("executable.cpu", cpu);
  device.set("executable.cpu_features", features);
  // A 32-bit Arm core without an FPU has no registers to pass floats in.
  if (triple.starts_with("armv") && llvm::is_contained(features, "-vfp2"))
    device.set("executable.float_abi", "soft");
  normalizeCPUNames(device, profiles);
  return device;
}

Result<ImportedDevice> readIREECPUInfo(const Source &source, ReaderContext context) {
  model::strings features;
  for (const StringRef line : getNonBlankLines(source)) {
    if (line.starts_with("#") || line.ends_with("iree-cpuinfo")) // A paste may include the command.
      continue;
    const auto [name, state] = llvm::getToken(line);
    if (!model::text::is_word(name, ".-") || (state.trim() != "0" && state.trim() != "1"))
      return diagnostic{locateSubstring(source, line), "expected a CPU feature, then 0 or 1",
                        "import reads /proc/cpuinfo, the output of iree-cpuinfo, Vulkan Profiles "
                        "JSON, an iree-compile command, MLIR with a target, or a .vmfb"};
    if (features.size() == kMaxImportedDeviceCount)
      return diagnostic{locateSubstring(source, line), "the report has more than " +
                                                           std::to_string(kMaxImportedDeviceCount) +
                                                           " features"};
    if (name != "lse128") // Only macOS sets it, and from FEAT_LSE2, which is a different feature.
      features.push_back((state.trim() == "1" ? "+" : "-") + name.str());
  }

  // The report names no architecture, so this selects one that has most of its feature names.
  const model::catalogue &profiles = context.profiles.get_catalogue();
  const model::backend *backend = profiles.find_backend("llvm-cpu");
  for (const model::architecture &arch :
       backend ? llvm::ArrayRef(backend->architectures) : llvm::ArrayRef<model::architecture>()) {
    const size_t knownCount = llvm::count_if(features, [&](const std::string &feature) {
      return arch.database->features.contains(model::feature_name(feature));
    });
    if (knownCount * 2 <= features.size())
      continue;
    // The report omits the features that every CPU of the architecture has.
    for (const std::string &name : arch.at_load ? arch.at_load->baseline : model::strings())
      features.push_back('+' + name);
    ImportedDevice cpu = createCPU(arch.name, arch.generic_cpus.front(), features, profiles);
    cpu.notes.emplace_back(
        "iree-cpuinfo names no core and only some features; the others are off.");
    cpu.table.where = source;
    return cpu;
  }
  return diagnostic{source, features.empty()
                                ? "there is nothing to import"
                                : "these are not the features of a known architecture"};
}

} // namespace mlir::halcfg
