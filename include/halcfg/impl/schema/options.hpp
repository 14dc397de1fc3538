// The flags of IREE's programs, as configs/options/ lists them.
#pragma once

#include "halcfg/impl/schema/field_schema.hpp"
#include "halcfg/impl/schema/release.hpp"
#include "halcfg/impl/support/lazy.hpp"

namespace halcfg {

/// One flag, or one pass with its options as `values`.
struct option {
  /// What the value of a flag denotes.
  enum class argument_kind {
    literal,
    /// `PIPELINE`: a pass pipeline.
    pipeline,
    /// `FOLDER`: the path of a directory.
    directory,
    /// `SPEC`: the path of a transform, tuning or PDL spec.
    spec,
    /// `SPEC@NAME`: the path of a spec, and optionally a symbol in it.
    spec_and_symbol,
    /// `NAME=FILE`: a name and the path of a file.
    named_file,
  };

  /// The schema of the value. Its `fit` is `tuning` if the flag does not affect numerical results.
  field_schema declared = {};
  /// The first and the last release that have the flag; 0.0 if the range is unbounded.
  iree_release from = {}, until = {};
  /// Maps a value to the first release that accepts it, if that is after `from`.
  value since = {};
  /// For a renamed flag, the current entry names the former one in `former_name`, and the former
  /// entry names the current one in `renamed_to`.
  std::string former_name = {}, renamed_to = {};
  /// The reason why a profile may not set the flag; empty if it may.
  std::string forbidden_reason = {};
  argument_kind argument = argument_kind::literal;
  /// The errors in the flag's line of the list.
  diagnostics errors = {};

  bool is_in(iree_release release) const {
    return from <= release && (until == iree_release() || release <= until);
  }

  bool names_file() const {
    return argument != argument_kind::literal && argument != argument_kind::pipeline;
  }
  bool names_spec() const {
    return argument == argument_kind::spec || argument == argument_kind::spec_and_symbol;
  }

  /// Returns the path within the argument `text`. Requires `names_file()`.
  std::string_view extract_path(std::string_view text) const {
    if (argument == argument_kind::named_file)
      return text.substr(text.find('=') + 1);
    return argument == argument_kind::spec_and_symbol ? text.substr(0, text.rfind('@')) : text;
  }
};

/// The flags of one program. Each is parsed on first use.
struct option_list {
  struct entry {
    std::string_view name;
    lazy<option> parsed;
  };

  lazy<std::vector<entry>> entries = {};

  /// Returns the flag `name`, or null.
  HALCFG_NOINLINE const option *find(std::string_view name) const {
    for (const entry &candidate : *entries)
      if (candidate.name == name)
        return &*candidate.parsed;
    return nullptr;
  }

  /// Returns the flags that a profile may set, sorted by name.
  HALCFG_COLD std::vector<const option *> get_allowed() const {
    strings names;
    for (const entry &flag : *entries)
      if (flag.parsed->forbidden_reason.empty() && flag.parsed->renamed_to.empty())
        names.emplace_back(flag.name);
    text::sort_strings(names);
    std::vector<const option *> flags;
    for (const std::string &name : names)
      flags.push_back(find(name));
    return flags;
  }
};

/// The flags of IREE's programs. Those of the compiler are named without their `--iree-`.
struct known_options {
  option_list compiler;
  /// The passes that a pipeline in a profile may run.
  option_list passes;
  /// The settings of `iree-run-module`.
  option_list runtime;
  /// The release that the owning catalogue targets.
  lazy<release_choice> release;

  /// Returns the current name of the compiler flag that any release calls `name`.
  ///
  ///     profiles.options()->get_current_name("hip-target") == "rocm-target"
  std::string get_current_name(std::string_view name) const {
    const option *flag = compiler.find(name);
    return flag && !flag->renamed_to.empty() ? flag->renamed_to : std::string(name);
  }

  /// Returns the name of the flag `name` in `target_release`. The default is `release`, which is
  /// evaluated only for a renamed flag.
  ///
  ///     profiles.options()->get_name_in_release("rocm-target", iree_release{3, 9}) == "hip-target"
  std::string get_name_in_release(std::string_view name,
                                  std::optional<iree_release> target_release = {}) const {
    const std::string current = get_current_name(name);
    const option *flag = compiler.find(current);
    const bool is_older = flag && !flag->former_name.empty() &&
                          (target_release ? *target_release : release->release) < flag->from;
    return is_older ? flag->former_name : current;
  }
};

} // namespace halcfg
