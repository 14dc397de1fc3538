#include "tools/iree/Compiler.h"

#include "tools/support/FlagsFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Threading.h"

#include <unistd.h>

using namespace llvm;

namespace mlir::halcfg {

/// Unlike `-`, this lets IREE map the file.
static constexpr char kStandardInput[] = "/dev/stdin";

Result<std::string> findSiblingTool(StringRef compiler, StringRef name) {
  ErrorOr<std::string> path = sys::findProgramByName(name, {sys::path::parent_path(compiler)});
  if (!path)
    path = sys::findProgramByName(name);
  if (!path)
    return makeError(name + " is neither in the directory of " + compiler + " nor on PATH");
  return *path;
}

Result<std::string> findCompiler(StringRef requestedPath) {
  if (!requestedPath.empty()) {
    if (const auto path = sys::findProgramByName(requestedPath);
        path && sys::fs::can_execute(*path))
      return *path;
    return makeError("cannot run " + requestedPath);
  }
  if (auto path = findSiblingTool(sys::fs::getMainExecutable("halcfg", nullptr), "iree-compile"))
    return path;
  return makeError("iree-compile is not on PATH; `pip install iree-base-compiler`, or give its "
                   "path with --iree-compile");
}

unsigned getMaxConcurrentCompilers(StringRef modulePath) {
  uint64_t moduleSize = 0;
  std::ignore = sys::fs::file_size(modulePath, moduleSize);
  // IREE holds several copies of the weights, and their text if it stops between phases. Half of
  // the memory is left to other processes.
  const uint64_t bytesPerCompiler = 10 * moduleSize + (uint64_t{1} << 30);
  const uint64_t availableBytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) / 2;
  return std::clamp<uint64_t>(availableBytes / bytesPerCompiler, 1,
                              hardware_concurrency().compute_thread_count());
}

void Compiler::setInputCopy(std::string path, std::string name) {
  input = kStandardInput;
  copyPath = std::move(path);
  originalName = std::move(name);
}

Compiler Compiler::withCapturedOutput(CapturedOutput &output) const {
  Compiler copy = *this;
  copy.capturedOutput = &output;
  return copy;
}

Result<Compiler> Compiler::getSibling(StringRef name) const {
  Compiler sibling = *this;
  ASSIGN_OR_RETURN(sibling.program, findSiblingTool(program, name));
  return sibling;
}

void Compiler::addVerboseNote(const Twine &message) const {
  if (options.onRun)
    capturedOutput->errors += ("halcfg: note: " + message + "\n").str();
}

Result<> Compiler::run(const Arguments &arguments, StringRef outputPath) const {
  const std::vector<std::string> words = arguments.toWords();
  // IREE names the linker's temporary files in its messages if a flag keeps them.
  const bool keepsFiles =
      any_of(words, [](StringRef word) { return word.contains("keep-linker-artifacts"); });
  Invocation invocation{{program, input, "-o", outputPath.str()}, copyPath, deadline, keepsFiles};

  std::optional<OutputFile> responseFile;
  if (sys::commandLineFitsWithinSystemLimits(program, to_vector_of<StringRef>(words))) {
    append_range(invocation.command, words);
  } else {
    ASSIGN_OR_RETURN(OutputFile file, OutputFile::createTemporary());
    responseFile.emplace(std::move(file)).getStream() << formatResponseFile(words);
    RETURN_IF_ERROR(responseFile->flush());
    invocation.command.push_back('@' + responseFile->getPath().str());
  }

  if (options.onRun)
    options.onRun(invocation.command);
  if (options.isDryRun)
    return makeError("this is a dry run", ErrorKind::DryRunEnd);
  const ProgramResult result = runProgram(invocation);
  capturedOutput->append(
      {result.output, copyPath.empty() ? result.errors
                                       : join(split(result.errors, kStandardInput), originalName)});
  if (result.status < 0)
    return makeError(program + " did not finish: " + result.failureReason);
  if (result.status != 0 || hasError(result.errors)) {
    const int status = std::max(result.status, 1);
    return makeError("exit status " + Twine(status), ErrorKind::CompilerFailure, status);
  }
  if (uint64_t size = 0; sys::fs::file_size(outputPath, size) || size == 0)
    return makeError(sys::path::filename(program) + " wrote no result");
  return {};
}

} // namespace mlir::halcfg
