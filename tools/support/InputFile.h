#ifndef HALCFG_TOOLS_SUPPORT_INPUTFILE_H
#define HALCFG_TOOLS_SUPPORT_INPUTFILE_H

#include "tools/support/Result.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/MemoryBuffer.h"

#include <memory>
#include <utility>

namespace mlir::halcfg {

using Buffer = std::unique_ptr<llvm::MemoryBuffer>;

/// Returns the contents of the file at `path`. The `code` of an error is the system's reason.
/// With `isNullTerminated`, which MLIR's parser needs, a large file may be copied, not mapped.
Result<Buffer> readFile(llvm::StringRef path, bool isNullTerminated = true);

/// Returns the contents of the file at `path`, or an empty string unless it is a readable regular
/// file.
std::string readRegularFile(llvm::StringRef path);

/// Whether `path` exists and is not a regular file, such as a pipe, a device or a directory.
bool isNonRegularFile(llvm::StringRef path);

/// Returns the name of the input `path` in messages.
inline std::string getDisplayName(const std::string &path) {
  return path == "-" ? "<stdin>" : path;
}

/// A file that is read sequentially, so it may be a pipe that never ends.
class InputFile {
public:
  /// Opens the file at `path`, or standard input for `-`.
  static Result<InputFile> open(llvm::StringRef path);

  InputFile(InputFile &&other) noexcept : descriptor(std::exchange(other.descriptor, -1)) {}
  ~InputFile();

  /// Returns the number of bytes stored in `buffer`, which is 0 at the end of the file. The message
  /// of an error is only the system's reason.
  Result<size_t> read(llvm::MutableArrayRef<char> buffer) const;

private:
  explicit InputFile(int descriptor) : descriptor(descriptor) {}

  int descriptor;
};

/// Passes each chunk of `InputFile::open(path)` to `consume`, until the file ends or that fails.
Result<> readFileChunks(llvm::StringRef path,
                        llvm::function_ref<Result<>(llvm::StringRef)> consume);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_INPUTFILE_H
