// A tool that runs halcfg's passes, and one of MLIR's, in a pass manager of its own.
//
//   custom_pipeline CONFIGS vulkan,vmvx custom_pipeline.mlir

#include "halcfg/IR/Dialects.h"
#include "halcfg/Transforms/Passes.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Parser/Parser.h"
#include "mlir/Pass/PassManager.h"
#include "mlir/Transforms/Passes.h"
#include "llvm/Support/SourceMgr.h"

using namespace mlir;
using namespace mlir::halcfg;

int main(int argc, char **argv) {
  if (argc != 4) {
    llvm::errs() << "usage: custom_pipeline CONFIGS SPEC MODULE.mlir\n";
    return 2;
  }
  FailureOr<TargetRegistry> registry = TargetRegistry::load({argv[1]}, llvm::errs());
  if (failed(registry))
    return 1;

  DialectRegistry dialects;
  registerDialects(dialects);
  MLIRContext context(dialects);
  llvm::SourceMgr sources;
  SourceMgrDiagnosticHandler diagnostics(sources, &context);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[3], sources, &context);

  PassManager passes(&context);
  buildDeviceAssignmentPipeline(passes, *registry, {.targetDevices = {argv[2]}});
  passes.addPass(createMemoizeDeviceQueriesPass());
  passes.addPass(createInitializeDevicesPass(*registry));
  passes.addPass(createCSEPass());
  if (!module || failed(passes.run(*module)))
    return 1;
  module->print(llvm::outs());
  return 0;
}
