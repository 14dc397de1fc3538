#include "tools/support/OutputFile.h"

#include "tools/support/Cleanup.h"
#include "tools/support/InputFile.h"
#include "tools/support/Result.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Signals.h"

using namespace llvm;
namespace fs = sys::fs;

namespace mlir::halcfg {

bool OutputFile::isStream(StringRef path) {
  // The parent process may have opened a regular file for this one, as in `-o /dev/stdout >> log`.
  return path == "-" ||
         (fs::exists(path) && (!fs::is_regular_file(path) || fs::equivalent(path, "/dev/stdout") ||
                               fs::equivalent(path, "/dev/stderr") ||
                               path.starts_with("/dev/fd/") || path.starts_with("/proc/")));
}

Result<OutputFile> OutputFile::open(StringRef path) {
  if (path.empty())
    return makeUsageError("the path of the output is empty");
  OutputFile output(path == "-" ? "the output" : path);
  fs::file_status oldStatus;
  const std::error_code statusError = fs::status(path, oldStatus);
  const bool exists = !statusError;
  if (!exists && path != "-" && fs::is_symlink_file(path))
    return makeError("cannot write through the link " + path + ": " + statusError.message());
  std::error_code error;
  if (isStream(path)) {
    output.file = std::make_unique<ToolOutputFile>(fs::equivalent(path, "/dev/stdout") ? "-" : path,
                                                   error, fs::OF_Append);
    output.file->keep();
  } else {
    SmallString<128> realPath;
    output.destination = fs::real_path(path, realPath) ? path : realPath.str();
    if (exists)
      error = fs::access(path, fs::AccessMode::Write);
    if (!error)
      error = output.createInDirectory(sys::path::parent_path(output.destination),
                                       fs::all_read | fs::all_write);
    if (!error && exists)
      error = fs::setPermissions(output.getPath(), oldStatus.permissions());
  }
  if (error)
    return output.toWriteResult(error).errors();
  return output;
}

Result<OutputFile> OutputFile::createTemporary() {
  SmallString<128> directory;
  sys::path::system_temp_directory(/*erasedOnReboot=*/true, directory);
  OutputFile output(("a temporary file in " + directory).str());
  if (const std::error_code error =
          output.createInDirectory(directory, fs::owner_read | fs::owner_write))
    return output.toWriteResult(error).errors();
  return output;
}

std::error_code OutputFile::createInDirectory(StringRef directory, unsigned mode) {
  // Generates the name alone, since LLVM would replace any `%` in the directory too.
  SmallString<128> fileName, path(directory);
  fs::createUniquePath(".halcfg-%%%%%%%%%%%%", fileName, /*MakeAbsolute=*/false);
  sys::path::append(path, fileName);
  // LLVM removes its files on SIGPIPE only if a handler is set.
  sys::SetOneShotPipeSignalFunction(sys::DefaultOneShotPipeSignalHandler);
  int descriptor = -1;
  const std::error_code error =
      fs::openFileForWrite(path, descriptor, fs::CD_CreateNew, fs::OF_None, mode);
  if (error)
    return error;
  registerTemporaryPath(path);
  file = std::make_unique<ToolOutputFile>(path, descriptor);
  // Large, aligned writes take a third less time in the kernel.
  file->os().SetBufferSize(256 << 10);
  return {};
}

OutputFile::~OutputFile() {
  if (!file)
    return;
  // A stream that is destroyed with a pending error aborts the program.
  std::ignore = flush();
  const std::string path = getPath().str();
  file.reset();
  unregisterTemporaryPath(path);
}

Result<> OutputFile::flush() {
  file->os().flush();
  const std::error_code error = file->os().error();
  file->os().clear_error();
  return toWriteResult(error);
}

Result<> OutputFile::commit() {
  RETURN_IF_ERROR(flush());
  return destination.empty() ? Result<>() : toWriteResult(fs::rename(getPath(), destination));
}

Result<> OutputFile::copyFrom(StringRef path) {
  const Result<Buffer> contents = readFile(path, /*isNullTerminated=*/false);
  if (!contents)
    return toWriteResult(contents.error()[0].code);
  getStream() << (*contents)->getBuffer();
  return {};
}

Result<> OutputFile::toWriteResult(std::error_code error) const {
  return error ? makeError("cannot write " + displayName + ": " + error.message()) : Result<>();
}

} // namespace mlir::halcfg
