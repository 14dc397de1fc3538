#include "tools/tune/CandidateCompiler.h"

#include "tools/compile/execute/CompileModule.h"
#include "tools/compile/execute/Failures.h"
#include "tools/support/InputFile.h"

#include "halcfg/impl/emit/arguments.hpp"
#include "halcfg/impl/support/value_builder.hpp"
#include "halcfg/resolve.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

#include <atomic>

using namespace llvm;

namespace mlir::halcfg {

/// Like `merge`, but appends the passes of `overlay` to those of `base`, or else of `inherited`.
static model::value mergeSettings(const model::value &base, const model::value &overlay,
                                  const model::value &inherited) {
  constexpr char kPipeline[] = "options.preprocessing-pass-pipeline";
  model::value merged = merge(base, overlay);
  StringRef first = (base.at(kPipeline) ? base : inherited).at(kPipeline).text;
  const StringRef second = StringRef(overlay.at(kPipeline).text).split('(').second;
  if (first = first.rtrim(); first.consume_back(")") && !second.empty())
    model::set_at(merged, kPipeline, (first + ", " + second).str());
  return merged;
}

Result<> CandidateCompiler::resolveCandidate(Candidate &candidate) const {
  model::value settings;
  for (const TuningSetting *setting : candidate.config)
    settings = mergeSettings(settings, setting->overlay, target.table);
  settings = merge(settings, candidate.workaround);
  model::value table = settings;
  model::set_at(table, "extends", targetName);
  ASSIGN_OR_RETURN(const model::device device,
                   settings ? model::resolve(profiles.get_catalogue(), targetName, table) : target);
  candidate.program = program_of(device);
  ASSIGN_OR_RETURN(candidate.module.flags, run_flags(profiles.get_catalogue(), candidate.program));

  // The tuned profile may be saved in any directory, so it gets the resolved, absolute paths.
  candidate.settings = settings;
  for (const model::value &option : settings["options"].entries())
    model::set_at(candidate.settings, "options." + option.key, device.get_options()[option.key]);
  return {};
}

Result<> CandidateCompiler::compileCandidate(Candidate &candidate, CapturedOutput &output,
                                             Deadline deadline) const {
  static std::atomic<unsigned> moduleCount = 0;
  candidate.module.path = scratch.getPath(std::to_string(++moduleCount) + ".vmfb");
  while (true) {
    const Result<model::program> compiled =
        compileModule({modelPath, candidate.module.path, &candidate.program}, profiles,
                      Compiler(compilerPath, output, deadline));
    if (compiled)
      break;
    const std::optional<KnownFailure> failure =
        recognizeFailure(output.errors, candidate.program, profiles.get_catalogue());
    const model::value workaround =
        failure ? merge(candidate.workaround, failure->workaround) : candidate.workaround;
    if (candidate.config.empty() || workaround == candidate.workaround)
      return compiled.errors();
    output = {};
    candidate.workaround = workaround;
    RETURN_IF_ERROR(resolveCandidate(candidate));
  }
  ASSIGN_OR_RETURN(const Buffer module, readFile(candidate.module.path));
  candidate.hash =
      xxh3_64bits(module->getBuffer()) ^ xxh3_64bits(join(candidate.module.flags, " "));
  return {};
}

} // namespace mlir::halcfg
