#include "tools/import/CommandLine.h"

#include "tools/import/ShellVariables.h"
#include "tools/support/InputFile.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

#include <optional>
#include <utility>

using llvm::is_contained;
using llvm::StringRef;

namespace mlir::halcfg {

using model::text::quote;
using shell::Field;

static constexpr size_t kMaxScriptBytes = size_t{1} << 20;
static constexpr size_t kMaxArgumentCount = 4096;
static constexpr unsigned kMaxResponseFileCount = 64;

static bool isInputPath(StringRef word) {
  return word == "-" || (!word.starts_with("-") && !word.starts_with("@") &&
                         (word.ends_with(".mlir") || word.ends_with(".mlirbc")));
}

static model::diagnostic makeTooManyArgumentsError(model::location location) {
  return {std::move(location),
          "the command has more than " + std::to_string(kMaxArgumentCount) + " arguments"};
}

bool isCommandLine(const Source &source) {
  // Only the start is searched, because a whole model may follow the command.
  for (StringRef line : llvm::split(StringRef(source->text()).take_front(1 << 16), '\n')) {
    line = line.trim();
    if (!line.starts_with("#") && !line.starts_with("//") &&
        (line.starts_with("--iree-") || line.contains("--iree-hal-target-") ||
         llvm::any_of(llvm::split(line, ' '), shell::isCompilerPath)))
      return true;
  }
  return false;
}

/// Returns the index of the field that names the compiler. Earlier fields are a prompt, or a
/// program such as `time`.
static std::optional<size_t> findCompilerField(llvm::ArrayRef<Field> fields) {
  // These commands take the compiler's name without running it.
  if (fields.empty() ||
      is_contained({"echo", "printf", "which", "type", "hash", "test", "[", "[["},
                   fields[0].text) ||
      (fields.size() > 1 && fields[0].text == "command" && fields[1].text == "-v"))
    return std::nullopt;
  for (const auto &[index, field] : llvm::enumerate(fields))
    if (shell::isCompilerPath(field.text))
      return index;
  const auto selectsDevice = [](const Field &field) {
    return Arguments::getName(field.text).starts_with("iree-hal-target-");
  };
  if (fields[0].unresolved && llvm::any_of(fields, selectsDevice)) // As in `$COMPILER ...`.
    return 0;
  return std::nullopt;
}

namespace {

/// Finds the `iree-compile` command of a script, and evaluates its arguments.
class ScriptReader {
public:
  explicit ScriptReader(const Source &source) : source(source) {}

  Result<std::vector<CommandArgument>> readArguments() && {
    shell::Lexer lexer(source->text());
    while (const std::optional<shell::Command> command = lexer.readCommand())
      RETURN_IF_ERROR(readCommand(*command));
    if (!compileCommand)
      return flagListError ? *flagListError : resolveArguments(flagList);
    const llvm::ArrayRef<Field> fields = compileFields;
    const Field &compiler = fields[compilerIndex];
    if (llvm::any_of(fields.take_front(compilerIndex),
                     [](const Field &field) { return field.text == "xargs"; }))
      return makeScriptError(compiler.spelling,
                             "xargs gives iree-compile arguments from its input");
    const auto hasSameText = [](const Field &lhs, const Field &rhs) {
      return lhs.text == rhs.text;
    };
    if (compileCommand->isNested &&
        !llvm::equal(fields, variables.expandWords(compileCommand->words), hasSameText))
      return makeScriptError(compiler.spelling,
                             "this command is in a branch, a loop or a function, and "
                             "a later line changes one of its variables");
    return resolveArguments(fields.drop_front(compilerIndex + 1));
  }

private:
  model::diagnostic makeScriptError(StringRef spelling, std::string message) const {
    return {locateSubstring(source, spelling), std::move(message),
            "write the arguments out, or give the flags after `halcfg import --`"};
  }

