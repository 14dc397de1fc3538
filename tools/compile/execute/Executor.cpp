#include "tools/compile/execute/Executor.h"

#include "tools/asm/Expander.h"
#include "tools/compile/execute/Miscompilations.h"
#include "tools/compile/rewrites/Rewrites.h"
#include "tools/iree/FlagNames.h"
#include "tools/iree/IREEIRNames.h"
#include "tools/vmfb/Module.h"

#include "halcfg/impl/plan/preprocessor.hpp"

using namespace llvm;

namespace mlir::halcfg {

static Result<> rewriteAfter(Phase phase, Rewrite rewrite, CompilationState &state) {
  return state.editAfter(phase, std::bind_front(rewriteModule, rewrite));
}

static Result<> attachTopology(StringRef script, CompilationState &state) {
  ASSIGN_OR_RETURN(const std::string path, state.addTemporaryFile([&](raw_ostream &os) {
    os << script;
    return Result<>();
  }));
  state.arguments.append({std::string("--") + iree::kTransformSpecFlag + '=' + path});
  return {};
}

Result<> Executor::editSource(ArrayRef<TextEdit> edits, CompilationState &state) const {
  SmallVector<StringRef> parts{input.text};
  for (const auto &[range, replacement] : edits) {
    const StringRef rest = parts.pop_back_val();
    const size_t offset = range.data() - rest.data();
    append_values(parts, rest.take_front(offset), replacement,
                  rest.drop_front(offset + range.size()));
  }
  const auto resolveAlias = [&](const std::string &alias) -> Result<model::device> {
    ASSIGN_OR_RETURN(const model::device device, model::resolve(profiles, alias));
    return plan.lowerDevice(device);
  };
  ASSIGN_OR_RETURN(const std::string path, state.addTemporaryFile([&](raw_ostream &os) {
    return Result<>(expandAliases(input.name, parts, resolveAlias, os));
  }));
  if (input.isFromBytecode) // Its text has an explicit location for every operation.
    state.compiler.setInput(path);
  else
    state.compiler.setInputCopy(path, input.name);
  return {};
}

Result<CompilationState> Executor::runSteps() const {
  CompilationState state = input.initialState;
  state.arguments = plan.arguments;
  for (const std::string &warning : plan.warnings)
    state.compiler.getCapturedOutput().errors += "halcfg: warning: " + warning + '\n';
  const auto runStep = makeVisitor(
      [&](const step::AttachTopology &step) { return attachTopology(step.script, state); },
      [&](const step::EditSource &step) { return editSource(step.edits, state); },
      [&](step::VerifyQuantizedTypes) { return verifyQuantizedTypes(input); },
      [&](step::RepairStableHLOProducts) { return repairStableHLOProducts(input.name, state); },
      [&](step::VerifyTorchProducts) { return verifyTorchProducts(input.name, state); },
      [&](const step::VerifyPassAssumptions &step) {
        return verifyPassAssumptions(state, step.pipelineLocation);
      },
      [&](const step::SeparateLayouts &step) {
        return rewriteAfter(Phase::ExecutableSources,
                            std::bind_front(separateLayouts, step.devices), state);
      });
  for (const CompileStep &step : plan.steps)
    RETURN_IF_ERROR(std::visit(runStep, step));
  return state;
}

Result<KernelAnalysis> Executor::runKernelAnalysis() const {
  ASSIGN_OR_RETURN(const CompilationState state, runSteps());
  ASSIGN_OR_RETURN(const Buffer text, state.inspectAfter(Phase::ExecutableSources));
  ASSIGN_OR_RETURN(const auto module, GenericModule::parse(text->getBuffer()));
  return analyzeKernels(module->getRoot());
}

Result<bool> Executor::runFinalPhases(StringRef outputPath, CompilationState state) const {
  if (plan.addsLoadConditions && getOutputPhase(state.arguments) >= Phase::VM)
    RETURN_IF_ERROR(rewriteAfter(
        Phase::HAL, std::bind_front(addLoadConditions, std::cref(plan.variants)), state));
  RETURN_IF_ERROR(state.compiler.run(state.arguments, outputPath));

  // IREE can drop a device's code without an error, so a result that is a module is checked.
  ASSIGN_OR_RETURN(Buffer output, readFile(outputPath));
  if (!Container::isRecognized(output->getBuffer()))
    return false;
  const Result<Module> module = Module::read(std::move(output), profiles);
  if (!module)
    return makeError("cannot check IREE's result: " + getErrorMessage(module));
  RETURN_IF_ERROR(Result<>(module->diagnoseMissingCode()));

  const auto isSPIRV = [](const Binary &binary) {
    return model::get_backend_family(binary.backend) == model::backend_family::spirv;
  };
  const StringRef text = input.searchableText;
  // An input that has executables of its own may include their compiled code.
  return any_of(module->binaries, isSPIRV) && !text.contains(iree::kVariant) &&
         !text.contains(iree::kBinary) && !text.contains(iree::kExecutableObject);
}

Result<> Executor::generateCode(const CompilationState &state, StringRef outputPath) const {
  const auto finalPhases = std::bind_front(&Executor::runFinalPhases, this, outputPath);
  if (plan.inspectsSPIRV)
    return compileWithSPIRVInspection(state, finalPhases);
  return finalPhases(state).errors();
}

} // namespace mlir::halcfg
