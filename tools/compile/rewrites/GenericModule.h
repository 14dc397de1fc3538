#ifndef HALCFG_TOOLS_COMPILE_REWRITES_GENERICMODULE_H
#define HALCFG_TOOLS_COMPILE_REWRITES_GENERICMODULE_H

#include "tools/support/Result.h"

#include "mlir/AsmParser/AsmParserState.h"
#include "mlir/IR/BuiltinOps.h"
#include "llvm/Support/SourceMgr.h"

#include <memory>

namespace mlir::halcfg {

/// A module that IREE has printed in generic form, parsed without IREE's dialects.
///
/// `print` copies the text of unchanged operations. IREE's attributes are opaque to halcfg, so
/// printing the whole module would lose the weights that only those attributes refer to.
class GenericModule {
public:
  /// `text` must be followed by a null byte, and must outlive the result.
  static Result<std::unique_ptr<GenericModule>> parse(StringRef text);

  ModuleOp getRoot() { return cast<ModuleOp>(topLevelBlock.front()); }

  /// Returns the source text of `op`, which must have no results.
  StringRef getText(Operation *op) const;

  /// Replaces the text of `op`, which must follow every operation that was replaced earlier.
  void replaceText(Operation *op, std::string replacement) {
    replacements.emplace_back(getText(op), std::move(replacement));
  }

  /// Records that `op` was modified in memory. This cannot be combined with `replaceText`.
  void markChanged(Operation *op) {
    changedOps.insert(getRoot().getBody()->findAncestorOpInBlock(*op));
  }

  /// Prints the module with its changes, and destroys the top-level operations that contain one.
  void print(raw_ostream &os) &&;

private:
  StringRef text;
  llvm::SourceMgr sourceManager;
  MLIRContext context{MLIRContext::Threading::DISABLED};
  Block topLevelBlock;
  AsmParserState parserState;
  std::vector<std::pair<StringRef, std::string>> replacements;
  DenseSet<Operation *> changedOps;
};

using Rewrite = function_ref<Result<>(GenericModule &)>;

/// Parses `text`, applies `rewrite`, and prints the result to `os`.
Result<> rewriteModule(Rewrite rewrite, StringRef text, raw_ostream &os);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_REWRITES_GENERICMODULE_H
