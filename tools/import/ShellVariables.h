// Evaluates the variables that a script sets to literal text. Nothing is run, and the environment
// is not read.

#ifndef HALCFG_TOOLS_IMPORT_SHELLVARIABLES_H
#define HALCFG_TOOLS_IMPORT_SHELLVARIABLES_H

#include "tools/import/ShellLexer.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::halcfg::shell {

/// An expansion whose value is not known.
struct Unresolved {
  /// The text in the script, such as `$FLAGS`.
  llvm::StringRef spelling;
  /// A clause for an error message, such as "the script does not set it".
  llvm::StringRef reason;
};

/// One argument of a command, after expansion and splitting.
struct Field {
  /// An unresolved expansion keeps its spelling here.
  std::string text;
  /// The word of the command that it comes from.
  llvm::StringRef spelling;
  std::optional<Unresolved> unresolved = {};
};

class Variables {
public:
  /// Applies the assignments of `command`. With `isNested`, it is not known whether or when the
  /// command runs, so the variables that it sets are unresolved from then on.
  void applyCommand(const Command &command, bool isNested);

  /// Expands the variables in `words`, and splits unquoted expansions at whitespace.
  std::vector<Field> expandWords(llvm::ArrayRef<Word> words);

private:
  struct Variable {
    /// A scalar has one element.
    std::vector<Field> elements;
    /// Why `elements` may be out of date; empty if they are not.
    llvm::StringRef unresolvedReason;
    bool hasNestedAssignment = false;
  };

  void applyAssignment(const Assignment &assignment, bool isNested);
  std::vector<Field> expandSegment(const Segment &segment);
  std::vector<Field> expandWord(const Word &word, bool splitsFields);

  llvm::StringMap<Variable> variables;
  /// Repeated `A=$A$A` grows exponentially, so all expansions share a limit.
  size_t remainingBytes = size_t{1} << 20;
};

} // namespace mlir::halcfg::shell

#endif // HALCFG_TOOLS_IMPORT_SHELLVARIABLES_H
