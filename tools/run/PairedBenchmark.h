#ifndef HALCFG_TOOLS_RUN_PAIREDBENCHMARK_H
#define HALCFG_TOOLS_RUN_PAIREDBENCHMARK_H

#include <vector>

namespace mlir::halcfg {

/// `values` must not be empty.
double getMedian(std::vector<double> values);

/// A sequential sign test of whether a candidate module is faster than a baseline. The two times of
/// a pair are measured back to back, so that a change in the machine's load affects both.
///
///     PairedBenchmark benchmark;
///     while (!benchmark.isDecided())
///       benchmark.addPair(measureSeconds(candidate), measureSeconds(baseline));
class PairedBenchmark {
public:
  /// A speedup is significant only if the candidate takes at most this fraction of the baseline's
  /// time.
  static constexpr double kMaxTimeRatio = 0.97;

  void addPair(double candidateSeconds, double baselineSeconds);

  bool isDecided() const { return isCandidateFaster() || isCandidateRejected(); }
  bool isCandidateFaster() const;

  /// Returns the median, over the pairs, of the baseline's time divided by the candidate's.
  double getSpeedup() const { return 1 / getMedian(timeRatios); }

  /// Returns the median time of the baseline.
  double getBaselineSeconds() const { return getMedian(baselineTimes); }

private:
  bool isCandidateRejected() const;

  std::vector<double> baselineTimes, timeRatios;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_RUN_PAIREDBENCHMARK_H
