#ifndef HALCFG_TOOLS_SUPPORT_JSON_H
#define HALCFG_TOOLS_SUPPORT_JSON_H

#include "halcfg/diagnostic.hpp"
#include "halcfg/value.hpp"
#include "llvm/Support/JSON.h"

// The `toJSON` overloads are in the model's namespace, where `llvm::json::Value` looks for them.
namespace halcfg {

/// Converts `item` as its TOML is written: an attribute becomes `{"mlir": "..."}`.
llvm::json::Value toJSON(const value &item);

/// Like `toJSON`, but converts an absent `table` to `{}` instead of null.
inline llvm::json::Value toJSONObject(const value &table) {
  return table ? toJSON(table) : llvm::json::Object();
}

/// Returns `{"file": ..., "line": ..., "column": ...}`, or null.
llvm::json::Value toJSON(const location &where);

/// Returns the array that `--error-format=json` prints.
llvm::json::Value toJSON(const diagnostics &errors);

} // namespace halcfg

#endif // HALCFG_TOOLS_SUPPORT_JSON_H
