#ifndef HALCFG_TOOLS_SUPPORT_PREPROCESSOR_H
#define HALCFG_TOOLS_SUPPORT_PREPROCESSOR_H

#include "halcfg/impl/plan/preprocessor.hpp"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <string>
#include <vector>

namespace mlir::halcfg {

/// Returns the command with which `iree-compile` runs this program's sibling `halcfg-preprocess`.
///
/// IREE appends the first word to each directory of `PATH`, even if it is absolute. So this path
/// first ascends to the root.
inline std::string getPreprocessorCommand() {
  const std::string executablePath = llvm::sys::fs::getMainExecutable("halcfg", nullptr);
  constexpr int kMaxDirectoryDepth = 24;
  std::string command = "..";
  for (int depth = 1; depth < kMaxDirectoryDepth; ++depth)
    command += "/..";
  for (const char c : llvm::sys::path::parent_path(executablePath)) {
    if (llvm::StringRef(" \t\"'\\").contains(c))
      command += '\\';
    command += c;
  }
  return command + '/' + std::string(::halcfg::preprocessor_program);
}

/// Returns `flags` with the preprocessor's name replaced by its path, unless it is on `PATH`.
inline std::vector<std::string> locatePreprocessor(std::vector<std::string> flags) {
  const std::string prefix = "--iree-" + std::string(::halcfg::preprocessor_option) + '=';
  const auto flag = llvm::find(flags, prefix + std::string(::halcfg::preprocessor_program));
  if (flag != flags.end() && !llvm::sys::findProgramByName(::halcfg::preprocessor_program))
    *flag = prefix + getPreprocessorCommand();
  return flags;
}

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_PREPROCESSOR_H
