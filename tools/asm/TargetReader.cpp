// Reads targets back from MLIR: the inverse of the model's printer, and likewise driven by the keys
// that a backend declares. MLIR's own parser cannot be used, since it would need every dialect of
// the module, and cannot parse the body of `#iree_gpu.target`.

#include "tools/asm/TargetReader.h"
#include "tools/asm/Lexer.h"
#include "tools/asm/ModuleDeviceIndex.h"

#include "halcfg/impl/catalogue/names.hpp"
#include "halcfg/impl/support/limits.hpp"
#include "halcfg/impl/support/mlir_text.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/SaveAndRestore.h"

using llvm::StringRef;

namespace mlir::halcfg {
namespace {

using model::field_schema;
using model::value;
using model::text::quote;

/// After the first error the lexer is at the end of the text, so every loop terminates.
class TargetReader {
public:
  TargetReader(const Source &source, const model::catalogue &profiles)
      : source(source), profiles(profiles), lexer(source->text()) {}

  Result<ModuleDevices> readModule() && {
    index = indexModuleDevices(source->text());
    if (!index.unterminatedString.empty()) {
      lexer = Lexer(index.unterminatedString);
      reportError("this string does not end");
    }
    // Prefers the declared devices, then any device attributes, then executable attributes.
    ModuleDevices module{.devices = {}, .defaultDevice = getDefaultDevice(index), .warnings = {}};
    if (!index.topology.empty())
      module.warnings.emplace_back("the links of stream.topology are not imported");
    for (const ModuleDeviceIndex::Device &device : index.devices)
      addDeclaredDevice(module, device);
    if (module.devices.empty())
      addDistinctDevices(module, index.deviceAttributes, &TargetReader::readDevice);
    if (module.devices.empty())
      addDistinctDevices(module, index.executableAttributes, &TargetReader::readExecutable);
    if (!errors.empty())
      return errors;
    if (module.devices.empty())
      return model::diagnostic{
          source, "found no #hal.device.target",
          "`iree-compile --compile-to=preprocessing` shows it; by the hal phase it is gone"};
    return module;
  }

  Result<ImportedDevice> readSingleTarget() && {
    allowsAnyBackend = true;
    ImportedDevice imported = readDevice();
    if (!errors.empty())
      return errors;
    return imported;
  }

private:
  static std::string getDefaultDevice(const ModuleDeviceIndex &index) {
    // `hal.device.default` is a name or an index, and overrides the affinity.
    if (const StringRef token = Lexer(index.defaultDevice).next(); !token.empty())
      return Lexer::isString(token) ? sanitizeIdentifier(Lexer::getName(token))
                                    : "__device_" + token.str();
    for (Lexer affinity(index.defaultAffinity); !affinity.peek().empty();)
      if (const StringRef token = affinity.next(); token.starts_with("@"))
        return sanitizeIdentifier(Lexer::getName(token));
    return {};
  }

  void addDeclaredDevice(ModuleDevices &module, const ModuleDeviceIndex::Device &device) {
    if (!errors.empty() || device.value.empty())
      return;
    lexer = Lexer(device.value);
    const Lexer start = readThroughAlias([&] { return lexer; });
    const StringRef kind = start.peek();
    if (start.peekHALAttribute() == HALAttribute::DeviceTarget ||
        start.peekHALAttribute() == HALAttribute::DeviceSelect || kind == "[") {
      lexer = Lexer(device.value);
      addDevice(module, {sanitizeIdentifier(device.name), readDevice()});
    } else {
      module.warnings.push_back("the device " + quote(device.name) + " is a " + kind.str() +
                                ", not a target, and is left out");
    }
  }

  void addDistinctDevices(ModuleDevices &module, llvm::ArrayRef<StringRef> attributes,
                          ImportedDevice (TargetReader::*readAttribute)()) {
    llvm::StringSet<> seen;
    for (const StringRef attribute : attributes) {
      if (!errors.empty())
        return;
      lexer = Lexer(attribute);
      if (seen.insert(attribute).second)
        addDevice(module, {"", (this->*readAttribute)()});
    }
  }

  void addDevice(ModuleDevices &module, NamedImportedDevice device) {
    module.devices.push_back(std::move(device));
    if (module.devices.size() > kMaxImportedDeviceCount)
      reportError("there are more than " + std::to_string(kMaxImportedDeviceCount) + " devices");
  }

  // Tokens

  model::location getLocation() const { return locateSubstring(source, lexer.peek()); }

