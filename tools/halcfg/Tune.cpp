#include "tools/tune/Tune.h"
#include "tools/halcfg/Command.h"

#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <algorithm>

namespace mlir::halcfg {
namespace {

class TuneCommand final : public Command {
public:
  TuneCommand()
      : Command(
            "tune", "Find the fastest settings for a model, and print their profile",
            "  halcfg tune model.mlir -t host --name fast -- --input=1x3x224x224xf32 > fast.toml\n",
            VersionDetection::Eager) {}

private:
  Result<> run() override {
    constexpr double kMaxSeconds = 365 * 24 * 3600;
    RETURN_IF_ERROR(verifyProfileName(name));
    if (const bool isInRange = seconds > 0 && seconds <= kMaxSeconds; !isInRange)
      return makeUsageError(
          llvm::formatv("--time takes a number of seconds, above 0 and up to a year, but is {}",
                        llvm::format("%g", seconds.getValue())));
    if (!(tolerance >= 0))
      return makeUsageError(llvm::formatv("--tolerance cannot be negative, but is {}",
                                          llvm::format("%g", tolerance.getValue())));
    CapturedOutput capturedOutput;
    const Result<TuneResult> tuning = tuneModel(
        {.input = inputPath,
         .target = target,
         .name = name,
         .seconds = seconds,
         .arguments = runArguments,
         .tolerance =
             tolerance.getNumOccurrences() ? std::optional<double>(tolerance) : std::nullopt,
         .mayLowerPrecision = mayLowerPrecision,
         .runner = runner,
         .compiler = compilerPath,
         .layers = getLayers()},
        loadProfiles(), capturedOutput, [this, start = Clock::now()](const Candidate &candidate) {
          if (isVerbose || llvm::errs().is_displayed())
            printProgress(candidate, start);
        });
    llvm::errs() << capturedOutput.errors;
    if (!tuning)
      return tuning.errors();
    if (format == Format::JSON) {
      printAsJSON(*tuning);
      return {};
    }
    printTable(*tuning);
    llvm::outs() << tuning->profile;
    return {};
  }

  static void printAsJSON(const TuneResult &tuning) {
    llvm::json::Array candidates;
    for (const Candidate &candidate : tuning.candidates)
      candidates.push_back(llvm::json::Object{
          {"settings", toJSONObject(candidate.settings)},
          {"seconds", candidate.seconds > 0 ? std::optional(candidate.seconds) : std::nullopt},
          {"verdict", candidate.formatVerdict()}});
    printJSON(llvm::json::Object{{"profile", tuning.profile},
                                 {"noise", tuning.noise},
                                 {"candidates", std::move(candidates)}});
  }

  static void printProgress(const Candidate &candidate, Clock::time_point start) {
    const std::string time = candidate.seconds > 0 ? formatTime(candidate.seconds) + ", " : "";
    llvm::errs() << llvm::formatv("[{0,4:f0} s] {1}: {2}{3}\n", getSecondsSince(start),
                                  candidate.config.empty()
                                      ? "untuned"
                                      : formatSettings(candidate.config.back()->overlay),
                                  time, candidate.formatVerdict())
                        .str();
  }

  /// Prints the chosen candidate and then, sorted by time, the untuned baseline, each former best
  /// candidate, and the fastest of the rejected ones.
  static void printTable(const TuneResult &tuning) {
    constexpr size_t kMaxRejectedRows = 5;
    const Candidate &untuned = tuning.candidates.front();
    std::vector<const Candidate *> measured;
    for (const Candidate &candidate : tuning.candidates)
      if (candidate.seconds > 0)
        measured.push_back(&candidate);
    std::ranges::stable_sort(measured, {}, [](const Candidate *candidate) {
      return candidate->verdict == Verdict::Chosen ? 0 : candidate->seconds;
    });
    constexpr char kRowFormat[] = "{0,10}  {1,8}  {2,-20}  {3}\n";
    llvm::errs() << '\n' << llvm::formatv(kRowFormat, "Time", "Speed-up", "Verdict", "Settings");
    for (size_t rejectedCount = 0; const Candidate *candidate : measured)
      if (!candidate->isRejected() || rejectedCount++ < kMaxRejectedRows)
        llvm::errs() << llvm::formatv(
                            kRowFormat, formatTime(candidate->seconds),
                            llvm::formatv("{0:f2}x", untuned.seconds / candidate->seconds).str(),
                            llvm::StringRef(candidate->formatVerdict()).split(':').first,
                            candidate == &untuned ? "none" : formatSettings(candidate->settings))
                            .str();
    llvm::errs() << llvm::formatv("{0} of {1} candidates were timed.\n", measured.size(),
                                  tuning.candidates.size());
    if (tuning.noise)
      llvm::errs() << formatNoise(*tuning.noise) << '\n';
  }

  Option<std::string> inputPath{this, cl::Positional, cl::Required, cl::desc("<module>")};
  ListOption<std::string> runArguments{this, cl::Positional,
                                       cl::desc("[-- <arguments for iree-run-module>...]")};
  Option<std::string> target{this, "t", cl::Required, cl::value_desc("name"),
                             cl::desc("The profile to start from")};
  Option<std::string> name{this, "name", cl::Required, cl::value_desc("name"),
                           cl::desc("The name of the resulting profile")};
  Option<double> seconds{this, "time", cl::init(TuneJob().seconds), cl::value_desc("seconds"),
                         cl::desc("The time limit of the search (default 600)")};
  Option<double> tolerance{this, "tolerance", cl::value_desc("share"),
                           cl::desc("The allowed relative error of a result (default 0.0001)")};
  Option<bool> mayLowerPrecision{this, "lower-precision",
                                 cl::desc("Also try settings that reduce numerical precision")};
  Option<std::string> runner{
      this, "runner", cl::value_desc("program"),
      cl::desc("Runs each of IREE's runtime commands on a machine that the profile fits")};
  Option<bool> isVerbose{this, "v", cl::desc("Print the progress, even if not to a terminal")};
  FormatOption format{this};
} command;

} // namespace
} // namespace mlir::halcfg
