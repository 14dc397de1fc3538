// Splits a shell script, or a command pasted from a terminal, into commands and words.

#ifndef HALCFG_TOOLS_IMPORT_SHELLLEXER_H
#define HALCFG_TOOLS_IMPORT_SHELLLEXER_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::halcfg::shell {

/// A part of a word. All `StringRef`s in this file point into the script.
struct Segment {
  enum class Kind {
    Literal,
    /// `$NAME` or `${NAME}`.
    Variable,
    /// `${NAME[@]}`.
    Array,
    /// An expansion that needs a shell to evaluate it, such as `$(command)`, `$1` or `%NAME%`.
    Unsupported,
  };

  Kind kind;
  llvm::StringRef spelling;
  /// The name of a `Variable` or an `Array`.
  llvm::StringRef name = {};
  bool isQuoted = false;
};

struct Word {
  llvm::StringRef spelling;
  std::vector<Segment> segments;
};

/// `NAME=word`, `NAME=(word...)`, or either with `+=`.
struct Assignment {
  llvm::StringRef name;
  bool isAppend = false;
  bool isArray = false;
  std::vector<Word> values = {};
};

/// A simple command, without its prompt, its redirections and keywords such as `then`.
struct Command {
  /// The assignments before the first word, and the operands of `export`, `local` and the like.
  std::vector<Assignment> assignments = {};
  std::vector<Word> words = {};
  /// The files of `<`, `>` and `>>`.
  std::vector<Word> redirections = {};
  /// Whether it is in a branch, a loop, a function or a subshell, or follows `&&`, `||` or `|`.
  bool isNested = false;
};

/// Reads one command at a time. It accepts any text, since prose may surround a pasted command.
class Lexer {
public:
  explicit Lexer(llvm::StringRef script) : rest(script) {}

  /// Returns std::nullopt at the end of the script.
  std::optional<Command> readCommand();

private:
  bool consumeContinuation();
  void skipWhitespace();
  void skipBlankLinesAndComments();
  void consumeNewline();
  bool consumeFlagLineBreak();
  bool consumeSeparator();
  bool consumeKeyword(llvm::StringRef spelling);
  bool readRedirection(Command &command);
  std::optional<Assignment> readAssignment();
  Word readWord(bool isAssignmentValue = false);
  void readQuoted(Word &word, bool maySpanLines);
  void readSegment(Word &word, bool isQuoted);
  llvm::StringRef consume(size_t length);

  llvm::StringRef rest;
  /// The delimiters of the here-documents that start after the current line.
  std::vector<llvm::StringRef> hereDocumentDelimiters;
  unsigned blockDepth = 0;
  unsigned subshellDepth = 0;
  bool followsOperator = false;
  /// The current command started with `$ `, so its continuation lines may start with `> `.
  bool hasPrompt = false;
};

/// Returns true if `word` is the name or path of `iree-compile`, optionally in quotes or
/// `${X:-...}`.
bool isCompilerPath(llvm::StringRef word);

} // namespace mlir::halcfg::shell

#endif // HALCFG_TOOLS_IMPORT_SHELLLEXER_H
