// The passes that a preprocessing pipeline may name, and that miscompile some operations.
#pragma once

#include "halcfg/diagnostic.hpp"
#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/schema/pipeline.hpp"
#include "halcfg/value.hpp"

#include <array>

namespace halcfg {

/// What a pass assumes, without checking, of each operation that it rewrites.
enum class pass_assumption {
  /// A convolution is in f32, and its accumulator is zero.
  f32_convolution_from_zero,
  /// A matmul does not treat its operands as unsigned.
  signed_matmul,
  /// A generic convolution has its parallel loops first, and does not read their indices.
  standard_loop_order,
  /// A generic convolution adds products of its inputs, converted as signed.
  signed_convolution,
  /// A generic reduction that adds products multiplies its inputs, converted as signed.
  signed_contraction,
  /// A generic reduction adds products of its inputs, so that padding with zeros adds nothing.
  zero_is_neutral,
};

struct unsound_pass {
  std::string_view name;
  pass_assumption assumption;
};

/// This is code rather than data, so that no layer can remove an entry.
inline constexpr auto unsound_passes = [] {
  using enum pass_assumption;
  return std::to_array<unsound_pass>({
      {"iree-linalg-ext-convert-conv2d-to-winograd", f32_convolution_from_zero},
      {"iree-linalg-ext-convert-conv-to-im2col-op", signed_convolution},
      {"iree-preprocessing-convert-conv-to-channels-last", standard_loop_order},
      {"iree-preprocessing-pad-to-intrinsics", zero_is_neutral},
      {"iree-preprocessing-transpose-convolution-pipeline", standard_loop_order},
      {"iree-preprocessing-transpose-matmul-pass", signed_matmul},
      {"linalg-block-pack-matmul", zero_is_neutral},
      {"linalg-morph-ops", signed_contraction},
      {"linalg-specialize-generic-ops", signed_contraction},
  });
}();

/// Returns null if the pass `name` is not known to be unsound.
inline const unsound_pass *find_unsound_pass(std::string_view name) {
  return detail::find_first(unsound_passes, [&](auto &pass) { return pass.name == name; });
}

/// Returns an error for each unsound pass in `options`, for a caller that cannot inspect the
/// module.
inline diagnostics check_for_unsound_passes(const value &options) {
  diagnostics errors;
  const value &pipeline = options[pipeline_option];
  for (const std::string_view name : split_pipeline_words(pipeline.text))
    if (find_unsound_pass(name))
      errors.add({pipeline.where, text::concat({"the pass ", name, " miscompiles some operations"}),
                  "use `halcfg compile`, which checks the module for them, or remove the pass"});
  return errors;
}

} // namespace halcfg
