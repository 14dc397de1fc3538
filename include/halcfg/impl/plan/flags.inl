// Definitions for flags.hpp.
#pragma once

#include "halcfg/impl/plan/type_options.hpp"
#include "halcfg/impl/plan/unsound_passes.hpp"
#include "halcfg/impl/plan/variant_plan.hpp"

namespace halcfg {

namespace detail {

inline constexpr std::string_view linking_option = "hal-link-executables";
inline constexpr std::string_view hoisting_option = "opt-const-expr-hoisting";

inline void disable_if_unset(value &options, std::string_view name) {
  if (!options[name])
    options.set(name, value::create(value::kind::boolean));
}

/// Converts `options` to flags that have the names of the IREE release of `source`.
inline strings to_release_flags(const value &options, const program &source) {
  const known_options *tables = options ? find_option_tables(source) : nullptr;
  value renamed;
  for (const value &entry : options.entries())
    renamed.set(tables ? tables->get_name_in_release(entry.key) : entry.key, entry);
  return to_flags(renamed);
}

/// When IREE links an executable that has variants for several backends, it silently drops the
/// variants of all but one.
inline bool has_several_backends(const program &source) {
  const std::vector<const device *> leaves = get_leaf_devices(get_devices(source));
  return any_of(leaves, [&](const device *leaf) {
    return leaf->get_executable().get_backend_name() !=
           leaves[0]->get_executable().get_backend_name();
  });
}

} // namespace detail

HALCFG_INLINE bool enables_data_tiling(const value &options) {
  return detail::any_of(options.entries(), [](const value &entry) {
    return entry.key.ends_with("data-tiling") && entry.boolean;
  });
}

HALCFG_INLINE bool may_mix_layouts(const program &source) {
  using namespace detail;
  const std::vector<const device *> leaves = get_leaf_devices(get_devices(source));
  return source.devices.size() > 1 &&
         any_of(leaves, [&](const device *leaf) { return !is_same_code(*leaf, *leaves[0]); }) &&
         any_of(leaves, [](const device *leaf) {
           return leaf->is_opaque || leaf->get_executable().get_encoding_resolver();
         });
}

HALCFG_INLINE result<value> resolve_compile_options(const program &source) {
  using namespace detail;
  value options = source.options;
  diagnostics errors;
  const auto require_disabled = [&](std::string_view name, std::string_view consequence) {
    if (options[name].boolean)
      errors.add(
          {options[name].where, concat({"with ", name, ", IREE ", consequence}), "leave it out"});
    disable_if_unset(options, name);
  };
  if (has_several_backends(source))
    require_disabled(linking_option, "keeps the code of only one of this program's backends");
  if (enables_data_tiling(options) && may_mix_layouts(source))
    require_disabled(hoisting_option, "gives a device constants that are tiled for another");
  if (!errors.empty())
    return errors;
  return options;
}

HALCFG_INLINE std::optional<diagnostic> companion_flags::get_error_if_dropped() const {
  if (needed.empty())
    return std::nullopt;
  return diagnostic{{},
                    "this module is correct only if IREE also gets " + text::join(needed, " "),
                    "write the flags with --flags-file FILE and run `iree-compile @FILE`, or use "
                    "`halcfg compile`"};
}

HALCFG_INLINE std::string companion_flags::get_warning_if_dropped() const {
  return for_speed.empty() ? ""
                           : "a module cannot store " + text::join(for_speed, " ") +
                                 "; --flags-file FILE keeps options for `iree-compile @FILE`";
}

HALCFG_INLINE result<companion_flags>
flags_beside(const program &source, const std::optional<type_capabilities> &capabilities) {
  using namespace detail;
  if (diagnostics errors = check_variants(get_devices(source)); !errors.empty())
    return errors;
  const result<value> options = resolve_compile_options(source);
  if (!options)
    return options.errors();
  if (diagnostics errors = check_for_unsound_passes(*options); !errors.empty())
    return errors;
  value required_options = *options;
  value tuning_options;
  for (const value &entry : source.options.entries()) {
    if (find_option(source, entry.key).declared.fit == field_schema::fit_rule::tuning) {
      tuning_options.set(entry.key, entry);
      required_options.set(entry.key, {});
    }
  }
  value all_options = *options;
  if (all_options["opt-data-tiling"].as<bool>().value_or(true) && may_mix_layouts(source))
    disable_if_unset(all_options, hoisting_option);

  using enum type_capability;
  const value type_options = get_type_options(
      source, capabilities.value_or(type_capabilities{b8, b16, int8, int16, fp64}));
  if (capabilities)
    required_options = merge(required_options, type_options);
  return companion_flags{to_release_flags(required_options, source),
                         to_release_flags(tuning_options, source),
                         to_release_flags(merge(all_options, type_options), source)};
}

HALCFG_INLINE result<strings> compile_flags(const program &source) {
  const result<companion_flags> companions = flags_beside(source);
  diagnostics errors = companions.errors();
  if (companions)
    detail::check_shared_hardware(source, errors);
  if (!source.links.empty())
    errors.add({{}, "IREE has no flag for the links between devices", "use `halcfg compile`"});
  if (!errors.empty())
    return errors;
  strings flags = get_device_flags(source);
  flags.insert(flags.end(), companions->all.begin(), companions->all.end());
  return flags;
}

} // namespace halcfg
