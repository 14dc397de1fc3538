#ifndef HALCFG_TOOLS_SUPPORT_FLAGSFILE_H
#define HALCFG_TOOLS_SUPPORT_FLAGSFILE_H

#include "tools/support/OutputFile.h"
#include "tools/support/Preprocessor.h"

#include "llvm/Support/Program.h"

#include <optional>

namespace mlir::halcfg {

inline constexpr llvm::StringLiteral kFlagsFileHelp =
    "Write the flags that the result needs, for `iree-compile @FILE`";

/// Returns `arguments` as the text of a response file, which LLVM's programs read as `@FILE`.
///
///     formatResponseFile({"--a=b c"}) == "\"--a=b c\"\n"
inline std::string formatResponseFile(llvm::ArrayRef<std::string> arguments) {
  std::string text;
  llvm::raw_string_ostream os(text);
  for (const std::string &argument : arguments) {
    llvm::sys::printArg(os, argument,
                        /*Quote=*/llvm::StringRef(argument).find_first_of("'\t\r\n") !=
                            llvm::StringRef::npos);
    os << '\n';
  }
  return text;
}

/// The `--flags-file` of `expand` and `halcfg-opt`. A module cannot store compiler flags, so one
/// that needs some is rejected unless this file is requested.
class FlagsFile {
public:
  /// If `path` is empty, `commit` writes nothing.
  static Result<FlagsFile> open(llvm::StringRef path) {
    FlagsFile flagsFile;
    if (path.empty())
      return flagsFile;
    ASSIGN_OR_RETURN(OutputFile opened, OutputFile::open(path));
    flagsFile.file.emplace(std::move(opened));
    return flagsFile;
  }

  /// Writes `flags` as a response file.
  Result<> commit(llvm::ArrayRef<std::string> flags) {
    if (!file)
      return {};
    file->getStream() << formatResponseFile(locatePreprocessor(flags));
    return file->commit();
  }

private:
  std::optional<OutputFile> file;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_FLAGSFILE_H
