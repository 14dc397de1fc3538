// MLIR's lexical rules, for the model, the bridge and the tools.
#pragma once

#include "halcfg/impl/support/text.hpp"

namespace halcfg::text {

/// Returns `text` as an MLIR string literal, escaped as MLIR prints it.
HALCFG_COLD std::string quote_mlir(std::string_view text) {
  std::string quoted = "\"";
  for (char c : text) {
    if (c == '\\')
      quoted += "\\\\";
    else if (c == '"' || is_control(c) || !is_ascii(c))
      quoted += '\\' + to_hex(c);
    else
      quoted += c;
  }
  return quoted + '"';
}

/// Returns the length of the string literal that `text` starts with, or std::nullopt if the literal
/// is not terminated on its line.
inline std::optional<std::size_t> get_string_length(std::string_view text) {
  // Weights are long strings, so each block is searched twice while it is in the cache.
  constexpr std::size_t block_size = 16 << 10;
  for (std::size_t end = 1; end < text.size();) {
    const std::string_view block = text.substr(end, block_size);
    const std::string_view content = block.substr(0, block.find('"'));
    if (content.contains('\n'))
      break;
    end += content.size();
    if (content.size() == block.size())
      continue;
    const std::size_t backslash_count = end - 1 - text.find_last_not_of('\\', end - 1);
    ++end;
    if (backslash_count % 2 == 0)
      return end;
  }
  return std::nullopt;
}

/// Returns the length of the token or comment that the non-empty `text` starts with, as MLIR's
/// lexer splits it: `4xf32` is two tokens. Whitespace, and the quote of an unterminated string, are
/// tokens of one character.
inline std::size_t get_token_length(std::string_view text) {
  const auto get = [&](std::size_t index) { return index < text.size() ? text[index] : '\0'; };
  const auto skip = [&](std::size_t index, const auto &predicate) {
    while (predicate(get(index)))
      ++index;
    return index;
  };
  const auto is_name = [](char c) { return is_word(c) || c == '$' || c == '.'; };
  const auto is_hex = [](char c) {
    return is_digit(c) || (to_lower(c) >= 'a' && to_lower(c) <= 'f');
  };
  switch (text[0]) {
  case '/':
    return get(1) == '/' ? std::min(text.find_first_of("\r\n"), text.size()) : 1;
  case '-':
    return get(1) == '>' ? 2 : 1;
  case '"':
    return get_string_length(text).value_or(1);
  case '@':
    return get(1) == '"' ? 1 + get_string_length(text.substr(1)).value_or(0) : skip(1, is_name);
  case '%':
  case '#':
  case '!':
  case '^':
    return is_digit(get(1)) ? skip(1, is_digit)
                            : skip(1, [&](char c) { return is_name(c) || c == '-'; });
  default:
    if (!is_digit(text[0]))
      return is_word(text[0]) ? skip(1, is_name) : 1;
  }
  if (text.starts_with("0x") && is_hex(get(2)))
    return skip(2, is_hex);
  std::size_t end = skip(1, is_digit);
  if (get(end) != '.')
    return end;
  end = skip(end + 1, is_digit);
  const std::size_t exponent = end + (get(end + 1) == '+' || get(end + 1) == '-' ? 2 : 1);
  return to_lower(get(end)) == 'e' && is_digit(get(exponent)) ? skip(exponent, is_digit) : end;
}

/// Returns the length of `text` up to its first comma outside brackets and strings. Returns
/// std::nullopt if brackets or quotes are unbalanced, nest deeper than `max_depth`, or a comment
/// starts.
HALCFG_COLD std::optional<std::size_t> get_attribute_length(std::string_view text,
                                                            std::size_t max_depth) {
  constexpr std::string_view openers = "<([{";
  constexpr std::string_view closers = ">)]}";
  std::string expected_closers;
  std::size_t i = 0;
  for (; i < text.size() && (text[i] != ',' || !expected_closers.empty()); ++i) {
    const std::string_view suffix = text.substr(i);
    const bool is_comparison =
        expected_closers.ends_with(')') && (suffix.starts_with(">=") || suffix.starts_with("<="));
    if (suffix.starts_with("->") || is_comparison) {
      ++i;
    } else if (suffix.starts_with('"')) {
      const std::optional<std::size_t> length = get_string_length(suffix);
      if (!length)
        return std::nullopt;
      i += *length - 1;
    } else if (const std::size_t kind = openers.find(text[i]); kind != std::string_view::npos) {
      expected_closers += closers[kind];
    } else if (expected_closers.ends_with(text[i])) {
      expected_closers.pop_back();
    } else if (closers.contains(text[i]) || suffix.starts_with("//")) {
      return std::nullopt;
    }
    if (expected_closers.size() > max_depth)
      return std::nullopt;
  }
  return expected_closers.empty() ? std::optional(i) : std::nullopt;
}

/// Replaces the line breaks in `text`, which must have no comment, so that inserting it into a
/// module preserves the line numbers.
inline std::string replace_line_breaks(std::string_view text) {
  std::string line(text);
  std::replace_if(line.begin(), line.end(), [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return line;
}

/// Returns equivalent MLIR text that a shell parses as one word: whitespace between tokens is
/// removed, and whitespace and wildcards in strings are escaped. Returns std::nullopt if whitespace
/// is significant, as in `d0 mod 2`.
inline std::optional<std::string> remove_whitespace(std::string_view text) {
  std::string word;
  bool follows_whitespace = false;
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with('"')) {
      length = get_string_length(text).value_or(text.size());
      for (char c : text.substr(0, length))
        word += is_whitespace(c) || c == '*' || c == '?' || c == '[' ? '\\' + to_hex(c)
                                                                     : std::string{c};
    } else if (!is_whitespace(text[0])) {
      if (follows_whitespace && !word.empty() && is_word(word.back()) && is_word(text[0]))
        return std::nullopt;
      word += text[0];
    }
    follows_whitespace = is_whitespace(text[0]);
    text.remove_prefix(length);
  }
  return word;
}

} // namespace halcfg::text
