#include "tools/import/ShellVariables.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <utility>

using llvm::is_contained;
using llvm::StringRef;

namespace mlir::halcfg::shell {

static void appendToField(Field &field, StringRef text,
                          const std::optional<Unresolved> &unresolved) {
  field.text += text;
  if (!field.unresolved)
    field.unresolved = unresolved;
}

std::vector<Field> Variables::expandSegment(const Segment &segment) {
  if (segment.kind == Segment::Kind::Literal)
    return {{segment.spelling.str(), segment.spelling}};
  const auto makeUnresolved = [&](StringRef reason) {
    return std::vector<Field>{
        {segment.spelling.str(), segment.spelling, Unresolved{segment.spelling, reason}}};
  };
  if (segment.kind == Segment::Kind::Unsupported)
    return makeUnresolved(segment.spelling == "\"" || segment.spelling == "'"
                              ? "the quote is not closed"
                              : "only a shell can evaluate it");
  const auto entry = variables.find(segment.name);
  if (entry == variables.end())
    return makeUnresolved("the script does not set it before this line");
  const Variable &variable = entry->second;
  if (!variable.unresolvedReason.empty())
    return makeUnresolved(variable.unresolvedReason);
  llvm::ArrayRef<Field> elements = variable.elements;
  if (segment.kind == Segment::Kind::Variable)
    elements = elements.take_front();
  for (const Field &element : elements) {
    remainingBytes -= std::min(remainingBytes, element.text.size() + 1);
    if (remainingBytes == 0)
      return makeUnresolved("the script's variables expand to more than 1 MiB");
  }
  return elements.vec();
}

std::vector<Field> Variables::expandWord(const Word &word, bool splitsFields) {
  std::vector<Field> fields{{"", word.spelling}};
  for (const Segment &segment : word.segments) {
    const bool isSplit = splitsFields && !segment.isQuoted && !segment.name.empty();
    for (const auto &[index, element] : llvm::enumerate(expandSegment(segment))) {
      if (index > 0 && splitsFields)
        fields.push_back({"", word.spelling});
      else if (index > 0)
        fields.back().text += ' ';
      for (const char character : element.text) {
        if (isSplit && llvm::isSpace(character))
          fields.push_back({"", word.spelling});
        else
          appendToField(fields.back(), {&character, 1}, element.unresolved);
      }
    }
  }
  return fields;
}

std::vector<Field> Variables::expandWords(llvm::ArrayRef<Word> words) {
  std::vector<Field> fields;
  for (const Word &word : words)
    for (Field &field : expandWord(word, /*splitsFields=*/true))
      if (!field.text.empty() || word.spelling == "\"\"" || word.spelling == "''")
        fields.push_back(std::move(field));
  return fields;
}

void Variables::applyAssignment(const Assignment &assignment, bool isNested) {
  std::vector<Field> values = assignment.isArray
                                  ? expandWords(assignment.values)
                                  : expandWord(assignment.values.front(), /*splitsFields=*/false);
  const auto [entry, isNew] = variables.try_emplace(assignment.name);
  Variable &variable = entry->second;
  variable.hasNestedAssignment |= isNested;
  if (variable.hasNestedAssignment) {
    variable.unresolvedReason = "its value depends on a branch, a loop or a function";
  } else if (!assignment.isAppend) {
    // Assigning a scalar to an array replaces only its first element.
    if (!assignment.isArray && variable.elements.size() > 1)
      llvm::append_range(values, llvm::drop_begin(variable.elements));
    variable = {std::move(values), ""};
  } else if (isNew) {
    variable.unresolvedReason = "the script appends to it without setting it first";
  } else if (assignment.isArray || variable.elements.empty()) {
    llvm::append_range(variable.elements, values);
  } else {
    appendToField(variable.elements.front(), values.front().text, values.front().unresolved);
  }
}

void Variables::applyCommand(const Command &command, bool isNested) {
  const StringRef program = command.words.empty() ? "" : command.words.front().spelling;
  // An assignment before a program's name applies only to that program's environment.
  for (const Assignment &assignment : command.assignments)
    if (program.empty() || assignment.name.data() > program.data())
      applyAssignment(assignment, isNested);

  if (is_contained({"source", ".", "eval"}, program))
    for (Variable &variable : llvm::make_second_range(variables))
      variable.unresolvedReason = "a `source` or an `eval` may have changed it";
  if (is_contained({"for", "select", "read", "unset", "mapfile", "readarray", "getopts", "printf"},
                   program))
    for (const Word &word : command.words) {
      Variable &variable = variables[word.spelling.trim("\"'").split('[').first];
      variable.hasNestedAssignment |= isNested;
      variable.unresolvedReason = "a command such as `for`, `read` or `unset` changes it";
    }
}

} // namespace mlir::halcfg::shell
