// Decides how a module is compiled. Planning reads no file and starts no process.

#ifndef HALCFG_TOOLS_COMPILE_PLAN_COMPILEPLAN_H
#define HALCFG_TOOLS_COMPILE_PLAN_COMPILEPLAN_H

#include "tools/asm/DeviceReader.h"
#include "tools/asm/ModuleDeviceIndex.h"
#include "tools/asm/SourceLocation.h"
#include "tools/compile/rewrites/KernelAnalysis.h"
#include "tools/iree/Arguments.h"

#include "halcfg/impl/plan/variant_plan.hpp"

#include <variant>

namespace mlir::halcfg {

/// The element types of a module, from a textual search that may have false positives.
struct ModuleTypes {
  /// The capabilities that the types need, such as `b8` and `fp64`.
  model::type_capabilities capabilities = {};
  bool hasStableHLO = false;
  /// Whether the module has StableHLO, and an unsigned or a boolean type.
  bool hasUnsignedStableHLO = false;
  /// Whether the module has PyTorch or ONNX tensors, and an unsigned type.
  bool hasUnsignedTorch = false;
  /// Whether a named `linalg` operation extends its operands as unsigned.
  bool hasUnsignedLinalgCast = false;
  /// Whether the body of a reduction uses `linalg.index`.
  bool hasIndexedReduction = false;
};

ModuleTypes findModuleTypes(llvm::StringRef text);

/// Everything that a plan depends on, except for the kernel analysis.
struct PlanInputs {
  /// The result of `CompileJobValidator::resolveProgram`.
  const model::program &program;
  const model::known_options &knownOptions;
  /// The user's arguments for `iree-compile`.
  Arguments arguments = {};
  /// The start of the module's text, which `deviceIndex` and `explicitTargets` point into.
  SourceLocation source = {};
  /// If this lists no devices, the plan assigns those of `program`.
  ModuleDeviceIndex deviceIndex = {};
  llvm::ArrayRef<DeviceReader::ExplicitTarget> explicitTargets = {};
  ModuleTypes types = {};
  /// The path of a static build's object file; empty for the path in its profile.
  std::string staticObject = {};
  /// The result of `getPreprocessorCommand`.
  std::string preprocessorCommand = {};
};

/// Replaces `range`, which points into the module's text.
struct TextEdit {
  llvm::StringRef range;
  std::string replacement;
};

namespace step {

/// Passes IREE a transform script that adds the machine's links to the module.
struct AttachTopology {
  std::string script;
};

/// Passes IREE a copy of the module with `edits` applied and the device aliases expanded.
struct EditSource {
  /// Sorted by position.
  std::vector<TextEdit> edits;
};

// Each of these four calls the function of the same name in Miscompilations.h.
struct VerifyQuantizedTypes {};
struct RepairStableHLOProducts {};
struct VerifyTorchProducts {};
struct VerifyPassAssumptions {
  /// Where the pass pipeline is set.
  model::location pipelineLocation;
};

/// Stops IREE after `Phase::ExecutableSources` for `separateLayouts`.
struct SeparateLayouts {
  std::vector<model::device> devices;
};

} // namespace step

using CompileStep = std::variant<step::AttachTopology, step::EditSource, step::VerifyQuantizedTypes,
                                 step::RepairStableHLOProducts, step::VerifyTorchProducts,
                                 step::VerifyPassAssumptions, step::SeparateLayouts>;

/// How one module is compiled. Without steps or load conditions, IREE runs on the user's own file.
struct CompilePlan {
  /// The arguments of `iree-compile`, which the steps may extend.
  Arguments arguments = {};
  model::variant_plan variants = {};
  std::string staticObject = {};
  std::vector<std::string> warnings = {};

  /// These run once and in order, before IREE generates code.
  std::vector<CompileStep> steps = {};
  /// Whether code generation runs under `compileWithSPIRVInspection`, which may repeat it.
  bool inspectsSPIRV = false;
  /// Whether a run that reaches `Phase::VM` first stops after `Phase::HAL` for `addLoadConditions`.
  bool addsLoadConditions = false;

  /// Returns `device` as it is passed to IREE: with its variants and its static object's path.
  model::device lowerDevice(const model::device &device) const;
};

/// Returns the plan that prepares the module for `analyzeKernels`, or std::nullopt if
/// `planCompilation` does not depend on the analysis.
Result<std::optional<CompilePlan>> planKernelAnalysis(const PlanInputs &inputs);

/// `analysis` is the result of executing the plan from `planKernelAnalysis`, if there is one.
Result<CompilePlan> planCompilation(const PlanInputs &inputs, const KernelAnalysis &analysis = {});

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_PLAN_COMPILEPLAN_H
