#include "tools/vmfb/Requirements.h"

#include "tools/support/Result.h"
#include "tools/vmfb/ShaderRequirements.h"

#include "halcfg/impl/resolve/gpu/view.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace mlir::halcfg {

using Variant = Module::Variant;
using Kind = model::device::kind;
using ObstacleKind = model::obstacle::kind;

/// Returns `declared` without the load conditions that `module` does not evaluate for `variant`.
static std::shared_ptr<const model::backend>
filterLoadConditions(const model::backend &declared, const Module &module, const Variant &variant) {
  auto backend = std::make_shared<model::backend>(declared);
  model::load_queries &gpu = backend->at_load;
  const bool hasConditions = !variant.profileName.empty();
  for (model::architecture &arch : backend->architectures) {
    if (!hasConditions || !module.container.hasText("hal.cpu"))
      arch.at_load.reset();
    if (arch.at_load)
      std::erase_if(arch.at_load->features,
                    [&](const auto &test) { return !module.container.hasText(test.first); });
  }
  if (gpu.subgroup_size && !module.container.hasText(gpu.subgroup_size->key))
    gpu.subgroup_size.reset();
  if (!hasConditions) {
    gpu.limits.clear();
    gpu.version.reset();
  }
  return backend;
}

model::device toDevice(const Module &module, const Variant &variant, model::library &profiles) {
  model::device device = variant.toDevice(profiles);
  if (device.name.empty())
    device.name = module.path;
  device.backend = filterLoadConditions(*device.backend, module, variant);
  return device;
}

static KernelRequirements mergeKernelRequirements(const Variant &variant) {
  KernelRequirements requirements;
  for (const Binary *binary : variant.binaries)
    requirements.add(binary->requirements.value_or(KernelRequirements()));
  return requirements;
}

/// Returns `variant` as a device with only the requirements that its binaries show.
static model::device toRequiredDevice(const Module &module, const Variant &variant,
                                      model::library &profiles) {
  model::device device = toDevice(module, variant, profiles);
  model::value gpu = device.get_executable_table()["gpu"];
  if (!gpu || variant.binaries.empty())
    return device;
  const KernelRequirements requirements = mergeKernelRequirements(variant);
  const Binary &first = *variant.binaries[0];
  if (first.backend == "vulkan-spirv") {
    // Load conditions follow the target, regardless of what the code uses.
    if (variant.profileName.empty())
      narrowToShaders(gpu, requirements, device.backend->at_load.subgroup_size.has_value());
    else
      return normalizeForShaders(device, /*addsRequirableSizes=*/false);
  } else if (!first.architecture.empty()) {
    // The architecture implies the rest.
    gpu.set("wgp", {});
    if (first.requirements)
      model::set_at(gpu, "wgp.max_workgroup_memory_bytes", requirements.workgroupBytes);
  }
  model::set_at(device.table, "executable.gpu", gpu);
  return device;
}

/// Builds a device from the variants of `moduleDevice` that have code and can be selected, each
/// mapped by `convert`. Returns std::nullopt if there are none.
static std::optional<model::device>
assembleDevice(const Module &module, const Module::Device &moduleDevice,
               function_ref<model::device(const Variant &)> convert) {
  std::map<size_t, model::device::member_list> membersByAlternative;
  StringSet<> unconditionalFormats;
  for (const Variant &variant : moduleDevice.variants)
    // Without load conditions, IREE selects the first variant of a format.
    if (variant.hasCode &&
        (!variant.profileName.empty() ||
         unconditionalFormats.insert(variant.target.table["id"].text + ' ' + variant.format)
             .second))
      membersByAlternative[variant.alternativeIndex].push_back(
          std::make_shared<model::device>(convert(variant)));
  model::device::member_list alternatives;
  for (const auto &[index, members] : membersByAlternative) {
    const bool isBundle =
        members.size() > 1 || (membersByAlternative.size() == 1 && members[0]->name != module.path);
    alternatives.push_back(isBundle ? std::make_shared<model::device>(
                                          make_composite_device(Kind::bundle, module.path, members))
                                    : members[0]);
  }
  if (alternatives.size() > 1)
    return make_composite_device(Kind::select, module.path, alternatives);
  return alternatives.empty() ? std::nullopt : std::optional(*alternatives[0]);
}

Result<model::device> getOnlyDevice(const Module &module, model::library &profiles) {
  const auto convert = [&](const Variant &variant) { return toDevice(module, variant, profiles); };
  const std::optional<model::device> device =
      module.devices.size() == 1 ? assembleDevice(module, module.devices[0], convert)
                                 : std::nullopt;
  if (!device)
    return makeFileError(module.path,
                         module.devices.size() > 1 ? "this module has several devices"
                                                   : "this module does not describe its device",
                         module.devices.size() > 1 ? "`halcfg import` writes a profile of each"
                                                   : "");
  return *device;
}

