#include "tools/compile/plan/CompilePlan.h"

#include "tools/iree/FlagNames.h"
#include "tools/iree/IREEIRNames.h"
#include "tools/iree/Phase.h"

#include "halcfg/flags.hpp"
#include "halcfg/impl/emit/arguments.hpp"
#include "halcfg/impl/plan/type_options.hpp"
#include "halcfg/impl/plan/unsound_passes.hpp"
#include "halcfg/impl/resolve/cpu/static_object.hpp"
#include "halcfg/impl/support/element_types.hpp"
#include "halcfg/to_mlir.hpp"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace mlir::halcfg {

/// Whether `text` may have an unsigned integer type, or `i1` if `includesBooleans`.
static bool mayHaveUnsignedType(StringRef text, bool includesBooleans) {
  // Weights are hexadecimal, so the search for an `i` skips them quickly.
  for (size_t index = text.find('i', 1); index != StringRef::npos;
       index = text.find('i', index + 1)) {
    const StringRef width = text.substr(index + 1).take_while(isDigit);
    if ((text[index - 1] == 'u' && !width.empty()) || (includesBooleans && width == "1"))
      return true;
  }
  return false;
}

/// Whether `text` may have a `linalg.generic` with a reduction loop and a `linalg.index`.
static bool mayHaveIndexedReduction(StringRef text) {
  return any_of(drop_begin(split(text, "linalg.generic")), [](StringRef rest) {
    const StringRef operation = rest.split("linalg.yield").first;
    // The iterator types may be in an attribute alias.
    return operation.contains("linalg.index") &&
           (operation.contains("reduction") || !operation.contains("parallel"));
  });
}

ModuleTypes findModuleTypes(StringRef text) {
  // Unlike StringRef, std::string_view searches with memchr, which skips hexadecimal weights.
  const std::string_view view = text;
  const bool hasStableHLO = view.contains("hlo.");
  return {model::find_capabilities(text),
          hasStableHLO,
          hasStableHLO &&
              (mayHaveUnsignedType(text, /*includesBooleans=*/true) || text.contains("bool_v1")),
          mayHaveUnsignedType(text, /*includesBooleans=*/false) && view.contains("!torch."),
          text.contains("cast_unsigned"),
          view.contains("linalg.index") && mayHaveIndexedReduction(text)};
}

model::device CompilePlan::lowerDevice(const model::device &device) const {
  return staticObject.empty() ? variants.apply(device)
                              : with_static_object(variants.apply(device), staticObject);
}

static bool usesBackend(const model::program &program, model::backend_family family) {
  return any_of(get_leaf_devices(get_devices(program)), [&](const model::device *leaf) {
    return model::get_backend_family(leaf->get_executable().get_backend_name()) == family;
  });
}

static bool hasSeveralExecutables(const model::device *device) {
  return model::get_leaf_devices({device}).size() > 1;
}

// Arguments.

/// Returns the flags with which IREE keeps a module's f64 values, or fails for a device that lacks
/// the type. A module without f64 keeps IREE's demotion, which then applies only to the f64 that
/// IREE's frontends introduce. For VMVX, the flags also check 8-bit and 16-bit arithmetic.
static Arguments getTypeFlags(const PlanInputs &inputs) {
  using enum model::type_capability;
  model::type_capabilities capabilities = inputs.types.capabilities;
  // Without demotion, even a module without f64 values has f64 constants.
  if (!inputs.program.options["input-demote-f64-to-f32"].as<bool>().value_or(true))
    capabilities.push_back(fp64);
  // The SPIR-V inspection covers the narrow types of that backend.
  if (!usesBackend(inputs.program, model::backend_family::vmvx))
    std::erase_if(capabilities,
                  [](model::type_capability capability) { return capability != fp64; });

  model::value options = get_type_options(inputs.program, capabilities);
  if (options[model::preprocessor_option])
    set_at(options, model::preprocessor_option,
           inputs.preprocessorCommand + " --allow-spirv-types");
  // The user's arguments take precedence, but IREE runs every preprocessor that it is given.
  Arguments flags = to_flags(options);
  flags.removeIf([&](StringRef name) {
    return !name.ends_with(model::preprocessor_option) && inputs.arguments.find(name);
  });
  return flags;
}

