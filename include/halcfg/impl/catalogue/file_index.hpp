// Lists the names that a file defines without parsing it, so that a library can skip the file.
#pragma once

#include "halcfg/impl/support/source.hpp"
#include "halcfg/impl/support/text.hpp"

#include <array>
#include <cstring>

namespace halcfg::detail {

/// For valid TOML, the index lists every name and alias that a full parse finds. It computes the
/// full path of each key by TOML's grammar, and marks the file `is_required` on any syntax that it
/// does not interpret: escapes and multi-line strings.
class file_index {
public:
  /// `file` must outlive the index.
  explicit file_index(const source_file &file) : cursor_(file.text().data()) {
    is_required_ = file.text().contains('\\') || !scan_statements() ||
                   cursor_ != std::to_address(file.text().end());
  }

  /// Returns true if the file must be parsed for every query, because it is not fully indexed or
  /// selects a release with the key `iree`.
  bool is_required() const { return is_required_; }

  /// Returns true if a table of any section has the name or the alias `name`.
  bool defines(std::string_view name) const {
    return std::find(names_.begin(), names_.end(), name) != names_.end();
  }

private:
  using character_set = std::array<bool, 256>;

  /// Returns the set of `characters`, or its complement, without the terminating null character.
  static consteval character_set make_set(std::string_view characters, bool is_complement = false) {
    character_set set = {};
    for (std::size_t c = 1; c < set.size(); ++c)
      set[c] = characters.contains(static_cast<char>(c)) != is_complement;
    return set;
  }

  void skip(const character_set &set) {
    const char *end = cursor_;
    while (set[static_cast<unsigned char>(*end)])
      ++end;
    cursor_ = end;
  }

  void skip_spaces() {
    while (*cursor_ == ' ' || *cursor_ == '\t')
      ++cursor_;
  }

  void skip_comment() { cursor_ += std::strcspn(cursor_, "\n"); }

  bool consume(char expected) {
    skip_spaces();
    if (*cursor_ != expected)
      return false;
    ++cursor_;
    return true;
  }

  /// Scans the single-line string whose quote is at the cursor.
  bool scan_string(std::string_view &contents) {
    const char *end = std::strchr(cursor_ + 1, *cursor_);
    if (!end || end[1] == *cursor_)
      return false;
    contents = {cursor_ + 1, static_cast<std::size_t>(end - cursor_ - 1)};
    cursor_ = end + 1;
    return true;
  }

  /// Appends the parts of a dotted key to `path_`, and records the table name in it. Returns false
  /// for the root key `iree`.
  bool scan_key() {
    static constexpr character_set bare_key =
        make_set("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-");
    do {
      skip_spaces();
      const char *start = cursor_;
      skip(bare_key);
      std::string_view part(start, static_cast<std::size_t>(cursor_ - start));
      const bool is_quoted = *cursor_ == '"' || *cursor_ == '\'';
      if (part.empty() && (!is_quoted || !scan_string(part)))
        return false;
      path_.push_back(part);
    } while (consume('.'));
    if (path_.size() > 1 && (names_.empty() || names_.back() != path_[1]))
      names_.push_back(path_[1]);
    return path_[0] != "iree";
  }

  bool scan_key_value_pair() {
    const std::size_t parent_size = path_.size();
    if (!scan_key() || !consume('='))
      return false;
    // An inline table below a table's fields cannot contain a name, which bounds the recursion.
    const bool is_valid = path_.size() < 3 && consume('{') ? scan_inline_table() : scan_value();
    path_.resize(parent_size);
    return is_valid;
  }

  /// Scans the entries after an opening brace, and the closing brace.
  bool scan_inline_table() {
    if (consume('}'))
      return true;
    do {
      if (!scan_key_value_pair())
        return false;
    } while (consume(','));
    return consume('}');
  }

  /// Skips the value of the key `path_`, and records its strings if they are aliases.
  bool scan_value() {
    const bool lists_aliases = path_.size() == 3 && path_[2] == "aliases";
    static constexpr character_set insignificant = make_set("\n,#\"'[]{}", true);
    for (int depth = 0;;) {
      skip(insignificant);
      const char c = *cursor_;
      if (c == '\0' || (depth == 0 && (c == '\n' || c == ',' || c == '}')))
        return depth == 0;
      if (c == '#') {
        skip_comment();
      } else if (c == '"' || c == '\'') {
        std::string_view contents;
        if (!scan_string(contents))
          return false;
        if (lists_aliases)
          names_.push_back(contents);
      } else {
        depth += c == '[' || c == '{' ? 1 : c == ']' || c == '}' ? -1 : 0;
        ++cursor_;
      }
    }
  }

  /// Scans `[key]` or `[[key]]`, after its first bracket.
  bool scan_header() {
    path_.clear();
    const bool is_array = consume('[');
    return scan_key() && consume(']') && (!is_array || consume(']'));
  }

  bool scan_statements() {
    while (*cursor_) {
      if (is_whitespace(*cursor_))
        ++cursor_;
      else if (*cursor_ == '#')
        skip_comment();
      else if (!(consume('[') ? scan_header() : scan_key_value_pair()))
        return false;
    }
    return true;
  }

  /// Points into the file's text, which is null-terminated.
  const char *cursor_;
  /// The keys from the root to the current statement: section, table name, field, and so on.
  std::vector<std::string_view> path_;
  std::vector<std::string_view> names_;
  bool is_required_;
};

} // namespace halcfg::detail
