#ifndef HALCFG_TOOLS_DESCRIBE_DEVICES_H
#define HALCFG_TOOLS_DESCRIBE_DEVICES_H

#include "halcfg/impl/resolve/program.hpp"
#include "tools/support/JSON.h"

namespace mlir::halcfg {

namespace model = ::halcfg;

/// Returns TOML comments that list the variants of each bundle among `devices`.
std::string describeBundles(const std::vector<const model::device *> &devices);

/// Returns TOML comments with the IREE release of `choice`, its reason, and its effect on
/// `devices`.
std::string describeRelease(const model::release_choice &choice,
                            const std::vector<const model::device *> &devices);

/// Returns the output of `halcfg show --format=json`. Each bundle must have passed
/// `check_variant_selection`.
llvm::json::Object describeAsJSON(const model::device &device, bool withOrigins);
llvm::json::Object describeAsJSON(const model::program &machine, const std::string &name,
                                  bool withOrigins);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_DESCRIBE_DEVICES_H