/// Returns a plan without steps, whose arguments are the user's, followed by the program's
/// `options` and the flags for the module's types.
static CompilePlan createBasePlan(const PlanInputs &inputs, const model::value &options) {
  const model::iree_release release = inputs.knownOptions.release->release;
  Arguments arguments = inputs.arguments.renameForRelease(release, inputs.knownOptions);
  arguments.addDefaults(
      Arguments(to_flags(options)).renameForRelease(release, inputs.knownOptions));
  // IREE would print the whole function that contains an error.
  arguments.addDefaults({"--mlir-print-op-on-diagnostic=false"});
  // Older releases drop the cast of a product when they fuse a transpose into it.
  if (inputs.types.hasUnsignedLinalgCast && release < model::iree_release{3, 14})
    arguments.append({"--iree-global-opt-propagate-transposes=false"});
  arguments.append(getTypeFlags(inputs));
  return {.arguments = std::move(arguments), .staticObject = inputs.staticObject};
}

// Devices.

/// Assigns the devices of the program to a module that has none.
static Result<> assignDevices(const PlanInputs &inputs, CompilePlan &plan) {
  model::program program = inputs.program;
  for (model::program::named_device &entry : program.devices)
    entry.device = plan.lowerDevice(entry.device);
  const Arguments flags = get_device_flags(program);
  // The flag would override the module's own default device.
  plan.arguments.addDefaults(
      inputs.deviceIndex.defaultDevice.empty() ? flags : flags.without({iree::kDefaultDeviceFlag}));
  if (program.links.empty())
    return {};
  if (plan.arguments.find(iree::kTransformSpecFlag))
    return makeError("cannot pass --" + Twine(iree::kTransformSpecFlag) +
                     ": halcfg uses that flag for the machine's links");
  plan.steps.emplace_back(
      step::AttachTopology{formatv(iree::kTopologyScript, to_mlir(program.links))});
  return {};
}

/// Whether a backend's rule has overridden a value of `leaf`, or IREE would misread one.
static bool needsCorrection(const model::device &leaf) {
  bool result = false;
  for_each_leaf(
      leaf.get_executable_table(), {}, [&](const std::string &path, const model::value &value) {
        result |=
            value.derived_by == model::derivation::backend_rule ||
            (!value.derived_by && value == leaf.backend->executable.get_entry_schema(path).omitted);
      });
  return result;
}

/// Returns an edit for each `#hal.device.target` of the module that would be wrong as written.
static Result<std::vector<TextEdit>> getTargetEdits(const PlanInputs &inputs,
                                                    const CompilePlan &plan) {
  std::vector<TextEdit> edits;
  DenseSet<const char *> editedPositions;
  for (const auto &[text, device, errors] : inputs.explicitTargets) {
    const model::device lowered = plan.lowerDevice(device);
    const auto originalLeaves = model::get_leaf_devices({&device});
    const auto isUnchanged = [&](const model::device *leaf) {
      return !needsCorrection(*leaf) && any_of(originalLeaves, [&](const model::device *original) {
        return is_same_code(*original, *leaf);
      });
    };
    if (all_of(model::get_leaf_devices({&lowered}), isUnchanged) ||
        !editedPositions.insert(text.begin()).second)
      continue;
    if (!errors.empty())
      return model::diagnostic{inputs.source.advanceTo(text.begin()).toDiagnosticLocation(),
                               "cannot add load conditions to this target: " + errors[0].message,
                               "correct it, or replace it with the alias of a profile"};
    // The edit preserves the type that may follow `text`, and the module's line numbers.
    const std::string attribute = to_mlir(lowered);
    StringRef untypedAttribute = attribute;
    untypedAttribute.consume_back(iree::kDeviceTypeSuffix);
    edits.push_back({text, untypedAttribute.str() + std::string(text.count('\n'), '\n')});
  }
  return edits;
}

