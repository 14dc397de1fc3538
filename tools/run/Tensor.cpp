#include "tools/run/Tensor.h"

#include "llvm/ADT/APFloat.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>
#include <array>
#include <cmath>

using namespace llvm;

namespace mlir::halcfg {

static StringRef getElementType(StringRef type) { return type.substr(type.rfind('x') + 1); }

/// Returns the format of a float, or of each part of a complex number; null for other types.
static const fltSemantics *getSemantics(StringRef type) {
  return StringSwitch<const fltSemantics *>(getElementType(type))
      .Case("f8E4M3FN", &APFloat::Float8E4M3FN())
      .Case("f8E4M3FNUZ", &APFloat::Float8E4M3FNUZ())
      .Case("f8E5M2", &APFloat::Float8E5M2())
      .Case("f8E5M2FNUZ", &APFloat::Float8E5M2FNUZ())
      .Case("f8E8M0FNU", &APFloat::Float8E8M0FNU())
      .Case("bf16", &APFloat::BFloat())
      .Cases({"f16", "cf32"}, &APFloat::IEEEhalf())
      .Cases({"f32", "cf64"}, &APFloat::IEEEsingle())
      .Cases({"f64", "cf128"}, &APFloat::IEEEdouble())
      .Default(nullptr);
}

/// Returns the size in bytes of an integer, a float or one part of a complex number; 0 for other
/// types.
static size_t getNumberSize(StringRef type) {
  if (const fltSemantics *semantics = getSemantics(type))
    return APFloat::getSizeInBits(*semantics) / 8;
  StringRef element = getElementType(type);
  unsigned bitCount = 0;
  const bool isInteger =
      element.consume_front("i") || element.consume_front("si") || element.consume_front("ui");
  return isInteger && !element.getAsInteger(10, bitCount) && bitCount <= 64
             ? divideCeil(bitCount, 8)
             : 0;
}

bool Tensor::isFloat() const { return getSemantics(type) != nullptr; }

size_t Tensor::getElementSize() const {
  return getNumberSize(type) * (getElementType(type).starts_with("cf") ? 2 : 1);
}

size_t Tensor::getByteCount() const {
  size_t byteCount = getElementSize();
  for (const StringRef dimension : split(type, 'x'))
    if (size_t size = 0; !dimension.getAsInteger(10, size))
      byteCount *= size;
  return byteCount;
}

std::vector<double> Tensor::getNumbers() const {
  const fltSemantics *semantics = getSemantics(type);
  const size_t size = getNumberSize(type);
  std::vector<double> numbers(size == 0 ? 0 : bytes.size() / size);
  for (auto [index, number] : enumerate(numbers)) {
    APInt bits(size * 8, 0);
    LoadIntFromMemory(bits, StringRef(bytes).bytes_begin() + index * size, size);
    if (!semantics)
      number = bits.signedRoundToDouble();
    else // APFloat is slow, and nearly every result is f32.
      number = size == 4 ? bits.bitsToFloat() : APFloat(*semantics, bits).convertToDouble();
  }
  return numbers;
}

/// Returns a tensor of `type` whose numbers are the low bits of successive `generateBits` calls.
static Tensor generateTensor(StringRef type, function_ref<uint64_t()> generateBits) {
  Tensor tensor{type.str()};
  const size_t size = getNumberSize(type), byteCount = tensor.getByteCount();
  while (tensor.bytes.size() < byteCount) {
    std::array<uint8_t, sizeof(uint64_t)> buffer{};
    StoreIntToMemory(APInt(64, generateBits()), buffer.data(), size);
    tensor.bytes += toStringRef(ArrayRef(buffer).take_front(size));
  }
  return tensor;
}

Tensor Tensor::createRandom(StringRef type, double low, double high, std::mt19937 &random) {
  const fltSemantics *semantics = getSemantics(type);
  std::uniform_real_distribution<double> distribution(std::min(low, high), std::max(low, high));
  return generateTensor(type, [&]() -> uint64_t {
    const double value = distribution(random);
    if (!semantics)
      return std::llround(value);
    APFloat number(APFloat::semanticsHasSignedRepr(*semantics) ? value : std::abs(value));
    bool isInexact = false;
    number.convert(*semantics, APFloat::rmNearestTiesToEven, &isInexact);
    return number.bitcastToAPInt().getZExtValue();
  });
}

Tensor Tensor::createRandomBits(StringRef type, std::mt19937 &random) {
  std::uniform_int_distribution<uint64_t> distribution(0, getElementType(type) == "i1" ? 1 : ~0ULL);
  return generateTensor(type, [&] { return distribution(random); });
}

double getMedianMagnitude(ArrayRef<double> numbers) {
  std::vector<double> magnitudes;
  for (const double number : numbers)
    if (std::isfinite(number) && number != 0)
      magnitudes.push_back(std::abs(number));
  const auto middle = magnitudes.begin() + std::ssize(magnitudes) / 2;
  std::ranges::nth_element(magnitudes, middle);
  return magnitudes.empty() ? 0 : *middle;
}

/// An 8-bit float may differ by one unit in the last place.
static double getDefaultTolerance(StringRef type) {
  if (const size_t size = getNumberSize(type); size > 1)
    return size == 2 ? 1e-2 : 1e-4;
  return type.contains("E4M3") ? 0.125 : 0.25;
}

ReferenceTensor::ReferenceTensor(Tensor expected, Tolerance limits)
    : tensor(std::move(expected)),
      numbers(tensor.isFloat() ? tensor.getNumbers() : std::vector<double>()),
      tolerance(limits.requested.value_or(
          std::max(getDefaultTolerance(tensor.type), limits.minimumDefault))),
      medianMagnitude(getMedianMagnitude(numbers)) {}

bool ReferenceTensor::isAllNonFinite() const {
  return !numbers.empty() && none_of(numbers, [](double number) { return std::isfinite(number); });
}

std::string ReferenceTensor::findMismatch(const Tensor &actual) const {
  if (actual.type != tensor.type || actual.bytes.size() != tensor.bytes.size())
    return "has another shape or type";
  if (actual.bytes == tensor.bytes)
    return "";
  if (!tensor.isFloat())
    return "differs";
  for (const auto [expected, number] : zip_equal(numbers, actual.getNumbers())) {
    const bool isNear =
        std::isfinite(expected)
            ? std::abs(number - expected) <= tolerance * (std::abs(expected) + medianMagnitude)
            : number == expected || (std::isnan(expected) && std::isnan(number));
    if (!isNear)
      return formatv("has {0:e4} for {1:e4}", number, expected);
  }
  return "";
}

} // namespace mlir::halcfg
