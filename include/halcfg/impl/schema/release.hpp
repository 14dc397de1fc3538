// IREE's releases, and how each differs from the newest: the `[releases.NAME]` tables. format.hpp
// describes each field.
#pragma once

#include "halcfg/diagnostic.hpp"
#include "halcfg/value.hpp"

namespace halcfg {

/// A release of IREE, without its patch level.
///
///     iree_release::parse("3.11.0rc20260316") == iree_release{3, 11}
struct iree_release {
  std::int64_t major_number = 0;
  std::int64_t minor_number = 0;

  HALCFG_NOINLINE static std::optional<iree_release> parse(std::string_view version) {
    const std::size_t dot = std::min(version.find('.'), version.size());
    const std::string_view suffix = version.substr(std::min(dot + 1, version.size()));
    const auto major_number = text::parse_natural(version.substr(0, dot));
    const auto minor_number =
        major_number ? text::parse_natural(suffix.substr(0, suffix.find('.'))) : std::nullopt;
    return minor_number ? std::optional(iree_release{*major_number, *minor_number}) : std::nullopt;
  }

  auto operator<=>(const iree_release &) const = default;
};

HALCFG_NOINLINE std::string to_string(const iree_release &release) {
  return std::to_string(release.major_number) + '.' + std::to_string(release.minor_number);
}

/// Returns the release in the string `bound`, or 0.0 if it is absent or invalid.
HALCFG_COLD iree_release read_release_bound(const value &bound) {
  return iree_release::parse(bound.text).value_or(iree_release());
}

/// The release that targets are generated for, and the reason for selecting it.
struct release_choice {
  iree_release release = {};
  /// Completes "IREE 3.11, ...": `as --iree-release says`.
  std::string reason = {};
  /// The location of the `iree` key, if that key selected the release.
  location where = {};
  /// The errors that prevented the selection of a release.
  diagnostics errors = {};
};

/// Returns the error for using `subject` with a release before `first_release`.
HALCFG_COLD diagnostic diagnose_unsupported_release(location where, const std::string &subject,
                                                    iree_release first_release,
                                                    const release_choice &choice) {
  return {std::move(where), text::concat({subject, " needs IREE ", to_string(first_release),
                                          " or later, but this is for ", to_string(choice.release),
                                          ", ", choice.reason})};
}

/// One difference between a range of releases and the newest release. format.hpp describes each
/// field.
struct release_change {
  /// The inclusive bounds of the range.
  iree_release from, until;
  std::string key;
  value when, items, instead, adds, drops;

  /// Returns the first release after the range.
  iree_release get_next_release() const { return {until.major_number, until.minor_number + 1}; }

  bool covers(iree_release release) const { return from <= release && release <= until; }
};

/// A `[releases.NAME]` table. format.hpp describes each field.
struct release_history {
  strings known_releases;
  std::vector<release_change> differs, lacks, untested;
  value versions, spellings, replacements;
};

/// The name of the `releases` table that lists the known releases.
inline constexpr std::string_view compiler_releases = "iree-compile";

/// The name of the `releases` table of the version numbers that each runtime accepts.
inline constexpr std::string_view runtime_releases = "iree-runtime";

/// The name of the `releases` table of the spellings that unsupported old releases used.
inline constexpr std::string_view former_words = "former-words";

} // namespace halcfg
