// A leaf device's `driver` table, which describes the software between IREE and the hardware. It
// does not change the target; it only affects which code runs on the device.
#pragma once

#include "halcfg/device.hpp"

namespace halcfg::detail {

/// The fields of the `driver` table of `host`. format.hpp describes them.
struct driver_view {
  const device &host;
  const value &table = host.table["driver"];
  const value &version = table["version"];
  const std::string &caveat = table["caveat"].text;

  /// Returns whether the runtime may report that the CPU has no features. IREE reads those of
  /// x86-64 from the CPU itself, and cannot read any others on Windows.
  bool may_hide_cpu_features() const {
    return table["hides_cpu_features"].boolean ||
           (host.get_executable().get_cpu().triple.text.contains("windows") &&
            get_architecture_name(host) != "x86_64");
  }

  /// Whether the driver accepts code of the level `feature`, such as `+ptx80`. Returns std::nullopt
  /// if `version` is absent, or if the backend does not list the level.
  std::optional<bool> accepts_level(std::string_view feature) const {
    const value &min_version = host.backend->detection.drivers[feature_name(feature)];
    return version && min_version ? std::optional(min_version.integer <= version.integer)
                                  : std::nullopt;
  }
};

} // namespace halcfg::detail
