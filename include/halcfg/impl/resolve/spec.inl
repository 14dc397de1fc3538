// Definitions for spec.hpp.
#pragma once

#include "halcfg/impl/support/mlir_text.hpp"

namespace halcfg {

namespace detail {

/// Returns `text` without its quotes, if it is one quoted string.
inline std::string_view unquote(std::string_view text) {
  const bool is_quoted = text.starts_with('"') && text.find('"', 1) == text.size() - 1;
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

/// Parses `alias` or `alias[ordinal]`.
inline result<spec::element> parse_alias(std::string_view text) {
  const std::size_t bracket = std::min(text.find('['), text.size());
  spec::element alias{std::string(unquote(trim(text.substr(0, bracket))))};
  if (alias.text.empty())
    return diagnostic{{}, "expected one or more target attributes or aliases, with none empty"};
  if (bracket == text.size())
    return alias;
  if (text.ends_with(']'))
    alias.ordinal = parse_natural(trim(text.substr(bracket + 1, text.size() - bracket - 2)));
  if (!alias.ordinal)
    return diagnostic{{},
                      "malformed ordinal in " + quote(text),
                      "an ordinal is a number from 0, as in " + quote(alias.text + "[1]")};
  return alias;
}

} // namespace detail

HALCFG_INLINE result<spec> parse_spec(std::string_view text) {
  using namespace detail;
  spec parsed;
  text = trim(text);
  // Quotes may enclose the entire spec, unless they belong to its first and last alias.
  if (text.size() >= 2 && text.starts_with('"') && text.ends_with('"') &&
      !matches("\"*\",*", text.substr(0, text.find('#'))))
    text = trim(text.substr(1, text.size() - 2));

  // An `=` inside an inline attribute does not end a name.
  if (const std::size_t equals = text.find('='); equals < text.find('#')) {
    parsed.name = trim(text.substr(0, equals));
    if (!is_word(parsed.name))
      return diagnostic{{},
                        "invalid device name " + quote(parsed.name),
                        "a name has only letters, digits and underscores"};
    text = trim(text.substr(equals + 1));
  }

  do {
    std::optional<std::size_t> length = std::min(text.find(','), text.size());
    if (text.starts_with('#')) {
      length = get_attribute_length(text, limits::max_inheritance_depth);
      if (!length)
        return diagnostic{{},
                          "failed to parse target spec prefix " + quote(text.substr(0, 200)) +
                              ": its brackets or quotes do not pair up, or nest too deeply"};
      parsed.elements.push_back({std::string(trim(text.substr(0, *length))), true});
    } else if (auto alias = parse_alias(trim(text.substr(0, *length)))) {
      parsed.elements.push_back(std::move(*alias));
    } else {
      return alias.errors();
    }
    text = trim(text.substr(std::min(*length + 1, text.size())));
  } while (!text.empty());
  return parsed;
}

} // namespace halcfg
