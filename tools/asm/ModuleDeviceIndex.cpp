#include "tools/asm/ModuleDeviceIndex.h"

#include "tools/asm/Lexer.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSwitch.h"

using llvm::StringRef;

namespace mlir::halcfg {
namespace {

class ModuleIndexer {
public:
  ModuleDeviceIndex read(StringRef text) && {
    Lexer lexer(text);
    definitionEnd = text.begin();
    for (Lexer before = lexer;; before = lexer) {
      const StringRef token = lexer.next();
      if (token.empty())
        return std::move(index);
      // The helpers look ahead on a copy of the lexer, so that this loop sees every token.
      if (token.starts_with("#"))
        readAttribute(before);
      else if (token == "\"" && index.unterminatedString.empty())
        index.unterminatedString = token;
      else if (isInDefinition(lexer))
        continue;
      else if (token == "util.global")
        readGlobal(lexer);
      else if (token == R"("util.global")")
        readGenericGlobal(lexer);
      else if (StringRef *value = findModuleAttribute(token); value && value->empty())
        readModuleAttribute(lexer, *value);
    }
  }

private:
  /// Returns whether `lexer` is inside the last definition read. Definitions nested in malformed
  /// text are skipped, since reading each one would take quadratic time.
  bool isInDefinition(const Lexer &lexer) const { return lexer.getPosition() < definitionEnd; }

  static void addOutermost(std::vector<StringRef> &attributes, Lexer &start) {
    if (attributes.empty() || start.getPosition() >= attributes.back().end())
      attributes.push_back(start.nextTerm());
  }

  void readAttribute(Lexer lexer) {
    Lexer start = lexer;
    if (const HALAttribute kind = lexer.consumeHALAttribute();
        kind == HALAttribute::ExecutableTarget) {
      addOutermost(index.executableAttributes, start);
    } else if (kind == HALAttribute::DeviceTarget || kind == HALAttribute::DeviceSelect) {
      addOutermost(index.deviceAttributes, start);
    } else if (kind == HALAttribute::DeviceAlias) {
      index.hasAliases = true;
    } else if (kind == HALAttribute::DevicePromise) {
      if (lexer.consume("<") && lexer.peek().starts_with("@"))
        index.promises.push_back(lexer.next());
    } else if (const StringRef name = lexer.next();
               kind == HALAttribute::None && !isInDefinition(lexer) && lexer.consume("=")) {
      const StringRef value = resolveDefinition(lexer.nextAttribute());
      index.definitions.try_emplace(name, value); // A later `#name =` is a key.
      definitionEnd = lexer.getPosition();
    }
  }

  StringRef *findModuleAttribute(StringRef key) {
    return llvm::StringSwitch<StringRef *>(Lexer::isString(key) ? key.drop_front().drop_back()
                                                                : key)
        .Case(kDeviceTargetsKey, &index.targets)
        .Case("hal.device.default", &index.defaultDevice)
        .Case("stream.affinity.default", &index.defaultAffinity)
        .Case("stream.topology", &index.topology)
        .Default(nullptr);
  }

  void readModuleAttribute(Lexer lexer, StringRef &value) {
    if (!lexer.consume("="))
      return;
    value = resolveDefinition(lexer.nextItem());
    if (&value != &index.targets)
      return;
    size_t itemCount = 0;
    Lexer(value).consumeDictionaryOrArray([&](StringRef key, StringRef entry) {
      if (key.empty())
        index.devices.push_back({"__device_" + std::to_string(itemCount++), entry, entry});
      else
        index.devices.push_back({Lexer::getName(key), key, entry});
    });
  }

  /// `private? mutable? @name {attributes}? (: type)? (= value (: type)?)?`
  void readGlobal(Lexer lexer) {
    const StringRef visibility = lexer.peek().starts_with("@") ? "" : lexer.next();
    lexer.consume("mutable");
    const StringRef name = lexer.next();
    while (lexer.peek() == "<" || lexer.peek() == "{")
      lexer.nextTerm();
    StringRef type = lexer.consume(":") ? lexer.nextTerm() : "";
    const StringRef value = lexer.consume("=") ? lexer.nextTerm() : "";
    if (lexer.consume(":"))
      type = lexer.nextTerm();
    definitionEnd = lexer.getPosition();
    addGlobal(name, visibility, type, value);
  }

  /// `() <{properties}>`
  void readGenericGlobal(Lexer lexer) {
    llvm::StringMap<StringRef> properties;
    lexer.nextTerm();
    lexer.consume("<");
    lexer.consumeDictionary([&](StringRef key, StringRef value) { properties[key] = value; });
    definitionEnd = lexer.getPosition();
    addGlobal(properties.lookup("sym_name"), properties.lookup("sym_visibility"),
              properties.lookup("type"), properties.lookup("initial_value"));
  }

  void addGlobal(StringRef name, StringRef visibility, StringRef type, StringRef value) {
    if (!name.empty() &&
        (type == "!hal.device" || resolveDefinition(value).starts_with("#hal.device.") ||
         resolveDefinition(value).starts_with("#hal<device.")))
      index.devices.push_back(
          {.name = Lexer::getName(name),
           .token = name,
           .value = value,
           .privateToken = Lexer::getName(visibility) == "private" ? visibility : ""});
  }

  /// Returns the definition of `value` if it is a defined `#name`, and otherwise `value`.
  StringRef resolveDefinition(StringRef value) const {
    const StringRef definition = value.starts_with("#") ? index.definitions.lookup(value) : "";
    return definition.empty() ? value : definition;
  }

  ModuleDeviceIndex index;
  const char *definitionEnd = nullptr;
};

} // namespace

bool mayMentionDevices(StringRef module) {
  // The search runs at memory bandwidth, since hexadecimal weights contain no `h`.
  const std::string_view text = module;
  for (size_t offset = text.find("hal"); offset != text.npos; offset = text.find("hal", offset + 1))
    if (text.substr(offset).starts_with("hal.device") ||
        text.substr(offset).starts_with("hal<device"))
      return true;
  return false;
}

ModuleDeviceIndex indexModuleDevices(StringRef text) { return ModuleIndexer().read(text); }

} // namespace mlir::halcfg
