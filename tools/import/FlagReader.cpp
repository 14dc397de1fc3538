#include "tools/import/FlagReader.h"

#include "tools/import/Readers.h"
#include "tools/iree/Messages.h"
#include "tools/iree/Release.h"

#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace mlir::halcfg {
namespace {

class FlagReader {
public:
  FlagReader(const Arguments &flags, const model::catalogue &profiles)
      : flags(flags), profiles(profiles), knownOptions(*profiles.options()),
        options(flags.getOptions(knownOptions)) {}

  Result<ModuleDevices> readDevices(const std::string &compiler) && {
    RETURN_IF_ERROR(verifyFlagNames());
    const model::iree_release installed = queryCompilerRelease(compiler).release;
    const model::iree_release release =
        installed == model::iree_release() ? profiles.release().release : installed;
    RETURN_IF_ERROR(verifyPassesExist(options, release, profiles));
    Result<ModuleDevices> module = queryCompiler(compiler, release);
    if (!module) {
      std::optional<ImportedDevice> gpu = findGPUByName();
      if (!gpu)
        return module;
      module = ModuleDevices{{{"", std::move(*gpu)}}, {}, {}};
    }
    for (auto &[name, device] : module->devices) {
      device.set("options", options);
      checkHardwareSelection(device);
      for (ImportedDevice &member : device.members)
        checkHardwareSelection(member);
    }
    warnOfDroppedFlags();
    llvm::append_range(module->warnings, warnings);
    return module;
  }

private:
  /// Returns the last value of the flag that the `key` of `backend` replaces.
  std::optional<StringRef> findValue(const model::backend &backend, StringRef key) const {
    for (const Argument &flag : llvm::reverse(flags))
      if (backend.replaces[flag.getOptionName(knownOptions)].text == key)
        return flag.value;
    return std::nullopt;
  }

  static bool selectsDevice(const std::string &optionName) {
    return optionName.starts_with("hal-target-") || optionName.starts_with("hal-local-target-") ||
           optionName == "hal-default-device";
  }

  /// Returns true if IREE records the option in the target, from which it is then read back.
  bool affectsTarget(const std::string &optionName) const {
    return selectsDevice(optionName) ||
           llvm::any_of(profiles.backends(), [&](const model::backend *backend) {
             return static_cast<bool>(backend->replaces[optionName]);
           });
  }

  /// Rejects flags that IREE has removed, and a device given as a backend or the reverse.
  Result<> verifyFlagNames() const {
    for (const Argument &flag : flags) {
      const StringRef name = flag.name, value = flag.value;
      if (const model::value &advice =
              profiles.get_release_history(model::former_words).replacements[name])
        return makeError("--" + name + " is from before IREE 3.0; " + advice.text);
      const model::backend *namedBackend = profiles.find_backend(value);
      if (name == "iree-hal-target-device" && namedBackend && !namedBackend->devices.empty() &&
          !llvm::is_contained(namedBackend->devices, value)) {
        const std::string &device = namedBackend->devices.front();
        return makeError(
            value + " is a backend, not a device; write --" + name + "=" + device +
            (device == "local" ? " --iree-hal-local-target-device-backends=" + value.str() : ""));
      }
      if (name != "iree-hal-target-backends" || namedBackend)
        continue;
      for (const model::backend *backend : profiles.backends())
        if (!backend->default_device.empty() && llvm::is_contained(backend->devices, value))
          return makeError(value + " is a device, not a backend; write --" + name + "=" +
                           backend->name);
    }
    return {};
  }

  /// Has `compiler` assign the flags' targets to an empty module, and reads them back.
  Result<ModuleDevices> queryCompiler(const std::string &compiler,
                                      model::iree_release release) const {
    Arguments safeFlags;
    for (const Argument &flag : flags) {
      const std::string name = flag.getOptionName(knownOptions);
      const model::option *option = knownOptions.compiler.find(name);
      // An unknown flag is passed on, so that IREE reports it.
      if (!name.empty() && (affectsTarget(name) || !option ||
                            (option->forbidden_reason.empty() &&
                             option->argument == model::option::argument_kind::literal)))
        safeFlags.append({flag.toString()});
    }
    const ProgramResult result = assignDevicesToEmptyModule(
        compiler, safeFlags.renameForRelease(release, knownOptions).toWords());
    if (result.status != 0 || hasError(result.errors))
      return makeError("iree-compile does not accept these flags:\n" +
                       StringRef(result.errors).split("Stack dump").first.rtrim());
    if (!result.output.contains("#hal.device.target"))
      return makeError("these flags choose no device; add --iree-hal-target-device");
    ASSIGN_OR_RETURN(const Source output, decodeSource("<iree-compile>", result.output));
    ASSIGN_OR_RETURN(ModuleDevices module, readTargets(output, profiles));
    // For an NVIDIA GPU that it does not know, IREE writes an empty target.
    for (const auto &[name, device] : module.devices)
      if (device.table.at("executable.backend").text == "cuda" &&
          !device.table.at("executable.gpu"))
        return makeError("neither IREE nor halcfg knows this NVIDIA GPU");
    return module;
  }

