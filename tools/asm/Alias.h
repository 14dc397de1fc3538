#ifndef HALCFG_TOOLS_ASM_ALIAS_H
#define HALCFG_TOOLS_ASM_ALIAS_H

#include "tools/asm/Lexer.h"
#include "tools/asm/SourceLocation.h"

#include "halcfg/device.hpp"
#include "llvm/ADT/StringMap.h"

#include <map>

namespace mlir::halcfg {

/// The syntax of `#hal.device.alias<"name" ([ordinal])? (, {configuration})?>`.
struct DeviceAlias {
  /// The string literal; empty if it is missing.
  llvm::StringRef nameToken = {};
  /// The ordinal in brackets, which overrides one in `configuration`.
  std::optional<int64_t> ordinal = {};
  /// The values stay text: they may be of any dialect, or refer to the module's definitions.
  std::map<std::string, llvm::StringRef> configuration = {};
  /// The first syntax error and its token; `errorMessage` is empty if there is none.
  std::string errorMessage = {};
  llvm::StringRef errorToken = {};

  /// Consumes the alias that `lexer` is at. After an error, the result has the parts before it.
  static DeviceAlias parse(Lexer &lexer);

  /// Returns the ordinal in brackets, or else the configuration's if that is a literal.
  std::optional<int64_t> getEffectiveOrdinal() const;
};

/// Resolves the name of an alias.
using DeviceLookup = llvm::function_ref<Result<model::device>(const std::string &name)>;

/// Returns the `errors` from resolving the alias `name`, after a first error at `location`.
model::diagnostics diagnoseAlias(const SourceLocation &location, llvm::StringRef name,
                                 const model::diagnostics &errors);

/// Converts the text of a `#hal.device.alias` to the text of its target.
class AliasExpander {
public:
  AliasExpander(DeviceLookup lookup, model::diagnostics &errors) : lookup(lookup), errors(errors) {}

  /// Consumes the alias that `lexer` is at, which starts at `location`. The result keeps the line
  /// breaks and comments of the alias, so that later lines keep their numbers. Returns std::nullopt
  /// after adding to `errors`.
  std::optional<std::string> expand(Lexer &lexer, const SourceLocation &location);

private:
  std::optional<std::string> expandAlias(Lexer &lexer, unsigned depth);
  std::optional<std::string> expandValue(llvm::StringRef text, unsigned depth);
  std::optional<std::string> printTarget(llvm::StringRef nameToken,
                                         const model::value &configuration);
  std::nullopt_t reportError(llvm::StringRef token, const std::string &message);

  DeviceLookup lookup;
  model::diagnostics &errors;
  /// The start of the outermost alias that is being expanded.
  SourceLocation start;
  llvm::StringMap<Result<model::device>> lookupCache;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_ASM_ALIAS_H
