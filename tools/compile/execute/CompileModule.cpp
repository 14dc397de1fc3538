#include "tools/compile/execute/CompileModule.h"

#include "tools/compile/execute/Executor.h"
#include "tools/compile/execute/Failures.h"
#include "tools/compile/execute/StaticLibrary.h"
#include "tools/compile/plan/CompileJobValidator.h"
#include "tools/iree/Release.h"
#include "tools/support/Preprocessor.h"

#include "halcfg/impl/emit/arguments.hpp"

namespace mlir::halcfg {

static Result<> planAndExecute(const PlanInputs &inputs, const InputModule &input,
                               const StaticLibraryFiles &staticFiles, llvm::StringRef outputPath,
                               model::library &profiles) {
  KernelAnalysis analysis;
  ASSIGN_OR_RETURN(const std::optional<CompilePlan> analysisPlan, planKernelAnalysis(inputs));
  if (analysisPlan) {
    ASSIGN_OR_RETURN(analysis, Executor{*analysisPlan, input, profiles}.runKernelAnalysis());
  }
  ASSIGN_OR_RETURN(const CompilePlan plan, planCompilation(inputs, analysis));
  const Executor executor{plan, input, profiles};
  ASSIGN_OR_RETURN(const CompilationState state, executor.runSteps());
  return staticFiles.runWithRollback([&] { return executor.generateCode(state, outputPath); });
}

/// Returns the errors to report for `failure`, an `ErrorKind::CompilerFailure`.
static Result<> explainFailure(const Result<> &failure, const model::program &program,
                               model::library &profiles, const Compiler &compiler) {
  if (Result<> releaseCheck =
          diagnoseNewerRelease(profiles, compiler.getProgram(), get_device_flags(program));
      !releaseCheck) {
    compiler.getCapturedOutput() = {};
    return releaseCheck;
  }
  const model::catalogue &catalogue = profiles.get_catalogue();
  if (const Result<> passCheck =
          verifyPassesExist(program.options, catalogue.release().release, catalogue);
      !passCheck)
    return joinResults(failure, passCheck);
  const std::optional<KnownFailure> knownFailure =
      recognizeFailure(compiler.getCapturedOutput().errors, program, catalogue);
  return knownFailure ? joinResults(failure, knownFailure->explanation) : failure;
}

Result<model::program> compileModule(const ModuleJob &job, model::library &profiles,
                                     const Compiler &compiler) {
  const model::known_options &knownOptions = *profiles.options();
  ASSIGN_OR_RETURN(const InputModule input, InputModule::read(job.input, compiler, job.pipeCopy));
  const SourceLocation source{input.name, input.text};
  const ModuleDeviceIndex index =
      mayMentionDevices(input.text) ? indexModuleDevices(input.text) : ModuleDeviceIndex();
  const auto findDefinition = [&](llvm::StringRef name) { return index.definitions.lookup(name); };
  DeviceReader reader(profiles, findDefinition);
  ASSIGN_OR_RETURN(model::program program,
                   CompileJobValidator{index, source, job.arguments, knownOptions}.resolveProgram(
                       job.program, reader));

  std::vector<std::string> inputPaths = job.callerInputs;
  llvm::append_range(inputPaths, get_option_input_paths(program));
  const StaticLibraryFiles staticFiles(program, job.staticObject);
  RETURN_IF_ERROR(staticFiles.verifyOutputs(job.callerOutputs, inputPaths));

  const PlanInputs inputs{.program = program,
                          .knownOptions = knownOptions,
                          .arguments = job.arguments,
                          .source = source,
                          .deviceIndex = index,
                          .explicitTargets = reader.getExplicitTargets(),
                          .types = findModuleTypes(input.searchableText),
                          .staticObject = job.staticObject,
                          .preprocessorCommand = getPreprocessorCommand()};
  const Result<> result = planAndExecute(inputs, input, staticFiles, job.output, profiles);
  RETURN_IF_ERROR(failedWith(result, ErrorKind::CompilerFailure)
                      ? explainFailure(result, program, profiles, compiler)
                      : result);
  return program;
}

} // namespace mlir::halcfg
