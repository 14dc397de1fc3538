#ifndef HALCFG_TOOLS_ASM_LEXER_H
#define HALCFG_TOOLS_ASM_LEXER_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace mlir::halcfg {

/// The attributes of the `hal` dialect that the readers of MLIR text recognize.
enum class HALAttribute {
  None,
  DeviceAlias,
  DeviceFallback,
  DevicePromise,
  DeviceSelect,
  DeviceTarget,
  ExecutableTarget,
};

/// Splits MLIR text of any dialect into tokens, by the rules of the model's `mlir_text.hpp`, and
/// skips whitespace and comments. It rejects no input. Tokens point into the text, and are empty at
/// its end. Copy the lexer to look ahead.
class Lexer {
public:
  using EntryCallback = llvm::function_ref<void(llvm::StringRef key, llvm::StringRef value)>;

  explicit Lexer(llvm::StringRef text) : rest(text) {}

  llvm::StringRef next();
  llvm::StringRef peek() const { return Lexer(*this).next(); }

  /// Consumes the next token if it is `token`.
  bool consume(llvm::StringRef token);

  /// Consumes one token and any `<...>` that follows it, or one pair of brackets with its content.
  llvm::StringRef nextTerm();

  /// Consumes a list item, up to the comma or bracket that ends it.
  llvm::StringRef nextItem();

  /// Consumes an attribute and its type. It ends as an item does, or at a line break, as in the
  /// definition `#a = 1 : i32`.
  llvm::StringRef nextAttribute();

  /// Consumes `{key = value, key, ...}` and calls `callback` on each entry. A key without a value
  /// gets an empty one, at its end. On false, the next token is the unexpected one.
  bool consumeDictionary(EntryCallback callback);

  /// Consumes a dictionary or an array, as `hal.device.targets` holds. Array items have empty keys.
  void consumeDictionaryOrArray(EntryCallback callback);

  /// Consumes the name of a `hal` attribute, `#hal.NAME` or `#hal<NAME`, and returns its kind.
  /// Consumes nothing if the result is `None`.
  HALAttribute consumeHALAttribute();
  HALAttribute peekHALAttribute() const { return Lexer(*this).consumeHALAttribute(); }

  /// Consumes the name of a `hal` attribute if it is of `kind`.
  bool consume(HALAttribute kind) {
    return peekHALAttribute() == kind && consumeHALAttribute() == kind;
  }

  /// Returns the end of the last token consumed.
  const char *getPosition() const { return rest.data(); }

  /// Returns the value of a string, bare identifier or symbol, without quotes, escapes and `@`.
  static std::string getName(llvm::StringRef token);

  static bool isString(llvm::StringRef token) { return token.size() > 1 && token[0] == '"'; }

private:
  /// Consumes tokens up to and including the bracket that closes `opener`.
  void skipBracketed(char opener);

  llvm::StringRef rest;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_ASM_LEXER_H
