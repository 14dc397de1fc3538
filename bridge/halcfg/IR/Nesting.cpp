#include "halcfg/IR/Nesting.h"

#include "halcfg/impl/support/mlir_text.hpp"
#include "llvm/ADT/StringMap.h"

#include <algorithm>
#include <string>

using llvm::StringRef;

std::optional<size_t> mlir::halcfg::findExcessiveNesting(StringRef text) {
  std::string openBrackets;
  llvm::StringMap<size_t> aliasDepths;
  // The depth of the alias whose definition is being read. A definition ends with the first line
  // that leaves no bracket open.
  size_t *definitionDepth = nullptr;

  for (StringRef rest = text; !rest.empty();) {
    const size_t offset = text.size() - rest.size();
    const StringRef token = rest.take_front(::halcfg::text::get_token_length(rest));
    rest = rest.drop_front(token.size());
    size_t depth = 0;
    if (token == "\"") {
      rest = rest.substr(rest.find('\n')); // An unterminated string ends with its line.
    } else if (token == "\n" && openBrackets.empty()) {
      definitionDepth = nullptr;
    } else if (token == ">" && openBrackets.ends_with('<') && text[offset - 1] != '-') {
      openBrackets.pop_back();
    } else if (token == ")" || token == "]" || token == "}") {
      // A `<` that is still open was a comparison operator.
      openBrackets.resize(StringRef(openBrackets).rtrim('<').size());
      if (!openBrackets.empty())
        openBrackets.pop_back();
    } else if (token == "(" || token == "[" || token == "{" || token == "<") {
      openBrackets += token;
      depth = openBrackets.size();
    } else if (token.starts_with('#') || token.starts_with('!')) {
      if (openBrackets.empty() && rest.ltrim().starts_with('=')) {
        definitionDepth = &(aliasDepths[token] = 0);
        rest = rest.ltrim().drop_front().ltrim();
      } else {
        depth = openBrackets.size() + aliasDepths.lookup(token);
      }
    }
    if (depth > kMaxNesting)
      return offset;
    if (definitionDepth)
      *definitionDepth = std::max(*definitionDepth, depth);
  }
  return std::nullopt;
}
