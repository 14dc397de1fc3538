// Expresses a device as the nearest shipped profile and the differences from it.
#pragma once

#include "halcfg/device.hpp"
#include "halcfg/impl/catalogue/catalogue.hpp"

namespace halcfg {

/// Returns a short table that resolves to a device for which `diff` with `leaf` is empty. It
/// extends `preferred` if that is possible, or else another profile of the first layer if any is
/// suitable.
///
///     shorten(profiles, znver3)["extends"].text == "znver3"
value shorten(const catalogue &profiles, const device &leaf, std::string_view preferred = {});

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/compatibility/shorten.inl"
#endif
