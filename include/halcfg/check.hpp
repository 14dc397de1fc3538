// Validates a catalogue.
#pragma once

#include "halcfg/impl/catalogue/catalogue.hpp"
#include "halcfg/impl/resolve/program.hpp"

#include <functional>

namespace halcfg {

/// Returns the errors in the files of `profiles`, and in each definition that `filter` accepts; an
/// empty `filter` accepts all. `on_device` is called for each device that resolves, and
/// `on_machine` for each machine. Without `services::host`, a profile of the host CPU gets a
/// diagnostic of `severity::unknown`.
///
///     check(load({"configs"}, {}, {{"my.toml", "device.d.extends = 'zenver3'"}})).size() > 0
diagnostics check(const catalogue &profiles,
                  const std::function<bool(const definition &)> &filter = {},
                  const std::function<void(const device &)> &on_device = {},
                  const std::function<void(const definition &, const program &)> &on_machine = {});

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/plan/check.inl"
#endif
