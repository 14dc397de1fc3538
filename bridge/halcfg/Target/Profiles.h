#ifndef HALCFG_TARGET_PROFILES_H
#define HALCFG_TARGET_PROFILES_H

#include "halcfg/impl/catalogue/services.hpp"

namespace mlir::halcfg {

/// Returns the services that LLVM and MLIR provide for loading profiles: detection of the host CPU,
/// and a parser for attributes.
///
///     halcfg::resolve(halcfg::load({"configs"}, createServices()), "host")
::halcfg::services createServices();

} // namespace mlir::halcfg

#endif // HALCFG_TARGET_PROFILES_H
