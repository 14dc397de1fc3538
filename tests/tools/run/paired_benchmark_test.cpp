#include "tools/run/PairedBenchmark.h"

#include <doctest/doctest.h>

using namespace mlir::halcfg;

/// Adds a pair for each of `timeRatios`, and requires that only the last one decides the test.
static bool isFaster(const std::vector<double> &timeRatios) {
  PairedBenchmark benchmark;
  for (const double ratio : timeRatios) {
    REQUIRE_FALSE(benchmark.isDecided());
    benchmark.addPair(ratio, 1);
  }
  REQUIRE(benchmark.isDecided());
  return benchmark.isCandidateFaster();
}

TEST_CASE("the median of an even count is the mean of the middle values") {
  CHECK(getMedian({3, 1, 2}) == 2);
  CHECK(getMedian({100, 1, 2, 3}) == 2.5);
}

TEST_CASE("a large speedup is accepted after three pairs") {
  CHECK(isFaster({0.79, 0.5, 0.7}));
  CHECK(isFaster({0.8, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5}));
}

TEST_CASE("a small speedup must appear in seven of eight pairs") {
  CHECK(isFaster({0.9, 1.1, 0.9, 0.9, 0.9, 0.9, 0.9, 0.9}));
  CHECK_FALSE(isFaster({0.9, 1.1, 0.9, 0.9, 0.9, 0.9, 0.9, 1.0}));
  CHECK_FALSE(isFaster({1.1, 1.1}));
}

TEST_CASE("a median speedup below 3% is rejected") {
  CHECK_FALSE(isFaster({0.98, 0.98, 0.98, 0.98}));
}

TEST_CASE("symmetric noise is accepted in at most 1 of 28 sequences") {
  int acceptedCount = 0;
  for (unsigned signs = 0; signs < 256; ++signs) {
    PairedBenchmark benchmark;
    for (unsigned index = 0; !benchmark.isDecided(); ++index)
      benchmark.addPair((signs >> index & 1) != 0 ? 1.1 : 0.9, 1);
    acceptedCount += benchmark.isCandidateFaster() ? 1 : 0;
  }
  CHECK(acceptedCount * 28 <= 256);
}

TEST_CASE("the speedup does not depend on a drift that affects both times of a pair") {
  PairedBenchmark benchmark;
  for (const double baselineSeconds : {2, 4, 40})
    benchmark.addPair(baselineSeconds / 2, baselineSeconds);
  CHECK(benchmark.getSpeedup() == 2);
  CHECK(benchmark.getBaselineSeconds() == 4);
}