/// Checks a module that describes no device, by the headers of its binaries alone.
static model::fit checkBinaries(const Module &module, const model::program &host) {
  const Versions versions = module.getVersions();
  model::fit result;
  if (module.binaries.empty() && !versions.contains("hal") && !versions.contains("hal_loader"))
    return result; // All of it is bytecode.
  for (const model::device *executable : get_leaf_devices(get_devices(host))) {
    const std::string cpu = get_architecture_name(*executable);
    const auto mayRun = [&](const Binary &binary) {
      return binary.backend != "llvm-cpu" || binary.architecture.empty() ||
             binary.architecture == cpu;
    };
    if (module.binaries.empty() || any_of(module.binaries, mayRun))
      return {{{ObstacleKind::target, "the module does not say what its code needs", false}}};
    result.obstacles.push_back(
        {ObstacleKind::architecture, module.path + " needs " + module.binaries[0].architecture +
                                         ", which " + executable->name + " is not"});
  }
  return result;
}

/// Returns the release selected in `profiles`, or else the newest whose runtime may load `module`.
static std::optional<model::iree_release> findRuntime(const Module &module,
                                                      model::library &profiles) {
  if (profiles.has_release())
    return profiles.release().release;
  const std::vector<std::string> runtimes = module.getRuntimes(profiles);
  return runtimes.empty() ? std::nullopt : model::iree_release::parse(runtimes.back());
}

/// Returns why the runtime cannot load `variant` on any hardware; empty if it can.
static std::string explainUnloadable(const Module &module, const Variant &variant,
                                     model::library &profiles) {
  const std::optional<model::iree_release> runtime = findRuntime(module, profiles);
  const model::device device = toDevice(module, variant, profiles);
  const std::string &id = device.get_id();
  // Each AMD driver verifies the schema of its own container. Only amdgpu takes a raw HSACO too.
  constexpr model::iree_release kFirstWithRawHSACO{3, 12};
  const bool takesRawHSACO =
      id == "amdgpu" && runtime.value_or(kFirstWithRawHSACO) >= kFirstWithRawHSACO;
  if (!variant.binaries.empty() && none_of(variant.binaries, [&](const Binary *binary) {
        return is_contained({StringRef(), StringRef(id)}, binary->containerType) ||
               (takesRawHSACO && binary->containerType == "hsaco");
      }))
    return formatv("the {0} driver does not load --iree-rocm-container-type={1}", id,
                   variant.binaries[0]->containerType);

  const model::strings features = device.get_executable().get_cpu().features.get_texts();
  for (const model::release_change &change :
       profiles.get_release_history(device.backend->name).untested)
    for (const std::string &feature : change.items.get_texts())
      if (runtime && change.covers(*runtime) && !variant.profileName.empty() &&
          is_contained(features, '+' + feature) && module.container.hasText(feature))
        return formatv("the module tests for {0}, which the runtime of IREE {1} never reports",
                       feature, to_string(*runtime));
  return {};
}

static model::fit checkVariantsInOrder(const Module &module, Module::Device moduleDevice,
                                       model::program host, bool isMachine,
                                       model::library &profiles) {
  if (moduleDevice.variants.empty())
    return {{{ObstacleKind::target, "the module does not describe its device " + moduleDevice.name,
              false}}};
  std::string reason = "the module has none for its device " + moduleDevice.name;
  bool needsDefaultSize = false;
  for (Variant &variant : moduleDevice.variants) {
    if (const std::string loadError = explainUnloadable(module, variant, profiles);
        !loadError.empty()) {
      variant.hasCode = false;
      reason = loadError;
    }
    needsDefaultSize |= assumesDefaultSubgroupSize(mergeKernelRequirements(variant)) ||
                        toDevice(module, variant, profiles).backend->at_load.subgroup_size;
  }
  const std::optional<model::device> code =
      assembleDevice(module, moduleDevice, [&](const Variant &variant) {
        return toRequiredDevice(module, variant, profiles);
      });
  if (!code)
    return {{{ObstacleKind::code, reason}}};
  for (model::program::named_device &entry : host.devices)
    entry.device = normalizeForShaders(entry.device, !needsDefaultSize);
  model::fit result = isMachine ? fits(*code, host) : fits(*code, host.devices[0].device);
  if (!moduleDevice.hasKernels)
    std::erase_if(result.obstacles, [](const model::obstacle &obstacle) {
      return !is_contained(
          {ObstacleKind::runtime_device, ObstacleKind::architecture, ObstacleKind::driver},
          obstacle.type);
    });
  for (model::obstacle &obstacle : result.obstacles) {
    // The workgroup count is known only when the module runs.
    obstacle.is_certain &= !obstacle.path.ends_with("max_workgroup_counts");
    if (obstacle.type == ObstacleKind::cpu_features) {
      obstacle.type = ObstacleKind::field;
      obstacle.path = model::cpu_key::features;
    }
  }
  const auto isMachineCode = [](const Binary &binary) {
    return binary.backend == "cuda" && binary.architecture.empty();
  };
  if (result && code->get_id() == "cuda" && any_of(module.binaries, isMachineCode))
    result.obstacles.push_back(
        {ObstacleKind::code, "it is machine code for one kind of NVIDIA GPU, not PTX", false});
  return result;
}

