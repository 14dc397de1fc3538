// A module has no list of its devices, but IREE embeds two error messages for each device:
//
//     HAL device `NAME` not found or unavailable: TARGET
//     HAL device `NAME` does not support any variant of executable `E`; available formats: [A, B]
//
// The first has the requested target. The second, which occurs once for each executable, lists the
// variants that were compiled.

#include "tools/vmfb/Module.h"

#include "tools/asm/TargetReader.h"
#include "tools/support/InputFile.h"
#include "tools/support/Result.h"

#include "halcfg/impl/resolve/gpu/view.hpp"
#include "halcfg/resolve.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace mlir::halcfg {

using model::text::quote;
using Variant = Module::Variant;

static constexpr StringRef kDevicePrefix = "HAL device `",
                           kNotFound = " not found or unavailable: ";
static constexpr StringRef kNoVariant = " does not support any variant of executable ";

/// Returns the format that IREE was given, including any suffix from `variant_plan`.
static StringRef getTag(const Variant &variant) {
  // The reader drops the format that IREE gives a thumb triple, as no profile may have it.
  const model::value &format = variant.target.table["executable"]["format"];
  return format ? StringRef(format.text) : "embedded-elf-unknown";
}

static void addVariants(Module::Device &device, const ImportedDevice &target,
                        size_t &alternativeIndex) {
  for (ImportedDevice member : target.members) {
    member.table.set("config", merge(member.table["config"], target.table["config"]));
    addVariants(device, member, alternativeIndex);
    alternativeIndex += target.kind == model::device::kind::select ? 1 : 0;
  }
  if (target.kind != model::device::kind::leaf)
    return;
  Variant &variant = device.variants.emplace_back(
      Variant{.target = target, .format = {}, .alternativeIndex = alternativeIndex});
  // FORMAT.NUMBER.NAME
  const auto [format, rest] = getTag(variant).split('.');
  const auto [number, name] = rest.split('.');
  const bool isTagged = number.size() == 4 && all_of(number, isDigit) && !name.empty();
  variant.format = isTagged ? format : getTag(variant);
  variant.profileName = isTagged ? name : "";
}

static Result<Module::Device> readDevice(StringRef name, StringRef text, model::library &profiles) {
  std::vector<std::string> backends;
  for (const StringRef suffix : drop_begin(split(text, "executable.target<\"")))
    backends.emplace_back(suffix.split('"').first);
  Module::Device device{name.str()};
  // A device without executables is supplied by the application, or falls back to another.
  if (backends.empty())
    return device;
  const Result<Source> source = decodeSource("<target>", text);
  const Result<ImportedDevice> target =
      profiles.run_query(backends, [&](const model::catalogue &catalogue) {
        return source ? readDeviceTarget(*source, catalogue) : source.errors();
      });
  if (!target)
    return makeError("cannot read the target of " + quote(name) + ": " + getErrorMessage(target));
  size_t alternativeIndex = 0;
  addVariants(device, *target, alternativeIndex);
  return device;
}

static Result<> readDevices(Module &module, model::library &profiles) {
  const std::vector<StringRef> messages = module.container.findMessages(kDevicePrefix);
  StringMap<size_t> indices;
  for (const StringRef message : messages) {
    auto [name, rest] = message.substr(kDevicePrefix.size()).split('`');
    if (!rest.consume_front(kNotFound) || !indices.try_emplace(name, module.devices.size()).second)
      continue;
    if (indices.size() > model::limits::max_machine_device_count)
      return makeError("the module has more than " +
                       Twine(model::limits::max_machine_device_count) + " devices");
    ASSIGN_OR_RETURN(module.devices.emplace_back(),
                     readDevice(json::fixUTF8(name), rest, profiles));
  }
  for (const StringRef message : messages) {
    const auto [name, rest] = message.substr(kDevicePrefix.size()).split('`');
    if (!rest.starts_with(kNoVariant) || !indices.contains(name))
      continue;
    Module::Device &device = module.devices[indices[name]];
    StringMap<int64_t> formatCounts;
    for (const StringRef format : split(rest.rsplit('[').second.split(']').first, ", "))
      ++formatCounts[format];
    device.hasKernels = true;
    for (Variant &variant : device.variants) {
      const int64_t count = formatCounts.lookup(getTag(variant));
      const auto hasSameTag = [&](const Variant &other) {
        return getTag(other) == getTag(variant);
      };
      variant.hasCode &= count > 0;
      if (count > 1 && count > count_if(device.variants, hasSameTag))
        variant.conflictingExecutables.insert(rest.split('`').second.split('`').first);
    }
  }
  return {};
}

