#ifndef HALCFG_TOOLS_DESCRIBE_COMPATIBILITY_H
#define HALCFG_TOOLS_DESCRIBE_COMPATIBILITY_H

#include "tools/support/Result.h"

#include "halcfg/fits.hpp"
#include "halcfg/library.hpp"

#include <optional>
#include <string>
#include <vector>

namespace mlir::halcfg {

/// The answers of `halcfg fits`.
struct CompatibilityReport {
  struct Host {
    std::string name;
    model::fit fit;
  };

  /// One entry per device or machine. A fleet contributes each of its members.
  std::vector<Host> hosts;
  /// The IREE releases whose runtime loads the module; `std::nullopt` if the code is a profile.
  std::optional<std::vector<std::string>> runtimes;
};

enum class ChecksumPolicy { Skip, VerifyIfPresent, Require };

/// Checks whether `codeName`, a profile or a module's path, runs on each of `hostNames`, which are
/// devices, machines, fleets or modules. Fails with the errors of every name that does not resolve.
Result<CompatibilityReport> checkCompatibility(const std::string &codeName,
                                               const std::vector<std::string> &hostNames,
                                               ChecksumPolicy checksums, model::library &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_DESCRIBE_COMPATIBILITY_H
