#include "tools/halcfg/Command.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace mlir::halcfg {
namespace {

/// The script runs this on each completion, so that it offers new profiles too.
constexpr char kListProfilesCommand[] = "halcfg list 2>/dev/null | cut -d' ' -f1";

constexpr char kBashTemplate[] = R"sh(_halcfg() {{
  local word=${{COMP_WORDS[COMP_CWORD]} choices
  if [[ $COMP_CWORD == 1 || ${{COMP_WORDS[1]} == help ]]; then
    choices='{0}'
  elif [[ $word == -* ]]; then
    case ${{COMP_WORDS[1]} in
{1}    esac
  elif [[ ${{COMP_WORDS[COMP_CWORD-1]} == -t ]]; then
    choices=$({2})
  else
    case ${{COMP_WORDS[1]} in {3}) choices=$({2}) ;; esac
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _halcfg halcfg
)sh";

constexpr std::array<llvm::StringRef, 6> kCommandsWithProfileArguments{"baseline", "diff", "fits",
                                                                       "flags",    "list", "show"};

std::vector<std::string> getFlags(const Command &command) {
  std::vector<std::string> flags;
  for (const auto &[name, option] : command.OptionsMap)
    if (option->getOptionHiddenFlag() == cl::NotHidden)
      flags.push_back((name.size() == 1 ? "-" : "--") + name.str());
  llvm::sort(flags);
  return flags;
}

void printBashScript() {
  std::string commands = "help", cases;
  for (const Command *command : Command::getAll()) {
    commands += ' ' + command->getName().str();
    cases += llvm::formatv("    {0}) choices='{1}' ;;\n", command->getName(),
                           llvm::join(getFlags(*command), " "));
  }
  llvm::outs() << llvm::formatv(kBashTemplate, commands, cases, kListProfilesCommand,
                                llvm::join(kCommandsWithProfileArguments, "|"));
}

void printFishScript() {
  llvm::raw_ostream &os = llvm::outs();
  const auto startRule = [&](llvm::StringRef commands) -> llvm::raw_ostream & {
    return os << "complete -c halcfg -n '__fish_seen_subcommand_from " << commands << "' ";
  };
  const std::string names = "-a \"(" + std::string(kListProfilesCommand) + ")\"";
  for (const Command *command : Command::getAll()) {
    os << "complete -c halcfg -f -n __fish_use_subcommand -a " << command->getName() << " -d \""
       << command->getDescription() << "\"\n";
    for (const llvm::StringRef flag : getFlags(*command))
      startRule(command->getName()) << (flag.size() == 2 ? "-s " : "-l ") << flag.ltrim('-')
                                    << (flag == "-t" ? " -x " + names : "") << '\n';
  }
  startRule(llvm::join(kCommandsWithProfileArguments, " ")) << names << '\n';
}

class CompletionCommand final : public Command {
public:
  CompletionCommand()
      : Command("completion", "Print a script that completes commands, flags and profiles",
                "  source <(halcfg completion bash)\n"
                "  halcfg completion fish > ~/.config/fish/completions/halcfg.fish\n") {}

private:
  Result<> run() override {
    if (!llvm::is_contained({"bash", "zsh", "fish"}, shell.getValue()))
      return makeUsageError("the shell is bash, zsh or fish, not " + model::text::quote(shell));
    if (shell == "zsh")
      llvm::outs() << "autoload -U compinit bashcompinit\n"
                      "(( $+functions[compdef] )) || compinit\nbashcompinit\n";
    shell == "fish" ? printFishScript() : printBashScript();
    return {};
  }

  Option<std::string> shell{this, cl::Positional, cl::Required, cl::desc("bash | zsh | fish")};
} command;

} // namespace
} // namespace mlir::halcfg