model::device Variant::toDevice(model::library &profiles) const {
  model::device device = make_leaf_device(profiles, profileName, target.table);
  model::set_at(device.table, "executable.format", format);
  // Only on 32-bit Arm does a profile state the float ABI that a target leaves out.
  if (get_architecture_name(device) == "arm" && !device.get_executable_table()["float_abi"])
    model::set_at(device.table, "executable.float_abi",
                  device.backend->executable.get_entry_schema("float_abi").omitted);
  return device;
}

/// Returns the architecture as `Binary::architecture` spells it, without an AMD GPU's modes.
static std::string getArchitecture(const Variant &variant, model::library &profiles) {
  const model::device device = variant.toDevice(profiles);
  const std::string cpu = get_architecture_name(device);
  return cpu.empty() ? device.get_executable().get_gpu().arch.text : cpu;
}

/// Adds the matching binaries to `variant`. If its backend's binaries are recognizable and none
/// matches, clears `hasCode`, regardless of the embedded messages.
static void findBinaries(Variant &variant, const Module &module, model::library &profiles) {
  const std::string architecture = getArchitecture(variant, profiles);
  const std::string &backend = variant.target.table["executable"]["backend"].text;
  for (const Binary &binary : module.binaries)
    if (binary.backend == backend &&
        (binary.architecture.empty() || architecture.empty() ||
         StringRef(binary.architecture).split(':').first == architecture))
      variant.binaries.push_back(&binary);
  const bool isRecognizable =
      is_contained({"llvm-cpu", "vmvx", "cuda", "rocm", "vulkan-spirv", "metal-spirv"}, backend) &&
      variant.format != "static";
  variant.hasCode &= !isRecognizable || !variant.binaries.empty();
}

/// Sets the size of each variant. If several variants match a binary, its name in the archive holds
/// the tag of its owner. IREE deduplicates equal binaries, so those count for only one variant.
static void computeVariantSizes(Module &module) {
  std::map<const Binary *, std::set<StringRef>> tagsByBinary;
  for (const Module::Device &device : module.devices)
    for (const Variant &variant : device.variants)
      for (const Binary *binary : variant.binaries)
        tagsByBinary[binary].insert(getTag(variant));
  for (Module::Device &device : module.devices) {
    for (Variant &variant : device.variants) {
      const std::string symbol = sanitizeIdentifier(getTag(variant).str());
      const auto belongsToVariant = [&](const Binary *binary) {
        return tagsByBinary[binary].size() == 1 || binary->segment.name.contains(symbol);
      };
      if (none_of(variant.binaries, belongsToVariant))
        continue;
      std::erase_if(variant.binaries, std::not_fn(belongsToVariant));
      for (const Binary *binary : variant.binaries)
        variant.size = variant.size.value_or(0) + binary->segment.bytes.size();
    }
  }
}

Result<Module> Module::read(std::unique_ptr<MemoryBuffer> file, model::library &profiles) {
  Module module{file->getBufferIdentifier().str(), std::move(file)};
  const Result<> parsed = [&]() -> Result<> {
    ASSIGN_OR_RETURN(module.container, Container::read(module.file->getBuffer()));
    ASSIGN_OR_RETURN(module.binaries, readBinaries(module.container));
    return readDevices(module, profiles);
  }();
  if (!parsed)
    return makeFileError(module.path, getErrorMessage(parsed));
  for (Device &device : module.devices)
    for (Variant &variant : device.variants)
      if (device.hasKernels)
        findBinaries(variant, module, profiles);
  computeVariantSizes(module);
  return module;
}

Result<Module> Module::open(const std::string &path, model::library &profiles) {
  if (isNonRegularFile(path))
    return makeFileError(path, "a module must be a regular file");
  Result<Buffer> file = readFile(path, /*isNullTerminated=*/false);
  if (!file)
    return makeFileError(path, "cannot read this: " + file.error()[0].code.message());
  return read(std::move(*file), profiles);
}

