#include "tools/halcfg/Command.h"

#include "halcfg/Target/Profiles.h"
#include "tools/iree/Compiler.h"
#include "tools/iree/Release.h"
#include "tools/support/Layers.h"
#include "tools/support/Result.h"

#include "llvm/Support/Process.h"
#include "llvm/Support/WithColor.h"

namespace mlir::halcfg {

static Format errorFormat = Format::Text;

/// Prints `text` to standard error, with `label` in color if that is a terminal.
static void printWithLabel(llvm::StringRef text, llvm::StringRef label,
                           llvm::HighlightColor color) {
  const size_t start = text.find(label);
  if (start == llvm::StringRef::npos ||
      !llvm::sys::Process::GetEnv("NO_COLOR").value_or("").empty()) {
    llvm::errs() << text;
    return;
  }
  llvm::errs() << text.take_front(start);
  llvm::WithColor(llvm::errs(), color) << label;
  llvm::errs() << text.drop_front(start + label.size());
}

ExitStatus reportResult(const Result<> &result) {
  ExitStatus status = Success;
  model::diagnostics printableErrors;
  for (const model::diagnostic &error : result.errors()) {
    const ErrorKind kind = getErrorKind(error);
    if (kind == ErrorKind::CompilerFailure || kind == ErrorKind::AlreadyReported) {
      status = std::max(status, static_cast<ExitStatus>(getExitStatus(error)));
    } else if (kind != ErrorKind::DryRunEnd) {
      status = std::max(status, kind == ErrorKind::Usage ? UsageError : Failure);
      printableErrors.add(error);
    }
  }
  if (errorFormat == Format::JSON && !printableErrors.empty())
    llvm::errs() << llvm::json::Value(llvm::json::Object{{"errors", printableErrors}}) << '\n';
  else
    for (const model::diagnostic &error : printableErrors)
      printWithLabel((error.where ? "" : "halcfg: ") + to_string(error),
                     "error:", llvm::HighlightColor::Error);
  return status;
}

Result<> toAnswerResult(bool isPositive) {
  return isPositive ? Result<>()
                    : makeError("the answer is negative", ErrorKind::AlreadyReported, Failure);
}

void printWarning(llvm::StringRef message) {
  if (!message.empty())
    printWithLabel("halcfg: warning: " + message.str() + '\n',
                   "warning:", llvm::HighlightColor::Warning);
}

void printJSON(const llvm::json::Value &value) {
  llvm::json::OStream(llvm::outs(), /*IndentSize=*/2).value(value);
  llvm::outs() << '\n';
}

Result<> verifyProfileName(llvm::StringRef name) {
  if (model::text::is_word(name, ".-") && !name.starts_with("-"))
    return {};
  return makeUsageError("--name takes letters, digits, and _ . - with no leading -, but is " +
                        model::text::quote(name));
}

static std::vector<Command *> &getCommands() {
  static std::vector<Command *> commands;
  return commands;
}

llvm::ArrayRef<Command *> Command::getAll() { return getCommands(); }

cl::OptionCategory &Command::getCategory() {
  static cl::OptionCategory category("Command options");
  return category;
}

Command::Command(llvm::StringRef name, llvm::StringRef description, llvm::StringRef examples,
                 VersionDetection versionDetection)
    : SubCommand(name, description), versionDetection(versionDetection), examples(examples),
      configs(this, "config", cl::value_desc("file or directory"),
              cl::desc("Add a layer of profiles; may be repeated")),
      release(this, "iree-release", cl::value_desc("3.N"), cl::desc(kReleaseHelp)),
      errorFormatOption(
          this, "error-format", cl::desc("The format of error messages"), cl::init(Format::Text),
          cl::values(clEnumValN(Format::Text, "text", "Human-readable (default)"),
                     clEnumValN(Format::JSON, "json", "Machine-readable, on one line"))) {
  if (versionDetection != VersionDetection::Never)
    compilerOption.emplace(this, "iree-compile", cl::location(compilerPath),
                           cl::value_desc("program"), cl::desc("The iree-compile to use"));
  getCommands().push_back(this);
}

Command::FormatOption::FormatOption(Command *owner)
    : CommandOption(owner, "format", cl::desc("The format of the result"), cl::init(Format::Text),
                    cl::values(clEnumValN(Format::Text, "text", "Human-readable (default)"),
                               clEnumValN(Format::JSON, "json", "Machine-readable"))) {}

Command *Command::getSelected() {
  for (Command *command : getCommands())
    if (*command)
      return command;
  return nullptr;
}

void Command::hideForeignOptions() {
  cl::HideUnrelatedOptions(getCategory());
  for (Command *command : getCommands())
    cl::HideUnrelatedOptions(getCategory(), *command);
}

Result<> Command::execute(llvm::ArrayRef<const char *> arguments) {
  commandLine = arguments;
  errorFormat = errorFormatOption;
  return run();
}

std::vector<std::string> Command::getLayers() const {
  return halcfg::getLayers(commandLine[0], configs);
}

model::library &Command::loadProfiles(const std::vector<std::string> &layers) {
  return profiles.emplace(layers, getServices());
}

model::services Command::getServices() const {
  model::services services = createServices();
  services.release = release;
  if (versionDetection != VersionDetection::Never)
    services.find_release = [this] { return queryCompilerRelease(compilerPath); };
  services.finds_release_first = versionDetection == VersionDetection::Eager;
  return services;
}

std::vector<std::string> Command::getInputs() const {
  std::vector<std::string> inputs = getLayers();
  for (llvm::StringRef argument : commandLine)
    if (argument.consume_front("@"))
      inputs.emplace_back(argument);
  return inputs;
}

} // namespace mlir::halcfg
