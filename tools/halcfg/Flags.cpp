#include "tools/halcfg/Command.h"
#include "tools/support/Preprocessor.h"

#include "halcfg/flags.hpp"

namespace mlir::halcfg {
namespace {

class FlagsCommand final : public Command {
public:
  FlagsCommand()
      : Command("flags", "Print arguments for iree-compile or iree-run-module",
                "  halcfg flags rtx4090\n"
                "  halcfg flags --run rtx4090\n",
                VersionDetection::Lazy) {}

private:
  Result<> run() override {
    if (forRuntime)
      versionDetection = VersionDetection::Never;
    model::library &profiles = loadProfiles();
    ASSIGN_OR_RETURN(const model::program program, resolve_program(profiles, specs));
    ASSIGN_OR_RETURN(model::strings flags, forRuntime ? run_flags(profiles.get_catalogue(), program)
                                                      : compile_flags(program));
    flags = locatePreprocessor(std::move(flags));
    if (format == Format::JSON) {
      printJSON(flags);
      return {};
    }
    for (const llvm::StringRef flag : flags)
      if (flag.find_first_of(model::text::whitespace) != llvm::StringRef::npos)
        return makeError(
            flag.ends_with(model::preprocessor_program)
                ? "the path of halcfg-preprocess contains whitespace, at which a shell would split "
                  "the argument; add its directory to PATH"
                : "an attribute or an option in this profile needs whitespace, at which a shell "
                  "would split the argument; use --format=json or `halcfg compile`");
    for (const std::string &flag : flags)
      llvm::outs() << flag << '\n';
    return {};
  }

  ListOption<std::string> specs{this, cl::Positional, cl::OneOrMore,
                                cl::desc("<machine> | <[name=]alias[[ordinal]][,fallback...]>...")};
  Option<bool> forRuntime{this, "run", cl::desc("Print the arguments for iree-run-module")};
  FormatOption format{this};
} command;

} // namespace
} // namespace mlir::halcfg
