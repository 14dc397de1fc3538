#include "tools/support/ImportedDevice.h"

#include "halcfg/impl/resolve/cpu/triple.hpp"

namespace mlir::halcfg {

void normalizeCPUNames(ImportedDevice &device, const model::catalogue &profiles) {
  const model::value executable = device.table["executable"];
  const model::backend *backend = profiles.find_backend(executable["backend"].text);
  const model::architecture *architecture =
      backend ? find_architecture(*backend, executable["target_triple"].text) : nullptr;
  if (!architecture)
    return;
  if (executable["format"].text.ends_with("-unknown")) // IREE's format for a thumb triple.
    device.set("executable.format", model::value());
  const auto markUnchecked = [&](model::value &name) {
    name.unchecked = true;
    device.warnings.push_back("halcfg does not know " + model::text::quote(name.text) +
                              ", and passes it on unchecked");
  };

  model::value cpu =
      executable["cpu"].text.empty() ? model::value::string("generic") : executable["cpu"];
  if (cpu.text != "host" && !architecture->database->cpus.contains(cpu.text))
    markUnchecked(cpu);
  std::vector<model::value> features;
  for (model::value feature : executable["cpu_features"].items()) {
    const std::string_view name = model::feature_name(feature.text);
    if (!architecture->supports_feature(name, cpu.text) &&
        (feature.text.starts_with('-') || architecture->is_retired(name)))
      continue;
    if (!architecture->supports_feature(name, cpu.text))
      markUnchecked(feature);
    features.push_back(std::move(feature));
  }
  device.set("executable.cpu", std::move(cpu));
  device.set("executable.cpu_features", features);
}

} // namespace mlir::halcfg
