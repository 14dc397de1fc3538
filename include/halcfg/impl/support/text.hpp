// String operations that the standard library lacks. None depends on the locale.
#pragma once

#include "halcfg/impl/support/mode.hpp"
#include "halcfg/impl/support/toolchain.hpp"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace halcfg {

using strings = std::vector<std::string>;

} // namespace halcfg

namespace halcfg::text {

inline constexpr std::string_view whitespace = " \t\r\n";

constexpr bool is_whitespace(char c) { return c == ' ' || c == '\t' || c == '\r' || c == '\n'; }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_ascii(char c) { return static_cast<unsigned char>(c) < 0x80; }
constexpr bool is_control(char c) { return is_ascii(c) && (c < ' ' || c == '\x7F'); }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + 32) : c; }
constexpr bool is_word(char c) {
  return is_digit(c) || c == '_' || (to_lower(c) >= 'a' && to_lower(c) <= 'z');
}

/// Returns true if `text` is one or more letters, digits, underscores and `extra_characters`.
constexpr bool is_word(std::string_view text, std::string_view extra_characters = {}) {
  for (char c : text)
    if (!is_word(c) && !extra_characters.contains(c))
      return false;
  return !text.empty();
}

inline std::string to_lower(std::string_view text) {
  std::string lower(text);
  for (char &c : lower)
    c = to_lower(c);
  return lower;
}

/// Returns `name` in lower case and without separators, so that `RTX-4090` becomes `rtx4090`.
HALCFG_COLD std::string normalize_name(std::string_view name) {
  std::string normalized = to_lower(name);
  std::erase_if(normalized,
                [](char c) { return is_whitespace(c) || c == '-' || c == '_' || c == '.'; });
  return normalized;
}

HALCFG_NOINLINE std::string concat(std::initializer_list<std::string_view> parts) {
  std::string joined;
  for (std::string_view part : parts)
    joined += part;
  return joined;
}

inline std::string_view trim(std::string_view text) {
  while (!text.empty() && is_whitespace(text.front()))
    text.remove_prefix(1);
  while (!text.empty() && is_whitespace(text.back()))
    text.remove_suffix(1);
  return text;
}

/// Splits `text` at `separator`, trims each part and omits the empty parts.
HALCFG_NOINLINE std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  parts.reserve(static_cast<std::size_t>(std::count(text.begin(), text.end(), separator)) + 1);
  while (!text.empty()) {
    const std::size_t end = std::min(text.find(separator), text.size());
    if (const std::string_view part = trim(text.substr(0, end)); !part.empty())
      parts.push_back(part);
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

HALCFG_COLD std::string join(const strings &parts, std::string_view separator) {
  std::string joined;
  for (const std::string &part : parts) {
    if (&part != parts.data())
      joined += separator;
    joined += part;
  }
  return joined;
}

HALCFG_NOINLINE bool contains(const strings &items, std::string_view item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

/// Sorts `items` with a heap sort, which instantiates far less code than `std::sort`.
HALCFG_COLD void sort_strings(strings &items) {
  std::make_heap(items.begin(), items.end());
  std::sort_heap(items.begin(), items.end());
}

/// This overload avoids a temporary vector, whose destructor can cause a false warning in GCC 16.
constexpr bool contains(std::initializer_list<std::string_view> items, std::string_view item) {
  return std::find(items.begin(), items.end(), item) != items.end();
}

/// Returns true if `text` matches the glob `pattern`, whose only wildcard is `*`.
constexpr bool matches(std::string_view pattern, std::string_view text) {
  std::size_t star = pattern.find('*');
  if (star == std::string_view::npos)
    return pattern == text;
  if (!text.starts_with(pattern.substr(0, star)))
    return false;
  text.remove_prefix(star);
  for (;;) {
    pattern.remove_prefix(star + 1);
    star = pattern.find('*');
    if (star == std::string_view::npos)
      return text.ends_with(pattern);
    const std::size_t offset = text.find(pattern.substr(0, star));
    if (offset == std::string_view::npos)
      return false;
    text.remove_prefix(offset + star);
  }
}

inline bool matches_any(const strings &patterns, std::string_view text) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const std::string &pattern) { return matches(pattern, text); });
}

constexpr bool matches_any(std::initializer_list<std::string_view> patterns,
                           std::string_view text) {
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](std::string_view pattern) { return matches(pattern, text); });
}

/// Returns true if `text` matches one of the space-separated glob `patterns`.
HALCFG_COLD bool matches_word_list(std::string_view patterns, std::string_view text) {
  for (const std::string_view pattern : split(patterns, ' '))
    if (matches(pattern, text))
      return true;
  return false;
}

/// Parses `text` as a decimal number. Returns std::nullopt if it has any other character.
inline std::optional<std::int64_t> parse_natural(std::string_view text) {
  std::int64_t number = 0;
  const char *first = std::to_address(text.begin());
  const char *last = std::to_address(text.end());
  const auto [end, error] = std::from_chars(first, last, number);
  if (error != std::errc{} || end != last || !is_digit(text.front()))
    return std::nullopt;
  return number;
}

/// Returns the shortest round-trip form of `number`, with the decimal point that MLIR and TOML
/// need.
template <class Real> std::string real_to_string(Real number) {
  char digits[32];
  std::string text(digits, std::to_chars(digits, digits + sizeof digits, number).ptr);
  if (!text.contains('.'))
    text.insert(std::min(text.find('e'), text.size()), ".0");
  return text;
}

inline std::string to_hex(char byte) {
  constexpr std::string_view digits = "0123456789ABCDEF";
  const auto bits = static_cast<unsigned char>(byte);
  return {digits[bits >> 4], digits[bits & 15]};
}

/// Returns `text` as a TOML string. Diagnostics use it too, so that their values can be pasted.
HALCFG_COLD std::string quote(std::string_view text) {
  std::string quoted = "\"";
  for (char c : text) {
    if (c == '"' || c == '\\')
      quoted += '\\';
    if (is_control(c))
      quoted += c == '\n' ? "\\n" : "\\u00" + to_hex(c);
    else
      quoted += c;
  }
  return quoted + '"';
}

/// Returns `choices` in the form `"a", "b" or "c"`.
HALCFG_COLD std::string quote_choices(const strings &choices) {
  std::string joined;
  for (std::size_t i = 0; i < choices.size(); ++i)
    joined += (i == 0 ? "" : i + 1 < choices.size() ? ", " : " or ") + quote(choices[i]);
  return joined;
}

/// Returns the message for an exceeded limit, such as `a fleet may hold at most 8 names`.
HALCFG_COLD std::string describe_limit(std::string_view subject, std::size_t max_count,
                                       std::string_view noun) {
  return concat({subject, " may hold at most ", std::to_string(max_count), " ", noun});
}

/// Returns `parent.key`, with `key` quoted if TOML requires it.
HALCFG_COLD std::string join_key_path(std::string_view parent, std::string_view key) {
  return concat({parent, parent.empty() ? "" : ".", is_word(key, "-") ? key : quote(key)});
}

} // namespace halcfg::text

namespace halcfg::detail {

using namespace text;

} // namespace halcfg::detail
