// Source files and locations in them.
#pragma once

#include "halcfg/impl/support/mode.hpp"

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace halcfg {

/// A range of characters on one line. Lines and columns start at 1; line 0 denotes the entire file.
struct position {
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t width = 1;

  auto operator<=>(const position &) const = default;
};

/// The text of one file, of less than 4 GiB. `path` is used only in diagnostics.
class source_file {
public:
  /// For a file that is too large to keep, `text` may be the part of it that begins at `start`.
  source_file(std::string path, std::string text, position start = {1, 1})
      : path_(std::move(path)), text_(std::move(text)), start_(start) {
    if (text_.starts_with("\xEF\xBB\xBF"))
      text_.erase(0, 3);
    for (auto end = text_.find('\n'); end != std::string::npos; end = text_.find('\n', end + 1))
      line_starts_.push_back(static_cast<std::uint32_t>(end + 1));
  }

  const std::string &path() const { return path_; }
  /// A null character follows the returned text.
  std::string_view text() const { return text_; }
  const position &start() const { return start_; }
  std::size_t line_count() const { return line_starts_.size(); }

  /// Returns line `number`, counted from 1, without its terminator; empty if it is out of range.
  std::string_view line(std::size_t number) const {
    const std::size_t index = number - start_.line;
    if (index >= line_count())
      return {};
    const std::size_t first = line_starts_[index];
    const std::size_t end = index + 1 < line_count() ? line_starts_[index + 1] - 1 : text_.size();
    const std::string_view content = text().substr(first, end - first);
    return content.substr(0, content.size() - (content.ends_with('\r') ? 1 : 0));
  }

private:
  std::string path_;
  std::string text_;
  position start_;
  std::vector<std::uint32_t> line_starts_{0};
};

/// A position in a file, which it keeps alive. `file` is null for a value without a source file.
struct location {
  std::shared_ptr<const source_file> file;
  position at;

  location() = default;
  HALCFG_NOINLINE location(const location &) = default;
  location(location &&) noexcept = default;
  HALCFG_NOINLINE location &operator=(const location &) = default;
  HALCFG_NOINLINE location &operator=(location &&) noexcept = default;
  HALCFG_NOINLINE ~location() = default;
  location(std::shared_ptr<const source_file> file, position at = {})
      : file(std::move(file)), at(at) {}

  explicit operator bool() const { return file != nullptr; }
};

/// Returns `file:line:column`, without the parts that are unknown.
HALCFG_COLD std::string to_string(const location &where) {
  if (!where)
    return {};
  if (where.at.line == 0)
    return where.file->path();
  return where.file->path() + ':' + std::to_string(where.at.line) + ':' +
         std::to_string(where.at.column);
}

} // namespace halcfg