/// If two alternatives of a select have one format, stock IREE gives both the code of one, and the
/// module does not record which. So the verdict must be the same in both orders.
static model::fit checkDevice(const Module &module, const Module::Device &moduleDevice,
                              const model::program &host, bool isMachine,
                              model::library &profiles) {
  model::fit result = checkVariantsInOrder(module, moduleDevice, host, isMachine, profiles);
  if (moduleDevice.variants.empty() || moduleDevice.variants.back().alternativeIndex == 0)
    return result;
  Module::Device reversed{moduleDevice.name, {}, moduleDevice.hasKernels};
  for (size_t alternativeIndex = moduleDevice.variants.back().alternativeIndex + 1;
       alternativeIndex-- > 0;)
    copy_if(moduleDevice.variants, std::back_inserter(reversed.variants),
            [&](const Variant &variant) { return variant.alternativeIndex == alternativeIndex; });
  if (checkVariantsInOrder(module, reversed, host, isMachine, profiles).verdict() ==
      result.verdict())
    return result;
  return {{{ObstacleKind::code,
            "two choices of its select share a format, and only one of them fits", false}}};
}

/// Returns the variants that a device may load when it queries `executable` for the format of
/// `variant`: the one without a number after its name in the archive, or all if there are no names.
static std::vector<const Variant *> findLoadedVariants(const Module &module, const Variant &variant,
                                                       StringRef executable) {
  const std::string prefix = executable.str() + '_' + sanitizeIdentifier(variant.format) + '.';
  std::vector<const Variant *> candidates, unnumbered;
  for (const Module::Device &device : module.devices) {
    for (const Variant &other : device.variants) {
      if (other.format != variant.format || !other.conflictingExecutables.contains(executable))
        continue;
      candidates.push_back(&other);
      if (any_of(other.binaries,
                 [&](const Binary *binary) { return binary->segment.name.starts_with(prefix); }))
        unnumbered.push_back(&other);
    }
  }
  return unnumbered.empty() ? candidates : unnumbered;
}

/// Stock IREE loads the first variant of a format, even if it was compiled for another device.
/// Returns the obstacles to running such code instead of the variant at `index` of `moduleDevice`.
static model::fit checkCrossDeviceCode(const Module &module, const Module::Device &moduleDevice,
                                       size_t index, const model::program &host,
                                       model::library &profiles) {
  const Variant &variant = moduleDevice.variants[index];
  std::map<const Variant *, model::fit> fitCache;
  model::fit result;
  for (const StringRef executable : variant.conflictingExecutables) {
    const std::vector<const Variant *> candidates = findLoadedVariants(module, variant, executable);
    model::fit executableFit;
    bool isCertain = true;
    for (const Variant *candidate : candidates) {
      if (!fitCache.contains(candidate)) {
        Module::Device replaced = moduleDevice;
        replaced.variants[index] = *candidate;
        replaced.variants[index].alternativeIndex = variant.alternativeIndex;
        replaced.variants[index].target.table.set("config", variant.target.table["config"]);
        fitCache[candidate] = checkDevice(module, replaced, host, /*isMachine=*/true, profiles);
      }
      model::fit deviceFit = fitCache[candidate];
      // A linked executable has, in each variant, only the kernels of that variant's device.
      if (deviceFit && executable.contains("linked") &&
          candidate->target.table["executable"] != variant.target.table["executable"])
        deviceFit.obstacles.push_back(
            {ObstacleKind::code, "that code may lack this device's kernels", false});
      isCertain &= deviceFit.verdict() == model::fit::answer::no;
      if (!deviceFit)
        executableFit = deviceFit;
    }
    if (executableFit)
      continue;
    result.obstacles = {{ObstacleKind::code,
                         formatv("the device {0} {1} the {2} code of another device: {3}",
                                 moduleDevice.name, isCertain ? "loads" : "may load",
                                 variant.format, executableFit.obstacles[0].message),
                         isCertain}};
    if (isCertain)
      break;
  }
  return result;
}

model::fit fits(const Module &module, const model::program &host, bool isMachine,
                model::library &profiles) {
  model::fit result = module.devices.empty() ? checkBinaries(module, host) : model::fit();
  for (const Module::Device &device : module.devices) {
    const model::fit deviceFit =
        checkDevice(module, device, host, isMachine || module.devices.size() > 1, profiles);
    result.add(deviceFit);
    for (size_t index = 0;
         index < device.variants.size() && deviceFit.verdict() != model::fit::answer::no; ++index)
      result.add(checkCrossDeviceCode(module, device, index, host, profiles));
  }

  const std::vector<std::string> runtimes = module.getRuntimes(profiles);
  if (const std::string release =
          profiles.has_release() ? to_string(profiles.release().release) : "";
      !release.empty() && !is_contained(runtimes, release))
    result.obstacles.push_back(
        {ObstacleKind::runtime,
         "the module is for " + describeRuntimes(runtimes) + ", not " + release,
         is_contained(profiles.get_release_history(model::compiler_releases).known_releases,
                      release)});
  return result;
}

} // namespace mlir::halcfg