/// Returns the edits that make the default device and each promised device public. IREE deletes
/// unused private globals before it looks those names up.
static std::vector<TextEdit> getVisibilityEdits(const ModuleDeviceIndex &index,
                                                const Arguments &arguments) {
  StringSet<> names{Lexer::getName(index.defaultDevice),
                    arguments.find(iree::kDefaultDeviceFlag).value_or("")};
  for (const StringRef promise : index.promises)
    names.insert(Lexer::getName(promise));
  std::vector<TextEdit> edits;
  for (const ModuleDeviceIndex::Device &device : index.devices)
    if (const StringRef token = device.privateToken; !token.empty() && names.contains(device.name))
      edits.push_back({token, Lexer::isString(token) ? R"("public" )" : "public "});
  return edits;
}

/// Selects the variants for kernels that need `capabilities`, and passes them to IREE: as flags, or
/// in place of the module's own devices.
static Result<> planDevices(const PlanInputs &inputs, const model::type_capabilities &capabilities,
                            CompilePlan &plan) {
  ASSIGN_OR_RETURN(plan.variants, model::variant_plan::create(inputs.program, capabilities));
  const ModuleDeviceIndex &index = inputs.deviceIndex;
  if (index.devices.empty())
    RETURN_IF_ERROR(assignDevices(inputs, plan));
  else if (index.targets.empty() && index.defaultDevice.empty() && index.defaultAffinity.empty())
    // IREE never makes a global the default device by itself.
    plan.arguments.addDefaults(
        {formatv("--{0}={1}", iree::kDefaultDeviceFlag, index.devices[0].name).str()});

  ASSIGN_OR_RETURN(std::vector<TextEdit> edits, getTargetEdits(inputs, plan));
  append_range(edits, getVisibilityEdits(index, plan.arguments));
  std::ranges::sort(edits, {}, [](const TextEdit &edit) { return edit.range.data(); });
  if (!edits.empty() || index.hasAliases)
    plan.steps.emplace_back(step::EditSource{std::move(edits)});
  return {};
}

// Data tiling.

static bool tilesWithMixedLayouts(const model::program &program, const model::value &options) {
  return enables_data_tiling(options) && may_mix_layouts(program);
}

/// Whether two devices of `program` may load different variants, and so expect different layouts of
/// one tensor. CPU devices with the same code always load the same variant.
static bool mayLoadDifferentVariants(const model::program &program) {
  const auto mayDiffer = [](const model::device *first, const model::device *second) {
    return second->get_id() != "local" || !DeviceReader::haveSameCode(*first, *second);
  };
  const auto fatDevices = filter_to_vector(get_devices(program), hasSeveralExecutables);
  return std::ranges::adjacent_find(fatDevices, mayDiffer) != fatDevices.end();
}

/// Adjusts the arguments for devices that tile data differently. Data tiling is disabled if such
/// devices may share a tensor.
static void planMixedLayouts(const model::program &program, const KernelAnalysis &analysis,
                             CompilePlan &plan) {
  if (!analysis.sharesLayouts && !mayLoadDifferentVariants(program)) {
    // IREE copies a kernel for each layout, and then cannot link the copies of one variant.
    plan.arguments.addDefaults({"--iree-hal-link-executables=false"});
    return;
  }
  plan.arguments.removeIf([](StringRef name) { return name.ends_with("data-tiling"); });
  if (!program.options["opt-const-expr-hoisting"])
    plan.arguments = plan.arguments.without({"iree-opt-const-expr-hoisting"});
  plan.warnings.push_back(
      formatv("compiling without data tiling, since devices with different layouts {0} a tensor",
              analysis.sharesLayouts ? "share" : "may share"));
}

