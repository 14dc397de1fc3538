#include "tools/describe/Compatibility.h"

#include "tools/vmfb/Requirements.h"

#include "halcfg/fleet.hpp"
#include "halcfg/resolve_program.hpp"

namespace mlir::halcfg {

using Hosts = std::vector<model::fleet::member>;

static Result<Module> openModule(const std::string &path, ChecksumPolicy checksums,
                                 model::library &profiles) {
  Result<Module> module = Module::openSupported(path, profiles);
  if (!module || checksums == ChecksumPolicy::Skip)
    return module;
  if (const Result<> verified = module->container.verifyChecksums(); !verified)
    return makeFileError(path, getErrorMessage(verified));
  if (checksums == ChecksumPolicy::Require && !module->container.hasAllChecksums)
    return makeFileError(path, "--verify needs checksums, which the module lacks",
                         "compile it without --iree-vm-emit-polyglot-zip=false");
  return module;
}

/// Resolves a machine or one device. The device is renamed `name`, so that messages use the
/// spelling that the user typed.
static Result<model::program> resolveProfile(const std::string &name, model::library &profiles) {
  Result<model::program> program = resolve_program(profiles, {name});
  if (program && !profiles.is_machine(name))
    program->devices[0].device.name = name;
  return program;
}

static Result<Hosts> resolveHosts(const std::string &name, model::library &profiles) {
  if (isModulePath(name, profiles)) {
    ASSIGN_OR_RETURN(const Module module, Module::openSupported(name, profiles));
    ASSIGN_OR_RETURN(const model::device device, getOnlyDevice(module, profiles));
    return Hosts{{name, program_of(device)}};
  }
  if (profiles.is_fleet(name)) {
    ASSIGN_OR_RETURN(const model::fleet fleet,
                     profiles.run_query({name}, [&](const model::catalogue &catalogue) {
                       return plan_fleet(catalogue, name);
                     }));
    return fleet.members;
  }
  ASSIGN_OR_RETURN(const model::program program, resolveProfile(name, profiles));
  return Hosts{{name, program, profiles.is_machine(name)}};
}

Result<CompatibilityReport> checkCompatibility(const std::string &codeName,
                                               const std::vector<std::string> &hostNames,
                                               ChecksumPolicy checksums, model::library &profiles) {
  const bool isModule = isModulePath(codeName, profiles);
  std::vector<std::string> names = hostNames;
  if (!isModule)
    names.push_back(codeName);
  profiles.preload(names);
  const Result<Module> module = isModule ? openModule(codeName, checksums, profiles) : Module();
  const Result<model::program> code =
      isModule ? model::program() : resolveProfile(codeName, profiles);
  model::diagnostics errors = module ? code.errors() : module.errors();
  Hosts hosts;
  for (const std::string &name : hostNames)
    if (const Result<Hosts> resolved = resolveHosts(name, profiles))
      llvm::append_range(hosts, *resolved);
    else
      errors.add(resolved.errors());
  if (!errors.empty())
    return errors;

  CompatibilityReport report;
  if (isModule)
    report.runtimes = module->getRuntimes(profiles);
  for (const model::fleet::member &host : hosts) {
    const bool isDevicePair = !isModule && !profiles.is_machine(codeName) && !host.is_machine;
    report.hosts.push_back(
        {host.name, isModule       ? fits(*module, host.hardware, host.is_machine, profiles)
                    : isDevicePair ? fits(code->devices[0].device, host.hardware.devices[0].device)
                                   : fits(*code, host.hardware)});
  }
  return report;
}

} // namespace mlir::halcfg
