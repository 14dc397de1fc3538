#ifndef HALCFG_TOOLS_COMPILE_FLEET_MANIFEST_H
#define HALCFG_TOOLS_COMPILE_FLEET_MANIFEST_H

#include "tools/support/Result.h"

#include "halcfg/fleet.hpp"

#include <map>
#include <set>

namespace mlir::halcfg {

/// The `manifest.json` of a fleet's directory. It contains neither a timestamp nor the directory's
/// path, so the same inputs give the same bytes.
struct Manifest {
  static constexpr char kFileName[] = "manifest.json";

  struct File {
    std::string sha256 = {};
    /// A hash of everything that the module was built from; empty if that is not known.
    std::string inputHash = {};
    /// The variants among which the module selects at load; empty if it has no load conditions.
    /// `read` does not restore them.
    std::set<std::string> variants = {};
  };

  /// Keyed by file name.
  std::map<std::string, File> files = {};
  /// The user's arguments for `iree-compile`.
  std::vector<std::string> arguments = {};

  /// Returns an empty manifest if `path` does not exist. Fails unless its fleet is `fleetName`.
  static Result<Manifest> read(const std::string &path, llvm::StringRef fleetName);

  /// Prints the manifest to `os` as JSON. `files` must contain every module of `fleet`.
  Result<> write(const model::fleet &fleet, const model::catalogue &profiles,
                 llvm::StringRef ireeVersion, llvm::raw_ostream &os) const;
};

inline std::string getModuleFileName(const model::fleet::module_plan &module) {
  return module.name + ".vmfb";
}

/// Returns the hexadecimal SHA-256 of the file at `path`, or an empty string if it is unreadable.
std::string getSHA256(llvm::StringRef path);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_FLEET_MANIFEST_H
