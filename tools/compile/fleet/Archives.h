#ifndef HALCFG_TOOLS_COMPILE_FLEET_ARCHIVES_H
#define HALCFG_TOOLS_COMPILE_FLEET_ARCHIVES_H

#include "tools/iree/Arguments.h"
#include "tools/support/OutputFile.h"

#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace mlir::halcfg {

/// The parameter archives that the arguments of a fleet's build make IREE write. Each module gets
/// its own temporary copy, since the content may depend on the module's data layout.
class ArchiveOutputs {
public:
  /// Returns `arguments` with a new temporary path for each archive. This is thread-safe.
  Result<Arguments> redirectOutputs(Arguments arguments);

  /// Fails if two modules have written different content for one archive.
  Result<> verifyIdentical() const;

  /// Moves one copy of each archive to its final path.
  Result<> commit();

private:
  std::mutex mutex;
  std::map<std::string, std::vector<OutputFile>> copiesByPath;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_COMPILE_FLEET_ARCHIVES_H