  void reportError(std::string message, std::string hint = {}) {
    if (errors.empty())
      errors.add({getLocation(), std::move(message), std::move(hint)});
    lexer = Lexer(StringRef(source->text()).take_back(0));
  }

  /// Consumes a bare identifier or a mnemonic. Returns an empty string if neither is next.
  StringRef consumeName() {
    return model::text::is_word(lexer.peek(), ".$#") ? updateSpelling(lexer.next()) : "";
  }

  /// Returns the current spelling of a `word` that an earlier release of IREE may have printed.
  StringRef updateSpelling(StringRef word) const {
    if (allowsAnyBackend) // The target is for the installed compiler, which does not translate it.
      return word;
    const model::value &spelling = formerSpellings[word];
    for (const model::value &byGPU : spelling.entries())
      if (model::text::matches(byGPU.key, arch))
        return byGPU.text;
    return spelling.text.empty() ? word : spelling.text;
  }

  void expect(StringRef token) {
    if (!lexer.consume(token))
      reportError("expected " + quote(token));
  }

  /// Calls `readItem` for each item between two brackets.
  void readItems(StringRef open, StringRef close, llvm::function_ref<void()> readItem) {
    expect(open);
    if (lexer.consume(close))
      return;
    do
      readItem();
    while (lexer.consume(","));
    expect(close);
  }

  /// Calls `readAttribute` on the next attribute or, if that is an alias, on its definition.
  template <class Read>
  auto readThroughAlias(const Read &readAttribute) -> decltype(readAttribute()) {
    // Aliases of aliases can make a short text expand without bound.
    constexpr size_t kMaxAttributeCount = 200'000;
    const llvm::SaveAndRestore nestedDepth(depth, depth + 1);
    if (depth > model::limits::max_nesting_depth || ++attributeCount > kMaxAttributeCount)
      reportError("this target is too deeply nested or too large");
    const auto alias = index.definitions.find(lexer.peek());
    if (alias == index.definitions.end())
      return readAttribute();
    lexer.next();
    const Lexer after = std::exchange(lexer, Lexer(alias->second));
    auto result = readThroughAlias(readAttribute);
    if (errors.empty())
      lexer = after;
    return result;
  }

  // Values

  value readString() {
    const model::location location = getLocation();
    if (!Lexer::isString(lexer.peek()))
      reportError(lexer.peek() == "\"" ? "this string does not end" : "expected a string");
    return value::string(Lexer::getName(lexer.next()), location);
  }

  /// Marks `name` as unchecked if `schema` does not list it, since it may be newer than halcfg.
  static value markIfUnknown(value name, const field_schema &schema) {
    const std::string_view bareName =
        schema.is_feature_list() ? model::feature_name(name.text) : name.text;
    name.unchecked = !schema.values.empty() && !llvm::is_contained(schema.values, bareName) &&
                     !model::text::matches_any(schema.patterns, bareName);
    return name;
  }

  value readKeyword(const field_schema &schema) {
    const model::location location = getLocation();
    const StringRef word = consumeName();
    if (word.empty())
      reportError("expected a keyword");
    return markIfUnknown(value::string(word.str(), location), schema);
  }

  value readText(const field_schema &schema) {
    const value text = readString();
    if (!schema.is_feature_list())
      return markIfUnknown(text, schema);
    std::vector<value> features;
    for (const std::string_view feature : model::text::split(text.text, ','))
      features.push_back(markIfUnknown(value::string(std::string(feature), text.where), schema));
    if (features.size() > 4 * kMaxImportedDeviceCount)
      reportError("the list has more than " + std::to_string(4 * kMaxImportedDeviceCount) +
                  " features");
    return value::list(std::move(features), text.where);
  }

  /// Reads `{a = 1}` or `<a = 1>`. Undeclared entries go into `extra`, unless that is null.
  value readEntries(StringRef open, StringRef close, const field_schema &schema,
                    value *extra = nullptr) {
    value table = value::create(value::kind::table, getLocation());
    readItems(open, close, [&] {
      const model::position at = getLocation().at;
      const std::string name =
          lexer.peek().starts_with("\"") ? readString().text : consumeName().str();
      if (name.empty() ||
          table.entries().size() + (extra ? extra->entries().size() : 0) > kMaxImportedDeviceCount)
        return reportError(name.empty() ? "expected a key"
                                        : "the dictionary has more than " +
                                              std::to_string(kMaxImportedDeviceCount) + " keys");
      const auto declaredField = llvm::find_if(schema.keys, [&](const field_schema &field) {
        return (field.printed_as.empty() ? field.name : field.printed_as) == name;
      });
      const bool isDeclared = declaredField != schema.keys.end();
      value entry = value::create(value::kind::attribute, getLocation());
      entry.text = "unit";
      if (lexer.consume("="))
        entry = readValue(isDeclared ? *declaredField : schema.get_entry_schema(extra ? "" : name));
      entry.key_position = at;
      if (name == "arch")
        arch = entry.text;
      (isDeclared || !extra ? table : *extra)
          .set(isDeclared ? declaredField->name : name, std::move(entry));
    });
    return table;
  }

