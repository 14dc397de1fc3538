// Loads a catalogue.
#pragma once

#include "halcfg/impl/catalogue/catalogue.hpp"

namespace halcfg {

/// Reads one layer from each of `paths`, which is a file or a directory of `*.toml` files, and a
/// further layer from each of `texts`. Later layers hide earlier ones. The catalogue's `errors()`
/// reports invalid input.
///
///     load({"configs"}).errors().empty()
catalogue load(const std::vector<std::string> &paths, services callbacks = {},
               std::vector<source_file> texts = {});

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/catalogue/load.inl"
#endif
