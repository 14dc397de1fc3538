// Reads an `iree-compile` command from a script, or from text pasted from a terminal.

#ifndef HALCFG_TOOLS_IMPORT_COMMANDLINE_H
#define HALCFG_TOOLS_IMPORT_COMMANDLINE_H

#include "tools/iree/Arguments.h"
#include "tools/support/Result.h"
#include "tools/support/Source.h"

#include <string>
#include <vector>

namespace mlir::halcfg {

struct CommandArgument {
  std::string text;
  /// The script's word that produced it; empty for an argument of halcfg's own command line.
  model::location location = {};
};

/// Returns true if `source` has an `iree-compile` command, or a line that starts with one of its
/// flags.
bool isCommandLine(const Source &source);

/// Returns the arguments of that command, or the words of all lines if there is none, with the
/// script's literal variables expanded. Any other expansion that could hold a flag is an error.
Result<std::vector<CommandArgument>> parseCommandLine(const Source &source);

/// Returns `arguments` with each `@FILE` replaced by the words in that file. A relative path is
/// resolved against `directory`.
Result<std::vector<CommandArgument>> expandResponseFiles(llvm::ArrayRef<CommandArgument> arguments,
                                                         llvm::StringRef directory);

/// Returns the flags among `arguments`, each as one `--name` or `--name=value`, without the
/// program, its input and its output. Any other argument is an error.
///
///     extractFlags({{"iree-compile"}, {"a.mlir"}, {"--iree-opt-level"}, {"O2"}})->toWords()
///         == std::vector<std::string>{"--iree-opt-level=O2"}
Result<Arguments> extractFlags(llvm::ArrayRef<CommandArgument> arguments);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IMPORT_COMMANDLINE_H
