#include "tools/iree/Messages.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace mlir::halcfg {

bool hasError(StringRef messages) {
  // The severity follows a location, which may contain spaces, or a prefix such as `LLVM `.
  static const Regex severity(
      R"((^|: |^[A-Za-z]+ |^\[[A-Za-z ]+ )(error|warning|remark|note)]?:( |$))", Regex::IgnoreCase);
  SmallVector<StringRef> lines, groups;
  messages.split(lines, '\n');
  for (const auto [line, nextLine] : zip_longest(lines, drop_begin(lines))) {
    // A line of an IR dump, or a quoted source line above its caret, may contain any text.
    const bool isIndentedOrAlias = line->find_first_of(" \t#") == 0;
    if (isIndentedOrAlias || nextLine.value_or("").ltrim().starts_with("^"))
      continue;
    if (line->starts_with("Error ") || line->starts_with("Unable to ") ||
        (severity.match(*line, &groups) && groups[2].equals_insensitive("error")))
      return true;
  }
  return false;
}

std::string summarizeErrors(StringRef messages) {
  constexpr size_t kMaxLength = 300;
  constexpr StringRef kPrefix = "error: ";
  for (const StringRef line : split(messages, '\n'))
    if (const size_t start = line.find_insensitive(kPrefix); start != StringRef::npos)
      return line.substr(start + kPrefix.size(), kMaxLength).str();
  return messages.trim().split('\n').first.take_front(kMaxLength).str();
}

StringRef parseCompilerVersion(StringRef output) {
  return output.split("IREE compiler version ").second.split('\n').first.trim();
}

std::string parseLibraryQueryFunction(StringRef header) {
  StringRef name = header.split('\n').first;
  const bool isGenerated = name.consume_front("// === [") &&
                           name.consume_back("] static library ===") &&
                           header.contains("Automatically generated file");
  return isGenerated ? name.str() + "_library_query" : "";
}

} // namespace mlir::halcfg
