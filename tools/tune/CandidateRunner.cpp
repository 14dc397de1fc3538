#include "tools/tune/CandidateRunner.h"

#include "tools/iree/Compiler.h"
#include "tools/run/Inputs.h"

#include "llvm/ADT/Sequence.h"

#include <set>

using namespace llvm;

namespace mlir::halcfg {

Result<> CandidateRunner::addTestCase(const RunnableModule &module, const Arguments &caseArguments,
                                      Deadline deadline) {
  ASSIGN_OR_RETURN(std::vector<Tensor> results,
                   runtime.callFunction(module, caseArguments, signature, deadline));
  TestCase &testCase = testCases.emplace_back(caseArguments);
  for (Tensor &result : results)
    testCase.references.emplace_back(std::move(result), tolerance);
  return {};
}

/// Adds a test case for each variation of the user's inputs that `module` accepts. Fails unless
/// each result has a finite value in a case that does not depend on uniform inputs alone.
Result<> CandidateRunner::addRandomTestCases(const RunnableModule &module, double timeoutSeconds,
                                             Deadline deadline) {
  ASSIGN_OR_RETURN(std::vector<FunctionInput> inputs, readInputs(arguments));
  const bool hasIndexInputs =
      any_of(inputs, std::mem_fn(&FunctionInput::hasIndexType)) && mayIndexWithInputs();
  const InputGenerator generator{std::move(inputs), hasIndexInputs, runtime.scratch};
  using enum InputGenerator::Variation;
  std::set<std::vector<std::string>> seenFlags;
  std::string lastFailure;
  for (const InputGenerator::Variation variation : {None, Uniform, Signed, Indices}) {
    ASSIGN_OR_RETURN(const std::vector<std::string> flags, generator.generateFlags(variation));
    if (!seenFlags.insert(flags).second || variation == None)
      continue;
    Arguments caseArguments = arguments.without({"input"});
    caseArguments.append(flags);
    const Clock::time_point caseDeadline =
        std::min(makeDeadline(timeoutSeconds), deadline.value_or(Clock::time_point::max()));
    if (const Result<> added = addTestCase(module, caseArguments, caseDeadline); !added)
      lastFailure = summarizeErrors(getErrorMessage(added));
  }

  const bool hasUniformInput = any_of(generator.inputs, std::mem_fn(&FunctionInput::isUniform));
  const ArrayRef<TestCase> conclusiveCases =
      ArrayRef(testCases).drop_front(hasUniformInput ? 1 : 0);
  if (conclusiveCases.empty())
    return makeError("all elements of an --input are equal, which can hide a wrong result, "
                     "and the model fails on random values: " +
                     lastFailure + "\nhint: pass real data, as with --input=@FILE.npy");
  for (const size_t index : seq(signature.resultTypes.size()))
    if (all_of(conclusiveCases,
               [&](const TestCase &test) { return test.references[index].isAllNonFinite(); }))
      return makeError("cannot compare result " + Twine(index) +
                       ": the untuned model gives only NaN or infinity for it, on random inputs too"
                       "\nhint: pass inputs and --parameters for which it is finite");
  return {};
}

Result<> CandidateRunner::recordReferenceOutputs(const RunnableModule &module, Deadline deadline) {
  ASSIGN_OR_RETURN(signature, runtime.querySignature(module, arguments, deadline));
  if (all_of(signature.resultTypes, [](const std::string &type) { return type.empty(); }))
    return makeError("the function " + signature.name +
                     " has no result to verify a faster module with");
  // Unlike iree-run-module, iree-benchmark-module does not default to a module's only function.
  arguments.addDefaults({"--function=" + signature.name});

  const Clock::time_point startTime = Clock::now();
  RETURN_IF_ERROR(addTestCase(module, arguments, deadline));
  // A random loop bound can make a call take arbitrarily long.
  return addRandomTestCases(module, 4 * getSecondsSince(startTime) + 5, deadline);
}

Result<std::string> CandidateRunner::findMismatch(const RunnableModule &module,
                                                  Deadline deadline) const {
  for (const TestCase &testCase : testCases) {
    ASSIGN_OR_RETURN(const std::vector<Tensor> results,
                     runtime.callFunction(module, testCase.arguments, signature, deadline));
    for (const auto [index, reference, actual] : enumerate(testCase.references, results))
      if (const std::string mismatch = reference.findMismatch(actual); !mismatch.empty())
        return "result " + std::to_string(index) + ' ' + mismatch;
  }
  return std::string();
}

} // namespace mlir::halcfg
