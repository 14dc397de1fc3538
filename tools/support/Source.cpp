#include "tools/support/Source.h"

#include "halcfg/IR/Nesting.h"
#include "tools/support/Encoding.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/ConvertUTF.h"

using ::halcfg::diagnostic;
using ::halcfg::location;

using ::halcfg::source_file;
using llvm::StringRef;

namespace mlir::halcfg {

Result<Source> decodeSource(const std::string &path, StringRef bytes) {
  const llvm::ArrayRef<char> rawBytes(bytes.data(), bytes.size());
  std::string text;
  const bool isUTF16 = llvm::hasUTF16ByteOrderMark(rawBytes);
  if (isUTF16 ? !llvm::convertUTF16ToUTF8String(rawBytes, text) : bytes.contains('\0'))
    return makeFileError(path, "this is not text in UTF-8, or in UTF-16 with a byte order mark",
                         isBytecode(bytes) ? "turn MLIR bytecode into text with iree-opt" : "");
  if (!isUTF16) // An invalid byte in a name or a comment does not fail the whole file.
    text = llvm::json::isUTF8(bytes) ? bytes.str() : llvm::json::fixUTF8(bytes);
  return Source(std::make_shared<source_file>(path, std::move(text)));
}

location locateSubstring(const Source &source, StringRef substring) {
  const auto lines = llvm::seq<uint32_t>(1, source->line_count() + 1);
  const uint32_t line = *std::prev(llvm::partition_point(lines, [&](uint32_t lineNumber) {
    return source->line(lineNumber).data() <= substring.data();
  }));
  const auto column = static_cast<uint32_t>(substring.data() - source->line(line).data());
  return {source, {line, column + 1, static_cast<uint32_t>(std::max<size_t>(substring.size(), 1))}};
}

Result<> verifySize(const Source &source, size_t maxBytes) {
  if (source->text().size() <= maxBytes)
    return {};
  return diagnostic{source, "this is larger than " + std::to_string(maxBytes >> 20) + " MiB"};
}

Result<llvm::json::Value> parseJSON(const Source &source) {
  const StringRef text = source->text();
  if (const std::optional<size_t> offset = findExcessiveNesting(text))
    return diagnostic{locateSubstring(source, text.substr(*offset, 1)),
                      "brackets nest more than " + std::to_string(kMaxNesting) + " deep"};
  Result<llvm::json::Value> parsed = toResult(llvm::json::parse(text));
  if (parsed)
    return parsed;
  // LLVM reports the position only as text: "[1:2, byte=2]: Expected object key".
  const std::string message = getErrorMessage(parsed);
  const auto [position, reason] = StringRef(message).split("]: ");
  size_t offset = 0;
  position.rsplit('=').second.getAsInteger(10, offset);
  return diagnostic{locateSubstring(source, text.substr(offset == 0 ? 0 : offset - 1, 1)),
                    "invalid JSON: " + reason.str()};
}

} // namespace mlir::halcfg
