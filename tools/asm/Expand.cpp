#include "tools/asm/Expand.h"

#include "tools/asm/DeviceReader.h"

#include "halcfg/impl/resolve/variants/selection.hpp"
#include "halcfg/impl/support/element_types.hpp"
#include "halcfg/resolve_program.hpp"

using llvm::StringRef;

namespace mlir::halcfg {
namespace {

/// Collects the devices and element types of a streamed module, and verifies them as one program
/// after each addition. Unlike `ModuleDeviceIndex`, it counts a device attribute wherever it
/// occurs, and it copies what it keeps, because the text does not stay in memory.
class ProgramVerifier final : public StreamObserver {
public:
  ProgramVerifier(const ProgramVerifier &) = delete;
  ProgramVerifier &operator=(const ProgramVerifier &) = delete;
  ProgramVerifier(model::library &profiles, bool hasFlagsFile)
      : reader(profiles, findDefinition), hasFlagsFile(hasFlagsFile) {}

  size_t observeAttribute(StringRef text, const SourceLocation &location,
                          model::diagnostics &errors) override {
    Lexer lexer(text);
    const auto addAt = [&](StringRef value) {
      addDevice(value, location.advanceTo(value.begin()), errors);
    };
    if (!text.starts_with("#")) {
      lexer.next();
      if (lexer.consume("="))
        lexer.consumeDictionaryOrArray([&](StringRef, StringRef value) { addAt(value); });
    } else if (isAtDevice(lexer)) {
      addAt(lexer.nextTerm());
    } else if (const StringRef name = lexer.next(); lexer.consume("=")) {
      if (mayHoldTargets(lexer))
        definitions.try_emplace(name, lexer.nextTerm());
    } else if (definitions.contains(name) && !isAtExecutable(Lexer(definitions[name]))) {
      addAt(name);
    }
    return lexer.getPosition() - text.data();
  }

  size_t observeType(const SourceLocation &location, model::diagnostics &errors) override {
    const size_t offset = location.position - location.text.data(), oldCount = capabilities.size();
    const size_t end = model::add_capabilities_at(location.text, offset, capabilities);
    if (capabilities.size() > oldCount && !devices.empty() && !hasFailed)
      updateFlags(location, errors);
    return end - offset;
  }

  const model::companion_flags &getFlags() const { return flags; }

private:
  static bool isAtDevice(const Lexer &lexer) {
    using enum HALAttribute;
    return llvm::is_contained({DeviceAlias, DeviceTarget, DeviceSelect}, lexer.peekHALAttribute());
  }

  static bool isAtExecutable(Lexer lexer) { return lexer.consume(HALAttribute::ExecutableTarget); }

  /// Only such definitions are kept: others, such as maps and locations, grow with the module.
  bool mayHoldTargets(Lexer lexer) const {
    while (lexer.consume("["))
      ;
    return isAtDevice(lexer) || isAtExecutable(lexer) || lexer.peek().starts_with("#iree_gpu") ||
           definitions.contains(lexer.peek());
  }

  void addDevice(StringRef text, const SourceLocation &location, model::diagnostics &errors) {
    std::optional<model::device> device = hasFailed ? std::nullopt : reader.read(text);
    if (!device)
      return;
    // A third device with the same code changes nothing.
    const auto hasSameCode = [&](const model::program::named_device &other) {
      return DeviceReader::haveSameCode(other.device, *device);
    };
    if (llvm::count_if(devices, hasSameCode) >= 2)
      return;
    devices.push_back({"", *std::move(device)});
    updateFlags(location, errors);
  }

  /// Computes the flags for the devices and types so far, or reports the first error at `location`.
  void updateFlags(const SourceLocation &location, model::diagnostics &errors) {
    const Result<model::program> program = make_program(devices);
    const auto newFlags = program ? flags_beside(*program, capabilities) : program.errors();
    // An error in the device alone takes precedence over a conflict with others.
    model::diagnostics deviceErrors = model::check_variants({&devices.back().device});
    deviceErrors.add(newFlags.errors());
    if (newFlags)
      flags = *newFlags;
    if (const auto droppedFlagsError = flags.get_error_if_dropped();
        newFlags && droppedFlagsError && !hasFlagsFile)
      deviceErrors.add(*droppedFlagsError);
    hasFailed = !deviceErrors.empty();
    if (hasFailed)
      errors.add(relocateError(location, deviceErrors[0]));
  }

  /// Returns `error` at `location` in the module, with a note at its location in a profile.
  static model::diagnostic relocateError(const SourceLocation &location, model::diagnostic error) {
    if (error.where)
      error.notes.insert(error.notes.begin(), {error.where, "this profile is involved"});
    error.where = location.toDiagnosticLocation();
    return error;
  }

  llvm::StringMap<std::string> definitions;
  std::function<StringRef(StringRef)> findDefinition = [this](StringRef name) {
    const auto entry = definitions.find(name);
    return entry == definitions.end() ? StringRef() : StringRef(entry->second);
  };
  DeviceReader reader;
  bool hasFlagsFile;
  std::vector<model::program::named_device> devices;
  model::type_capabilities capabilities;
  model::companion_flags flags;
  bool hasFailed = false;
};

} // namespace

Result<model::companion_flags> expandModule(StringRef file, ReadCallback read,
                                            model::library &profiles, bool hasFlagsFile,
                                            llvm::raw_ostream &out) {
  RETURN_IF_ERROR(Result<>(profiles.errors()));
  ProgramVerifier verifier(profiles, hasFlagsFile);
  const auto lookup = [&](const std::string &alias) { return model::resolve(profiles, alias); };
  RETURN_IF_ERROR(Result<>(expandAliases(file, read, lookup, out, &verifier)));
  return verifier.getFlags();
}

} // namespace mlir::halcfg
