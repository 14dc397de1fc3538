#include "tools/compile/plan/CompileJobValidator.h"

#include "tools/asm/Alias.h"
#include "tools/iree/FlagNames.h"
#include "tools/iree/IREEIRNames.h"

#include "halcfg/impl/resolve/cpu/view.hpp"
#include "halcfg/impl/schema/suggest.hpp"
#include "halcfg/resolve_program.hpp"
#include "llvm/ADT/StringSet.h"

using llvm::StringRef;

namespace mlir::halcfg {

using model::text::quote;

Result<model::program> CompileJobValidator::resolveProgram(const model::program *requested,
                                                           DeviceReader &reader) && {
  if (!requested && index.devices.empty()) {
    if (llvm::any_of(iree::kDeviceFlags, [&](StringRef flag) { return arguments.find(flag); }))
      return model::diagnostic{{},
                               "halcfg cannot check devices that IREE's own flags give",
                               "use -t; `halcfg import --name NAME -- FLAGS` writes their profile"};
    return model::diagnostic{{},
                             source.file.str() + " names no device, and none is given",
                             "choose one from `halcfg list`, as in -t x86-64-fat or -t host"};
  }

  std::vector<std::string> deviceNames;
  deviceNames.reserve(index.devices.size());
  for (const ModuleDeviceIndex::Device &device : index.devices)
    deviceNames.push_back(device.name);
  if (requested) {
    checkRequestedProgram(*requested);
    for (const model::program::named_device &device : requested->devices)
      deviceNames.push_back(device.name);
  }
  checkDeviceReferences(deviceNames);

  Result<model::program> program = make_program(
      requested ? requested->devices : readDevices(reader),
      merge(requested ? requested->options : model::value(), arguments.getOptions(knownOptions)));
  errors.add(program.errors());
  if (program)
    checkArguments(*program);
  if (!errors.empty())
    return std::move(errors);
  if (!requested)
    return program;
  model::program result = *requested;
  result.options = program->options;
  return result;
}

void CompileJobValidator::checkRequestedProgram(const model::program &program) {
  if (!index.devices.empty() || !index.targets.empty())
    addError(index.devices.empty() ? index.targets : index.devices[0].token,
             "the module has devices of its own, so IREE would ignore -t",
             "leave out -t, or take the devices out of the module");
  const auto isUnnamed = [](const model::program::named_device &device) {
    return device.name.starts_with(iree::kUnnamedDevicePrefix);
  };
  if (!program.where && llvm::count_if(program.devices, isUnnamed) > 1 && index.promises.empty() &&
      !source.text.contains(("@" + iree::kUnnamedDevicePrefix).str()))
    errors.add({{},
                "several -t make one program that needs all of those devices, but the module puts "
                "work on none of them",
                "for a module that runs on any of them, list them in a [fleet] or a bundle"});
  if (!program.links.empty() && !index.topology.empty())
    addError(index.topology, "the module has a topology of its own, and the machine has links",
             "remove the module's stream.topology or the machine's links");
}

std::vector<model::program::named_device> CompileJobValidator::readDevices(DeviceReader &reader) {
  std::vector<model::program::named_device> devices;
  for (const ModuleDeviceIndex::Device &entry : index.devices)
    if (std::optional<model::device> device = reader.read(entry.value, entry.name))
      devices.push_back({entry.name, *std::move(device)});
  for (const auto &[token, aliasErrors] : reader.getInvalidAliases())
    errors.add(diagnoseAlias(source.advanceTo(token.begin()), Lexer::getName(token), aliasErrors));
  return devices;
}

void CompileJobValidator::checkDeviceReferences(const std::vector<std::string> &deviceNames) {
  llvm::StringSet<> seenNames(llvm::from_range, deviceNames);
  const auto checkReference = [&](StringRef token, const std::string &verb) {
    const std::string name = Lexer::getName(token);
    if (!seenNames.insert(name).second)
      return;
    const std::string suggestion = model::suggest(name, deviceNames);
    addError(token,
             "the module " + verb + " a device " + quote(name) + ", but there is none of that name",
             (suggestion.empty() ? "" : suggestion + "\nhint: ") + "name a device with -t " + name +
                 "=PROFILE, or in a [machine]");
  };
  for (const StringRef promise : index.promises)
    checkReference(promise, "promises");
  if (Lexer::isString(index.defaultDevice))
    checkReference(index.defaultDevice, "defaults to");
}

void CompileJobValidator::checkArguments(const model::program &program) {
  for (const StringRef flag : iree::kDeviceFlags)
    if (arguments.find(flag) && !program.devices.empty())
      errors.add(
          {{},
           "--" + flag.str() + " competes with the profiles, and IREE would ignore one of them",
           "give every device with -t"});

  llvm::StringSet<> checkedBackends;
  for (const model::device *leaf : get_leaf_devices(get_devices(program)))
    if (checkedBackends.insert(leaf->backend->name).second)
      for (const Argument &argument : arguments)
        if (const model::value &key = leaf->backend->replaces[argument.getOptionName(knownOptions)])
          errors.add({{},
                      "IREE would ignore --" + argument.name + ", since the profile " +
                          quote(leaf->name) + " gives the whole target",
                      "set executable." + key.text + " in a profile that extends it" +
                          (key.text == model::cpu_key::static_object ? ", or give --object" : "")});
}

void CompileJobValidator::addError(StringRef token, std::string message, std::string hint) {
  // Computing the line of `token` scans the module up to it, so the error count is bounded.
  constexpr size_t kMaxErrorCount = 100;
  if (errors.size() < kMaxErrorCount)
    errors.add({source.advanceTo(token.begin()).toDiagnosticLocation(), std::move(message),
                std::move(hint)});
}

} // namespace mlir::halcfg
