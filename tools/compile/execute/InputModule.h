#ifndef HALCFG_TOOLS_COMPILE_EXECUTE_INPUTMODULE_H
#define HALCFG_TOOLS_COMPILE_EXECUTE_INPUTMODULE_H

#include "tools/compile/execute/CompilationState.h"

namespace mlir::halcfg {

/// The user's module, as text.
struct InputModule {
  /// The file name in messages.
  std::string name;
  /// The state in which IREE reads this module, with no arguments.
  CompilationState initialState;
  /// Owns `text` and `searchableText`.
  Buffer buffer = {};
  /// Empty for bytecode that mentions no devices, which is not converted to text in full.
  llvm::StringRef text = {};
  /// The text to search for types and dialects: `text`, or else the bytecode printed without its
  /// weights.
  llvm::StringRef searchableText = {};
  bool isFromBytecode = false;

  /// Reads the file `path`, or standard input for `-`. If `pipeCopy` is not null, it is read in
  /// place of a `path` that is not a regular file.
  static Result<InputModule> read(const std::string &path, const Compiler &compiler,
                                  const TemporaryFile &pipeCopy);
};

/// Copies the module at `path`, or standard input for `-`, to a temporary file, so that a pipe of
/// any length needs no memory. The copy has no byte order mark.
Result<TemporaryFile> copyInput(const std::string &path);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_EXECUTE_INPUTMODULE_H
