#ifndef HALCFG_TOOLS_ASM_EXPANDER_H
#define HALCFG_TOOLS_ASM_EXPANDER_H

#include "tools/asm/Alias.h"
#include "tools/support/Result.h"

#include "llvm/ADT/ArrayRef.h"

namespace mlir::halcfg {

/// Fills the start of the buffer with the next bytes and returns their count, which is 0 only at
/// the end of the input.
using ReadCallback = llvm::function_ref<Result<size_t>(llvm::MutableArrayRef<char>)>;

/// Inspects the text outside strings and comments before `expandAliases` copies it. An entry in
/// `errors` ends the output.
class StreamObserver {
public:
  virtual ~StreamObserver() = default;

  /// Called where `text` starts with a `#` or with the key `hal.device.targets`. Returns the count
  /// of bytes read, within which it is not called again.
  virtual size_t observeAttribute(llvm::StringRef text, const SourceLocation &location,
                                  model::diagnostics &errors) = 0;

  /// Called within each word that may be an element type. Returns the offset from `location` to the
  /// end of the word.
  virtual size_t observeType(const SourceLocation &location, model::diagnostics &errors) = 0;
};

/// Copies a textual module of any dialect to `out`, with each `#hal.device.alias` outside strings
/// and comments replaced by its target. Memory does not grow with the module. Returns the errors,
/// located in `file`; the output ends before the first one.
model::diagnostics expandAliases(llvm::StringRef file, ReadCallback read, DeviceLookup lookup,
                                 llvm::raw_ostream &out, StreamObserver *observer = nullptr);

/// As above, for a module in memory that is the concatenation of `parts`.
model::diagnostics expandAliases(llvm::StringRef file, llvm::ArrayRef<llvm::StringRef> parts,
                                 DeviceLookup lookup, llvm::raw_ostream &out);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_ASM_EXPANDER_H
