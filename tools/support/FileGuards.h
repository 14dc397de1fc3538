#ifndef HALCFG_TOOLS_SUPPORT_FILEGUARDS_H
#define HALCFG_TOOLS_SUPPORT_FILEGUARDS_H

// Protection against other processes that write the same files.

#include "tools/support/Result.h"

#include "llvm/ADT/STLFunctionalExtras.h"

#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace mlir::halcfg {

/// Detects that files were created, replaced or written, even if their content was then restored.
class FileChangeDetector {
public:
  /// Records the current state of `path`, which need not exist.
  void watchFile(const std::string &path);

  /// Fails if a file has changed since the first `watchFile` of it.
  Result<> verifyUnchanged() const;

private:
  using State = std::array<int64_t, 5>;
  static State readState(const std::string &path);

  std::map<std::string, State> states;
};

/// Calls `action` with an exclusive lock on `directory`, which is created if it does not exist, and
/// is then removed again if `action` fails. Fails at once if another process holds the lock.
Result<> runInLockedDirectory(const std::string &directory, llvm::function_ref<Result<>()> action);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_FILEGUARDS_H
