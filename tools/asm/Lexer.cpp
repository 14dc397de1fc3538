#include "tools/asm/Lexer.h"

#include "halcfg/impl/support/mlir_text.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using llvm::StringRef;

namespace mlir::halcfg {

static constexpr StringRef kOpeners = "<([{";
static constexpr StringRef kClosers = ">)]}";

static bool isOneOf(StringRef token, StringRef characters) {
  return token.size() == 1 && characters.contains(token[0]);
}

StringRef Lexer::next() {
  StringRef token;
  do {
    rest = rest.drop_while(llvm::isSpace);
    token = rest.take_front(rest.empty() ? 0 : ::halcfg::text::get_token_length(rest));
    rest = rest.drop_front(token.size());
  } while (token.starts_with("//"));
  return token;
}

bool Lexer::consume(StringRef token) {
  Lexer lookahead = *this;
  if (lookahead.next() != token)
    return false;
  *this = lookahead;
  return true;
}

void Lexer::skipBracketed(char opener) {
  std::string openBrackets(1, opener);
  for (StringRef token; !openBrackets.empty() && !(token = next()).empty();) {
    // The `<=` and `>=` of an integer set are not brackets.
    if (openBrackets.back() == '(' && isOneOf(token, "<>") && rest.starts_with("="))
      continue;
    if (isOneOf(token, kOpeners))
      openBrackets += token[0];
    else if (isOneOf(token, kClosers))
      openBrackets.pop_back();
  }
}

StringRef Lexer::nextTerm() {
  const StringRef first = next();
  if (isOneOf(first, kOpeners))
    skipBracketed(first[0]);
  else if (consume("<"))
    skipBracketed('<');
  return {first.begin(), static_cast<size_t>(rest.begin() - first.begin())};
}

StringRef Lexer::nextItem() {
  const char *start = peek().data();
  const char *end = start;
  for (StringRef token; !(token = peek()).empty() && token != "," && !isOneOf(token, kClosers);)
    end = nextTerm().end();
  return {start, static_cast<size_t>(end - start)};
}

StringRef Lexer::nextAttribute() {
  const char *start = peek().data(), *end = start;
  const auto isContinuation = [](StringRef token) { return token == ":" || token == "->"; };
  for (StringRef last, next; !(next = peek()).empty(); end = last.end()) {
    const bool isOnNewLine = StringRef(end, next.data() - end).contains('\n');
    if (next == "," || isOneOf(next, kClosers) ||
        (isOnNewLine && !isContinuation(last) && !isContinuation(next)))
      break;
    last = nextTerm();
  }
  return {start, static_cast<size_t>(end - start)};
}

bool Lexer::consumeDictionary(EntryCallback callback) {
  if (!consume("{"))
    return false;
  if (consume("}"))
    return true;
  do {
    const StringRef key = peek();
    if (!isString(key) && (key.empty() || !::halcfg::text::is_word(key[0])))
      return false;
    next();
    const bool hasValue = consume("=");
    const StringRef value = hasValue ? nextItem() : key.take_back(0);
    if (hasValue && value.empty())
      return false;
    callback(key, value);
  } while (consume(","));
  return consume("}");
}

void Lexer::consumeDictionaryOrArray(EntryCallback callback) {
  if (!consume("[")) {
    consumeDictionary(callback);
    return;
  }
  for (StringRef item; !(item = nextItem()).empty(); consume(","))
    callback({}, item);
}

HALAttribute Lexer::consumeHALAttribute() {
  Lexer lookahead = *this;
  StringRef name = lookahead.next();
  if (name == "#hal" && lookahead.consume("<"))
    name = lookahead.next();
  else if (!name.consume_front("#hal."))
    return HALAttribute::None;
  const HALAttribute kind = llvm::StringSwitch<HALAttribute>(name)
                                .Case("device.alias", HALAttribute::DeviceAlias)
                                .Case("device.fallback", HALAttribute::DeviceFallback)
                                .Case("device.promise", HALAttribute::DevicePromise)
                                .Case("device.select", HALAttribute::DeviceSelect)
                                .Case("device.target", HALAttribute::DeviceTarget)
                                .Case("executable.target", HALAttribute::ExecutableTarget)
                                .Default(HALAttribute::None);
  if (kind != HALAttribute::None)
    *this = lookahead;
  return kind;
}

std::string Lexer::getName(StringRef token) {
  token.consume_front("@");
  if (!isString(token))
    return token.str();
  std::string name;
  for (token = token.drop_front().drop_back(); !token.empty();) {
    uint8_t byte = token[0];
    size_t length = 1;
    if (byte == '\\' && token.size() > 2 && llvm::tryGetHexFromNibbles(token[1], token[2], byte)) {
      length = 3;
    } else if (token[0] == '\\' && token.size() > 1) {
      byte = token[1] == 'n' ? '\n' : token[1] == 't' ? '\t' : token[1];
      length = 2;
    }
    name += static_cast<char>(byte);
    token = token.drop_front(length);
  }
  return name;
}

} // namespace mlir::halcfg
