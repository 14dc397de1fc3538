#include "tools/run/Runtime.h"

#include "tools/iree/Compiler.h"
#include "tools/run/Inputs.h"
#include "tools/support/InputFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Program.h"

#include <cmath>

using namespace llvm;

namespace mlir::halcfg {

Result<std::string> Runtime::runTool(StringRef program, const RunnableModule &module,
                                     Arguments arguments, Deadline deadline) const {
  const Result<std::string> path = findSiblingTool(compiler, program);
  if (!path && runner.empty())
    return makeError(getErrorMessage(path) + "; `pip install iree-base-runtime`");
  std::vector<std::string> command;
  if (!runner.empty())
    command.push_back(runner);
  command.push_back(path.value_or(program.str()));
  arguments.addDefaults(module.flags);
  for (const auto [index, argument] : enumerate(arguments.toWords())) {
    // A line of the user's flag file may exceed the system's limit on an argument.
    const std::string flagFile = scratch.getPath(formatv("argument{0}.flags", index).str());
    const bool fits = sys::commandLineFitsWithinSystemLimits(command[0], {StringRef(argument)});
    if (!fits)
      RETURN_IF_ERROR(writeFile(flagFile, argument));
    command.push_back(fits ? argument : "--flagfile=" + flagFile);
  }
  // `module` is loaded last, because it may depend on the modules in `arguments`.
  command.push_back("--module=" + module.path);

  const ProgramResult result = runProgram({.command = command, .deadline = deadline});
  if (result.status == 0)
    return result.output;
  lastFailureOutput = result.failureReason + StringRef(result.errors).trim().str();
  return makeError(program + " failed: " + lastFailureOutput,
                   result.timedOut ? ErrorKind::RuntimeTimeout : ErrorKind::RuntimeFailure);
}

Result<FunctionSignature> Runtime::querySignature(const RunnableModule &module, Arguments arguments,
                                                  Deadline deadline) const {
  arguments.append({"--output_max_element_count=0"});
  ASSIGN_OR_RETURN(const std::string output,
                   runTool("iree-run-module", module, arguments, deadline));
  FunctionSignature signature{StringRef(output).split("EXEC @").second.split('\n').first.str(), {}};
  // A result is printed as `result[0]: f32=1.5`, or as `result[0]: hal.buffer_view` with
  // `2x3xf32=[...]` on the next line.
  for (StringRef result : drop_begin(split(output, "\nresult["))) {
    result = result.split("]: ").second;
    result.consume_front("hal.buffer_view\n");
    const StringRef type = result.take_front(result.find_first_of("=\n"));
    if (type != "(null)" && Tensor{type.str()}.getElementSize() == 0)
      return makeError(formatv("cannot compare result {0}, of type {1}; use a function that "
                               "returns tensors or scalars",
                               signature.resultTypes.size(), type));
    signature.resultTypes.emplace_back(type == "(null)" ? "" : type);
  }
  return signature;
}

Result<std::vector<Tensor>> Runtime::callFunction(const RunnableModule &module, Arguments arguments,
                                                  const FunctionSignature &signature,
                                                  Deadline deadline) const {
  const auto getResultPath = [&](size_t index) {
    return scratch.getPath(formatv("result{0}.bin", index).str());
  };
  for (const auto [index, type] : enumerate(signature.resultTypes)) {
    std::ignore = sys::fs::remove(getResultPath(index));
    arguments.append({type.empty() ? "--output=-" : "--output=@" + getResultPath(index)});
  }
  RETURN_IF_ERROR(runTool("iree-run-module", module, arguments, deadline));
  std::vector<Tensor> results;
  for (const auto [index, type] : enumerate(signature.resultTypes)) {
    ASSIGN_OR_RETURN(const Buffer file, type.empty() ? MemoryBuffer::getMemBuffer("")
                                                     : readFile(getResultPath(index)));
    results.push_back({type, file->getBuffer().str()});
  }
  return results;
}

Result<double> Runtime::benchmarkFunction(const RunnableModule &module, Arguments arguments,
                                          Deadline deadline) const {
  arguments.append({"--benchmark_format=json", "--benchmark_repetitions=3",
                    "--benchmark_min_time=0.04s", "--time_unit=ns"});
  ASSIGN_OR_RETURN(const std::string output,
                   runTool("iree-benchmark-module", module, arguments, deadline));
  ASSIGN_OR_RETURN(const json::Value report, toResult(json::parse(output)));
  const json::Array *entries =
      report.getAsObject() ? report.getAsObject()->getArray("benchmarks") : nullptr;
  // The minimum is the best estimate, because other load on the machine can only add time.
  double minSeconds = std::numeric_limits<double>::infinity();
  for (const json::Value &entry : entries ? *entries : json::Array())
    if (const json::Object *run = entry.getAsObject();
        run && run->getString("run_type") == "iteration")
      minSeconds = std::min(minSeconds, run->getNumber("real_time").value_or(0) * 1e-9);
  if (std::isinf(minSeconds) || minSeconds <= 0)
    return makeError("iree-benchmark-module reported no positive real_time");
  return minSeconds;
}

} // namespace mlir::halcfg
