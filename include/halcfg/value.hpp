// The tree of values that represents a profile.
#pragma once

#include "halcfg/impl/support/mode.hpp"
#include "halcfg/impl/support/source.hpp"
#include "halcfg/impl/support/text.hpp"

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace halcfg {

/// The source of a value that no profile sets.
enum class derivation : std::uint8_t {
  /// LLVM's CPU tables, or its detection of the host CPU.
  llvm,
  /// The default of a backend's field or rule.
  backend_default,
  /// A backend's rule, which overrode the profile's value.
  backend_rule,
  /// The adaptation to an older release of IREE.
  release,
};

inline std::string to_string(derivation source) {
  constexpr const char *names[] = {"LLVM", "backend default", "backend rule", "the release"};
  return names[static_cast<std::size_t>(source)];
}

/// A TOML value with its source location.
///
/// Copies share their children, so a device stores only what it changes in its parent. A lookup of
/// a missing key returns an absent value, which is false and supports further lookups:
/// `table["executable"]["cpu"].text` is empty if either key is missing.
class value {
public:
  enum class kind : std::uint8_t {
    absent,
    boolean,
    integer,
    real,
    string,
    /// `{ mlir = "4 : index" }`
    attribute,
    list,
    table,
  };

  kind type = kind::absent;
  /// True for `{ unchecked = "name" }`, a name that is not validated against the known names.
  bool unchecked = false;
  bool boolean = false;
  /// The position of `key` in the file of `where`.
  position key_position;
  std::int64_t integer = 0;
  double real = 0;
  /// The contents of a string or an attribute.
  std::string text;
  /// The name of this value in its table.
  std::string key;
  /// The location of this value or, if it is derived, of the value that it is derived from.
  location where;
  /// Empty if a profile sets this value.
  std::optional<derivation> derived_by;

  HALCFG_NOINLINE value() = default;
  HALCFG_NOINLINE value(const value &) = default;
  HALCFG_NOINLINE value(value &&) noexcept = default;
  HALCFG_NOINLINE value &operator=(const value &) = default;
  HALCFG_NOINLINE value &operator=(value &&) noexcept = default;
  HALCFG_NOINLINE ~value() = default;

  static value create(kind type, location where = {});
  static value string(std::string text, location where = {});
  static value attribute(std::string text);
  static value list(std::vector<value> items, location where = {});

  /// Returns a copy of this list or table with `children`, which for a table must be sorted by key.
  value with_children(std::vector<value> children) const;

  explicit operator bool() const { return type != kind::absent; }
  bool is(kind expected) const { return type == expected; }
  location key_location() const {
    return {where.file, key_position.line ? key_position : where.at};
  }

  /// Returns the items of a list. An absent value has none, and any other is its own only item.
  std::span<const value> items() const;

  /// Returns the entries of a table, sorted by key. Any other value has none.
  std::span<const value> entries() const;

  std::vector<const value *> get_entries_in_source_order() const;

  const value &operator[](std::string_view name) const;

  /// Returns the value at a dotted `path`, such as `gpu.wgp.compute`. The last key may contain
  /// dots.
  const value &at(std::string_view path) const;

  /// Sets an entry, or removes it if `entry` is absent. Converts this value to a table.
  void set(std::string_view name, value entry);

  /// Returns this value as a `bool`, `std::int64_t`, `double`, `std::string` or `std::vector` of
  /// those, or std::nullopt if it is absent or of another type.
  template <class T> std::optional<T> as() const {
    if constexpr (std::is_same_v<T, bool>) {
      return is(kind::boolean) ? std::optional(boolean) : std::nullopt;
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
      return is(kind::integer) ? std::optional(integer) : std::nullopt;
    } else if constexpr (std::is_same_v<T, double>) {
      if (is(kind::integer))
        return static_cast<double>(integer);
      return is(kind::real) ? std::optional(real) : std::nullopt;
    } else if constexpr (std::is_same_v<T, std::string>) {
      return is(kind::string) || is(kind::attribute) ? std::optional(text) : std::nullopt;
    } else {
      T elements;
      for (const value &item : items()) {
        auto element = item.as<typename T::value_type>();
        if (!element)
          return std::nullopt;
        elements.push_back(*std::move(element));
      }
      return *this ? std::optional(std::move(elements)) : std::nullopt;
    }
  }

  /// Returns the `text` of each item.
  strings get_texts() const;

  /// Compares contents and ignores origins.
  bool operator==(const value &other) const;

private:
  std::span<const value> children() const;

  /// Returns the index of the first entry whose key is not less than `name`.
  std::size_t find_lower_bound(std::string_view name) const;

  std::shared_ptr<std::vector<value>> children_;
};

/// Returns `item` in TOML syntax.
///
///     to_string(make_value(strings{"a", "b"})) == R"(["a", "b"])"
std::string to_string(const value &item);

/// Returns `base` with `overlay` applied: tables merge by key, and other values replace.
///
///     merge(haswell.table, znver3.table).at("executable.cpu").text == "znver3"
value merge(const value &base, const value &overlay);

/// Returns the file and line of `item`, preceded by its `derived_by` if it has one.
///
///     describe_origin(znver3.table.at("executable.data_layout")).starts_with("LLVM, from ")
std::string describe_origin(const value &item);

/// Calls `visit(path, leaf)` for each value within `table` that is not a table with entries.
template <class Visit>
void for_each_leaf(const value &table, const std::string &path, const Visit &visit) {
  for (const value &entry : table.entries()) {
    if (entry.entries().empty())
      visit(text::join_key_path(path, entry.key), entry);
    else
      for_each_leaf(entry, text::join_key_path(path, entry.key), visit);
  }
}

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/support/value.inl"
#endif
