// The named devices of one program.
#pragma once

#include "halcfg/device.hpp"

namespace halcfg {

struct program {
  struct named_device {
    /// The symbol of the device's global.
    std::string name;
    halcfg::device device;
    /// The driver's path for the device, such as `GPU-6d657361...`; empty to use the ordinal.
    std::string path = {};
  };

  /// An entry of `stream.topology`, which says how the device `from` accesses the memory of `to`.
  struct link {
    std::string from;
    std::string to;
    bool unified_memory = false;
    bool transparent_access = false;
  };

  /// The devices in source order.
  std::vector<named_device> devices;
  std::string default_device;
  /// The merged options of all the devices; the machine's own options override them.
  value options;
  std::vector<link> links;
  /// The location of the definition of the machine, or of the only device.
  location where = {};
  /// The machine's own `run` table, which overrides those of its devices.
  value run = {};

  /// Returns whether `execution-model` is one of IREE's inline models, which cannot query a device.
  bool has_inline_execution_model() const {
    return options["execution-model"].text.starts_with("inline");
  }
};

/// Returns the program whose only device is `root`.
inline program program_of(const device &root) {
  return {{{"__device_0", root}}, "__device_0", root.get_options(), {}, root.where};
}

inline std::vector<const device *> get_devices(const program &source) {
  std::vector<const device *> devices;
  devices.reserve(source.devices.size());
  for (const program::named_device &entry : source.devices)
    devices.push_back(&entry.device);
  return devices;
}

} // namespace halcfg