  /// Reads a number or a boolean if TOML has one of the same type, and otherwise an attribute.
  value readScalar(const field_schema &schema) {
    value scalar = value::create(value::kind::attribute, getLocation());
    const StringRef text = lexer.nextAttribute();
    const StringRef literal = text.split(':').first.trim(), type = text.split(':').second.trim();
    const bool isReal = schema.type == field_schema::kind::real;
    if (text.empty()) {
      reportError("expected a value");
    } else if (text == "true" || text == "false") {
      scalar.type = value::kind::boolean;
      scalar.boolean = text == "true";
    } else if ((type.empty() || type == "i64" || schema.type == field_schema::kind::integer) &&
               !literal.getAsInteger(10, scalar.integer)) {
      scalar.type = value::kind::integer;
    } else if ((type.empty() || type == "f64" || isReal) && literal.contains('.') &&
               !literal.getAsDouble(scalar.real) && std::isfinite(scalar.real)) {
      scalar.type = value::kind::real;
      if (isReal) // MLIR prints 1961.2 : f32 as 1961.19995.
        llvm::to_float(model::text::real_to_string(static_cast<float>(scalar.real)), scalar.real);
    } else {
      const StringRef mnemonic = Lexer(text).next();
      scalar.text = updateSpelling(mnemonic).str() +
                    model::text::replace_line_breaks(text).substr(mnemonic.size());
    }
    return scalar;
  }

  value readValue(const field_schema &schema) {
    return readThroughAlias([&]() -> value {
      const model::location location = getLocation();
      std::vector<value> items;
      if (schema.type == field_schema::kind::attribute)
        return readScalar(schema);
      if (lexer.peek() == "[") {
        readItems("[", "]", [&] { items.push_back(readValue(schema)); });
        return value::list(std::move(items), location);
      }
      switch (schema.type) {
      case field_schema::kind::record:
        consumeName(); // Its mnemonic, if it has one.
        return readEntries("<", ">", schema);
      case field_schema::kind::enumerator:
        consumeName();
        readItems("<", ">", [&] { items.push_back(readKeyword(schema)); });
        return items.size() == 1 ? items[0] : value::list(std::move(items), location);
      case field_schema::kind::flags:
        do
          items.push_back(readKeyword(schema));
        while (lexer.consume("|"));
        std::erase_if(items, [](const value &flag) { return flag.text == "none"; });
        return value::list(std::move(items), location);
      case field_schema::kind::keyword:
        return readKeyword(schema);
      default:
        if (lexer.peek() == "{")
          return readEntries("{", "}", schema);
        return lexer.peek().starts_with("\"") ? readText(schema) : readScalar(schema);
      }
    });
  }

  // Targets

  /// Before IREE 3.0 a GPU's target held only its name, and IREE's own samples still do.
  static ImportedDevice importByArchitecture(const value &name) {
    ImportedDevice imported;
    imported.set("extends", name);
    imported.table.where = name.where;
    imported.warnings.push_back("IREE no longer reads target_arch; this is halcfg's " + name.text);
    return imported;
  }

  /// Removes the members that name only a GPU which has no profile, unless all do.
  void dropUnknownGPUs(ImportedDevice &bundle) const {
    const auto isUnknown = [&](const ImportedDevice &member) {
      const value &name = member.table["extends"];
      return name && !profiles.find(model::definition::kind::device, name.text);
    };
    if (llvm::all_of(bundle.members, isUnknown))
      return;
    for (const ImportedDevice &member : bundle.members)
      if (isUnknown(member))
        bundle.warnings.push_back(member.table["extends"].text +
                                  " has no profile, and is left out");
    std::erase_if(bundle.members, isUnknown);
  }

