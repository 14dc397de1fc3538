#include "tools/asm/Alias.h"

#include "halcfg/impl/support/limits.hpp"
#include "halcfg/to_mlir.hpp"

using llvm::StringRef;

namespace mlir::halcfg {

/// As in MLIR, an integer is decimal unless it starts with `0x`: `010` is ten.
static std::optional<int64_t> parseOrdinal(StringRef text) {
  StringRef token = Lexer(text).next();
  const unsigned radix = token.consume_front("0x") ? 16 : 10;
  int64_t ordinal = 0;
  return token.getAsInteger(radix, ordinal) ? std::nullopt : std::optional(ordinal);
}

DeviceAlias DeviceAlias::parse(Lexer &lexer) {
  DeviceAlias alias;
  // Records the first error. Returns whether there has been none.
  const auto require = [&](bool condition, StringRef token, const llvm::Twine &message) {
    if (!condition && alias.errorMessage.empty()) {
      alias.errorMessage = message.str();
      alias.errorToken = token;
    }
    return alias.errorMessage.empty();
  };
  const auto addEntry = [&](StringRef key, StringRef value) {
    const std::string name = Lexer::getName(key);
    require(alias.configuration.emplace(name, value).second, key,
            "duplicate key " + model::text::quote(name));
    require(name != "ordinal" || value.starts_with("#") || parseOrdinal(value), key,
            "a device ordinal must be an integer from 0");
  };

  const bool isWrapped = lexer.peek() == "#hal";
  lexer.consumeHALAttribute();
  const bool hasName = lexer.consume("<") && Lexer::isString(lexer.peek());
  if (!require(hasName, lexer.peek(),
               R"(expected a name in quotes, as in #hal.device.alias<"vmvx">)"))
    return alias;
  alias.nameToken = lexer.next();
  if (lexer.consume("[")) {
    const StringRef number = lexer.next();
    alias.ordinal = parseOrdinal(number);
    if (!require(alias.ordinal && lexer.consume("]"), number,
                 R"(expected an ordinal from 0, as in "vmvx"[1])"))
      return alias;
  }
  const bool isDictionaryValid = !lexer.consume(",") || lexer.consumeDictionary(addEntry);
  if (!require(isDictionaryValid, lexer.peek(),
               "expected a configuration, as in {key = 1, other = 2}"))
    return alias;
  const bool isClosed = lexer.consume(">") && (!isWrapped || lexer.consume(">"));
  require(isClosed, lexer.peek(), "expected '>' to end the device alias");
  return alias;
}

std::optional<int64_t> DeviceAlias::getEffectiveOrdinal() const {
  const auto entry = configuration.find("ordinal");
  return ordinal || entry == configuration.end() ? ordinal : parseOrdinal(entry->second);
}

model::diagnostics diagnoseAlias(const SourceLocation &location, StringRef name,
                                 const model::diagnostics &errors) {
  model::diagnostics result;
  if (errors.size() == 1 && !errors[0].where) {
    result.add(
        {location.toDiagnosticLocation(), errors[0].message, errors[0].hint, errors[0].notes});
  } else {
    result.add(
        {location.toDiagnosticLocation(), "cannot use device alias " + model::text::quote(name)});
    result.add(errors);
  }
  return result;
}

/// Returns the whitespace and comments before the next token.
static StringRef peekTrivia(const Lexer &lexer) {
  return {lexer.getPosition(), static_cast<size_t>(lexer.peek().data() - lexer.getPosition())};
}

static bool hasLineBreak(StringRef text) { return text.contains('\n') || text.contains('\r'); }

std::optional<std::string> AliasExpander::expand(Lexer &lexer, const SourceLocation &location) {
  start = location;
  Lexer original = lexer;
  std::optional<std::string> text = expandAlias(lexer, /*depth=*/0);
  for (; text && original.getPosition() < lexer.getPosition(); original.next())
    if (const StringRef trivia = peekTrivia(original); hasLineBreak(trivia))
      *text += trivia;
  return text;
}

std::optional<std::string> AliasExpander::expandAlias(Lexer &lexer, unsigned depth) {
  if (depth > model::limits::max_nesting_depth)
    return reportError(lexer.peek(), "aliases nest too deeply");
  const DeviceAlias alias = DeviceAlias::parse(lexer);
  if (!alias.errorMessage.empty())
    return reportError(alias.errorToken, alias.errorMessage);

  model::value configuration;
  for (const auto &[key, value] : alias.configuration) { // Sorted, so that `set` appends.
    const std::optional<std::string> text = expandValue(value, depth);
    if (!text)
      return std::nullopt;
    configuration.set(key, model::value::attribute(text->empty() ? "unit" : *text));
  }
  if (alias.ordinal)
    configuration.set("ordinal",
                      model::value::attribute(std::to_string(*alias.ordinal) + " : index"));

  // An explicit type after the alias replaces the printed one.
  constexpr StringRef kTypeSuffix = " : !hal.device";
  std::optional<std::string> text = printTarget(alias.nameToken, configuration);
  if (text && lexer.peek() == ":")
    text->resize(text->size() - kTypeSuffix.size());
  return text;
}

/// Returns `text` on one line, with the aliases in it expanded.
std::optional<std::string> AliasExpander::expandValue(StringRef text, unsigned depth) {
  std::string value;
  for (Lexer lexer(text); !lexer.peek().empty();) {
    const StringRef trivia = peekTrivia(lexer);
    value += hasLineBreak(trivia) ? " " : trivia;
    if (lexer.peekHALAttribute() != HALAttribute::DeviceAlias)
      value += lexer.next();
    else if (const std::optional<std::string> target = expandAlias(lexer, depth + 1))
      value += *target;
    else
      return std::nullopt;
  }
  return value;
}

std::optional<std::string> AliasExpander::printTarget(StringRef nameToken,
                                                      const model::value &configuration) {
  const std::string name = Lexer::getName(nameToken);
  if (!lookupCache.contains(name))
    lookupCache.try_emplace(name, lookup(name));
  const Result<model::device> &resolved = lookupCache.at(name);
  if (!resolved) {
    errors.add(diagnoseAlias(start.advanceTo(nameToken.begin()), name, resolved.errors()));
    return std::nullopt;
  }
  model::device device = *resolved;
  device.table.set("config", merge(device.table["config"], configuration));
  return to_mlir(device);
}

std::nullopt_t AliasExpander::reportError(StringRef token, const std::string &message) {
  if (token.empty())
    errors.add({start.toDiagnosticLocation(), "this device alias does not end within 1 MB"});
  else
    errors.add({start.advanceTo(token.begin()).toDiagnosticLocation(), message});
  return std::nullopt;
}

} // namespace mlir::halcfg
