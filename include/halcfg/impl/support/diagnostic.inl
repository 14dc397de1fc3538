// Definitions for diagnostic.hpp.
#pragma once

namespace halcfg {

HALCFG_INLINE diagnostics &diagnostics::operator=(diagnostics other) noexcept {
  items_.swap(other.items_);
  index_.swap(other.index_);
  report_count_ = other.report_count_;
  error_count_ = other.error_count_;
  return *this;
}

HALCFG_INLINE const diagnostics &diagnostics::get_empty() {
  static const diagnostics empty;
  return empty;
}

HALCFG_INLINE void diagnostics::add(diagnostic error) {
  ++report_count_;
  if (error_count_ == limits::max_error_count && error.level == severity::error)
    return add_unique({{}, "stopped after " + std::to_string(limits::max_error_count) + " errors"});
  if (!is_full())
    add_unique(std::move(error));
}

HALCFG_INLINE void diagnostics::add_unique(diagnostic error) {
  std::string identity = text::concat({to_string(error.where), "\n", error.message});
  for (const diagnostic::note &note : error.notes)
    identity += to_string(note.where);
  if (!index_.insert(std::move(identity)).second)
    return;
  index_.insert(to_string(error.where));
  error_count_ += error.level == severity::error ? 1 : 0;
  items_.push_back(std::move(error));
}

HALCFG_INLINE void diagnostics::add(const diagnostics &errors) {
  for (const diagnostic &error : errors)
    add(error);
}

HALCFG_INLINE bool diagnostics::has_error_at(const location &where) const {
  return where && !empty() && index_.contains(to_string(where));
}

HALCFG_INLINE void diagnostics::sort() {
  const auto precedes = [](const diagnostic &a, const diagnostic &b) {
    if (!a.where || !b.where)
      return a.where && !b.where;
    const int order = a.where.file->path().compare(b.where.file->path());
    return order != 0 ? order < 0 : a.where.at < b.where.at;
  };
  std::sort(items_.begin(), items_.end(), precedes);
}

namespace detail {

/// Returns the source line of `where` and a caret line. A long line is clipped around the caret.
HALCFG_COLD std::string render_excerpt(const location &where) {
  if (!where || where.at.line == 0)
    return {};
  constexpr std::uint32_t context_width = 100;
  const position &caret = where.at, &start = where.file->start();
  std::string excerpt, indentation;
  std::uint32_t column = caret.line == start.line ? start.column - 1 : 0;
  for (char c : where.file->line(caret.line)) {
    const bool starts_character = (c & 0xC0) != 0x80;
    column += starts_character ? 1 : 0;
    if (column + context_width < caret.column)
      continue;
    if (column > caret.column + context_width)
      break;
    excerpt += is_control(c) && c != '\t' ? '?' : c;
    if (starts_character && column < caret.column)
      indentation += c == '\t' ? '\t' : ' ';
  }
  const std::string underline(std::clamp(caret.width, 1U, context_width) - 1, '~');
  return concat({excerpt, "\n", indentation, "^", underline, "\n"});
}

HALCFG_COLD std::string render_message(const location &where, std::string_view label,
                                       std::string_view message) {
  return concat(
      {to_string(where), where ? ": " : "", label, ": ", message, "\n", render_excerpt(where)});
}

} // namespace detail

HALCFG_INLINE std::string to_string(const diagnostic &error) {
  std::string text = detail::render_message(
      error.where, error.level == severity::error ? "error" : "unknown", error.message);
  for (const diagnostic::note &note : error.notes)
    text += detail::render_message(note.where, "note", note.message);
  if (!error.hint.empty())
    text += detail::render_message({}, "hint", error.hint);
  return text;
}

HALCFG_INLINE std::string to_string(const diagnostics &errors) {
  std::string text;
  for (const diagnostic &error : errors)
    text += to_string(error);
  return text;
}

} // namespace halcfg