/// Returns the lowered devices whose variants each need their own layout of tiled data.
static std::vector<model::device> getTiledFatDevices(const PlanInputs &inputs,
                                                     const CompilePlan &plan) {
  std::vector<model::device> devices;
  if (enables_data_tiling(plan.arguments.getOptions(inputs.knownOptions)))
    for (const model::device *device : get_devices(inputs.program))
      if (hasSeveralExecutables(device))
        devices.push_back(plan.lowerDevice(*device));
  return devices;
}

// Plans.

/// Adds the checks for what IREE's frontends and preprocessing passes may miscompile, unless the
/// input is already past them.
static void planFrontendChecks(const ModuleTypes &types, const model::value &options,
                               CompilePlan &plan) {
  const Phase inputPhase = getInputPhase(plan.arguments);
  if (inputPhase < Phase::Input) {
    if (types.hasStableHLO)
      plan.steps.emplace_back(step::VerifyQuantizedTypes());
    if (types.hasUnsignedStableHLO)
      plan.steps.emplace_back(step::RepairStableHLOProducts());
    if (types.hasUnsignedTorch)
      plan.steps.emplace_back(step::VerifyTorchProducts());
  }
  const StringRef pipeline = plan.arguments.find(iree::kPassPipelineFlag).value_or("");
  if (inputPhase < Phase::Preprocessing &&
      any_of(model::split_pipeline_words(pipeline), model::find_unsound_pass))
    plan.steps.emplace_back(step::VerifyPassAssumptions{options[model::pipeline_option].where});
}

Result<std::optional<CompilePlan>> planKernelAnalysis(const PlanInputs &inputs) {
  ASSIGN_OR_RETURN(const model::value options, resolve_compile_options(inputs.program));
  if (getInputPhase(inputs.arguments) >= Phase::ExecutableSources ||
      (!tilesWithMixedLayouts(inputs.program, options) && !inputs.types.hasIndexedReduction &&
       !model::variant_plan::depends_on_capabilities(inputs.program)))
    return std::optional<CompilePlan>();
  CompilePlan plan = createBasePlan(inputs, options);
  RETURN_IF_ERROR(planDevices(inputs, /*capabilities=*/{}, plan));
  return std::optional(std::move(plan));
}

Result<CompilePlan> planCompilation(const PlanInputs &inputs, const KernelAnalysis &analysis) {
  const model::program &program = inputs.program;
  ASSIGN_OR_RETURN(const model::value options, resolve_compile_options(program));
  CompilePlan plan = createBasePlan(inputs, options);
  if (tilesWithMixedLayouts(program, options))
    planMixedLayouts(program, analysis, plan);
  RETURN_IF_ERROR(planDevices(inputs, analysis.capabilities, plan));
  planFrontendChecks(inputs.types, options, plan);

  const Phase outputPhase = getOutputPhase(plan.arguments);
  const bool hasVariants = !plan.variants.entries().empty();
  std::vector<model::device> tiledDevices = getTiledFatDevices(inputs, plan);
  if (outputPhase < Phase::VM && (hasVariants || !tiledDevices.empty()))
    return makeError("a module that tests its device at load is complete only from "
                     "--compile-to=vm on");
  if (!tiledDevices.empty())
    plan.steps.emplace_back(step::SeparateLayouts{std::move(tiledDevices)});

  plan.inspectsSPIRV =
      outputPhase >= Phase::ExecutableSources && usesBackend(program, model::backend_family::spirv);
  // An inline execution model has no device to query.
  const bool checksCPU = !plan.variants.get_cpu_requirements().empty() &&
                         !program.options["execution-model"].text.starts_with("inline") &&
                         getInputPhase(plan.arguments) < Phase::HAL;
  plan.addsLoadConditions = hasVariants || checksCPU;
  return plan;
}

} // namespace mlir::halcfg
