// Definitions for load.hpp.
#pragma once

#include "halcfg/library.hpp"

namespace halcfg {

HALCFG_INLINE catalogue load(const std::vector<std::string> &paths, services callbacks,
                             std::vector<source_file> texts) {
  return library(paths, std::move(callbacks), std::move(texts)).all();
}

} // namespace halcfg
