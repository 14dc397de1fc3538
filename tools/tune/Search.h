#ifndef HALCFG_TOOLS_TUNE_SEARCH_H
#define HALCFG_TOOLS_TUNE_SEARCH_H

#include "tools/run/PairedBenchmark.h"
#include "tools/tune/CandidateCompiler.h"
#include "tools/tune/CandidateRunner.h"

#include <deque>
#include <set>

namespace mlir::halcfg {

/// A greedy search for the fastest configuration, which adds one setting at a time to the best.
///
/// The best candidate has always matched the reference results and been significantly faster than
/// its predecessor, so the deadline or a signal can end the search at any point.
class Search {
public:
  using Listener = std::function<void(const Candidate &)>;

  /// `onEvaluated` is called once for each candidate, after its evaluation.
  Search(const CandidateCompiler &compiler, CandidateRunner &runner,
         std::vector<TuningSetting> settings, Clock::time_point deadline, Listener onEvaluated)
      : compiler(compiler), runner(runner), settings(std::move(settings)), deadline(deadline),
        onEvaluated(std::move(onEvaluated)) {}

  /// Fails only if the untuned model cannot be evaluated. `output` then has the compiler's output.
  Result<> run(CapturedOutput &output);

  /// The first candidate is the untuned model.
  const std::deque<Candidate> &getCandidates() const { return candidates; }
  const Candidate &getBest() const { return *best; }

  /// Returns true if the deadline or a signal ended the search.
  bool hasStoppedEarly() const { return stoppedEarly; }

  /// Returns the median relative difference between consecutive timings of one module, or
  /// std::nullopt if no module was timed twice.
  std::optional<double> getNoise() const {
    return noiseSamples.empty() ? std::nullopt : std::optional(getMedian(noiseSamples));
  }

private:
  Result<> evaluateUntunedModel(CapturedOutput &output);
  void exploreSettings();
  void pruneSettings();
  void confirmSpeedup();

  Candidate *createCandidate(const TuningSetting &setting);
  void compileBatch(llvm::ArrayRef<Candidate *> batch);
  void evaluateCandidate(Candidate &candidate, const Candidate &parent);
  bool verifyResults(Candidate &candidate);
  std::optional<PairedBenchmark> runPairedBenchmark(Candidate &candidate, Candidate &baseline);
  std::optional<double> measureSeconds(Candidate &candidate);
  void recordFailure(Candidate &candidate, const model::diagnostics &errors);

  bool shouldStop(double reservedSeconds = 0);
  Clock::time_point computeDeadline(double expectedSeconds) const;

  const CandidateCompiler &compiler;
  CandidateRunner &runner;
  std::vector<TuningSetting> settings;
  Clock::time_point deadline;
  Listener onEvaluated;

  std::deque<Candidate> candidates{1};
  Candidate &untuned = candidates.front();
  Candidate *best = &untuned;
  std::deque<const TuningSetting *> pendingSettings;
  /// The formatted settings of each candidate so far.
  std::set<std::string> triedSettings;
  /// The time that it took to compile the untuned model, and to benchmark it.
  double compileSeconds = 0, benchmarkSeconds = 0;
  std::vector<double> noiseSamples;
  bool stoppedEarly = false;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_TUNE_SEARCH_H