/// Returns the versions that a runtime must match. The `hal` version is 0, which matches any, if
/// the module dispatches nothing. It is 0 too in a module from before that dependency had versions.
static Versions getRequiredVersions(const Module &module) {
  Versions versions = module.getVersions();
  // Such a module queries executable formats, but describes no device.
  const bool isUnversioned =
      module.container.hasText("hal.executable.format") && module.devices.empty();
  if (const auto hal = versions.find("hal");
      hal != versions.end() && hal->second == 0 && !isUnversioned)
    versions.erase(hal);
  return versions;
}

Result<Module> Module::openSupported(const std::string &path, model::library &profiles) {
  Result<Module> module = open(path, profiles);
  if (!module)
    return module;
  const auto releases =
      profiles.get_release_history(model::runtime_releases).versions.get_entries_in_source_order();
  if (releases.empty())
    return module;
  bool isTooOld = any_of(getRequiredVersions(*module), [&](const auto &version) {
    return version.second < (*releases.front())[version.first].integer;
  });
  const model::value &formerSpellings = profiles.get_release_history(model::former_words).spellings;
  // Some earlier releases have the same version numbers, but other keys in their targets.
  for (const Device &device : module->devices)
    for (const Variant &variant : device.variants)
      for (const model::value &entry : variant.target.table.at("executable.extra").entries())
        isTooOld |= static_cast<bool>(formerSpellings[entry.key]);
  if (isTooOld)
    return makeFileError(path,
                         "the module is too old: it is from before IREE " + releases.front()->key,
                         "compile the model again with a later release");
  return module;
}

model::diagnostics Module::diagnoseMissingCode() const {
  model::diagnostics errors;
  for (const Device &device : devices)
    for (const Variant &variant : device.variants)
      if (!variant.hasCode)
        errors.add(
            {{},
             "IREE has omitted the " + variant.format + " code of the device " +
                 quote(device.name) +
                 (variant.profileName.empty() ? "" : ", for " + quote(variant.profileName))});
  return errors;
}

/// Returns a device of `kind` with `members`, or the member itself if there is only one.
static ImportedDevice groupDevices(model::device::kind kind, std::vector<ImportedDevice> members) {
  return members.size() == 1 ? members[0]
                             : ImportedDevice{.kind = kind, .members = std::move(members)};
}

std::vector<NamedImportedDevice> Module::getImportedDevices() const {
  std::vector<NamedImportedDevice> imported;
  for (const Device &device : devices) {
    std::map<size_t, std::vector<ImportedDevice>> membersByAlternative;
    for (const Variant &variant : device.variants)
      if (variant.hasCode)
        membersByAlternative[variant.alternativeIndex]
            .emplace_back(variant.target)
            .set("executable.format", variant.format);
    std::vector<ImportedDevice> alternatives;
    alternatives.reserve(membersByAlternative.size());
    for (auto &[index, members] : membersByAlternative)
      alternatives.push_back(groupDevices(model::device::kind::bundle, std::move(members)));
    if (!alternatives.empty())
      imported.push_back(
          {device.name, groupDevices(model::device::kind::select, std::move(alternatives))});
  }
  return imported;
}

Versions Module::getVersions() const {
  Versions versions = container.versions;
  for (const Binary &binary : binaries)
    versions.insert(binary.versions.begin(), binary.versions.end());
  return versions;
}

std::vector<std::string> Module::getRuntimes(model::library &profiles) const {
  const model::value &table = profiles.get_release_history(model::runtime_releases).versions;
  // The module may also depend on the user's own modules, which no release lists.
  Versions required = getRequiredVersions(*this);
  std::erase_if(required, [&](const auto &version) {
    return none_of(table.entries(), [&](const model::value &release) {
      return static_cast<bool>(release[version.first]);
    });
  });
  std::vector<std::string> releases;
  for (const model::value *release : table.get_entries_in_source_order())
    if (all_of(required, [&](const auto &version) {
          return (*release)[version.first] == model::make_value(version.second);
        }))
      releases.push_back(release->key);
  return releases;
}

std::string describeRuntimes(const std::vector<std::string> &releases) {
  if (releases.empty())
    return "a release of IREE that halcfg does not know";
  return "IREE " + releases.front() + (releases.size() == 1 ? "" : " to " + releases.back());
}

bool isModulePath(const std::string &name, model::library &profiles) {
  const bool looksLikePath =
      StringRef(name).ends_with_insensitive(".vmfb") || StringRef(name).contains('/');
  return (looksLikePath || sys::fs::is_regular_file(name)) &&
         !profiles.find(model::definition::kind::device, name);
}

} // namespace mlir::halcfg
