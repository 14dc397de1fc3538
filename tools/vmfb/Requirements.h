#ifndef HALCFG_TOOLS_VMFB_REQUIREMENTS_H
#define HALCFG_TOOLS_VMFB_REQUIREMENTS_H

#include "tools/vmfb/Module.h"

#include "halcfg/fits.hpp"

namespace mlir::halcfg {

/// Returns `variant` as a named leaf device, with only the load conditions that `module` has.
model::device toDevice(const Module &module, const Module::Variant &variant,
                       model::library &profiles);

/// Returns the device of `module`, or an error unless it has exactly one.
Result<model::device> getOnlyDevice(const Module &module, model::library &profiles);

/// Returns whether `module` runs on `host`, and on the release of IREE selected in `profiles`.
///
///     fits(*Module::open("model.vmfb", profiles), program_of(a100), false, profiles).verdict()
model::fit fits(const Module &module, const model::program &host, bool isMachine,
                model::library &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_VMFB_REQUIREMENTS_H
