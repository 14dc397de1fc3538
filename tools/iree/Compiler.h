#ifndef HALCFG_TOOLS_IREE_COMPILER_H
#define HALCFG_TOOLS_IREE_COMPILER_H

#include "tools/iree/Arguments.h"
#include "tools/iree/Messages.h"
#include "tools/support/Result.h"
#include "tools/support/Subprocess.h"

#include <functional>
#include <string>

namespace mlir::halcfg {

/// Returns the path of `iree-compile`: `requestedPath` unless that is empty, else the one in this
/// program's directory, as in a virtual environment, else the one on `PATH`.
Result<std::string> findCompiler(llvm::StringRef requestedPath);

/// Returns the path of the IREE program `name` in the directory of `compiler`, or else on `PATH`.
Result<std::string> findSiblingTool(llvm::StringRef compiler, llvm::StringRef name);

/// Returns how many compilers of the file `modulePath` fit in the cores and the memory at once.
unsigned getMaxConcurrentCompilers(llvm::StringRef modulePath);

/// The standard output and standard error of IREE's programs.
struct CapturedOutput {
  std::string output = {};
  std::string errors = {};

  void append(const CapturedOutput &other) {
    output += other.output;
    errors += other.errors;
  }
};

/// Runs `iree-compile` on one input. Copies append to the same `CapturedOutput`.
class Compiler {
public:
  struct InvocationOptions {
    /// If set, it is called with each command before the command runs, on any thread.
    std::function<void(llvm::ArrayRef<std::string>)> onRun = {};
    /// If set, `run` starts no process and fails with `ErrorKind::DryRunEnd`.
    bool isDryRun = false;
  } options;

  Compiler(std::string program, CapturedOutput &capturedOutput, Deadline deadline = {})
      : program(std::move(program)), capturedOutput(&capturedOutput), deadline(deadline) {}

  /// Makes later runs read `path`, which IREE may print and record in the module.
  void setInput(std::string path) { input = std::move(path); }

  /// Makes later runs read `path`, a copy of the user's file `name`. IREE reads it as standard
  /// input, so the result contains no temporary path, and its messages are edited to show `name`.
  void setInputCopy(std::string path, std::string name);

  /// Returns a copy that appends to `output` instead.
  Compiler withCapturedOutput(CapturedOutput &output) const;

  /// Returns a copy that runs the IREE program `name` instead.
  Result<Compiler> getSibling(llvm::StringRef name) const;

  /// Adds `message` to the captured output if `options.onRun` is set.
  void addVerboseNote(const llvm::Twine &message) const;

  const std::string &getProgram() const { return program; }
  const std::string &getInput() const { return input; }
  CapturedOutput &getCapturedOutput() const { return *capturedOutput; }

  /// Succeeds only if the program has written the file `outputPath` and has printed no error.
  Result<> run(const Arguments &arguments, llvm::StringRef outputPath) const;

private:
  std::string program;
  CapturedOutput *capturedOutput;
  Deadline deadline;
  std::string input;
  /// The arguments of `setInputCopy`, or empty. The copy remains the standard input after
  /// `setInput`, because IREE's messages quote its lines.
  std::string copyPath, originalName;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IREE_COMPILER_H
