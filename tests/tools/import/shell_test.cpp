#include "tools/import/ShellVariables.h"

#include <doctest/doctest.h>

#include <string>
#include <vector>

using namespace mlir::halcfg::shell;
using llvm::StringRef;
using Words = std::vector<std::string>;

static std::vector<Command> readCommands(StringRef script) {
  std::vector<Command> commands;
  for (Lexer lexer(script); std::optional<Command> command = lexer.readCommand();)
    if (!command->words.empty() || !command->assignments.empty())
      commands.push_back(*command);
  return commands;
}

/// Returns the words of each command of `script`, as they are written.
static std::vector<Words> splitScript(StringRef script) {
  std::vector<Words> commands;
  for (const Command &command : readCommands(script)) {
    Words &words = commands.emplace_back();
    for (const Word &word : command.words)
      words.emplace_back(word.spelling);
  }
  return commands;
}

/// Returns the fields of the last command of `script`, with `?` and the reason for an unresolved
/// one.
static Words expandLastCommand(StringRef script) {
  Variables variables;
  Words fields;
  for (const Command &command : readCommands(script)) {
    fields.clear();
    for (const Field &field : variables.expandWords(command.words))
      fields.push_back(field.unresolved ? '?' + field.unresolved->reason.str() : field.text);
    variables.applyCommand(command, command.isNested);
  }
  return fields;
}

TEST_CASE("shell operators and newlines separate commands") {
  CHECK(splitScript("a 1; b && c | d # e\nf") ==
        std::vector<Words>{{"a", "1"}, {"b"}, {"c"}, {"d"}, {"f"}});
  CHECK(splitScript(R"(a "b; c" 'd | e' f(g))") ==
        std::vector<Words>{{"a", R"("b; c")", "'d | e'", "f(g)"}});
}

TEST_CASE("a command continues after a continuation character or before a flag") {
  for (const char *script :
       {"a \\\n  --b", "a `\n  --b", "a ^\n  --b", "a\n\n--b", "$ a \\\n> --b"}) {
    CAPTURE(script);
    CHECK(splitScript(script) == std::vector<Words>{{"a", "--b"}});
  }
}

TEST_CASE("redirections and here-documents are not words") {
  CHECK(splitScript("a <<EOF 2>&1\nb\nEOF\nc") == std::vector<Words>{{"a"}, {"c"}});
  const Command command = readCommands("a > out.txt b").at(0);
  CHECK(command.words.size() == 2);
  CHECK(command.redirections.at(0).spelling == "out.txt");
}

TEST_CASE("a command that may not run exactly once is nested") {
  for (const char *script :
       {"if a; then b; fi", "a && b", "(b)", "f() { b; }", "while a; do b; done"}) {
    CAPTURE(script);
    CHECK(readCommands(script).back().isNested);
    CHECK_FALSE(readCommands(std::string(script) + "\nc").back().isNested);
  }
}

TEST_CASE("only an unquoted expansion is split into fields") {
  CHECK(expandLastCommand(R"(A="1 2"; x $A "$A" '$A' ${A}3 "")") ==
        Words{"x", "1", "2", "1 2", "$A", "1", "23", ""});
  CHECK(expandLastCommand(R"(A=(1 "2 3"); A+=(4); x "${A[@]}" $A)") ==
        Words{"x", "1", "2 3", "4", "1"});
  CHECK(expandLastCommand("export A=1; A+=2; A=3 env; x $A") == Words{"x", "12"});
}

TEST_CASE("an expansion whose value is unknown is unresolved") {
  std::string exponential = "A=x;";
  for (int i = 0; i < 21; ++i)
    exponential += "A=$A$A;";
  const std::pair<std::string, StringRef> cases[] = {{"x $A", "does not set it"},
                                                     {"x $(y)", "only a shell"},
                                                     {"x \"y", "not closed"},
                                                     {"y && A=1; A=2; x $A", "depends on a branch"},
                                                     {"A+=1; x $A", "without setting it"},
                                                     {"A=1; source y; x $A", "may have changed it"},
                                                     {"A=1; read A; x $A", "changes it"},
                                                     {exponential + "x $A", "more than 1 MiB"}};
  for (const auto &[script, reason] : cases) {
    CAPTURE(script);
    CHECK(StringRef(expandLastCommand(script).back()).contains(reason));
  }
}
