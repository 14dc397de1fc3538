#include "tools/describe/Devices.h"
#include "tools/describe/Fleets.h"
#include "tools/describe/Modules.h"
#include "tools/halcfg/Command.h"

#include "halcfg/flags.hpp"
#include "halcfg/impl/resolve/variants/selection.hpp"
#include "halcfg/to_mlir.hpp"
#include "halcfg/to_toml.hpp"
#include "llvm/ADT/StringExtras.h"

namespace mlir::halcfg {
namespace {

class ShowCommand final : public Command {
public:
  ShowCommand()
      : Command("show", "Print a resolved device or machine, a fleet's plan, or what a .vmfb needs",
                "  halcfg show znver3 --origin\n"
                "  halcfg show model.vmfb\n",
                VersionDetection::Lazy) {}

private:
  Result<> run() override {
    // An MLIR attribute cannot contain the origin comments.
    if (withOrigins && format.getNumOccurrences() == 0)
      format.setValue(Format::TOML);
    if (withOrigins && format == Format::MLIR)
      return makeUsageError("--origin needs --format=toml or --format=json");

    if (withOrigins)
      versionDetection = VersionDetection::Eager;
    model::library &profiles = loadProfiles();
    if (isModulePath(name, profiles)) {
      versionDetection = VersionDetection::Never;
      model::library &moduleProfiles = loadProfiles();
      ASSIGN_OR_RETURN(const Module module, Module::openSupported(name, moduleProfiles));
      return printSummary(module, moduleProfiles);
    }
    if (profiles.is_fleet(name)) {
      versionDetection = VersionDetection::Eager;
      ASSIGN_OR_RETURN(const model::fleet fleet,
                       plan_fleet(loadProfiles().get_catalogue(), name.getValue()));
      return printSummary(fleet);
    }
    if (withOrigins)
      release = &profiles.release();
    if (profiles.is_machine(name)) {
      ASSIGN_OR_RETURN(const model::program machine, resolve_program(profiles, {name}));
      return printProfile(machine, get_devices(machine), name);
    }
    ASSIGN_OR_RETURN(const model::device device, model::resolve(profiles, name));
    return printProfile(device, {&device});
  }

  /// Prints a module or a fleet.
  template <class Subject, class... Context>
  Result<> printSummary(const Subject &subject, Context &...context) {
    if (format == Format::JSON && !withOrigins)
      printJSON(describeAsJSON(subject, context...));
    else if (format.getNumOccurrences() == 0 && !withOrigins)
      llvm::outs() << describeAsText(subject, context...);
    else
      return makeUsageError("a module or a fleet is shown as text or with --format=json; `halcfg "
                            "import` writes a module's profile");
    return {};
  }

  /// Prints a device, or a machine with its `machineName`.
  template <class Subject, class... Name>
  Result<> printProfile(const Subject &subject, const std::vector<const model::device *> &devices,
                        const Name &...machineName) {
    model::diagnostics choiceErrors;
    for (const model::device *device : devices)
      choiceErrors.add(check_variant_selection(*device));
    if (!choiceErrors.empty())
      return choiceErrors;
    // A device that only `halcfg compile` can build has no MLIR attribute, so TOML is the default.
    const model::diagnostics variantConflicts = check_variants(devices);
    if (!variantConflicts.empty() && format.getNumOccurrences() == 0)
      format.setValue(Format::TOML);

    if (format == Format::TOML)
      llvm::outs() << (release ? describeRelease(*release, devices) : "")
                   << describeBundles(devices) << to_toml(subject, machineName..., withOrigins);
    else if (format == Format::JSON)
      printJSON(addRelease(describeAsJSON(subject, machineName..., withOrigins)));
    else if (!variantConflicts.empty())
      return variantConflicts;
    else
      printAsMLIR(subject);
    return {};
  }

  llvm::json::Object addRelease(llvm::json::Object object) const {
    if (release)
      object["release"] = llvm::json::Object{{"version", to_string(release->release)},
                                             {"reason", llvm::json::fixUTF8(release->reason)}};
    return object;
  }

  static void printAsMLIR(const model::device &device) {
    llvm::outs() << to_mlir(device) << '\n';
    warnAboutRequiredFlags(program_of(device));
  }

  static void printAsMLIR(const model::program &machine) {
    llvm::outs() << to_mlir(machine) << '\n';
    warnAboutRequiredFlags(machine);
  }

  static void warnAboutRequiredFlags(const model::program &program) {
    if (const auto flags = flags_beside(program); flags && !flags->needed.empty())
      printWarning("IREE also needs " + llvm::join(flags->needed, " ") +
                   "; `halcfg flags` prints both");
  }

  /// The IREE release to report; null without `--origin`.
  const model::release_choice *release = nullptr;
  Option<std::string> name{this, cl::Positional, cl::Required, cl::desc("<name or .vmfb>")};
  Option<Format> format{
      this, "format", cl::desc("The format of the result"), cl::init(Format::MLIR),
      cl::values(clEnumValN(Format::MLIR, "mlir", "The attribute that IREE gets (default)"),
                 clEnumValN(Format::TOML, "toml", "A self-contained profile"),
                 clEnumValN(Format::JSON, "json", "Machine-readable"))};
  Option<bool> withOrigins{this, "origin",
                           cl::desc("Give each value's file and line, or what derived it")};
} command;

} // namespace
} // namespace mlir::halcfg
