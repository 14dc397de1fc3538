#ifndef HALCFG_TOOLS_DESCRIBE_FLEETS_H
#define HALCFG_TOOLS_DESCRIBE_FLEETS_H

#include "halcfg/fleet.hpp"
#include "tools/support/JSON.h"

namespace mlir::halcfg {

/// These return the output of `halcfg show FLEET`, with `--format=json` and without.
llvm::json::Object describeAsJSON(const ::halcfg::fleet &fleet);
std::string describeAsText(const ::halcfg::fleet &fleet);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_DESCRIBE_FLEETS_H
