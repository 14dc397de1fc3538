#include "tools/asm/Expand.h"
#include "tools/halcfg/Command.h"
#include "tools/support/FlagsFile.h"
#include "tools/support/InputFile.h"
#include "tools/support/Overwrites.h"

namespace mlir::halcfg {
namespace {

class ExpandCommand final : public Command {
public:
  ExpandCommand()
      : Command("expand", "Replace each device alias in a textual module",
                "  halcfg expand model.mlir -o expanded.mlir\n", VersionDetection::Lazy) {}

private:
  Result<> run() override {
    RETURN_IF_ERROR(verifyOutputs(inputPath, outputPath, flagsPath, getInputs()));
    ASSIGN_OR_RETURN(const InputFile input, InputFile::open(inputPath));
    ASSIGN_OR_RETURN(OutputFile output, OutputFile::open(outputPath));
    ASSIGN_OR_RETURN(FlagsFile flagsFile, FlagsFile::open(flagsPath));

    const auto readInput = [&](llvm::MutableArrayRef<char> buffer) { return input.read(buffer); };
    ASSIGN_OR_RETURN(const auto flags,
                     expandModule(getDisplayName(inputPath), readInput, loadProfiles(),
                                  /*hasFlagsFile=*/!flagsPath.empty(), output.getStream()));
    if (flagsPath.empty())
      printWarning(flags.get_warning_if_dropped());
    RETURN_IF_ERROR(flagsFile.commit(flags.all));
    return output.commit();
  }

  Option<std::string> inputPath{this, cl::Positional, cl::Required, cl::desc("<module, or ->")};
  Option<std::string> outputPath{this, "o", cl::value_desc("file"), cl::init("-"),
                                 cl::desc("Where to write the result; may be the input")};
  Option<std::string> flagsPath{this, "flags-file", cl::value_desc("file"),
                                cl::desc(kFlagsFileHelp)};
} command;

} // namespace
} // namespace mlir::halcfg