  /// Returns the profile that the flags name as their only GPU, with its modes, as in
  /// `gfx942:sramecc+:xnack-`.
  std::optional<ImportedDevice> findGPUByName() {
    const auto isDeviceFlag = [&](const Argument &flag) {
      return llvm::is_contained({"hal-target-device", "hal-target-backends"},
                                flag.getOptionName(knownOptions));
    };
    const auto isUnknownFlag = [&](const Argument &flag) {
      const std::string name = flag.getOptionName(knownOptions);
      return !name.empty() && !affectsTarget(name) && !knownOptions.compiler.find(name);
    };
    if (llvm::count_if(flags, isDeviceFlag) != 1 || llvm::any_of(flags, isUnknownFlag))
      return std::nullopt;
    const StringRef deviceOrBackend = llvm::find_if(flags, isDeviceFlag)->value;
    for (const model::backend *backend : profiles.backends()) {
      const bool isDeviceID = llvm::is_contained(backend->devices, deviceOrBackend);
      const auto [name, modes] = findValue(*backend, "gpu.arch").value_or("").split(':');
      const auto profile = model::resolve(profiles, name.str());
      if ((!isDeviceID && deviceOrBackend != backend->name) || !profile ||
          profile->backend.get() != backend)
        continue;
      model::strings features = parseAMDModes(modes);
      for (const std::string_view feature :
           model::text::split(findValue(*backend, "gpu.features").value_or(""), ','))
        features.emplace_back(feature);
      ImportedDevice gpu{.parent = name.str()};
      gpu.set("extends", gpu.parent);
      if (isDeviceID)
        gpu.set("id", deviceOrBackend.str());
      if (!features.empty())
        gpu.set("executable.gpu.features", features);
      gpu.notes.push_back("IREE's flags do not know this GPU, so it is halcfg's " + gpu.parent +
                          '.');
      for (const Argument &flag : flags)
        if (const std::string &key = backend->replaces[flag.getOptionName(knownOptions)].text;
            !key.empty() && !key.starts_with("gpu"))
          warnings.push_back(flag.toString() + " is left out; set executable." + key);
      return gpu;
    }
    return std::nullopt;
  }

  /// Preserves a selection of `host`, and adds a warning to `device` if no flag selects its
  /// hardware.
  void checkHardwareSelection(ImportedDevice &device) {
    const model::backend *backend =
        profiles.find_backend(device.table.at("executable.backend").text);
    if (!backend)
      return;
    const auto cpu = findValue(*backend, "cpu"), features = findValue(*backend, "cpu_features");
    if (cpu == "host" || features == "host")
      return extendHostProfile(device, *backend);
    const bool hasTargetAttribute = llvm::any_of(
        flags, [](const Argument &flag) { return flag.value.contains("#hal.device.target"); });
    // A backend may have several flags that select the hardware, and one of them is enough.
    StringRef hardwareKey;
    for (const model::value &key : backend->replaces.entries()) {
      if (!llvm::is_contained({"cpu", "gpu", "gpu.arch"}, key.text))
        continue;
      if (features || hasTargetAttribute || findValue(*backend, key.text))
        return;
      hardwareKey = key.text;
    }
    if (!hardwareKey.empty())
      device.warnings.push_back(hardwareKey == "cpu"
                                    ? "no CPU was chosen, so this is the generic one, and slow"
                                    : "no GPU was chosen, so this is IREE's default");
  }

  /// Replaces the values that IREE detected on this machine with the profile `host`, which resolves
  /// on the machine that compiles.
  void extendHostProfile(ImportedDevice &device, const model::backend &backend) const {
    model::value executable = device.table["executable"];
    for (const char *key : {"cpu", "cpu_features", "format"})
      executable.set(key, {});
    for (const char *key : {"target_triple", "data_layout", "native_vector_size"})
      if (!findValue(backend, key))
        executable.set(key, {});
    device.set("executable", executable);
    device.parent = "host";
    device.set("extends", device.parent);
    device.warnings.clear(); // They refer to the removed values.
  }

  void warnOfDroppedFlags() {
    std::map<std::string, std::string> lastFlagByName;
    for (const Argument &flag : flags) {
      const std::string name = flag.getOptionName(knownOptions), word = flag.toString();
      if (name.empty() || (!options[name] && !affectsTarget(name)))
        warnings.push_back("a profile cannot hold " + word + "; keep passing it to iree-compile");
      else if (const std::string previous = std::exchange(lastFlagByName[name], word);
               !previous.empty() && previous != word && !selectsDevice(name) &&
               !options[name].is(model::value::kind::list))
        warnings.push_back(word + " discards the earlier " + previous);
    }
  }

  const Arguments &flags;
  const model::catalogue &profiles;
  const model::known_options &knownOptions;
  const model::value options;
  model::strings warnings;
};

} // namespace

Result<ModuleDevices> readFlags(const Arguments &flags, const std::string &compiler,
                                const model::catalogue &profiles) {
  return FlagReader(flags, profiles).readDevices(compiler);
}

} // namespace mlir::halcfg
