#ifndef HALCFG_TOOLS_RUN_TENSOR_H
#define HALCFG_TOOLS_RUN_TENSOR_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <random>
#include <string>
#include <vector>

namespace mlir::halcfg {

/// An input or a result of a model, as `iree-run-module` reads and writes it in a `.bin` file.
struct Tensor {
  /// In IREE's notation: `2x3xf32`.
  std::string type = {};
  std::string bytes = {};

  /// Returns true for floats and complex numbers.
  bool isFloat() const;

  /// Returns the size of an element in bytes, or 0 if its type is unknown.
  size_t getElementSize() const;

  /// Returns the size that `type` implies.
  size_t getByteCount() const;

  /// Returns the elements, with two numbers for a complex element. Integers are read as signed.
  std::vector<double> getNumbers() const;

  /// Returns a tensor of `type` with numbers from `low` to `high`.
  static Tensor createRandom(llvm::StringRef type, double low, double high, std::mt19937 &random);

  /// Returns an integer tensor of `type` with numbers from the whole range of its elements.
  static Tensor createRandomBits(llvm::StringRef type, std::mt19937 &random);
};

/// Returns the median magnitude of the finite, non-zero `numbers`, or 0 if there are none. Unlike a
/// mean, it is insensitive to the huge values of a mask.
double getMedianMagnitude(llvm::ArrayRef<double> numbers);

/// The relative error that a float result may have.
struct Tolerance {
  /// The value of `--tolerance`. The default depends on the precision of the element type.
  std::optional<double> requested = {};
  /// A lower bound for that default.
  double minimumDefault = 0;
};

/// An expected result, with the tolerance for comparing other results to it.
class ReferenceTensor {
public:
  ReferenceTensor(Tensor expected, Tolerance limits);

  /// Returns true for a non-empty float tensor without a finite element, which a wrong result can
  /// match.
  bool isAllNonFinite() const;

  /// Describes the first difference of `actual`; empty if it matches. A float may differ by
  /// `tolerance * (abs(expected) + medianMagnitude)`. Integers must be equal.
  std::string findMismatch(const Tensor &actual) const;

private:
  Tensor tensor;
  /// Empty unless the tensor holds floats.
  std::vector<double> numbers;
  double tolerance;
  double medianMagnitude;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_RUN_TENSOR_H
