#ifndef HALCFG_TOOLS_RUN_INPUTS_H
#define HALCFG_TOOLS_RUN_INPUTS_H

#include "tools/iree/Arguments.h"
#include "tools/run/Tensor.h"
#include "tools/support/Subprocess.h"

namespace mlir::halcfg {

/// Atomically replaces the file at `path` with `contents`.
Result<> writeFile(llvm::StringRef path, llvm::StringRef contents);

/// Replaces each `--flagfile` among the runtime's `arguments` with the flags in that file.
Result<Arguments> expandFlagFiles(llvm::ArrayRef<std::string> arguments);

/// One argument of the model's function.
struct FunctionInput {
  /// The value of the `--input` flag. Empty if `tensor.bytes` was read from a file.
  std::string text;
  /// The `type` is empty for a scalar or a null reference.
  Tensor tensor = {};
  /// The elements. A splat has only one.
  std::vector<double> values = {};
  /// Whether the function takes it as a `!hal.buffer`.
  bool isBuffer = false;

  /// Returns true if the tensor has several elements, and all are equal.
  bool isUniform() const;

  /// Returns true for a tensor of integers wider than 8 bits.
  bool hasIndexType() const { return !tensor.isFloat() && tensor.getElementSize() > 1; }
};

/// Reads each `--input` of `arguments`, which IREE's runtime has already accepted.
Result<std::vector<FunctionInput>> readInputs(const Arguments &arguments);

/// Derives random inputs from the user's inputs.
struct InputGenerator {
  enum class Variation {
    None,
    /// Replaces uniform tensors. Floats stay within 50% of their value.
    Uniform,
    /// Replaces every tensor. Floats take both signs, and integers their whole range.
    Signed,
    /// Like `Uniform`, and also replaces scalars and indices.
    Indices,
  };

  std::vector<FunctionInput> inputs;
  /// Whether integers may be indices or loop bounds. Those wider than 8 bits then change only in
  /// `Variation::Indices`, since IREE does not check an access against its bounds.
  bool hasIndexInputs;
  const ScratchDirectory &scratch;

  /// Returns an `--input` flag for each input. Two variations with equal data give equal flags.
  Result<std::vector<std::string>> generateFlags(Variation variation) const;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_RUN_INPUTS_H