  Result<> readCommand(const shell::Command &command) {
    std::vector<Field> fields = variables.expandWords(command.words);
    if (!compileCommand) {
      llvm::append_range(redirections, variables.expandWords(command.redirections));
      changesDirectory |= !fields.empty() && is_contained({"cd", "pushd"}, fields[0].text);
    }
    // A loop or a call may run a nested `compileCommand` again after any later assignment.
    variables.applyCommand(command, command.isNested || compileCommand.has_value());
    if (const std::optional<size_t> index = findCompilerField(fields)) {
      if (compileCommand)
        return model::diagnostic{locateSubstring(source, fields[*index].spelling),
                                 "this is a second iree-compile command", "import one at a time"};
      compileCommand = command;
      compileFields = std::move(fields);
      compilerIndex = *index;
    } else if (!fields.empty() && flagList.size() <= kMaxArgumentCount) {
      addToFlagList(fields);
    }
    return {};
  }

  /// Without an `iree-compile` command, each line must be flags, a flag's value, or prose.
  void addToFlagList(llvm::ArrayRef<Field> fields) {
    const auto mayBeFlag = [](const Field &field) {
      const StringRef text = field.text;
      return field.unresolved || text.starts_with("-") || text.starts_with("@") ||
             text.contains("-iree-");
    };
    const Field &first = fields.front();
    const StringRef previous = flagList.empty() ? StringRef() : flagList.back().text;
    const bool isValue = previous.starts_with("-") && !previous.contains('=');
    if (isValue || mayBeFlag(first) || isInputPath(first.text))
      llvm::append_range(flagList, fields);
    else if (!flagListError && llvm::any_of(fields, mayBeFlag))
      flagListError = makeScriptError(first.spelling, "found no iree-compile command, and " +
                                                          quote(first.text) + " is not a flag");
  }

  Result<std::vector<CommandArgument>> resolveArguments(llvm::ArrayRef<Field> fields) const {
    if (fields.size() > kMaxArgumentCount)
      return makeTooManyArgumentsError(locateSubstring(source, fields[kMaxArgumentCount].spelling));
    std::vector<CommandArgument> arguments;
    for (const Field &field : fields) {
      const StringRef text = field.text;
      const bool isOutput =
          Arguments::getName(text) == "o" ||
          (!arguments.empty() && is_contained({"-o", "--o"}, arguments.back().text));
      if (field.unresolved && !isOutput && !isInputPath(text))
        return makeScriptError(field.unresolved->spelling, quote(field.unresolved->spelling) +
                                                               " could hold a flag, and " +
                                                               field.unresolved->reason.str());
      if (text.starts_with("@") && changesDirectory && llvm::sys::path::is_relative(text.substr(1)))
        return makeScriptError(field.spelling, "the script changes its directory before it reads " +
                                                   quote(text.substr(1)));
      if (text.starts_with("@") && llvm::any_of(redirections, [&](const Field &file) {
            return llvm::sys::path::filename(file.text) ==
                   llvm::sys::path::filename(text.substr(1));
          }))
        return makeScriptError(field.spelling, "the script itself writes " + quote(text.substr(1)));
      arguments.push_back({field.text, locateSubstring(source, field.spelling)});
    }
    return arguments;
  }

