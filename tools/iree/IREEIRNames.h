// Everything in IREE's IR that `compile` relies on, for IREE 3.7 to 3.14. IREE guarantees none of
// it, so each rewrite first verifies that the module has this form, and fails if it does not.

#ifndef HALCFG_TOOLS_IREE_IREEIRNAMES_H
#define HALCFG_TOOLS_IREE_IREEIRNAMES_H

#include "tools/support/Result.h"

namespace mlir::halcfg::iree {

using Name = llvm::StringLiteral;

// In the input, IREE names an unnamed device with this prefix and the device's index. A function
// may have a preprocessing pipeline of its own.
inline constexpr Name kUnnamedDevicePrefix = "__device_";
inline constexpr Name kDeviceTypeSuffix = " : !hal.device";
inline constexpr Name kPreprocessingPipeline = "preprocessing_pipeline";
inline constexpr Name kExecutableObject = "executable.object";

// The attributes and operations through which a module can refer to a file, directly or in a pass
// option. Bytecode spells these names as text does.
inline constexpr Name kFileReferences[] = {kExecutableObject, kPreprocessingPipeline,
                                           "pass_pipeline", "apply_registered_pass",
                                           "deserialize_module"};

// IREE has no flag for a topology, but runs a transform script after it has assigned the devices.
// This is a format string for `llvm::formatv`, whose argument is the topology attribute.
inline constexpr char kTopologyScript[] = R"(
module attributes {{transform.with_named_sequence} {{
  transform.named_sequence @__transform_main(%module: !transform.any_op {{transform.readonly}) {{
    %links = transform.param.constant {0} -> !transform.any_param
    transform.annotate %module "stream.topology" = %links : !transform.any_op, !transform.any_param
    transform.yield
  }
}
)";

// This pass lowers StableHLO to signless integers.
inline constexpr Name kStableHLOLoweringPass = "iree-stablehlo-to-iree-input";

// After `Phase::ExecutableSources`, each kernel is in an executable, once per variant. A variant's
// `target` is the `#hal.executable.target` that IREE was given, whatever its format.
inline constexpr Name kExecutable = "hal.executable";
inline constexpr Name kVariant = "hal.executable.variant";
inline constexpr Name kTarget = "target";
inline constexpr Name kTargetPrefix = "executable.target<";
inline constexpr Name kSymbolName = "sym_name";

// A kernel gets each buffer from a binding, of the type `dispatch.tensor<readonly:tensor<4xi8>>`.
// The type of tiled data lists a layout for each executable of the device, as
// `#iree_encoding.layout<[#a_resolver<configuration = ...>, ...]>`. The alternatives of a select
// are listed from last to first, and executables with the identity resolver or none share one item.
inline constexpr Name kBinding = "hal.interface.binding.subspan";
inline constexpr Name kBindingType = "dispatch.tensor<";
inline constexpr Name kReadOnly = "readonly:";
inline constexpr Name kWriteOnly = "writeonly:";
inline constexpr Name kReadWrite = "readwrite:";
inline constexpr Name kLayouts = "#iree_encoding.layout";
inline constexpr Name kLayoutListStart = "#iree_encoding.layout<[";
inline constexpr Name kResolvedLayout = "_resolver<configuration";
inline constexpr Name kIdentityResolver = "identity_resolver";

// From `Phase::ExecutableConfigurations` on, a kernel states its workgroup size.
inline constexpr Name kTranslationInfo = "translation_info";
inline constexpr Name kWorkgroupSize = "workgroup_size = [";

// In `Phase::ExecutableTargets`, SPIR-V code generation runs these passes on each variant. IREE
// rejects a flag that names an unknown pass. It dumps a variant's IR into a directory whose name is
// a prefix and the executable's name.
inline constexpr Name kSPIRVDistributionPass = "iree-spirv-tile-and-distribute";
inline constexpr Name kSPIRVConversionPass = "iree-convert-to-spirv";
inline constexpr Name kSPIRVVersionPass = "iree-spirv-trim-executable-target-env";
inline constexpr Name kDumpDirectoryPrefix = "hal_executable_";

// After bufferization, the buffers of a kernel are memrefs in these memory spaces.
inline constexpr Name kMemorySpaces[] = {"#hal.descriptor_type<", "#gpu.address_space<"};

// A named `linalg` operation has its indexing maps as a property or as an attribute. IREE's own
// structured operations, such as sort and scatter, are in a separate dialect.
inline constexpr Name kIndexingMaps = "indexing_maps";
inline constexpr Name kMemoizedMaps = "linalg.memoized_indexing_maps";
inline constexpr Name kIteratorTypes = "iterator_types";
inline constexpr Name kLinalgExtensionDialect = "iree_linalg_ext";

// After the last pass, a shader states its version and capabilities, in the same syntax as the
// target environment. If its pipeline requires a subgroup size, its function has an attribute.
inline constexpr Name kShader = "spirv.module";
inline constexpr Name kTargetEnvironment = "#spirv.target_env<";
inline constexpr Name kSPIRVVersion = "#spirv.vce<v1.";
inline constexpr Name kSubgroupCapability = "GroupNonUniform";
inline constexpr Name kRequiredSubgroupSize = "#spirv.entry_point_abi<subgroup_size";

// After `Phase::HAL`, each variant is a binary with a `format`. To find a device, to load a binary
// and to dispatch, the module queries a device for each format, in the order of the formats' names.
// The device comes either from the device search or from its global.
inline constexpr Name kBinary = "hal.executable.binary";
inline constexpr Name kFormat = "format";
inline constexpr Name kDeviceSearch = "hal.devices.get";
inline constexpr Name kGlobalLoad = "util.global.load";
inline constexpr Name kGlobal = "global";

// `%isKnown, %value = query(%device)`, with a category, a key and a default value.
inline constexpr Name kQuery = "hal.device.query";
inline constexpr Name kQueryCategory = "category";
inline constexpr Name kQueryKey = "key";
inline constexpr Name kQueryDefault = "default_value";
inline constexpr Name kFormatCategory = "hal.executable.format";
inline constexpr Name kCPUCategory = "hal.cpu";
// The runtime reports this feature for every AArch64 CPU, on each system where it can read
// features.
inline constexpr Name kUniversalArmFeature = "fp-armv8";

// `%executable = load(%device, %queues)`, where `executable_target` names the binary.
inline constexpr Name kLoad = "hal.executable.create";
inline constexpr Name kLoadedBinary = "executable_target";

// halcfg inserts these operations. IREE itself rejects the module if it no longer defines them.
inline constexpr Name kStatusCheck = "util.status.check_ok";
inline constexpr Name kStatusMessage = "message";
inline constexpr Name kNull = "util.null";
inline constexpr Name kEquals = "util.cmp.eq";

/// Returns the error for IR that differs from the above in the way that `difference` describes.
inline model::diagnostic makeFormError(const llvm::Twine &difference) {
  return makeError("IREE's intermediate form is not as halcfg expects: " + difference +
                   "\nhint: halcfg is tested with IREE 3.7 to 3.14");
}

} // namespace mlir::halcfg::iree

#endif // HALCFG_TOOLS_IREE_IREEIRNAMES_H
