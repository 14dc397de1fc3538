#include "tools/run/Tensor.h"

#include <doctest/doctest.h>

#include <algorithm>
#include <limits>

using namespace mlir::halcfg;

static constexpr float kInfinity = std::numeric_limits<float>::infinity();
static constexpr float kNaN = std::numeric_limits<float>::quiet_NaN();

template <class T>
static Tensor createTensor(const char *elementType, const std::vector<T> &elements) {
  return {std::to_string(elements.size()) + 'x' + elementType,
          {reinterpret_cast<const char *>(elements.data()), elements.size() * sizeof(T)}};
}

static std::string compareFloats(const std::vector<float> &expected,
                                 const std::vector<float> &actual, Tolerance tolerance = {}) {
  return ReferenceTensor(createTensor("f32", expected), tolerance)
      .findMismatch(createTensor("f32", actual));
}

TEST_CASE("a tensor's type determines its size") {
  CHECK(Tensor{"2x3xf32"}.getByteCount() == 24);
  CHECK(Tensor{"2xcf64"}.getByteCount() == 16);
  CHECK(Tensor{"0x3xi1"}.getByteCount() == 0);
  CHECK(Tensor{"ui16"}.getByteCount() == 2);
  CHECK(Tensor{"vm.list"}.getElementSize() == 0);
}

TEST_CASE("a tensor decodes its elements") {
  CHECK(createTensor<int8_t>("i8", {-1, 2}).getNumbers() == std::vector<double>{-1, 2});
  CHECK(createTensor<uint16_t>("f16", {0x3C00, 0xC000}).getNumbers() == std::vector<double>{1, -2});
  CHECK(createTensor<uint16_t>("bf16", {0x3F80}).getNumbers() == std::vector<double>{1});
}

TEST_CASE("a random tensor has numbers in the requested range") {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): failures must be reproducible.
  const std::vector<double> numbers = Tensor::createRandom("8x8xf16", -2, 3, random).getNumbers();
  REQUIRE(numbers.size() == 64);
  CHECK(std::ranges::min(numbers) >= -2);
  CHECK(std::ranges::max(numbers) <= 3);
  CHECK(std::ranges::max(Tensor::createRandomBits("64xi1", random).getNumbers()) == 1);
}

TEST_CASE("the tolerance is relative to the element plus the median magnitude") {
  CHECK(compareFloats({0, 1, 1}, {0.00009F, 1.00019F, 1}) == "");
  CHECK(compareFloats({0, 1, 1}, {0.00011F, 1, 1}) == "has 1.1000e-04 for 0.0000e+00");
  // The huge values of a mask do not hide an error in the other elements.
  CHECK(compareFloats({1, 1, -1e30F}, {1, 1.01F, -1e30F}) != "");
}

TEST_CASE("a requested tolerance overrides the default") {
  CHECK(compareFloats({1}, {1.01F}, {.requested = 0.01}) == "");
  CHECK(compareFloats({1}, {1.01F}, {.minimumDefault = 0.01}) == "");
  CHECK(compareFloats({1}, {1.01F}, {.requested = 0, .minimumDefault = 0.01}) != "");
}

TEST_CASE("a non-finite element matches only itself") {
  CHECK(compareFloats({kNaN, kInfinity}, {-kNaN, kInfinity}) == "");
  CHECK(compareFloats({kInfinity}, {-kInfinity}) != "");
  CHECK(compareFloats({kNaN}, {1}) != "");
  CHECK(compareFloats({1}, {kNaN}) != "");
  CHECK(ReferenceTensor(createTensor<float>("f32", {kNaN, kInfinity}), {}).isAllNonFinite());
  CHECK_FALSE(ReferenceTensor(createTensor<float>("f32", {kNaN, 0}), {}).isAllNonFinite());
}

TEST_CASE("integers and shapes must be equal") {
  const ReferenceTensor reference(createTensor<int32_t>("i32", {1000000}), {.requested = 1});
  CHECK(reference.findMismatch(createTensor<int32_t>("i32", {1000000})) == "");
  CHECK(reference.findMismatch(createTensor<int32_t>("i32", {1000001})) == "differs");
  CHECK(compareFloats({1}, {1, 1}) == "has another shape or type");
}
