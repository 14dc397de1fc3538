#ifndef HALCFG_TOOLS_TUNE_CANDIDATERUNNER_H
#define HALCFG_TOOLS_TUNE_CANDIDATERUNNER_H

#include "tools/run/Runtime.h"

#include <functional>

namespace mlir::halcfg {

/// Compares the results of candidate modules with those of the untuned module, and times them.
class CandidateRunner {
public:
  /// `arguments` are the user's flags for `iree-run-module`. `mayIndexWithInputs` computes
  /// `InputGenerator::hasIndexInputs`, and is called only if an input could be an index.
  CandidateRunner(Runtime runtime, Arguments arguments, Tolerance tolerance,
                  std::function<bool()> mayIndexWithInputs)
      : runtime(std::move(runtime)), arguments(std::move(arguments)), tolerance(tolerance),
        mayIndexWithInputs(std::move(mayIndexWithInputs)) {}

  /// Records the results of `module` on the user's inputs and on random variations of them. Fails
  /// if those results could not reveal an incorrect module. Must precede the other calls.
  Result<> recordReferenceOutputs(const RunnableModule &module, Deadline deadline);

  /// Describes the first result of `module` that differs from the reference; empty if none does.
  Result<std::string> findMismatch(const RunnableModule &module, Deadline deadline) const;

  Result<double> measureSeconds(const RunnableModule &module, Deadline deadline) const {
    return runtime.benchmarkFunction(module, arguments, deadline);
  }

  /// Returns the output that explains the most recent `ErrorKind::RuntimeFailure`.
  const std::string &getLastFailureOutput() const { return runtime.lastFailureOutput; }

private:
  struct TestCase {
    Arguments arguments;
    std::vector<ReferenceTensor> references = {};
  };

  Result<> addTestCase(const RunnableModule &module, const Arguments &caseArguments,
                       Deadline deadline);
  Result<> addRandomTestCases(const RunnableModule &module, double timeoutSeconds,
                              Deadline deadline);

  Runtime runtime;
  Arguments arguments;
  Tolerance tolerance;
  std::function<bool()> mayIndexWithInputs;
  FunctionSignature signature;
  std::vector<TestCase> testCases;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_TUNE_CANDIDATERUNNER_H
