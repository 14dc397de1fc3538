#ifndef HALCFG_TOOLS_SUPPORT_SOURCE_H
#define HALCFG_TOOLS_SUPPORT_SOURCE_H

#include "tools/support/Result.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/JSON.h"

namespace mlir::halcfg {

/// An input text in UTF-8. The locations of values and diagnostics share its ownership.
using Source = std::shared_ptr<const model::source_file>;

/// Decodes `bytes` as UTF-8, or as UTF-16 with a byte order mark, which PowerShell's `>` writes.
Result<Source> decodeSource(const std::string &path, llvm::StringRef bytes);

/// Returns the location of `substring`, which must point into the text of `source`.
model::location locateSubstring(const Source &source, llvm::StringRef substring);

/// Returns the lines of `source` that are not blank, trimmed.
inline std::vector<std::string_view> getNonBlankLines(const Source &source) {
  return model::text::split(source->text(), '\n');
}

/// Fails if `source` is longer than `maxBytes`, a whole number of MiB.
Result<> verifySize(const Source &source, size_t maxBytes);

/// Fails if `source` is not JSON, or if its brackets nest more than `kMaxNesting` deep.
Result<llvm::json::Value> parseJSON(const Source &source);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_SOURCE_H
