#ifndef HALCFG_TOOLS_COMPILE_EXECUTE_COMPILEMODULE_H
#define HALCFG_TOOLS_COMPILE_EXECUTE_COMPILEMODULE_H

#include "tools/compile/execute/CompilationState.h"

#include "halcfg/impl/resolve/program.hpp"
#include "halcfg/library.hpp"

namespace mlir::halcfg {

struct ModuleJob {
  /// A path, or `-` for standard input.
  std::string input;
  /// The path of a regular file.
  std::string output;
  /// The devices for a module that has none; null for any other module.
  const model::program *program = nullptr;
  /// The user's arguments for `iree-compile`.
  Arguments arguments = {};
  /// The path of a static build's object file; empty for the path in its profile.
  std::string staticObject = {};
  /// The result of `copyInput(input)`, for a caller that compiles one pipe several times.
  TemporaryFile pipeCopy = {};
  /// The files that the caller reads and writes. Compilation fails if a file would be both read and
  /// written, counting those that the profiles name.
  std::vector<std::string> callerInputs = {}, callerOutputs = {};
};

/// Reads, validates, plans and compiles one module, and returns the devices and options that it was
/// compiled for. An `ErrorKind::CompilerFailure` is followed by its explanation, if one is known.
Result<model::program> compileModule(const ModuleJob &job, model::library &profiles,
                                     const Compiler &compiler);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_EXECUTE_COMPILEMODULE_H
