// Errors as values, and their rendering.
#pragma once

#include "halcfg/impl/support/limits.hpp"
#include "halcfg/impl/support/mode.hpp"
#include "halcfg/impl/support/source.hpp"
#include "halcfg/impl/support/text.hpp"

#include <expected>
#include <string>
#include <system_error>
#include <unordered_set>
#include <vector>

namespace halcfg {

enum class severity {
  error,
  /// No error was found, but the result depends on unavailable data, such as the host CPU.
  unknown,
};

struct diagnostic {
  /// A related source location.
  struct note {
    location where;
    std::string message;
  };

  location where;
  std::string message;
  /// The suggested fix; may be empty.
  std::string hint = {};
  std::vector<note> notes = {};
  severity level = severity::error;
  /// Distinguishes the error categories of a program. The model leaves it empty.
  std::error_code code = {};
};

/// The diagnostics of one run, in insertion order and without duplicates: an error that many
/// devices inherit is stored once.
class diagnostics {
public:
  HALCFG_NOINLINE diagnostics() = default;
  HALCFG_NOINLINE diagnostics(const diagnostics &) = default;
  HALCFG_NOINLINE diagnostics(diagnostics &&) noexcept = default;
  diagnostics &operator=(diagnostics) noexcept;
  HALCFG_NOINLINE ~diagnostics() = default;

  static const diagnostics &get_empty();

  /// `cold` makes the compiler optimize every path that reports an error for size.
  [[gnu::cold]] void add(diagnostic error);
  void add(const diagnostics &errors);

  /// Returns the number of calls of `add`, duplicates included. It increases whenever a step fails.
  std::size_t report_count() const { return report_count_; }

  /// Returns true if an error was reported at `where`. Callers use it to suppress follow-on errors.
  bool has_error_at(const location &where) const;

  /// Returns true if `limits::max_error_count` was exceeded, after which `add` stores nothing.
  bool is_full() const { return error_count_ > limits::max_error_count; }

  /// Returns true if a search of `candidate_count` names for a suggestion is affordable. The search
  /// is slow, so it is disabled once there are many diagnostics.
  bool should_suggest(std::size_t candidate_count = 0) const {
    return size() < 100 && size() * candidate_count < 500'000;
  }

  /// Sorts by file path and position. Diagnostics without a location come last.
  void sort();

  bool empty() const { return items_.empty(); }
  std::size_t size() const { return items_.size(); }
  const diagnostic &operator[](std::size_t index) const { return items_[index]; }
  std::vector<diagnostic>::const_iterator begin() const { return items_.begin(); }
  std::vector<diagnostic>::const_iterator end() const { return items_.end(); }

private:
  void add_unique(diagnostic error);

  std::vector<diagnostic> items_;
  /// The location of each item, and its key for detecting duplicates.
  std::unordered_set<std::string> index_;
  std::size_t report_count_ = 0;
  std::size_t error_count_ = 0;
};

/// A value, or the errors that prevented it. The model throws no exceptions.
template <class T> class [[nodiscard]] result : public std::expected<T, diagnostics> {
public:
  result(T value) : result::expected(std::in_place, std::move(value)) {}
  result(diagnostics errors) : result::expected(std::unexpect, std::move(errors)) {}
  result(diagnostic error) : result::expected(std::unexpect) {
    this->error().add(std::move(error));
  }

  /// Returns an empty list if there is a value.
  const diagnostics &errors() const { return *this ? diagnostics::get_empty() : this->error(); }
};

/// The outcome of an operation that has no value. It is a success unless it has errors.
template <> class [[nodiscard]] result<void> : public std::expected<void, diagnostics> {
public:
  result() = default;
  result(diagnostics errors) {
    if (!errors.empty())
      expected::operator=(std::unexpected(std::move(errors)));
  }
  result(diagnostic error) : expected(std::unexpect) { this->error().add(std::move(error)); }

  const diagnostics &errors() const { return *this ? diagnostics::get_empty() : error(); }
};

/// Renders a diagnostic in the format of a compiler:
///
///     my.toml:3:18: error: unknown x86_64 CPU "zenver3"
///     executable.cpu = "zenver3"
///                      ^~~~~~~~~
///     hint: did you mean "znver3"?
std::string to_string(const diagnostic &error);

std::string to_string(const diagnostics &errors);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/support/diagnostic.inl"
#endif
