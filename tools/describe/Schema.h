#ifndef HALCFG_TOOLS_DESCRIBE_SCHEMA_H
#define HALCFG_TOOLS_DESCRIBE_SCHEMA_H

#include "halcfg/impl/catalogue/catalogue.hpp"
#include "llvm/Support/JSON.h"

namespace mlir::halcfg {

namespace model = ::halcfg;

/// Returns a JSON Schema of profile files, for editors. A schema validates one table at a time, and
/// a table may inherit any key, including its backend. So no key is required, and `executable`
/// accepts the keys of every backend.
llvm::json::Value buildSchema(const model::catalogue &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_DESCRIBE_SCHEMA_H
