// Parses TOML files that hold no profiles, such as those of configs/import/.
#pragma once

#include "halcfg/diagnostic.hpp"
#include "halcfg/value.hpp"

namespace halcfg {

/// Returns the root table of `file`, whose keys are not checked. Each value keeps its location.
result<value> parse_data_file(source_file file);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/catalogue/data_file.inl"
#endif
