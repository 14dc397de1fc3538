#include "tools/tune/Search.h"

#include "llvm/Support/ThreadPool.h"

using namespace llvm;

namespace mlir::halcfg {

static constexpr double kMaxTimeRatio = PairedBenchmark::kMaxTimeRatio;

/// Returns true if a signal has arrived, or the deadline is at most `reservedSeconds` away.
bool Search::shouldStop(double reservedSeconds) {
  const bool isStopping =
      InterruptGuard::isInterrupted() || makeDeadline(reservedSeconds) >= deadline;
  stoppedEarly |= isStopping;
  return isStopping;
}

/// Returns the deadline for a step that took `expectedSeconds` for the untuned model.
Clock::time_point Search::computeDeadline(double expectedSeconds) const {
  return std::min(deadline, makeDeadline(4 * expectedSeconds + 5));
}

/// Records that `candidate` was `speedup` times as fast as `baseline` in paired runs.
static void recordSpeedup(Candidate &candidate, const Candidate &baseline, double speedup) {
  candidate.baseline = &baseline;
  candidate.pairedSpeedup = speedup;
  candidate.seconds = baseline.seconds / speedup;
}

Result<> Search::run(CapturedOutput &output) {
  Result<> evaluated = evaluateUntunedModel(output);
  if (!evaluated && !shouldStop())
    return evaluated;
  output = {};
  if (!evaluated)
    return makeError(
        InterruptGuard::isInterrupted()
            ? "interrupted before the untuned model had been timed"
            : "--time expired before the untuned model had been timed; increase --time");
  exploreSettings();
  pruneSettings();
  confirmSpeedup();
  for (Candidate &candidate : candidates) {
    if (candidate.baseline)
      candidate.seconds = untuned.seconds / candidate.getSpeedup();
    if (!candidate.isRejected())
      candidate.verdict = Verdict::Superseded;
  }
  best->verdict = Verdict::Chosen;
  return {};
}

Result<> Search::evaluateUntunedModel(CapturedOutput &output) {
  Clock::time_point startTime = Clock::now();
  RETURN_IF_ERROR(compiler.resolveCandidate(untuned));
  RETURN_IF_ERROR(compiler.compileCandidate(untuned, output, deadline));
  compileSeconds = getSecondsSince(startTime);
  RETURN_IF_ERROR(runner.recordReferenceOutputs(untuned.module, deadline));
  startTime = Clock::now();
  ASSIGN_OR_RETURN(untuned.seconds, runner.measureSeconds(untuned.module, deadline));
  benchmarkSeconds = getSecondsSince(startTime);
  untuned.latestSeconds = untuned.seconds;
  onEvaluated(untuned);
  return {};
}

/// Adds a candidate that has the best configuration plus `setting`. Returns null if that has been
/// tried, changes nothing, or is invalid for the target.
Candidate *Search::createCandidate(const TuningSetting &setting) {
  Candidate candidate{addSetting(best->config, setting)};
  if (candidate.config.size() > best->config.size())
    candidate.workaround = best->workaround;
  if (!setting.rule.isEnabledBy(best->program.options) || !compiler.resolveCandidate(candidate))
    return nullptr;
  const model::device &device = candidate.program.devices[0].device;
  if ((device.members.empty() && device.table == best->program.devices[0].device.table) ||
      candidate.settings == best->settings ||
      !triedSettings.insert(formatSettings(candidate.settings)).second)
    return nullptr;
  return &candidates.emplace_back(std::move(candidate));
}

/// Tries all settings in rounds, until a round does not change the best candidate.
void Search::exploreSettings() {
  const unsigned batchSize = getMaxConcurrentCompilers(compiler.modelPath);
  const double maxReservedSeconds = Seconds(deadline - Clock::now()).count() / 4;
  const auto getReservedSeconds = [&] {
    // One compilation and one benchmark for the next batch, and for each setting to be pruned.
    const auto stepCount = static_cast<double>(best->config.size() + 1);
    return std::min(stepCount * (1.5 * compileSeconds + 4 * benchmarkSeconds), maxReservedSeconds);
  };
  const Candidate *bestAtRoundStart = nullptr;
  while ((!pendingSettings.empty() || bestAtRoundStart != best) &&
         !shouldStop(getReservedSeconds())) {
    if (pendingSettings.empty()) {
      bestAtRoundStart = best;
      append_range(pendingSettings, make_pointer_range(settings));
    }
    std::vector<Candidate *> batch;
    for (; !pendingSettings.empty() && batch.size() < batchSize; pendingSettings.pop_front())
      if (Candidate *candidate = createCandidate(*pendingSettings.front()))
        batch.push_back(candidate);
    compileBatch(batch);
    const Candidate &parent = *best;
    for (Candidate *candidate : batch) {
      evaluateCandidate(*candidate, parent);
      if (candidate != best)
        candidate->deleteModule();
      onEvaluated(*candidate);
    }
  }
}

/// Compiles `batch` in parallel, and waits for all of it so that no compiler disturbs a timing.
void Search::compileBatch(ArrayRef<Candidate *> batch) {
  const Clock::time_point batchDeadline =
      computeDeadline(compileSeconds * static_cast<double>(batch.size() + 1));
  DefaultThreadPool pool;
  for (Candidate *candidate : batch) {
    pool.async([this, candidate, batchDeadline] {
      CapturedOutput output;
      const model::diagnostics errors =
          compiler.compileCandidate(*candidate, output, batchDeadline).errors();
      if (errors.empty())
        return;
      if (InterruptGuard::isInterrupted() || Clock::now() >= deadline)
        return candidate->reject(Verdict::Unfinished);
      // A known failure has its explanation as the last error.
      const bool hasOnlyExitStatus = errors.size() == 1 && !output.errors.empty();
      candidate->reject(Verdict::CompileFailure, hasOnlyExitStatus
                                                     ? summarizeErrors(output.errors)
                                                     : errors[errors.size() - 1].message);
    });
  }
}

/// Makes `candidate`, which is `parent` plus one setting, the best if it is correct and
/// significantly faster. Otherwise rejects it.
void Search::evaluateCandidate(Candidate &candidate, const Candidate &parent) {
  const auto isEvaluatedDuplicate = [&](const Candidate &other) {
    return other.hash == candidate.hash && &other != &candidate &&
           (other.seconds > 0 || other.isRejected());
  };
  if (candidate.isRejected() || any_of(candidates, isEvaluatedDuplicate))
    return candidate.reject(Verdict::DuplicateModule);
  const std::optional<double> seconds = measureSeconds(candidate);
  const std::optional<double> bestSeconds = seconds ? measureSeconds(*best) : std::nullopt;
  if (!bestSeconds)
    return candidate.reject(Verdict::Unfinished);
  recordSpeedup(candidate, *best, *bestSeconds / *seconds);
  // A setting that improves on `parent` may also improve on the best that has replaced `parent`.
  if (&parent != best && candidate.getSpeedup() * kMaxTimeRatio > parent.getSpeedup())
    pendingSettings.push_back(candidate.config.back());
  if (candidate.pairedSpeedup * kMaxTimeRatio < 1)
    return candidate.reject(Verdict::NoSpeedup);
  if (!verifyResults(candidate))
    return;
  const std::optional<PairedBenchmark> benchmark = runPairedBenchmark(candidate, *best);
  if (!benchmark)
    return candidate.reject(Verdict::Unfinished);
  recordSpeedup(candidate, *best, benchmark->getSpeedup());
  if (!benchmark->isCandidateFaster())
    return candidate.reject(Verdict::InsignificantSpeedup);
  if (&parent != best)
    pendingSettings.push_front(best->config.back());
  best = &candidate;
}

/// Removes each setting without which the best candidate is not significantly slower. This also
/// tests each setting a second time.
void Search::pruneSettings() {
  const TuningConfig initialConfig = best->config;
  for (const TuningSetting *setting : reverse(initialConfig)) {
    TuningConfig config = best->config;
    std::erase(config, setting);
    if (config.empty() || shouldStop())
      return;
    // A candidate that was once the best still has its module.
    const auto existing = find_if(candidates, [&](const Candidate &candidate) {
      return candidate.config == config && !candidate.module.path.empty();
    });
    const bool isNew = existing == candidates.end();
    Candidate &reduced = isNew ? candidates.emplace_back(config) : *existing;
    if (isNew) {
      if (const Result<> resolved = compiler.resolveCandidate(reduced))
        compileBatch(&reduced);
      else
        recordFailure(reduced, resolved.errors());
    }
    if (!reduced.isRejected() && verifyResults(reduced)) {
      const std::optional<PairedBenchmark> benchmark = runPairedBenchmark(*best, reduced);
      if (benchmark && isNew)
        recordSpeedup(reduced, *best, 1 / benchmark->getSpeedup());
      if (benchmark && (!benchmark->isCandidateFaster() || reduced.hash == best->hash))
        std::exchange(best, &reduced)->verdict = Verdict::RedundantSetting;
      else if (isNew)
        reduced.reject(benchmark ? Verdict::MissingSetting : Verdict::Unfinished);
    }
    if (isNew)
      onEvaluated(reduced);
  }
}

/// Benchmarks the best candidate against the untuned model, and records the speedup to report.
void Search::confirmSpeedup() {
  if (best == &untuned)
    return;
  const std::optional<PairedBenchmark> benchmark = runPairedBenchmark(*best, untuned);
  if (benchmark) {
    untuned.seconds = benchmark->getBaselineSeconds();
    recordSpeedup(*best, untuned, benchmark->getSpeedup());
  }
  // If this benchmark did not finish, the earlier ones decide.
  if (benchmark ? !benchmark->isCandidateFaster() : best->getSpeedup() * kMaxTimeRatio <= 1)
    best->verdict = Verdict::InsignificantSpeedup;
  // This also covers a module that ran correctly at first and failed in a later run.
  if (best->isRejected())
    best = &untuned;
}

/// Returns true if the results of `candidate` match the reference. Otherwise records the failure.
bool Search::verifyResults(Candidate &candidate) {
  const Result<std::string> mismatch =
      runner.findMismatch(candidate.module, computeDeadline(benchmarkSeconds));
  if (!mismatch)
    recordFailure(candidate, mismatch.errors());
  else if (!mismatch->empty())
    candidate.reject(Verdict::WrongResult, *mismatch);
  return mismatch && mismatch->empty();
}

/// Returns std::nullopt if either module fails or the deadline passes.
std::optional<PairedBenchmark> Search::runPairedBenchmark(Candidate &candidate,
                                                          Candidate &baseline) {
  PairedBenchmark benchmark;
  for (bool isBaselineFirst = true; !benchmark.isDecided(); isBaselineFirst = !isBaselineFirst) {
    const auto first = measureSeconds(isBaselineFirst ? baseline : candidate);
    const auto second = first ? measureSeconds(isBaselineFirst ? candidate : baseline) : first;
    if (!second)
      return std::nullopt;
    benchmark.addPair(isBaselineFirst ? *second : *first, isBaselineFirst ? *first : *second);
  }
  return benchmark;
}

/// Times one call of `candidate`. On failure, records it and returns std::nullopt.
std::optional<double> Search::measureSeconds(Candidate &candidate) {
  const Result<double> seconds =
      runner.measureSeconds(candidate.module, computeDeadline(benchmarkSeconds));
  if (!seconds) {
    recordFailure(candidate, seconds.errors());
    return std::nullopt;
  }
  if (const double previous = std::exchange(candidate.latestSeconds, *seconds); previous > 0)
    noiseSamples.push_back(std::max(*seconds, previous) / std::min(*seconds, previous) - 1);
  return *seconds;
}

/// Rejects `candidate` because of `errors`. If the end of the search caused them, the candidate is
/// only unfinished, and the best and the untuned one stay valid.
void Search::recordFailure(Candidate &candidate, const model::diagnostics &errors) {
  const model::diagnostic &error = errors[0];
  if (shouldStop()) {
    if (&candidate != best && &candidate != &untuned)
      candidate.reject(Verdict::Unfinished);
  } else if (getErrorKind(error) == ErrorKind::RuntimeTimeout) {
    candidate.reject(Verdict::Timeout);
  } else if (getErrorKind(error) == ErrorKind::RuntimeFailure) {
    candidate.reject(Verdict::RunFailure, summarizeErrors(runner.getLastFailureOutput()));
  } else {
    candidate.reject(Verdict::OtherError, error.where ? to_string(errors) : error.message);
  }
}

} // namespace mlir::halcfg
