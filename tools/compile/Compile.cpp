#include "tools/compile/Compile.h"

#include "tools/compile/Dependencies.h"
#include "tools/compile/execute/CompileModule.h"
#include "tools/compile/fleet/FleetBuild.h"
#include "tools/iree/Release.h"
#include "tools/support/Overwrites.h"

#include "halcfg/resolve_program.hpp"

namespace mlir::halcfg {

/// Writes the module and the depfile of `job`. `requested` is null if the module has devices.
static Result<> compileSingleModule(const CompileJob &job, const model::program *requested,
                                    model::library &profiles, const Compiler &compiler) {
  ASSIGN_OR_RETURN(OutputFile output, OutputFile::open(job.output));
  // An unwritable depfile is reported before IREE runs.
  if (!job.depfile.empty() && !OutputFile::isStream(job.depfile))
    RETURN_IF_ERROR(OutputFile::open(job.depfile));

  // A stream receives the result only when that is complete.
  std::optional<OutputFile> stagingFile;
  if (OutputFile::isStream(job.output)) {
    ASSIGN_OR_RETURN(OutputFile file, OutputFile::createTemporary());
    stagingFile.emplace(std::move(file));
  }
  ModuleJob moduleJob{.input = job.input,
                      .output = (stagingFile ? *stagingFile : output).getPath().str(),
                      .program = requested,
                      .arguments = job.arguments,
                      .staticObject = job.staticObject,
                      .callerInputs = job.otherInputs,
                      .callerOutputs = {job.output, job.depfile}};
  llvm::append_values(moduleJob.callerInputs, job.input, compiler.getProgram());
  llvm::append_range(moduleJob.callerInputs, findReferencedFiles(job.arguments));
  ASSIGN_OR_RETURN(const model::program program, compileModule(moduleJob, profiles, compiler));
  if (stagingFile)
    RETURN_IF_ERROR(output.copyFrom(stagingFile->getPath()));
  if (!job.depfile.empty()) {
    DepfileRule rule{job.output,
                     Dependencies::find(job.input, moduleJob.arguments, *profiles.options()),
                     compiler.getProgram()};
    rule.dependencies.addProgram(program);
    RETURN_IF_ERROR(writeDepfile(job, rule, profiles));
  }
  return output.commit();
}

Result<> compile(const CompileJob &job, model::library &profiles, CapturedOutput &capturedOutput) {
  if (Arguments(job.arguments).find("o"))
    return makeUsageError("give -o before the --");
  if (job.output.empty())
    return makeUsageError("the path of -o is empty");
  std::optional<model::fleet> fleet;
  std::optional<model::program> program;
  if (job.specs.size() == 1 && profiles.is_fleet(job.specs[0])) {
    ASSIGN_OR_RETURN(fleet, plan_fleet(profiles.get_catalogue(), job.specs[0]));
  } else if (!job.specs.empty()) {
    ASSIGN_OR_RETURN(program, resolve_program(profiles, job.specs));
  }
  ASSIGN_OR_RETURN(const std::string compilerPath, findCompiler(job.compiler));
  RETURN_IF_ERROR(verifyRelease(profiles, compilerPath));
  Compiler compiler(compilerPath, capturedOutput);
  compiler.options = job.invocationOptions;
  return fleet ? compileFleet(job, *fleet, profiles, compiler)
               : compileSingleModule(job, program ? &*program : nullptr, profiles, compiler);
}

} // namespace mlir::halcfg
