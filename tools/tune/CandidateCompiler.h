#ifndef HALCFG_TOOLS_TUNE_CANDIDATECOMPILER_H
#define HALCFG_TOOLS_TUNE_CANDIDATECOMPILER_H

#include "tools/iree/Compiler.h"
#include "tools/tune/Candidate.h"

#include "halcfg/library.hpp"

namespace mlir::halcfg {

/// Compiles the modules of candidates. It is thread-safe.
struct CandidateCompiler {
  model::library &profiles;
  /// The profile to extend, and the name by which the user selected it.
  const model::device &target;
  std::string targetName;
  std::string modelPath, compilerPath;
  const ScratchDirectory &scratch;

  /// Sets the `settings`, `program` and module flags of `candidate`. Fails if the target or the
  /// release of IREE does not accept the settings.
  Result<> resolveCandidate(Candidate &candidate) const;

  /// Compiles a resolved `candidate`. If IREE fails and a workaround is known, adds it and retries.
  Result<> compileCandidate(Candidate &candidate, CapturedOutput &output, Deadline deadline) const;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_TUNE_CANDIDATECOMPILER_H
