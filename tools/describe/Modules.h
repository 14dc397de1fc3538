#ifndef HALCFG_TOOLS_DESCRIBE_MODULES_H
#define HALCFG_TOOLS_DESCRIBE_MODULES_H

#include "tools/support/JSON.h"
#include "tools/vmfb/Module.h"

namespace mlir::halcfg {

/// These return the output of `halcfg show FILE`, with `--format=json` and without.
llvm::json::Object describeAsJSON(const Module &module, model::library &profiles);
std::string describeAsText(const Module &module, model::library &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_DESCRIBE_MODULES_H
