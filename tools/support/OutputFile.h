#ifndef HALCFG_TOOLS_SUPPORT_OUTPUTFILE_H
#define HALCFG_TOOLS_SUPPORT_OUTPUTFILE_H

#include "tools/support/Result.h"

#include "llvm/Support/ToolOutputFile.h"

#include <memory>

namespace mlir::halcfg {

/// A file that is written atomically. Unless it is committed, it is removed when this object is
/// destroyed or a signal terminates the program.
///
/// `llvm::writeToOutput` would replace a symbolic link, a pipe or a device with a regular file.
class OutputFile {
public:
  /// Creates a file that `commit` renames to `path`. If `isStream(path)`, appends to `path` itself.
  static Result<OutputFile> open(llvm::StringRef path);

  /// Returns whether `path` cannot be replaced: `-`, a pipe, a device or a redirected standard
  /// output.
  static bool isStream(llvm::StringRef path);

  /// Creates a file in the system's temporary directory. It must not be committed.
  static Result<OutputFile> createTemporary();

  OutputFile(OutputFile &&) = default;
  ~OutputFile();

  llvm::raw_ostream &getStream() { return file->os(); }

  /// Returns the path at which another program can read or write the file before `commit`.
  llvm::StringRef getPath() const { return file->getFilename(); }

  /// Appends the content of the file at `path`.
  Result<> copyFrom(llvm::StringRef path);

  /// Fails if any earlier write has failed.
  Result<> flush();
  Result<> commit();

private:
  explicit OutputFile(llvm::StringRef displayName) : displayName(displayName) {}

  std::error_code createInDirectory(llvm::StringRef directory, unsigned mode);
  Result<> toWriteResult(std::error_code error) const;

  /// The name of the file in error messages.
  std::string displayName;
  /// The path that `commit` replaces; empty for a stream or a temporary file.
  std::string destination;
  std::unique_ptr<llvm::ToolOutputFile> file;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_OUTPUTFILE_H
