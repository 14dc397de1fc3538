// Determines whether code that is compiled for one device runs on another.
#pragma once

#include "halcfg/impl/compatibility/obstacle.hpp"
#include "halcfg/impl/resolve/program.hpp"
#include "halcfg/impl/support/mode.hpp"

namespace halcfg {

struct fit {
  enum class answer { yes, no, unknown };

  /// The variant that a device loads. Both are profile names.
  struct choice {
    std::string device;
    std::string variant;
  };

  /// Every reason why the verdict is not yes.
  std::vector<obstacle> obstacles = {};
  std::vector<choice> choices = {};

  answer verdict() const {
    for (const obstacle &reason : obstacles)
      if (reason.is_certain)
        return answer::no;
    return obstacles.empty() ? answer::yes : answer::unknown;
  }

  /// True only if the code is known to run.
  explicit operator bool() const { return obstacles.empty(); }

  /// Appends the obstacles and choices of `other`.
  void add(const fit &other) {
    obstacles.insert(obstacles.end(), other.obstacles.begin(), other.obstacles.end());
    choices.insert(choices.end(), other.choices.begin(), other.choices.end());
  }
};

/// Returns whether code for `code` runs on `host` and, if `code` is a bundle or a select, which
/// member does. If `host` is a bundle or a select, the code must fit each of its members.
///
///     fits(x86_64_fat, znver3).choices[0].variant == "x86-64-v3"
fit fits(const device &code, const device &host);

/// Returns whether code for `code` runs on the device of `machine` that the runtime selects for it.
///
///     fits(a100, *resolve_program(profiles, {"h100", "znver3"})).obstacles.empty()
fit fits(const device &code, const program &machine);

/// Returns whether each device of `code` fits the device of `machine` that the runtime selects.
///
///     !fits(*resolve_program(profiles, {"a100[1]"}), program_of(a100))
fit fits(const program &code, const program &machine);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/compatibility/fits.inl"
#endif
