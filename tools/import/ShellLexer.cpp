#include "tools/import/ShellLexer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <algorithm>
#include <utility>

using llvm::is_contained;
using llvm::StringRef;

namespace mlir::halcfg::shell {

static constexpr StringRef kWhitespace = " \t";

static StringRef getLeadingName(StringRef text) {
  if (!text.empty() && llvm::isDigit(text.front()))
    return {};
  return text.take_while(
      [](char character) { return llvm::isAlnum(character) || character == '_'; });
}

/// Accepts typographic dashes too, so that such a flag is reported instead of being ignored.
static bool startsWithFlag(StringRef text) {
  const StringRef dashes =
      text.take_while([](char character) { return character == '-' || !llvm::isASCII(character); });
  const StringRef name = text.substr(dashes.size());
  return !dashes.empty() && !name.empty() && llvm::isAlpha(name.front()) &&
         (llvm::isASCII(dashes) || name.starts_with("iree-"));
}

/// Returns the length of `text` through the bracket that closes `text[1]`, or else to the end of
/// its line.
static size_t getBracketedLength(StringRef text) {
  const char open = text[1], close = open == '(' ? ')' : '}';
  size_t length = 2;
  for (int depth = 1; depth > 0 && length < text.size() && text[length] != '\n'; ++length)
    depth += static_cast<int>(text[length] == open) - static_cast<int>(text[length] == close);
  return length;
}

/// Returns the expansion at the start of `text`, if there is one.
static std::optional<Segment> matchExpansion(StringRef text) {
  const auto makeUnsupported = [&](size_t length) {
    return Segment{Segment::Kind::Unsupported, text.take_front(length)};
  };
  const StringRef next = text.substr(1, 1), name = getLeadingName(text.drop_front());
  if (text.starts_with("`"))
    return makeUnsupported(std::min(text.find_first_of("`\n", 1), text.size() - 1) + 1);
  if (text.starts_with("%") && !name.empty() && text.substr(1 + name.size()).starts_with("%"))
    return makeUnsupported(name.size() + 2);
  if (text.starts_with("%") && next.find_first_of("*~123456789") == 0)
    return makeUnsupported(2);
  if (!text.starts_with("$"))
    return std::nullopt;
  if (!name.empty())
    return Segment{Segment::Kind::Variable, text.take_front(1 + name.size()), name};
  if (next == "(")
    return makeUnsupported(getBracketedLength(text));
  if (next != "{")
    return next.find_first_of("@*#?!$<^-'0123456789") == 0
               ? std::optional(makeUnsupported(next == "'" ? 1 : 2))
               : std::nullopt;
  const StringRef spelling = text.take_front(getBracketedLength(text));
  const StringRef bracedName = getLeadingName(spelling.substr(2));
  const StringRef suffix = spelling.substr(2 + bracedName.size());
  if (bracedName.empty() || (suffix != "}" && suffix != "[@]}"))
    return makeUnsupported(spelling.size());
  return Segment{suffix == "}" ? Segment::Kind::Variable : Segment::Kind::Array, spelling,
                 bracedName};
}

bool isCompilerPath(StringRef word) {
  word = word.rtrim("\"'}");
  word.consume_back(".exe");
  return word.ends_with("iree-compile");
}

StringRef Lexer::consume(size_t length) {
  return std::exchange(rest, rest.substr(length)).take_front(length);
}

void Lexer::consumeNewline() {
  consume(1);
  for (const StringRef delimiter : std::exchange(hereDocumentDelimiters, {}))
    while (!rest.empty() &&
           consume(std::min(rest.find('\n'), rest.size()) + 1).trim() != delimiter) {
    }
}

/// Consumes the end of a line that continues: with `\` in sh, '`' in PowerShell or `^` in cmd.
bool Lexer::consumeContinuation() {
  if (rest.empty() || !StringRef("\\`^").contains(rest.front()))
    return false;
  StringRef after = rest.drop_front().ltrim(kWhitespace);
  if (!after.empty() && !after.consume_front("\n"))
    return false;
  if (hasPrompt && after.starts_with("> "))
    after = after.drop_front();
  rest = after;
  return true;
}

void Lexer::skipWhitespace() {
  rest = rest.ltrim(kWhitespace);
  while (consumeContinuation())
    rest = rest.ltrim(kWhitespace);
  if (rest.starts_with("#"))
    consume(rest.find('\n'));
}

void Lexer::skipBlankLinesAndComments() {
  for (skipWhitespace(); rest.starts_with("\n") || rest.starts_with("//"); skipWhitespace()) {
    consume(rest.find('\n'));
    consumeNewline();
  }
}

/// At the end of a line, skips to the next line that is not blank. Returns true if that starts with
/// a flag or a response file, which continues the command even if the `\` was lost in pasting.
bool Lexer::consumeFlagLineBreak() {
  skipBlankLinesAndComments();
  const StringRef line = rest.substr(rest.starts_with("> ") ? 1 : 0).ltrim(kWhitespace);
  if (!startsWithFlag(line) && !line.starts_with("@"))
    return false;
  rest = line;
  return true;
}

/// Consumes an operator that ends a command.
bool Lexer::consumeSeparator() {
  if (rest.consume_front("&&") || rest.consume_front("||") || rest.consume_front("|")) {
    followsOperator = true;
    return true;
  }
  if (rest.consume_front(")")) {
    // It may also end a pattern of `case`, which has no opening parenthesis.
    subshellDepth -= std::min(subshellDepth, 1U);
    return true;
  }
  return rest.consume_front(";") || rest.consume_front("&");
}

/// Updates the nesting depth for `spelling`, the first word of a command. Returns true if it is a
/// keyword or a prompt, which is not part of the command.
bool Lexer::consumeKeyword(StringRef spelling) {
  const auto isOneOf = [&](std::initializer_list<StringRef> words) {
    return is_contained(words, spelling);
  };
  hasPrompt |= spelling == "$";
  if (isOneOf({"if", "while", "until", "for", "select", "case", "{"}) || spelling.ends_with("(){"))
    ++blockDepth;
  else if (isOneOf({"fi", "done", "esac", "}"}))
    blockDepth -= std::min(blockDepth, 1U);
  return isOneOf({"$", "!", "if", "then", "elif", "else", "fi", "while", "until", "do", "done",
                  "esac", "{", "}"}) ||
         spelling.ends_with("()") || spelling.ends_with("(){");
}

bool Lexer::readRedirection(Command &command) {
  const StringRef start = rest.substr(rest.starts_with("&") ? 1 : 0).drop_while(llvm::isDigit);
  if (!start.starts_with("<") && !start.starts_with(">"))
    return false;
  if (start.substr(1).starts_with("(")) { // A process substitution is a path, so it is no flag.
    rest = start.substr(getBracketedLength(start));
    return true;
  }
  const StringRef symbol = start.take_front(start.find_first_not_of("<>&"));
  rest = start.substr(symbol.size());
  if (symbol == "<<" || symbol.ends_with("&"))
    rest.consume_front("-");
  skipWhitespace();
  Word target = readWord();
  if (symbol == "<<")
    hereDocumentDelimiters.push_back(target.spelling.trim("\"'\\"));
  else if (startsWithFlag(target.spelling) || isCompilerPath(target.spelling))
    command.words.push_back(std::move(target)); // The `>` ends a prompt, or a <placeholder>.
  else
    command.redirections.push_back(std::move(target));
  return true;
}

std::optional<Assignment> Lexer::readAssignment() {
  Assignment assignment{getLeadingName(rest)};
  StringRef value = rest.substr(assignment.name.size());
  const bool hasSubscript = value.starts_with("[");
  if (hasSubscript)
    value = value.substr(value.find_first_of("] \n")).substr(1);
  assignment.isAppend = value.consume_front("+");
  if (assignment.name.empty() || !value.consume_front("="))
    return std::nullopt;
  const StringRef target = consume(rest.size() - value.size());
  assignment.isArray = rest.consume_front("(");
  if (!assignment.isArray)
    assignment.values.push_back(readWord(/*isAssignmentValue=*/true));
  while (assignment.isArray && !rest.empty()) {
    skipBlankLinesAndComments();
    if (rest.consume_front(")"))
      break;
    Word element = readWord(/*isAssignmentValue=*/true);
    if (element.spelling.empty()) // An operator, which is a syntax error here.
      element.segments = {{Segment::Kind::Unsupported, consume(1)}};
    assignment.values.push_back(std::move(element));
  }
  if (hasSubscript)
    assignment = {.name = assignment.name,
                  .values = {{target, {{Segment::Kind::Unsupported, target}}}}};
  return assignment;
}

/// Reads an expansion, an escaped character, or a run of characters that have no special meaning.
void Lexer::readSegment(Word &word, bool isQuoted) {
  Segment segment = matchExpansion(rest).value_or(Segment{Segment::Kind::Literal, {}});
  if (segment.kind != Segment::Kind::Literal)
    consume(segment.spelling.size());
  else if (rest.starts_with("\\") && (!isQuoted || rest.substr(1, 1).find_first_of("$`\"\\") == 0))
    segment.spelling = consume(2).drop_front();
  else
    segment.spelling = consume(rest.find_first_of(" \t\n\"'\\`^$%;|&<>()", 1));
  segment.isQuoted = isQuoted;
  word.segments.push_back(segment);
}

void Lexer::readQuoted(Word &word, bool maySpanLines) {
  const StringRef quote = consume(1);
  word.segments.push_back({Segment::Kind::Literal, quote.take_front(0), {}, /*isQuoted=*/true});
  while (!rest.empty() && (maySpanLines || !rest.starts_with("\n"))) {
    if (rest.consume_front(quote))
      return;
    if (quote == "'")
      word.segments.push_back({Segment::Kind::Literal, consume(rest.find_first_of("'\n", 1))});
    else if (!rest.starts_with("\\") || !consumeContinuation())
      readSegment(word, /*isQuoted=*/true);
  }
  word.segments.push_back({Segment::Kind::Unsupported, quote});
}

Word Lexer::readWord(bool isAssignmentValue) {
  const StringRef start = rest;
  Word word;
  // Balanced parentheses stay in the word, since logs print pass pipelines without quotes.
  for (int depth = 0; !rest.empty() && !StringRef(" \t\n;|&<>").contains(rest.front());) {
    depth += static_cast<int>(rest.front() == '(') - static_cast<int>(rest.front() == ')');
    if (depth < 0)
      break;
    if (const StringRef before = rest; consumeContinuation()) {
      if (!startsWithFlag(rest))
        continue;
      rest = before; // Pasting has lost the indentation of the next flag.
      break;
    }
    // In prose, an apostrophe has no closing quote.
    if (rest.front() == '"' || rest.front() == '\'')
      readQuoted(word, isAssignmentValue || word.segments.empty() || startsWithFlag(start));
    else
      readSegment(word, /*isQuoted=*/false);
  }
  word.spelling = start.drop_back(rest.size());
  return word;
}

std::optional<Command> Lexer::readCommand() {
  skipBlankLinesAndComments();
  if (rest.empty())
    return std::nullopt;
  Command command{.isNested = std::exchange(followsOperator, false)};
  const auto takesAssignments = [&] {
    return command.words.empty() ||
           is_contained({"export", "readonly", "local", "declare", "typeset"},
                        command.words.front().spelling);
  };
  for (hasPrompt = false; skipWhitespace(), !rest.empty();) {
    if (rest.starts_with("\n")) {
      if (!consumeFlagLineBreak())
        break;
      continue;
    }
    command.isNested |= blockDepth + subshellDepth > 0;
    if (readRedirection(command))
      continue;
    if (consumeSeparator())
      break;
    if (command.words.empty() && rest.consume_front("(")) {
      ++subshellDepth;
    } else if (auto assignment = takesAssignments() ? readAssignment() : std::nullopt) {
      command.assignments.push_back(std::move(*assignment));
    } else if (Word word = readWord(); word.spelling == "{" && !command.words.empty()) {
      ++blockDepth; // The body of `function NAME {` or `NAME () {`.
      break;
    } else if (!command.words.empty() || !consumeKeyword(word.spelling)) {
      command.words.push_back(std::move(word));
    }
  }
  return command;
}

} // namespace mlir::halcfg::shell
