#include "tools/support/InputFile.h"

#include "llvm/Support/FileSystem.h"

#include <unistd.h>

using namespace llvm;

namespace mlir::halcfg {

static model::diagnostic makeReadError(StringRef path, StringRef reason,
                                       std::error_code code = {}) {
  return {.where = {}, .message = ("cannot read " + path + ": " + reason).str(), .code = code};
}

Result<Buffer> readFile(StringRef path, bool isNullTerminated) {
  ErrorOr<Buffer> buffer = MemoryBuffer::getFile(path, /*IsText=*/false, isNullTerminated);
  if (!buffer)
    return makeReadError(path, buffer.getError().message(), buffer.getError());
  return std::move(*buffer);
}

std::string readRegularFile(StringRef path) {
  if (!sys::fs::is_regular_file(path))
    return {};
  const Result<Buffer> buffer = readFile(path);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

bool isNonRegularFile(StringRef path) {
  return sys::fs::exists(path) && !sys::fs::is_regular_file(path);
}

Result<InputFile> InputFile::open(StringRef path) {
  int descriptor = STDIN_FILENO;
  if (path != "-")
    if (const std::error_code error = sys::fs::openFileForRead(path, descriptor))
      return makeReadError(path, error.message(), error);
  return InputFile(descriptor);
}

InputFile::~InputFile() {
  if (descriptor > STDIN_FILENO)
    close(descriptor);
}

Result<size_t> InputFile::read(MutableArrayRef<char> buffer) const {
  return toResult(sys::fs::readNativeFile(descriptor, buffer));
}

Result<> readFileChunks(StringRef path, function_ref<Result<>(StringRef)> consume) {
  ASSIGN_OR_RETURN(const InputFile file, InputFile::open(path));
  for (std::vector<char> chunk(128 << 10);;) {
    const Result<size_t> size = file.read(chunk);
    if (!size)
      return makeReadError(path, getErrorMessage(size));
    if (*size == 0)
      return {};
    RETURN_IF_ERROR(consume({chunk.data(), *size}));
  }
}

} // namespace mlir::halcfg
