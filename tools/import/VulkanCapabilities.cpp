// Translates Vulkan's features and properties to IREE's target.

#include "tools/import/VulkanCapabilities.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

namespace mlir::halcfg {
namespace {

using model::set_at;
using model::strings;

class Translator {
public:
  Translator(const VulkanCapabilities &vulkan, const model::backend &backend, ReaderContext context)
      : vulkan(vulkan), backend(backend), profiles(context.profiles), tables(context.tables.vulkan),
        wgpSchema(backend.executable.get_entry_schema("gpu").get_entry_schema("wgp")) {}

  ImportedDevice createDevice() && {
    const model::value knownGPU = findKnownGPU();
    for (const model::value &entry : knownGPU["wgp"].entries())
      if (wgpSchema.get_entry_schema(entry.key).fit == model::field_schema::fit_rule::tuning)
        wgp.set(entry.key, entry);
    set_at(wgp, "compute", getSupportedItems(tables.compute));
    set_at(wgp, "storage", getSupportedItems(tables.storage));
    // IREE emits dot products only for SPIR-V 1.6, whatever extensions the device has.
    set_at(wgp, "dot", vulkan.minorVersion >= 3 ? getSupportedItems(tables.dot) : strings());
    addLimits();
    addSubgroups();
    addMatrixIntrinsics(knownGPU);
    checkRuntimeRequirements();

    strings features{getSPIRVVersion(), "cap:Shader"};
    for (std::string &capability : getSupportedItems(tables.capabilities))
      if (llvm::is_contained(knownGPU["features"].get_texts(), capability))
        features.push_back(std::move(capability));
    if (!vulkan.name.empty())
      device.set("description", vulkan.name);
    device.set("id", "vulkan");
    device.set("executable.backend", backend.name);
    device.set("executable.gpu.arch", knownGPU ? knownGPU["arch"].text : "generic");
    device.set("executable.gpu.features", features);
    device.set("executable.gpu.wgp", wgp);
    device.set("executable.gpu.chip", knownGPU["chip"]);
    return std::move(device);
  }

private:
  /// Makes the shipped profile of this product or its family the device's parent, and returns its
  /// `gpu` table, which supplies the tuning keys. Returns an absent value if there is no profile.
  model::value findKnownGPU() {
    const std::optional<Product> product =
        findProductOrFamily(vulkan.name, "vulkan-", backend, profiles);
    if (!product)
      return {};
    device.parent = product->device.name;
    model::value gpu = product->device.get_executable_table()["gpu"];
    if (!product->isExact)
      gpu.set("chip", {});
    return gpu;
  }

  strings getSupportedItems(llvm::ArrayRef<VulkanTables::FeatureMapping> mappings) const {
    strings items;
    for (const auto &[item, feature] : mappings)
      if ((feature.empty() || vulkan.hasFeature(feature)) && !llvm::is_contained(items, item))
        items.push_back(item);
    return items;
  }

  /// Returns the scalar property `name`, or 0 if the profile omits it.
  int64_t getProperty(const char *name) const {
    const auto property = vulkan.properties.find(name);
    return property == vulkan.properties.end() ? 0 : property->second.front();
  }

  std::string getSPIRVVersion() const {
    if (vulkan.minorVersion >= 2)
      return vulkan.minorVersion == 2 ? "spirv:v1.5" : "spirv:v1.6";
    return vulkan.hasFeature("VK_KHR_spirv_1_4") ? "spirv:v1.4" : "spirv:v1.3";
  }

  void addLimits() {
    for (const VulkanTables::Limit &limit : tables.limits) {
      const model::field_schema &schema = wgpSchema.get_entry_schema(limit.key);
      const bool isReported = vulkan.properties.contains(limit.property);
      std::vector<int64_t> numbers =
          isReported ? vulkan.properties.at(limit.property) : limit.minimum;
      if (!isReported)
        device.notes.push_back(limit.property + " is not reported: this is Vulkan's minimum.");
      for (int64_t &number : numbers) // Vulkan's limits are unsigned, and IREE's are signed.
        number = std::min(number, schema.max);
      const model::value list = model::make_value(numbers);
      wgp.set(limit.key, schema.list ? list : list.items()[0]);
    }
  }

