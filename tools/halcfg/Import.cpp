#include "tools/import/Import.h"
#include "tools/halcfg/ProfileCommand.h"

namespace mlir::halcfg {
namespace {

class ImportCommand final : public ProfileCommand {
public:
  ImportCommand()
      : ProfileCommand(
            "import",
            "Write a profile from /proc/cpuinfo, Vulkan JSON, MLIR, a .vmfb or IREE's flags",
            "  halcfg import /proc/cpuinfo --name board\n"
            "  halcfg import --name mine -- --iree-hal-target-device=hip "
            "--iree-rocm-target=mi300x\n",
            nullptr, VersionDetection::Lazy) {}

private:
  Result<> addDevices(ProfileWriter &writer) override {
    if (llvm::any_of(inputs, [](llvm::StringRef argument) {
          return argument.size() > 1 && argument[0] == '-';
        }))
      return importFlags(inputs, compilerPath, name, writer);
    if (inputs.size() > 1)
      return makeUsageError("import takes one file, or IREE's flags after --, but got " +
                            llvm::Twine(inputs.size()) + " files");
    return importFile(inputs[0], vulkanProfile, compilerPath, name, writer);
  }

  ListOption<std::string> inputs{this, cl::Positional, cl::OneOrMore,
                                 cl::desc("<file> | -- <IREE flag>...")};
  Option<std::string> vulkanProfile{this, "profile", cl::value_desc("name"),
                                    cl::desc("The profile to import from a Vulkan Profiles file")};
} command;

} // namespace
} // namespace mlir::halcfg
