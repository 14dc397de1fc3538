#ifndef HALCFG_TOOLS_TUNE_CANDIDATE_H
#define HALCFG_TOOLS_TUNE_CANDIDATE_H

#include "tools/run/Runtime.h"
#include "tools/tune/TuningSettings.h"

#include "halcfg/impl/resolve/program.hpp"

namespace mlir::halcfg {

enum class Verdict {
  /// The candidate has not been rejected. It ends as `Chosen` or `Superseded`.
  Accepted,
  Chosen,
  /// The candidate was the best until a later one replaced it.
  Superseded,
  /// The search ended during the candidate's evaluation.
  Unfinished,
  CompileFailure,
  RunFailure,
  Timeout,
  WrongResult,
  DuplicateModule,
  /// The first timing showed no speedup.
  NoSpeedup,
  /// The paired benchmark showed no significant speedup.
  InsignificantSpeedup,
  /// The candidate is as fast without one of its settings.
  RedundantSetting,
  /// The candidate is the best one without a setting, and is slower.
  MissingSetting,
  OtherError,
};

/// One way to compile the model.
struct Candidate {
  TuningConfig config = {};
  /// The settings without which IREE fails on `config`, such as a higher stack limit.
  model::value workaround = {};

  /// `config` and `workaround` as a part of a device's table. `resolveCandidate` sets these two.
  model::value settings = {};
  model::program program = {};

  /// The path is empty before the module is compiled, and after it is deleted.
  RunnableModule module = {};
  /// The hash of the module's contents and flags.
  uint64_t hash = 0;
  /// The time of one call, derived from `getSpeedup`; 0 if the candidate has not been timed.
  double seconds = 0;
  /// The candidate that this one was paired with, and the speedup over it. Only times that were
  /// measured back to back are compared, because the load on the machine changes.
  const Candidate *baseline = nullptr;
  double pairedSpeedup = 1;
  /// The most recent timing; 0 if there is none.
  double latestSeconds = 0;
  Verdict verdict = Verdict::Accepted;
  /// The message of the error that caused `verdict`, if one did.
  std::string errorMessage = {};

  /// Returns the speedup over the untuned model.
  double getSpeedup() const { return baseline ? pairedSpeedup * baseline->getSpeedup() : 1; }

  bool isRejected() const {
    return !llvm::is_contained({Verdict::Accepted, Verdict::Chosen, Verdict::Superseded}, verdict);
  }

  /// Sets the verdict, unless the candidate has already been rejected.
  void reject(Verdict reason, std::string message = {});

  /// Returns the verdict as `tune` prints it, in text and in JSON.
  std::string formatVerdict() const;

  void deleteModule();
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_TUNE_CANDIDATE_H
