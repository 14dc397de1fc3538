// Computes the most capable device whose code runs on each of several devices.
#pragma once

#include "halcfg/device.hpp"
#include "halcfg/impl/catalogue/catalogue.hpp"

namespace halcfg {

/// Returns a leaf named `name` with the capabilities that all of `devices` have, so that its code
/// fits each of them; or the reasons why there is none. A bundle or a select counts as its members.
///
///     fits(*baseline(profiles, {znver3, haswell}, "both"), haswell).obstacles.empty()
result<device> baseline(const catalogue &profiles, const std::vector<device> &devices,
                        const std::string &name);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/compatibility/baseline.inl"
#endif
