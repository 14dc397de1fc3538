#ifndef HALCFG_TOOLS_TUNE_TUNE_H
#define HALCFG_TOOLS_TUNE_TUNE_H

#include "tools/tune/Search.h"

namespace mlir::halcfg {

struct TuneJob {
  /// The path of the model.
  std::string input;
  /// The name of the profile to extend, and the name of the tuned profile.
  std::string target, name;
  /// The time limit of the search.
  double seconds = 600;
  /// The flags for `iree-run-module`.
  std::vector<std::string> arguments = {};
  /// See `Tolerance::requested`.
  std::optional<double> tolerance = {};
  bool mayLowerPrecision = false;
  /// See `Runtime::runner`.
  std::string runner = {};
  /// The argument for `findCompiler`.
  std::string compiler = {};
  /// The paths that the profiles were loaded from.
  std::vector<std::string> layers = {};
};

struct TuneResult {
  /// The text of a file with the tuned profile.
  std::string profile;
  /// The untuned model is first. Only `settings`, `seconds` and the verdict of each are set.
  std::vector<Candidate> candidates;
  /// See `Search::getNoise`.
  std::optional<double> noise;
};

/// Finds the fastest settings for a model. Ctrl-C has the same effect as the time limit. If the
/// untuned model does not compile, `output` has the compiler's messages.
///
///     tuneModel({.input = "m.mlir", .target = "host", .name = "fast"}, profiles, output, print);
Result<TuneResult> tuneModel(const TuneJob &job, model::library &profiles, CapturedOutput &output,
                             const Search::Listener &onEvaluated);

/// Returns a sentence that reports `TuneResult::noise`.
std::string formatNoise(double noise);

/// Formats `0.0123` as `12.3 ms`.
std::string formatTime(double seconds);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_TUNE_TUNE_H
