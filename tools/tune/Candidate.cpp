#include "tools/tune/Candidate.h"

#include "llvm/Support/FileSystem.h"

#include <utility>

namespace mlir::halcfg {

void Candidate::reject(Verdict reason, std::string message) {
  if (isRejected())
    return;
  verdict = reason;
  errorMessage = std::move(message);
}

std::string Candidate::formatVerdict() const {
  // clang-format off
  switch (verdict) {
  case Verdict::Accepted:             return "the best so far";
  case Verdict::Chosen:               return "chosen";
  case Verdict::Superseded:               return "beaten";
  case Verdict::Unfinished:           return "not finished";
  case Verdict::CompileFailure:       return "does not compile: " + errorMessage;
  case Verdict::RunFailure:           return "does not run: " + errorMessage;
  case Verdict::Timeout:              return "too slow";
  case Verdict::WrongResult:          return "wrong: " + errorMessage;
  case Verdict::DuplicateModule:      return "the same module as an earlier one";
  case Verdict::NoSpeedup:            return "no faster";
  case Verdict::InsignificantSpeedup: return "not clearly faster";
  case Verdict::RedundantSetting:     return "has a setting that does not matter";
  case Verdict::MissingSetting:       return "lacks a setting that matters";
  case Verdict::OtherError:           return errorMessage;
  }
  // clang-format on
  std::unreachable();
}

void Candidate::deleteModule() {
  if (!module.path.empty())
    std::ignore = llvm::sys::fs::remove(std::exchange(module.path, {}));
}

} // namespace mlir::halcfg
