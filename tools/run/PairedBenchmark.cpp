#include "tools/run/PairedBenchmark.h"

#include <algorithm>

namespace mlir::halcfg {

/// A small speedup must appear in all but one of this many pairs. The probability of a false
/// positive is then at most 1 in 28.
static constexpr size_t kMaxPairCount = 8;

/// The test ends after `kMinPairCount` pairs if every time ratio is below `kEarlyStopRatio`.
static constexpr size_t kMinPairCount = 3;
static constexpr double kEarlyStopRatio = 0.8;

double getMedian(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
}

void PairedBenchmark::addPair(double candidateSeconds, double baselineSeconds) {
  baselineTimes.push_back(baselineSeconds);
  timeRatios.push_back(candidateSeconds / baselineSeconds);
}

bool PairedBenchmark::isCandidateRejected() const {
  return std::ranges::count_if(timeRatios, [](double ratio) { return ratio >= 1; }) > 1 ||
         (timeRatios.size() >= kMaxPairCount / 2 && getMedian(timeRatios) > kMaxTimeRatio);
}

bool PairedBenchmark::isCandidateFaster() const {
  return timeRatios.size() >= kMinPairCount && !isCandidateRejected() &&
         (timeRatios.size() >= kMaxPairCount || std::ranges::max(timeRatios) < kEarlyStopRatio);
}

} // namespace mlir::halcfg
