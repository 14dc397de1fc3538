#ifndef HALCFG_TOOLS_COMPILE_COMPILE_H
#define HALCFG_TOOLS_COMPILE_COMPILE_H

#include "tools/iree/Compiler.h"

#include "halcfg/library.hpp"

namespace mlir::halcfg {

/// The parameters of `halcfg compile`.
struct CompileJob {
  /// Paths, or `-` for a standard stream. For a fleet, `output` is a directory.
  std::string input, output;
  /// A fleet, a machine, or one spec per device. Empty for a module that has its own devices.
  std::vector<std::string> specs = {};
  /// The user's arguments for `iree-compile`.
  std::vector<std::string> arguments = {};
  /// The path of the dependency file for Make or Ninja; empty for none.
  std::string depfile = {};
  /// The path of a static build's object file; empty for the path in its profile.
  std::string staticObject = {};
  /// The argument of `findCompiler`.
  std::string compiler = {};
  /// The layers and response files, which no output may replace.
  std::vector<std::string> otherInputs = {};
  /// Called with a status line each time a module of a fleet is finished.
  std::function<void(const std::string &)> onProgress = {};
  Compiler::InvocationOptions invocationOptions = {};
};

/// Compiles one module, or the modules of a fleet. A failure leaves every output unchanged.
///
///     compile({.input = "m.mlir", .output = "m.vmfb", .specs = {"znver3"}}, profiles, output);
Result<> compile(const CompileJob &job, model::library &profiles, CapturedOutput &capturedOutput);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_COMPILE_H