  const Source &source;
  shell::Variables variables;
  std::optional<shell::Command> compileCommand;
  std::vector<Field> compileFields;
  size_t compilerIndex = 0;
  /// These two describe the commands up to `compileCommand`.
  std::vector<Field> redirections;
  bool changesDirectory = false;
  /// These two are used only if there is no `compileCommand`.
  std::vector<Field> flagList;
  std::optional<model::diagnostic> flagListError;
};

} // namespace

Result<std::vector<CommandArgument>> parseCommandLine(const Source &source) {
  RETURN_IF_ERROR(verifySize(source, kMaxScriptBytes));
  return ScriptReader(source).readArguments();
}

/// Splits the response file at `path` as LLVM's programs do. Each word gets `location`.
static Result<std::vector<CommandArgument>> readResponseFile(const std::string &path,
                                                             const model::location &location) {
  const auto makeReadError = [&](const std::string &reason) {
    return model::diagnostic{location,
                             "cannot read the response file " + quote(path) + ": " + reason};
  };
  llvm::sys::fs::file_status status;
  if (const std::error_code error = llvm::sys::fs::status(path, status))
    return makeReadError(error.message());
  if (!llvm::sys::fs::is_regular_file(status) || status.getSize() > kMaxScriptBytes)
    return makeReadError("it is not a regular file of at most 1 MiB");
  const Result<Buffer> buffer = readFile(path);
  if (!buffer)
    return makeReadError(buffer.error()[0].code.message());
  ASSIGN_OR_RETURN(const Source source, decodeSource(path, (*buffer)->getBuffer()));
  llvm::BumpPtrAllocator allocator;
  llvm::StringSaver saver(allocator);
  llvm::SmallVector<const char *> words;
  llvm::cl::TokenizeGNUCommandLine(source->text(), saver, words);
  std::vector<CommandArgument> arguments;
  for (const StringRef word : words)
    if (!word.trim().empty()) // LLVM makes a word of the newline after a backslash.
      arguments.push_back({word.str(), location});
  return arguments;
}

Result<std::vector<CommandArgument>> expandResponseFiles(llvm::ArrayRef<CommandArgument> arguments,
                                                         StringRef directory) {
  std::vector<CommandArgument> expanded = arguments.vec();
  unsigned fileCount = 0;
  for (auto argument = expanded.begin(); argument != expanded.end();) {
    if (!argument->text.starts_with('@')) {
      ++argument;
      continue;
    }
    if (++fileCount > kMaxResponseFileCount)
      return model::diagnostic{argument->location, "the command reads more than " +
                                                       std::to_string(kMaxResponseFileCount) +
                                                       " response files; " + quote(argument->text) +
                                                       " may include itself"};
    const StringRef name = StringRef(argument->text).drop_front();
    llvm::SmallString<128> path(llvm::sys::path::is_relative(name) ? directory : "");
    llvm::sys::path::append(path, name);
    ASSIGN_OR_RETURN(const auto words, readResponseFile(path.str().str(), argument->location));
    if (expanded.size() + words.size() > kMaxArgumentCount)
      return makeTooManyArgumentsError(argument->location);
    argument = expanded.insert(expanded.erase(argument), words.begin(), words.end());
  }
  return expanded;
}

/// Returns true if `word` is a flag whose dashes are missing, not ASCII or preceded by punctuation.
static bool isMalformedFlag(StringRef word) {
  const StringRef prefix = word.take_until(llvm::isAlnum), name = word.substr(prefix.size());
  if (prefix == "-" || prefix == "--")
    return !llvm::isASCII(Arguments::getName(word));
  return name.starts_with("iree-") && !prefix.contains('/') &&
         (!prefix.empty() || name.contains('='));
}

Result<Arguments> extractFlags(llvm::ArrayRef<CommandArgument> arguments) {
  for (const CommandArgument &argument : arguments)
    if (isMalformedFlag(argument.text))
      return model::diagnostic{
          argument.location, quote(argument.text) + " is not a flag",
          "write it with two leading ASCII hyphens, and only ASCII in its name"};
  Arguments flags;
  const CommandArgument *input = nullptr;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const StringRef word = arguments[i].text, name = Arguments::getName(word);
    if (word == "--" || (i == 0 && shell::isCompilerPath(word)))
      continue;
    if (name.empty()) {
      if (input)
        return model::diagnostic{arguments[i].location,
                                 quote(word) + " is not a flag, and neither is " +
                                     quote(input->text) + "; iree-compile takes one input"};
      input = &arguments[i];
      continue;
    }
    std::string flag = "--" + word.ltrim('-').str();
    if (!word.contains('=') && i + 1 < arguments.size() &&
        Arguments::getName(arguments[i + 1].text).empty() &&
        (name == "o" || !isInputPath(arguments[i + 1].text)))
      flag += '=' + arguments[++i].text;
    if (name != "o")
      flags.append({flag});
  }
  return flags;
}

} // namespace mlir::halcfg