  void addSubgroups() {
    // IREE's kernels do not request a size, so they get the device's default.
    int64_t size = getProperty("subgroupSize");
    if (size == 0 && getProperty("minSubgroupSize") == getProperty("maxSubgroupSize"))
      size = getProperty("minSubgroupSize");

    // In a profile of requirements, the size is only a lower bound.
    const bool isSizeKnown = size > 1 && vulkan.isDeviceReport();
    const bool supportsCompute =
        !vulkan.hasFeature("subgroupSupportedStages") ||
        vulkan.hasFeature("subgroupSupportedStages:VK_SHADER_STAGE_COMPUTE_BIT");
    if (!isSizeKnown)
      device.notes.emplace_back("The subgroup size is not fixed: no subgroup operation is used.");
    constexpr int64_t kIREEDefaultSize = 64;
    set_at(wgp, "subgroup_size_choices", std::vector{isSizeKnown ? size : kIREEDefaultSize});
    // IREE fails to compile a softmax for a target that has shuffles but no arithmetic.
    const strings operations = getSupportedItems(tables.subgroup);
    const bool isUsable = isSizeKnown && supportsCompute && operations != strings{"shuffle"};
    set_at(wgp, "subgroup", isUsable ? operations : strings{});
  }

  /// Returns the `mma` of the profile for the architecture of `knownGPU`, if there is one. The
  /// GPU's Vulkan profile is the fallback, because it omits the intrinsics that some driver lacks.
  strings getHardwareIntrinsics(const model::value &knownGPU) const {
    const auto architecture = model::resolve(profiles, knownGPU["arch"].text);
    return (architecture ? architecture->get_executable_table()["gpu"] : knownGPU)
        .at("wgp.mma")
        .get_texts();
  }

  /// Adds the 16x16x16 f16 intrinsics of `knownGPU`, which need only the features tested here.
  /// Vulkan Profiles JSON omits the shapes of cooperative matrices.
  void addMatrixIntrinsics(const model::value &knownGPU) {
    if (!vulkan.hasFeature("cooperativeMatrix"))
      return;
    strings intrinsics;
    const auto knownSizes = knownGPU.at("wgp.subgroup_size_choices").items();
    if (vulkan.hasFeature("shaderFloat16") && vulkan.hasFeature("storageBuffer16BitAccess") &&
        !knownSizes.empty() &&
        llvm::is_contained(wgp["subgroup_size_choices"].items(), knownSizes.front()))
      for (const std::string &intrinsic : getHardwareIntrinsics(knownGPU))
        if (intrinsic.ends_with("_16x16x16_F16"))
          intrinsics.push_back(intrinsic);
    device.notes.push_back(
        "Cooperative matrices are reported without their shapes: " +
        (intrinsics.empty() ? "none is used."
                            : "mma has the 16x16x16 f16 ones of " + knownGPU["arch"].text + '.'));
    set_at(wgp, "mma", intrinsics);
  }

  void checkRuntimeRequirements() {
    strings missing;
    if (vulkan.minorVersion < 3)
      missing.emplace_back("Vulkan 1.3");
    for (const std::string &feature : tables.runtimeFeatures)
      if (!vulkan.hasFeature(feature))
        missing.push_back(feature);
    if (!missing.empty())
      device.warnings.push_back(
          (vulkan.isDeviceReport()
               ? "IREE compiles for this device, but its runtime refuses it for lack of "
               : "IREE's runtime needs more than this profile guarantees: ") +
          llvm::join(missing, ", "));
    device.set("driver.caveat",
               missing.empty() ? "" : "IREE's runtime needs " + llvm::join(missing, ", "));
  }

  const VulkanCapabilities &vulkan;
  const model::backend &backend;
  model::library &profiles;
  const VulkanTables &tables;
  const model::field_schema &wgpSchema;
  model::value wgp;
  ImportedDevice device;
};

} // namespace

ImportedDevice createVulkanDevice(const VulkanCapabilities &capabilities,
                                  const model::backend &backend, ReaderContext context) {
  return Translator(capabilities, backend, context).createDevice();
}

} // namespace mlir::halcfg
