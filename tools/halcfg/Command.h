#ifndef HALCFG_TOOLS_HALCFG_COMMAND_H
#define HALCFG_TOOLS_HALCFG_COMMAND_H

#include "halcfg/resolve.hpp"
#include "halcfg/resolve_program.hpp"
#include "tools/support/JSON.h"
#include "tools/support/Result.h"
#include "llvm/Support/CommandLine.h"

namespace mlir::halcfg {

namespace cl = llvm::cl;

/// `compile` also forwards any other exit status of `iree-compile`.
enum ExitStatus : int { Success = 0, Failure = 1, UsageError = 2 };

/// Prints the errors of `result` to standard error, and returns the status to exit with.
ExitStatus reportResult(const Result<> &result);

/// For a command that has printed its answer: returns a silent failure unless `isPositive`.
Result<> toAnswerResult(bool isPositive);

/// Fails unless `name`, the value of `--name`, is a valid profile name.
Result<> verifyProfileName(llvm::StringRef name);

/// Prints a warning to standard error, unless `message` is empty.
void printWarning(llvm::StringRef message);

/// Writes `value` to standard output.
void printJSON(const llvm::json::Value &value);

enum class Format { Text, JSON, MLIR, TOML };

/// One command of `halcfg`. A command has its options as members, and one static instance.
class Command : public cl::SubCommand {
public:
  /// When a command queries the version of `iree-compile`, unless `--iree-release` is set: never,
  /// only if the result depends on the release, or before it resolves any profile.
  enum class VersionDetection { Never, Lazy, Eager };

  Command(llvm::StringRef name, llvm::StringRef description, llvm::StringRef examples,
          VersionDetection versionDetection = VersionDetection::Never);
  virtual ~Command() = default;

  /// Returns the indented lines for the end of its `--help`.
  llvm::StringRef getExamples() const { return examples; }

  static llvm::ArrayRef<Command *> getAll();

  /// Returns the command on the parsed command line, or null.
  static Command *getSelected();

  /// Keeps the options of the linked LLVM libraries out of `--help`.
  static void hideForeignOptions();

  /// Runs the command. `arguments` is the command line, which must outlive it.
  Result<> execute(llvm::ArrayRef<const char *> arguments);

protected:
  virtual Result<> run() = 0;

  /// An option of this command.
  template <class Base> struct CommandOption : Base {
    template <class... Modifiers>
    explicit CommandOption(Command *owner, const Modifiers &...modifiers)
        : Base(modifiers..., cl::sub(*owner), cl::cat(getCategory())) {}
  };
  template <class T> using Option = CommandOption<cl::opt<T>>;
  template <class T> using ListOption = CommandOption<cl::list<T>>;

  /// `--format=text|json`.
  struct FormatOption : Option<Format> {
    explicit FormatOption(Command *owner);
  };

  /// Returns the shipped profiles, `HALCFG_PATH` and each `--config`.
  std::vector<std::string> getLayers() const;

  /// Returns the files that every command reads: its layers and its response files.
  std::vector<std::string> getInputs() const;

  /// Returns a library of `layers`, or of `getLayers()`. The next call destroys it.
  model::library &loadProfiles(const std::vector<std::string> &layers);
  model::library &loadProfiles() { return loadProfiles(getLayers()); }

  /// Returns the services that `loadProfiles` passes to the model.
  virtual model::services getServices() const;

  VersionDetection versionDetection;
  /// The value of `--iree-compile`, which a command with `VersionDetection::Never` lacks.
  std::string compilerPath;

private:
  static cl::OptionCategory &getCategory();

  llvm::StringRef examples;
  ListOption<std::string> configs;
  Option<std::string> release;
  Option<Format> errorFormatOption;
  std::optional<CommandOption<cl::opt<std::string, true>>> compilerOption;
  llvm::ArrayRef<const char *> commandLine;
  std::optional<model::library> profiles;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_HALCFG_COMMAND_H
