#ifndef HALCFG_TOOLS_COMPILE_FLEET_FLEETBUILD_H
#define HALCFG_TOOLS_COMPILE_FLEET_FLEETBUILD_H

#include "tools/compile/Compile.h"

#include "halcfg/fleet.hpp"

namespace mlir::halcfg {

/// Builds the modules of `fleet` and their manifest in the directory `job.output`. It keeps those
/// that an earlier run has built from the same inputs. A failure leaves the directory unchanged.
Result<> compileFleet(const CompileJob &job, const model::fleet &fleet, model::library &profiles,
                      const Compiler &compiler);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_FLEET_FLEETBUILD_H
