// Computes the options that make IREE compile a module's element types correctly, or fail.
#pragma once

#include "halcfg/impl/plan/preprocessor.hpp"
#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/resolve/program.hpp"
#include "halcfg/impl/support/element_types.hpp"
#include "halcfg/impl/support/value_builder.hpp"

namespace halcfg {

namespace detail {

/// Returns the first of `required` that `executable` lacks, or std::nullopt if it has them all.
inline std::optional<type_capability> find_missing_capability(const executable_target &executable,
                                                              const type_capabilities &required) {
  const gpu_view gpu = executable.get_gpu();
  const bool is_vmvx = get_backend_family(executable.get_backend_name()) == backend_family::vmvx;
  for (const type_capability capability : required) {
    const value &flags = is_storage_capability(capability) ? gpu.storage : gpu.compute;
    if (gpu.wgp ? !contains(flags.get_texts(), to_string(capability))
                : is_vmvx && capability == type_capability::fp64)
      return capability;
  }
  return std::nullopt;
}

} // namespace detail

/// Returns the options that `source` needs in addition to its own, for a module whose element types
/// need the capabilities in `required`.
///
/// IREE demotes f64 to f32 by default. Without demotion, the scalar constants of frameworks stay
/// f64, and the preprocessor must fold them for a device that lacks f64. It also rejects the SPIR-V
/// and VMVX kernels with 8-bit and 16-bit types that IREE may miscompile.
///
///     get_type_options(program_of(znver3), {fp64})["input-demote-f64-to-f32"].as<bool>() ==
///         false
inline value get_type_options(const program &source, type_capabilities required) {
  constexpr std::string_view demotion_option = "input-demote-f64-to-f32";
  const value &demotion = source.options[demotion_option];
  value options;
  if (demotion.boolean)
    std::erase(required, type_capability::fp64);
  else if (!demotion && has_capability(required, type_capability::fp64))
    options.set(demotion_option, value::create(value::kind::boolean));

  const auto needs_preprocessor = [&](const device *leaf) {
    const executable_target executable = leaf->get_executable();
    return detail::find_missing_capability(executable, required) ||
           (has_narrow_integers(required) &&
            get_backend_family(executable.get_backend_name()) != backend_family::other);
  };
  if (detail::any_of(get_leaf_devices(get_devices(source)), needs_preprocessor)) {
    set_at(options, preprocessor_option, std::string(preprocessor_program));
    // A `dense_resource` within a kernel loses its data when it passes through the preprocessor.
    set_at(options, "flow-inline-constants-max-byte-length", std::int64_t{0});
  }
  return options;
}

} // namespace halcfg
