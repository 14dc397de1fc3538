// A reason why code may not run on a device.
#pragma once

#include <string>

namespace halcfg {

struct obstacle {
  /// The property in which the code and the device are incompatible.
  enum class kind {
    runtime_device,
    backend,
    platform,
    architecture,
    format,
    system,
    cpu_features,
    vector_length,
    compute_capability,
    variants,
    driver,
    /// The binaries in a module.
    code,
    /// A module's description of its device.
    target,
    /// The release of IREE's runtime.
    runtime,
    /// The key of `executable` at `path`.
    field,
  };

  kind type;
  std::string message;
  /// False if the profiles have too little information to decide.
  bool is_certain = true;
  /// Empty unless `type` is `kind::field`.
  std::string path = {};

  /// Returns the label for display, which is also the `topic` in JSON output.
  std::string get_topic() const {
    constexpr const char *labels[] = {
        "runtime device", "backend",       "platform",           "architecture", "format", "system",
        "CPU features",   "vector length", "compute capability", "variants",     "driver", "code",
        "target",         "runtime"};
    return type == kind::field ? path : labels[static_cast<std::size_t>(type)];
  }
};

} // namespace halcfg
