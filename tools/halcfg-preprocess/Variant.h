// A `hal.executable` as IREE prints it for a preprocessor: one operation a line.

#ifndef HALCFG_TOOLS_HALCFG_PREPROCESS_VARIANT_H
#define HALCFG_TOOLS_HALCFG_PREPROCESS_VARIANT_H

#include "halcfg/diagnostic.hpp"

#include <string>
#include <string_view>
#include <vector>

namespace halcfg::preprocess {

/// One `hal.executable.variant`.
struct Variant {
  /// The line that opens the variant, which holds its target.
  std::string_view header;
  /// The lines up to the next variant, each with its line ending.
  std::vector<std::string_view> lines = {};

  /// Returns the first string of the target, such as `vulkan-spirv`.
  std::string_view getBackend() const;

  /// Returns whether the GPU's flags `field`, such as `compute`, include `flag`.
  bool hasFlag(std::string_view field, std::string_view flag) const;
};

/// Splits `executable` at its variants. The first item has no header, and holds the lines before.
std::vector<Variant> splitVariants(std::string_view executable);

/// Returns the part of `line` between the first `opener` and any of the characters `terminators`,
/// or an empty string if `line` has no `opener`.
std::string_view findBetween(std::string_view line, std::string_view opener,
                             std::string_view terminators);

/// Returns the name of the operation that starts on `line`, such as `arith.addf`, or "".
std::string_view getOperationName(std::string_view line);

/// Returns the operation on `line` and the first file location in it, for a message.
std::string describeOperation(std::string_view line);

/// Fails if IREE may miscompile the 8-bit or 16-bit types of the SPIR-V `variant`.
result<void> verifyNarrowTypes(const Variant &variant);

/// Fails if the VMVX `variant` compares, divides or shifts 8-bit or 16-bit integers whose upper
/// bits, in VMVX's 32-bit registers, may differ from what the operation assumes.
result<void> verifyNarrowArithmetic(const Variant &variant);

/// Returns the lines of `variant` with f32 in place of f64. Fails unless the results stay the same,
/// which holds if f64 values are only constants and extended values that are truncated or compared.
result<std::string> foldF64Constants(const Variant &variant);

} // namespace halcfg::preprocess

#endif // HALCFG_TOOLS_HALCFG_PREPROCESS_VARIANT_H
