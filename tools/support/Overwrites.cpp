#include "tools/support/Overwrites.h"

#include "tools/support/InputFile.h"
#include "tools/support/OutputFile.h"
#include "tools/support/PathSet.h"

#include "llvm/ADT/StringSet.h"

#include <filesystem>

using namespace llvm;

namespace mlir::halcfg {

Result<> verifyNoOverwrite(ArrayRef<std::string> outputs, ArrayRef<std::string> inputs) {
  std::vector<std::string> inputPaths = inputs;
  llvm::replace(inputPaths, std::string("-"), std::string("/dev/stdin"));
  PathSet earlierOutputs({});
  StringSet<> canonicalPaths;
  for (const std::string &output : outputs) {
    const std::string path = output == "-" ? "/dev/stdout" : output;
    std::error_code ignoredError;
    const std::string canonicalPath = std::filesystem::weakly_canonical(
        std::filesystem::absolute(path, ignoredError), ignoredError);
    // A terminal, a pipe or /dev/null has no contents to overwrite.
    if (path.empty() || isNonRegularFile(path))
      continue;
    if (sys::fs::exists(path) && PathSet(inputPaths).contains(path))
      return makeUsageError("an output would replace the input " + path);
    if (!canonicalPaths.insert(canonicalPath).second || earlierOutputs.contains(path))
      return makeUsageError("two outputs name one file, " + path);
    earlierOutputs.add(path);
  }
  return {};
}

Result<> verifyOutputs(const std::string &module, const std::string &output,
                       const std::string &flagsFile, ArrayRef<std::string> otherInputs) {
  RETURN_IF_ERROR(verifyNoOverwrite({output, flagsFile}, otherInputs));
  // A stream is written directly, so one that is also the module would be read back as input.
  return verifyNoOverwrite({OutputFile::isStream(output) ? output : "", flagsFile}, module);
}

std::vector<std::string> findReferencedFiles(ArrayRef<std::string> arguments) {
  std::vector<std::string> files;
  const auto addFile = [&](StringRef path) {
    if (sys::fs::is_regular_file(path) && !is_contained(files, path))
      files.emplace_back(path);
  };
  for (StringRef suffix : arguments) {
    suffix.consume_front("@");
    // A path may itself contain `=`, so each `=` is a possible start.
    for (; !suffix.empty(); suffix = suffix.split('=').second) {
      addFile(suffix);
      addFile(suffix.rsplit('@').first);                       // FILE@SYMBOL
      addFile(suffix.take_front(suffix.find_first_of(" ,}"))); // pass{option=FILE}
    }
  }
  return files;
}

} // namespace mlir::halcfg
