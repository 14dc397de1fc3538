#include "tools/tune/Tune.h"

#include "tools/import/Import.h"
#include "tools/iree/IRPrinting.h"
#include "tools/iree/Release.h"
#include "tools/run/Inputs.h"
#include "tools/support/InputFile.h"

#include "halcfg/check.hpp"
#include "halcfg/fits.hpp"
#include "halcfg/impl/resolve/cpu/static_object.hpp"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

using namespace llvm;

namespace mlir::halcfg {

using model::text::quote;

std::string formatTime(double seconds) {
  if (seconds < 1e-4)
    return formatv("{0:f1} us", seconds * 1e6);
  return formatv(seconds < 1e-2 ? "{0:f2} ms" : "{0:f1} ms", seconds * 1e3);
}

std::string formatNoise(double noise) {
  return formatv("Consecutive timings of one module differed by {0:f1}% in the median{1}.",
                 100 * noise,
                 noise > 1 - PairedBenchmark::kMaxTimeRatio
                     ? ", which can hide a gain; tune on an idle machine"
                     : "");
}

/// Returns true if the model may use an integer input as an index or a loop bound.
static bool mayIndexWithInputs(const std::string &compilerPath, const std::string &modelPath,
                               Deadline deadline) {
  static constexpr StringRef kIndexingOperations[] = {
      "arith.index_cast", "cf.cond_br",       "iree_linalg_ext.", "scf.for",
      "scf.while",        "tensor.extract\"", "flow.tensor.load"};
  CapturedOutput output;
  Compiler compiler(compilerPath, output, deadline);
  compiler.setInput(modelPath);
  const Result<Buffer> module = inspectIR(compiler, getArgumentsUpTo(Phase::Input, {}));
  return !module || any_of(kIndexingOperations,
                           [&](StringRef name) { return (*module)->getBuffer().contains(name); });
}

static Result<> verifyJob(const TuneJob &job, const Arguments &arguments,
                          const model::device &target) {
  for (const Argument &flag : arguments)
    if (flag.name.starts_with("output") || flag.name.starts_with("expected_"))
      return makeUsageError("tune compares the results itself; leave out --" + flag.name);
  if (job.input == "-" || isNonRegularFile(job.input))
    return makeUsageError("tune reads the model " + quote(job.input) +
                          " many times, so it must be a file");
  for (const model::device *leaf : model::get_leaf_devices({&target}))
    if (!get_static_object_path(*leaf).empty())
      return model::diagnostic{
          {},
          "IREE's programs cannot run a static build such as " + quote(target.name),
          "tune a profile of the same CPU that is not static, and copy its settings"};
  return {};
}

/// Returns the variant of `target` that runs on this machine; empty if that is not known. Fails if
/// `target` fits no device of this machine.
static Result<std::string> findLocalVariant(const TuneJob &job, const Arguments &arguments,
                                            const model::device &target, model::library &profiles) {
  constexpr unsigned kDetectTimeoutSeconds = 10;
  ProfileWriter detected(profiles, job.layers);
  RETURN_IF_ERROR(detectHardware("this-machine", kDetectTimeoutSeconds, detected));
  const std::string targetID = get_targets(target)[0].id;
  std::string reason = "no " + quote(targetID) + " device was found";
  for (const model::device &device : detected.getDevices()) {
    // A select runs on its first alternative, unless the user passes --device.
    const bool hasTargetID = device.get_id() == targetID;
    if (!hasTargetID && !arguments.find("device"))
      continue;
    const model::fit fit = fits(target, device);
    if (fit.verdict() != model::fit::answer::no)
      return fit.choices.empty() ? "" : fit.choices[0].variant;
    if (hasTargetID)
      reason = fit.obstacles[0].message;
  }
  return model::diagnostic{{},
                           quote(target.name) + " does not fit this machine: " + reason,
                           "tune on a machine that it fits, or reach one with --runner"};
}

static std::string formatProfile(const TuneJob &job, const Search &search, StringRef variant,
                                 model::iree_release release) {
  const Candidate &untuned = search.getCandidates().front(), &best = search.getBest();
  const std::string subject =
      formatv("{0} with IREE {1}", sys::path::filename(job.input), to_string(release));
  model::strings comments;
  if (&best == &untuned)
    comments.push_back(
        formatv("Nothing was clearly faster than {0} for {1}.", job.target, subject));
  else
    comments.push_back(formatv("{0:f2}x as fast as {1} for {2}: {3}, down from {4}.",
                               best.getSpeedup(), job.target, subject, formatTime(best.seconds),
                               formatTime(untuned.seconds)));
  if (&best != &untuned && !best.program.devices[0].device.members.empty())
    comments.push_back(formatv("Only {0} was run. The settings also hold for the other members.",
                               variant.empty() ? "one variant" : variant));
  if (any_of(best.config,
             [](const TuningSetting *setting) { return setting->rule.lowersPrecision; }))
    comments.emplace_back("It computes with lower precision.");
  if (const std::optional<double> noise = search.getNoise())
    comments.push_back(formatNoise(*noise));
  if (search.hasStoppedEarly())
    comments.emplace_back("The search ended before it had tried everything.");

  model::toml_writer writer(/*with_origins=*/false);
  writer.start_table("device", job.name, comments);
  writer.add_entry("extends", model::make_value(job.target));
  for (const model::value &section : best.settings.entries())
    writer.add_entry(section.key, section);
  return writer.text();
}

Result<TuneResult> tuneModel(const TuneJob &job, model::library &profiles, CapturedOutput &output,
                             const Search::Listener &onEvaluated) {
  const Clock::time_point deadline = makeDeadline(job.seconds);
  ASSIGN_OR_RETURN(const Arguments arguments, expandFlagFiles(job.arguments));
  const model::catalogue &catalogue = profiles.get_catalogue();
  ASSIGN_OR_RETURN(const model::device target, model::resolve(catalogue, job.target));
  RETURN_IF_ERROR(verifyJob(job, arguments, target));
  RETURN_IF_ERROR(Result<>(check(catalogue, [](const model::definition &definition) {
    return definition.type == model::definition::kind::tuning;
  })));
  ASSIGN_OR_RETURN(const Buffer module, readFile(job.input));
  ASSIGN_OR_RETURN(const std::string compilerPath, findCompiler(job.compiler));
  RETURN_IF_ERROR(verifyRelease(profiles, compilerPath));
  const ErrorOr<std::string> runnerPath =
      job.runner.empty() ? "" : sys::findProgramByName(job.runner);
  if (!runnerPath || (!runnerPath->empty() && !sys::fs::can_execute(*runnerPath)))
    return makeError("cannot run " + job.runner + ": --runner must name an executable file");
  ASSIGN_OR_RETURN(const std::string variant,
                   job.runner.empty() ? findLocalVariant(job, arguments, target, profiles)
                                      : std::string());

  const ScratchDirectory scratch;
  RETURN_IF_ERROR(scratch.verify());
  // A setting that lowers precision could never meet the default tolerance.
  const Tolerance tolerance{job.tolerance, job.mayLowerPrecision ? 0.02 : 0};
  CandidateRunner runner({compilerPath, *runnerPath, scratch}, arguments, tolerance,
                         [&] { return mayIndexWithInputs(compilerPath, job.input, deadline); });
  const CandidateCompiler compiler{profiles, target, job.target, job.input, compilerPath, scratch};
  Search search(compiler, runner,
                findTuningSettings(catalogue, target, module->getBuffer(), job.mayLowerPrecision),
                deadline, onEvaluated);
  RETURN_IF_ERROR(search.run(output));
  InterruptGuard::clearPendingInterrupt();

  TuneResult result{
      formatProfile(job, search, variant, catalogue.release().release), {}, search.getNoise()};
  for (const Candidate &candidate : search.getCandidates())
    result.candidates.push_back({.settings = candidate.settings,
                                 .seconds = candidate.seconds,
                                 .verdict = candidate.verdict,
                                 .errorMessage = candidate.errorMessage});
  return result;
}

} // namespace mlir::halcfg
