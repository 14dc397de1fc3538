#include "tools/support/FileGuards.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"

#include <cerrno>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace mlir::halcfg {

FileChangeDetector::State FileChangeDetector::readState(const std::string &path) {
  // Unlike the modification time, which is all that LLVM reports, no program can set the ctime.
  struct stat status = {};
  if (stat(path.c_str(), &status) != 0)
    return {};
  return {static_cast<int64_t>(status.st_dev), static_cast<int64_t>(status.st_ino), status.st_size,
          status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
}

void FileChangeDetector::watchFile(const std::string &path) {
  states.try_emplace(path, readState(path));
}

Result<> FileChangeDetector::verifyUnchanged() const {
  for (const auto &[path, state] : states)
    if (readState(path) != state)
      return makeError(path + " changed during the build; run the command again");
  return {};
}

Result<> runInLockedDirectory(const std::string &directory, function_ref<Result<>()> action) {
  const bool isNew = !sys::fs::exists(directory);
  int descriptor = -1;
  std::error_code error =
      sys::fs::create_directory(directory, /*IgnoreExisting=*/true, sys::fs::all_all);
  if (!error)
    error = sys::fs::openFileForRead(directory, descriptor);
  if (error)
    return makeError("cannot use the directory " + directory + ": " + error.message());
  const scope_exit closeDirectory([&] { close(descriptor); });

  // LLVM's locks need a descriptor that is open for writing, which a directory cannot have. Any
  // other error means that the file system has no locks.
  if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return makeError("another build is writing to " + directory +
                     "; wait for it, or choose another directory");
  Result<> result = action();
  if (!result && isNew)
    std::ignore = sys::fs::remove(directory);
  return result;
}

} // namespace mlir::halcfg
