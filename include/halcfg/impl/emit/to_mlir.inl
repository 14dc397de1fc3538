// Definitions for to_mlir.hpp.
#pragma once

#include "halcfg/impl/schema/print.hpp"

namespace halcfg {

HALCFG_INLINE std::string to_mlir(const device_target &target) {
  using namespace detail;
  strings executables;
  for (const executable_target &executable : target.executables)
    executables.push_back(
        print_executable(executable.get_table(), executable.get_backend().executable));
  return concat({"#hal.device.target<", quote_mlir(target.id), ", ",
                 target.config.entries().empty() ? "" : print_dictionary(target.config, {}) + ", ",
                 "[", join(executables, ", "), "]> : !hal.device"});
}

HALCFG_INLINE std::string to_mlir(const device &root) {
  strings targets;
  for (const device_target &target : get_targets(root))
    targets.push_back(to_mlir(target));
  if (targets.size() == 1)
    return targets[0];
  return "#hal.device.select<[" + text::join(targets, ", ") + "]> : !hal.device";
}

HALCFG_INLINE std::string to_mlir(const std::vector<program::link> &links) {
  using namespace detail;
  strings entries;
  for (const program::link &link : links) {
    strings flags;
    if (link.unified_memory)
      flags.emplace_back("unified_memory = true");
    if (link.transparent_access)
      flags.emplace_back("transparent_access = true");
    entries.push_back(concat({"(@", print_name(link.from), " -> @", print_name(link.to), " = {",
                              join(flags, ", "), "})"}));
  }
  return "#hal.device.topology<links = [" + join(entries, ", ") + "]>";
}

HALCFG_INLINE std::string to_mlir(const program &source) {
  using namespace detail;
  strings devices;
  for (const program::named_device &entry : source.devices)
    devices.push_back(print_name(entry.name) + " = " + to_mlir(entry.device));
  return concat({"{hal.device.default = ", quote_mlir(source.default_device),
                 ", hal.device.targets = {", join(devices, ", "), "}",
                 source.links.empty() ? "" : ", stream.topology = " + to_mlir(source.links), "}"});
}

} // namespace halcfg
