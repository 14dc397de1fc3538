#ifndef HALCFG_TOOLS_COMPILE_PLAN_COMPILEJOBVALIDATOR_H
#define HALCFG_TOOLS_COMPILE_PLAN_COMPILEJOBVALIDATOR_H

#include "tools/asm/DeviceReader.h"
#include "tools/asm/ModuleDeviceIndex.h"
#include "tools/asm/SourceLocation.h"
#include "tools/iree/Arguments.h"
#include "tools/support/Result.h"

namespace mlir::halcfg {

/// Finds, before IREE runs, every error that IREE would ignore or report only late.
struct CompileJobValidator {
  const ModuleDeviceIndex &index;
  /// The start of the text that `index` points into.
  const SourceLocation &source;
  const Arguments &arguments;
  const model::known_options &knownOptions;
  model::diagnostics errors = {};

  /// Returns the program to compile for: `requested`, or the module's own devices if that is null.
  /// Its options include those in `arguments`.
  Result<model::program> resolveProgram(const model::program *requested, DeviceReader &reader) &&;

private:
  std::vector<model::program::named_device> readDevices(DeviceReader &reader);
  void checkRequestedProgram(const model::program &program);
  void checkDeviceReferences(const std::vector<std::string> &deviceNames);
  void checkArguments(const model::program &program);
  void addError(llvm::StringRef token, std::string message, std::string hint);
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_PLAN_COMPILEJOBVALIDATOR_H
