// Definitions that the model shares with `halcfg-preprocess`, which IREE runs on each executable.
#pragma once

#include <string_view>

namespace halcfg {

inline constexpr std::string_view preprocessor_program = "halcfg-preprocess";
/// The option of `iree-compile` that names the program, without its `--iree-`.
inline constexpr std::string_view preprocessor_option = "hal-preprocess-executables-with";

/// Backends that share a code generator, and so its bugs with element types.
enum class backend_family {
  spirv,
  /// These backends cannot convert between f64 and other types.
  vmvx,
  other,
};

constexpr backend_family get_backend_family(std::string_view name) {
  using enum backend_family;
  return name.ends_with("-spirv") ? spirv : name.starts_with("vmvx") ? vmvx : other;
}

} // namespace halcfg
