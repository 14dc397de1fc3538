// The `halcfg` program. Each command is a file in this directory.

#include "tools/halcfg/Command.h"
#include "tools/support/Process.h"

#include "llvm/Support/raw_ostream.h"

#include <cstdlib>

using namespace llvm;
using namespace mlir::halcfg;

static constexpr char kOverview[] =
    "Describes IREE devices in TOML.\n\n"
    "  Profiles are read from the shipped files, then HALCFG_PATH, then each --config.\n"
    "  Exit status: 0 success, 1 bad input or a negative answer, 2 usage error.\n";

static Result<> runCommand(int argc, char **argv) {
  cl::SetVersionPrinter([](raw_ostream &os) { os << "halcfg " HALCFG_VERSION "\n"; });
  Command::hideForeignOptions();
  std::vector<const char *> arguments(argv, argv + argc);
  if (argc > 1 && StringRef(argv[1]) == "help") {
    arguments.erase(arguments.begin() + 1);
    arguments.push_back("--help");
  }
  std::string examples;
  for (const Command *command : Command::getAll())
    if (arguments.size() > 1 && command->getName() == arguments[1])
      examples = "\nEXAMPLES:\n\n" + command->getExamples().str();
  const cl::extrahelp helpFooter(examples);
  if (!cl::ParseCommandLineOptions(static_cast<int>(arguments.size()), arguments.data(), kOverview,
                                   &errs()))
    return makeError("the parser has printed the error", ErrorKind::AlreadyReported, UsageError);
  if (Command *command = Command::getSelected())
    return command->execute(arguments);
  return makeUsageError("no command is given; `halcfg --help` lists them");
}

int main(int argc, char **argv) {
  setUpProcess();
  ExitStatus status = reportResult(runCommand(argc, argv));
  outs().flush();
  if (outs().has_error())
    status = reportResult(makeError("cannot write the output: " + outs().error().message()));
  // Skips the destructors of LLVM's globals, which take as long as some commands do.
  std::quick_exit(status);
}
