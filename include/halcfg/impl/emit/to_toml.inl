// Definitions for to_toml.hpp.
#pragma once

#include "halcfg/impl/emit/toml_writer.hpp"

namespace halcfg {

HALCFG_INLINE std::string to_toml(const device &root, bool with_origins) {
  toml_writer writer(with_origins);
  writer.add_device(root);
  return writer.text();
}

HALCFG_INLINE std::string to_toml(const program &machine, const std::string &name,
                                  bool with_origins) {
  toml_writer writer(with_origins);
  writer.add_machine(machine, name);
  return writer.text();
}

} // namespace halcfg
