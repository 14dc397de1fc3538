// Definitions for data_file.hpp.
#pragma once

#include "halcfg/impl/catalogue/parse.hpp"

namespace halcfg {

HALCFG_INLINE result<value> parse_data_file(source_file file) {
  diagnostics errors;
  value root = detail::toml_reader(std::make_shared<source_file>(std::move(file)), errors).read();
  if (!errors.empty())
    return errors;
  return root;
}

} // namespace halcfg
