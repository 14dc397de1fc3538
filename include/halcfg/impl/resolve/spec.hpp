// Parses IREE's syntax for one device of a program: `[name=]alias[[ordinal]][,fallback...]`.
#pragma once

#include "halcfg/diagnostic.hpp"

namespace halcfg {

struct spec {
  struct element {
    /// An alias, or the text of an inline MLIR attribute.
    std::string text;
    bool is_attribute = false;
    std::optional<std::int64_t> ordinal = {};
  };

  /// Empty if the device is unnamed.
  std::string name;
  /// One or more, in order of preference.
  std::vector<element> elements;
};

/// Parses the device spec `text`, without resolving its aliases.
///
///     parse_spec("gpu=a100[1],vmvx")->elements[0].ordinal == 1
result<spec> parse_spec(std::string_view text);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/resolve/spec.inl"
#endif
