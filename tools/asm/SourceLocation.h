#ifndef HALCFG_TOOLS_ASM_SOURCELOCATION_H
#define HALCFG_TOOLS_ASM_SOURCELOCATION_H

#include "tools/support/Result.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"

namespace mlir::halcfg {

/// A location in a module. Unlike the model's `location`, it needs only part of the file in memory.
struct SourceLocation {
  /// How many bytes of the line a diagnostic shows on each side of the location.
  static constexpr size_t kContextBytes = 128;

  llvm::StringRef file;
  /// The part of the file that is in memory, and the position within it.
  llvm::StringRef text;
  const char *position = text.data();
  /// Both count from 1; a column is a byte, as in MLIR.
  uint64_t line = 1;
  uint64_t column = 1;

  /// Returns the location of `target`, which must be in `text` at or after `position`.
  SourceLocation advanceTo(const char *target) const {
    const llvm::StringRef skipped(position, target - position);
    const size_t lastBreak = skipped.rfind('\n');
    return {file, text, target, line + skipped.count('\n'),
            lastBreak == llvm::StringRef::npos ? column + skipped.size()
                                               : skipped.size() - lastBreak};
  }

  /// Returns this location for a diagnostic, with a copy of the text around it.
  model::location toDiagnosticLocation() const {
    const size_t offset = position - text.data();
    const llvm::StringRef before =
        text.take_front(offset).take_back(std::min<uint64_t>(column - 1, kContextBytes));
    const auto startsCodePoint = [](char c) { return (c & 0xC0) != 0x80; };
    const model::position current{static_cast<uint32_t>(line), static_cast<uint32_t>(column)};
    const model::position start{current.line, current.column - static_cast<uint32_t>(llvm::count_if(
                                                                   before, startsCodePoint))};
    return {std::make_shared<model::source_file>(
                file.str(), (before + text.substr(offset, kContextBytes)).str(), start),
            current};
  }
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_ASM_SOURCELOCATION_H