  ImportedDevice readExecutable() {
    return readThroughAlias([&] {
      ImportedDevice imported;
      const model::location location = getLocation();
      const bool isWrapped = lexer.peek() == "#hal";
      if (!lexer.consume(HALAttribute::ExecutableTarget))
        reportError("expected #hal.executable.target");
      expect("<");
      const value name = readString();
      expect(",");
      const value format = readString();
      const model::backend *backend = profiles.find_backend(name.text);
      static const model::backend undeclared{.name = {},
                                             .devices = {""},
                                             .default_device = {},
                                             .executable = {},
                                             .rules = {},
                                             .architectures = {}};
      if (!backend && allowsAnyBackend)
        backend = &undeclared;
      if (!backend && errors.empty())
        report_unknown_name(profiles, name, model::name_kind::backend, model::catalogue::last_layer,
                            errors);
      if (!backend) {
        reportError({});
        return imported;
      }
      value executable, extra;
      if (lexer.consume(","))
        executable = readEntries("{", "}", backend->executable, &extra);
      expect(">");
      if (isWrapped)
        expect(">");
      if (const value gpu = extra["target_arch"]; gpu && !executable["gpu"] && !allowsAnyBackend)
        return importByArchitecture(gpu);
      executable.set("backend", name);
      executable.set("format", format);
      if (extra)
        executable.set("extra", extra);
      for (const field_schema &field : backend->executable.keys)
        if (field.type == field_schema::kind::attribute && field.default_value &&
            !executable[field.name])
          imported.warnings.push_back("the target has no " + field.name +
                                      ", and gets IREE's default");
      // Only AMD's two drivers share a backend, and its `abi` distinguishes them.
      imported.set("id", executable["abi"] ? executable["abi"].text : backend->devices.front());
      imported.set("executable", executable);
      imported.table.where = location;
      imported.isFromTarget = true;
      normalizeCPUNames(imported, profiles);
      return imported;
    });
  }

  ImportedDevice readDevice() {
    return readThroughAlias([&] {
      ImportedDevice imported;
      const bool isList = lexer.peek() == "[";
      const bool isWrapped = lexer.peek() == "#hal";
      if (isList || lexer.consume(HALAttribute::DeviceSelect)) {
        imported.kind = model::device::kind::select;
        if (!isList)
          expect("<");
        readItems("[", "]", [&] { imported.members.push_back(readDevice()); });
      } else if (lexer.consume(HALAttribute::DeviceTarget)) {
        imported = readTarget();
      } else {
        reportError("expected #hal.device.target",
                    "a profile holds only targets, and selects of them");
      }
      if (imported.members.size() > kMaxImportedDeviceCount)
        reportError("the device has more than " + std::to_string(kMaxImportedDeviceCount) +
                    " members");
      if (!isList)
        expect(">");
      if (lexer.consume(":"))
        expect("!hal.device");
      if (isWrapped)
        expect(">");
      if (isWrapped && lexer.consume(":"))
        expect("!hal.device");
      return imported;
    });
  }

  ImportedDevice readTarget() {
    ImportedDevice imported{.kind = model::device::kind::bundle};
    expect("<");
    const value id = readString();
    value config;
    while (lexer.consume(",")) {
      if (lexer.peek() == "[")
        readItems("[", "]", [&] { imported.members.push_back(readExecutable()); });
      else
        config = readValue({});
    }
    if (imported.members.empty())
      reportError("this target has no executable, so it describes no hardware");
    for (ImportedDevice &member : imported.members)
      if (!member.table["extends"]) // A target from before IREE 3.0 has an obsolete id.
        member.set("id", id);
    dropUnknownGPUs(imported);
    if (imported.members.size() == 1) {
      llvm::append_range(imported.members.front().warnings, imported.warnings);
      imported = ImportedDevice(std::move(imported.members.front()));
    }
    imported.set("config", config);
    return imported;
  }

  const Source &source;
  const model::catalogue &profiles;
  Lexer lexer;
  const model::value &formerSpellings = profiles.get_release_history(model::former_words).spellings;
  /// The architecture of the GPU that is being read.
  std::string arch;
  ModuleDeviceIndex index;
  bool allowsAnyBackend = false;
  size_t depth = 0;
  size_t attributeCount = 0;
  model::diagnostics errors;
};

} // namespace

Result<ImportedDevice> readDeviceTarget(const Source &source, const model::catalogue &profiles) {
  return TargetReader(source, profiles).readSingleTarget();
}

Result<ModuleDevices> readTargets(const Source &source, const model::catalogue &profiles) {
  RETURN_IF_ERROR(verifySize(source, kMaxMLIRBytes));
  return TargetReader(source, profiles).readModule();
}

} // namespace mlir::halcfg
