#include "tools/compile/Compile.h"
#include "tools/halcfg/Command.h"
#include "tools/iree/Arguments.h"

#include "llvm/ADT/StringExtras.h"

#include <mutex>

namespace mlir::halcfg {
namespace {

std::string quoteForShell(const std::string &argument) {
  return model::text::is_word(argument, "-./=+,:@")
             ? argument
             : '\'' + llvm::join(llvm::split(argument, '\''), R"('\'')") + '\'';
}

class CompileCommand final : public Command {
public:
  CompileCommand()
      : Command("compile", "Compile a module for profiles with iree-compile",
                "  halcfg compile model.mlir -t raspberry-pi-5 -o model.vmfb\n"
                "  halcfg compile model.mlir -t prod --config fleet.toml -o out/\n"
                "  halcfg compile model.mlir -t a100 -o model.vmfb -- --iree-opt-level=O2\n",
                VersionDetection::Eager) {}

private:
  Result<> run() override {
    CapturedOutput capturedOutput;
    const Result<> result =
        compile({.input = inputPath,
                 .output = outputPath,
                 .specs = specs,
                 .arguments = ireeArguments,
                 .depfile = depfilePath,
                 .staticObject = objectPath,
                 .compiler = compilerPath,
                 .otherInputs = getInputs(),
                 .onProgress = [&](const std::string &line) { showProgress(line); },
                 .invocationOptions = {[&](llvm::ArrayRef<std::string> arguments) {
                                         showCommand(arguments);
                                       },
                                       isDryRun}},
                loadProfiles(), capturedOutput);
    showStage("");
    llvm::outs() << capturedOutput.output;
    llvm::errs() << capturedOutput.errors;
    return result;
  }

  /// Replaces the terminal's last line.
  void showStage(const std::string &text) {
    const std::scoped_lock lock(outputMutex);
    if (llvm::errs().is_displayed() && !isVerbose && !isDryRun)
      llvm::errs() << "\r\x1b[K" + text;
  }

  void showProgress(const std::string &line) {
    showStage(line + '\n');
    const std::scoped_lock lock(outputMutex);
    if (isVerbose)
      llvm::errs() << line + '\n';
  }

  void showCommand(llvm::ArrayRef<std::string> arguments) {
    const Arguments flags{arguments};
    showStage("Compiling from " + flags.find("compile-from").value_or("the start").str() + " to " +
              flags.find("compile-to").value_or("the end").str() + "...");
    const std::scoped_lock lock(outputMutex);
    if (isVerbose || isDryRun)
      (isDryRun ? llvm::outs() : llvm::errs())
          << llvm::join(llvm::map_range(arguments, quoteForShell), " ") + '\n';
  }

  Option<std::string> inputPath{this, cl::Positional, cl::Required, cl::desc("<module, or ->")};
  ListOption<std::string> ireeArguments{this, cl::Positional,
                                        cl::desc("[-- <arguments for iree-compile>...]")};
  ListOption<std::string> specs{
      this, "t", cl::value_desc("spec"),
      cl::desc("A fleet, a machine, or one device as [name=]alias[[ordinal]][,fallback...]")};
  Option<std::string> outputPath{this, "o", cl::Required, cl::value_desc("file"),
                                 cl::desc("Where to write the result; for a fleet, a directory")};
  Option<std::string> depfilePath{
      this, "depfile", cl::value_desc("file"),
      cl::desc("List the module and the profile files for Make or Ninja")};
  Option<std::string> objectPath{
      this, "object", cl::value_desc("file.o"),
      cl::desc("Where a static build writes its object file, and beside it its header")};
  Option<bool> isVerbose{this, "v", cl::desc("Print each command, and a fleet's progress")};
  Option<bool> isDryRun{this, "dry-run",
                        cl::desc("Print the first command for each module, and run nothing")};
  std::mutex outputMutex;
} command;

} // namespace
} // namespace mlir::halcfg
