#include "halcfg/Target/TargetRegistry.h"

#include "halcfg/IR/HALAttrs.h"
#include "halcfg/Target/Profiles.h"
#include "halcfg/flags.hpp"
#include "halcfg/impl/resolve/variants/selection.hpp"
#include "halcfg/impl/support/element_types.hpp"
#include "halcfg/impl/support/value_builder.hpp"
#include "halcfg/resolve.hpp"
#include "halcfg/resolve_program.hpp"
#include "halcfg/to_mlir.hpp"
#include "mlir/AsmParser/AsmParser.h"
#include "mlir/IR/Diagnostics.h"
#include "mlir/IR/OpDefinition.h"

namespace mlir::halcfg {

namespace model = ::halcfg;

/// Emits `headline` at `loc`, with each of the profiles' `errors` as a note at its own location.
static LogicalResult emitProfileErrors(Location loc, const Twine &headline,
                                       const model::diagnostics &errors) {
  InFlightDiagnostic error = emitError(loc, headline);
  const auto attach = [&](const model::location &where, StringRef message) {
    if (message.empty())
      return;
    if (!where)
      error << "; " << message.str();
    else
      error.attachNote(
          FileLineColLoc::get(loc.getContext(), where.file->path(), where.at.line, where.at.column))
          << message.str();
  };
  for (const model::diagnostic &diagnostic : errors) {
    attach(diagnostic.where,
           diagnostic.message + (diagnostic.hint.empty() ? "" : "; ") + diagnostic.hint);
    for (const model::diagnostic::note &note : diagnostic.notes)
      attach(note.where, note.message);
  }
  return error;
}

TargetRegistry::TargetRegistry(model::catalogue catalogue)
    : profiles(std::make_shared<model::library>(std::move(catalogue))) {}

FailureOr<TargetRegistry> TargetRegistry::load(ArrayRef<std::string> layers, raw_ostream &errors,
                                               StringRef release) {
  model::services services = createServices();
  services.release = release;
  auto profiles = std::make_shared<model::library>(layers.vec(), std::move(services));
  const model::diagnostics &loadErrors = profiles->errors();
  if (loadErrors.empty())
    return TargetRegistry(std::move(profiles));
  errors << to_string(loadErrors);
  return failure();
}

TargetRegistry TargetRegistry::withFlagsReceiver(FlagsReceiver flagsReceiver) const {
  TargetRegistry copy = *this;
  copy.receiver = std::move(flagsReceiver);
  return copy;
}

const model::catalogue &TargetRegistry::getCatalogue() const { return profiles->get_catalogue(); }

FailureOr<Attribute> TargetRegistry::resolveAlias(StringRef alias, Location loc) const {
  const std::string quoted = model::text::quote(alias);
  const model::result<model::device> device = resolve(*profiles, alias.str());
  if (!device && getCatalogue().errors().empty() &&
      !getCatalogue().find(model::definition::kind::device, alias)) {
    const std::string &hint = device.errors()[0].hint;
    return emitError(loc) << "unregistered device alias " << quoted << (hint.empty() ? "" : "; ")
                          << hint;
  }
  const model::diagnostics errors = device ? model::check_variants({&*device}) : device.errors();
  if (!errors.empty())
    return emitProfileErrors(loc, "cannot use device alias " + quoted, errors);

  // Only an attribute of a dialect that this context lacks can fail to parse here.
  Attribute target = parseAttribute(to_mlir(*device), loc.getContext());
  if (!target)
    return emitError(loc) << "cannot parse the target of device alias " << quoted;
  return target;
}

/// Returns a device with the backend, format and text of an `executable` that has no profile.
static model::device createDevice(ExecutableTargetAttr executable) {
  std::string text;
  llvm::raw_string_ostream(text) << executable;
  return model::make_opaque_device(executable.getBackend().str(), executable.getFormat().str(),
                                   std::move(text));
}

LogicalResult TargetRegistry::verifyProgram(ArrayRef<SmallVector<StringRef>> devices,
                                            ArrayRef<Attribute> executables, Location loc,
                                            Operation *module) const {
  std::vector<model::program::named_device> namedDevices;
  for (ArrayRef<StringRef> aliases : devices) {
    model::device::member_list members;
    for (StringRef alias : aliases)
      if (const model::result<model::device> device = resolve(*profiles, alias.str()))
        members.push_back(std::make_shared<model::device>(*device));
    namedDevices.push_back(
        {"", make_composite_device(model::device::kind::select, /*name=*/"", std::move(members))});
  }
  for (Attribute executable : executables)
    namedDevices.push_back({"", createDevice(cast<ExecutableTargetAttr>(executable))});

  const model::result<model::program> program = make_program(std::move(namedDevices));
  if (!program)
    return emitProfileErrors(loc, "cannot use these devices together", program.errors());
  return forwardFlags(*program, loc, module);
}

/// Returns the capabilities that the values in `module` need, apart from its scalar constants.
static model::type_capabilities findCapabilities(Operation *module) {
  SetVector<Type> types;
  module->walk([&](Block *block) {
    types.insert_range(block->getArgumentTypes());
    for (Operation &op : *block)
      for (const Type type : op.getResultTypes())
        if (!type.isIntOrFloat() || !op.hasTrait<OpTrait::ConstantLike>())
          types.insert(type);
  });
  // The types of an unregistered dialect are known only as text.
  std::string printed;
  llvm::raw_string_ostream os(printed);
  llvm::interleaveComma(types, os);
  return model::find_capabilities(printed);
}

LogicalResult TargetRegistry::forwardFlags(const model::program &program, Location loc,
                                           Operation *module) const {
  const model::result<model::companion_flags> flags =
      module ? flags_beside(program, findCapabilities(module)) : flags_beside(program);
  if (!flags)
    return emitProfileErrors(loc, "cannot use these devices together", flags.errors());
  if (receiver)
    receiver(flags->all);
  else if (const std::optional<model::diagnostic> dropped = flags->get_error_if_dropped())
    return emitError(loc, dropped->message + "; " + dropped->hint);
  else if (!flags->for_speed.empty())
    emitWarning(loc, flags->get_warning_if_dropped());
  return success();
}

bool TargetRegistry::isMachine(StringRef name) const { return profiles->is_machine(name.str()); }

FailureOr<DictionaryAttr> TargetRegistry::resolveMachine(StringRef name, Location loc,
                                                         Operation *module) const {
  const std::string quoted = model::text::quote(name);
  const model::result<model::program> machine = resolve_program(*profiles, {name.str()});
  const model::diagnostics errors =
      machine ? model::check_variants(get_devices(*machine)) : machine.errors();
  if (!errors.empty())
    return emitProfileErrors(loc, "cannot use machine " + quoted, errors);
  if (failed(forwardFlags(*machine, loc, module)))
    return failure();
  if (Attribute attributes = parseAttribute(to_mlir(*machine), loc.getContext()))
    return cast<DictionaryAttr>(attributes);
  return emitError(loc) << "cannot parse the devices of machine " << quoted;
}

FailureOr<StringRef> TargetRegistry::getDefaultAlias(StringRef backend, Location loc) const {
  const model::backend *declaration = profiles->find_backend(backend);
  if (!declaration)
    return emitError(loc) << "target backend '" << backend << "' not registered; choose "
                          << model::text::quote_choices(getBackends());
  if (declaration->default_device.empty())
    return emitError(loc)
           << "target backend '" << backend
           << "' names no hardware; give a profile from `halcfg list` as a target device";
  return StringRef(declaration->default_device);
}

std::vector<std::string> TargetRegistry::getDeviceIDs() const {
  return getCatalogue().device_ids();
}

std::vector<std::string> TargetRegistry::getBackends() const {
  std::vector<std::string> names;
  for (const model::backend *backend : getCatalogue().backends())
    names.push_back(backend->name);
  return names;
}

ArrayRef<std::string> TargetRegistry::getDeviceIDsForBackend(StringRef backend) const {
  const model::backend *declaration = profiles->find_backend(backend);
  return declaration ? ArrayRef(declaration->devices) : ArrayRef<std::string>();
}

std::string TargetRegistry::getMatchPattern(StringRef deviceID) const {
  return profiles->get_match_pattern(deviceID);
}

} // namespace mlir::halcfg
