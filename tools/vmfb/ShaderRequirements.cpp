#include "tools/vmfb/ShaderRequirements.h"

#include "halcfg/impl/resolve/gpu/view.hpp"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace mlir::halcfg {

using model::make_value;

static bool usesFeature(const KernelRequirements &requirements, StringRef pattern) {
  return any_of(requirements.features,
                [&](const std::string &feature) { return model::text::matches(pattern, feature); });
}

/// Maps `NV_WMMA_F32_16x16x16_F16` to `F32_16x16x16_F16`, since SPIR-V does not record the vendor.
static model::value removeVendorPrefixes(const model::value &intrinsics) {
  model::strings products;
  for (const model::value &intrinsic : intrinsics.items()) {
    const StringRef name = intrinsic.text;
    const StringRef beforeShape = name.split('x').first.rsplit('_').first;
    products.emplace_back(name.substr(beforeShape.rfind('_') + 1));
  }
  return make_value(products);
}

bool assumesDefaultSubgroupSize(const KernelRequirements &requirements) {
  // IREE requires a size for each of the kernels with cooperative matrices, or for none.
  return requirements.subgroupSizes.contains(0) &&
         (usesFeature(requirements, "cap:GroupNonUniform*") ||
          (usesFeature(requirements, "cap:CooperativeMatrix*") &&
           requirements.subgroupSizes.size() == 1));
}

void narrowToShaders(model::value &gpu, const KernelRequirements &requirements,
                     bool testsSubgroupSize) {
  // By key of `wgp`, each item with the capability that shows its use.
  const std::map<std::string, std::vector<std::pair<std::string, const char *>>> capabilitiesByKey{
      {"compute",
       {{"fp64", "cap:Float64"},
        {"fp16", "cap:Float16"},
        {"int64", "cap:Int64"},
        {"int16", "cap:Int16"},
        {"int8", "cap:Int8"}}},
      {"storage", {{"b16", "cap:Storage*16*"}, {"b8", "cap:*Storage*8*"}}},
      {"dot", {{"dp4xi8toi32", "cap:DotProduct*"}}},
      {"subgroup",
       {{"shuffle", "cap:GroupNonUniformShuffle*"},
        {"arithmetic", "cap:GroupNonUniformArithmetic"}}}};
  const model::value allowed = gpu["wgp"];
  model::value wgp;
  for (const auto &[key, items] : capabilitiesByKey) {
    model::strings usedItems;
    for (const auto &[item, capability] : items)
      if (usesFeature(requirements, capability))
        usedItems.push_back(item);
    wgp.set(key, make_value(usedItems));
  }
  if (usesFeature(requirements, "cap:CooperativeMatrix*"))
    wgp.set("mma", requirements.matrixProducts.empty()
                       ? removeVendorPrefixes(allowed["mma"])
                       : make_value(model::strings(requirements.matrixProducts.begin(),
                                                   requirements.matrixProducts.end())));
  std::set<int64_t> sizes = requirements.subgroupSizes;
  sizes.erase(0);
  // A kernel that requires no size assumes the target's first, which is the smallest.
  if (const std::span<const model::value> choices = allowed["subgroup_size_choices"].items();
      !choices.empty() && (testsSubgroupSize || assumesDefaultSubgroupSize(requirements)))
    sizes.insert(choices[0].integer);
  if (!sizes.empty()) {
    wgp.set("subgroup_size_choices", make_value(std::vector(sizes.begin(), sizes.end())));
    // The sizes are compared only for a target with subgroup operations or matrix intrinsics.
    if (wgp["subgroup"].items().empty() && wgp["mma"].items().empty())
      wgp.set("subgroup", allowed["subgroup"]);
  }
  wgp.set("max_workgroup_sizes", make_value(std::vector(requirements.workgroupSize.begin(),
                                                        requirements.workgroupSize.end())));
  wgp.set("max_thread_count_per_workgroup", make_value(requirements.threadCount));
  wgp.set("max_workgroup_memory_bytes", make_value(requirements.workgroupBytes));
  // `max_workgroup_counts` is omitted: the host computes the counts from the tensors' shapes.
  gpu.set("wgp", wgp);

  // Skips the features that every Vulkan device has, and those that the keys above represent.
  model::strings features;
  for (const std::string &feature : requirements.features)
    if (!model::text::matches_any(
            {"cap:Shader", "cap:Matrix", "ext:SPV_KHR_storage_buffer_storage_class",
             "ext:SPV_KHR_no_integer_wrap_decoration", "cap:Float16", "cap:Float64", "cap:Int8",
             "cap:Int16", "cap:Int64", "cap:*Storage*Access", "ext:*bit_storage", "*DotProduct*",
             "ext:*_dot_product", "cap:GroupNonUniform", "cap:GroupNonUniformShuffle*",
             "cap:GroupNonUniformArithmetic", "cap:CooperativeMatrixKHR",
             "ext:*_cooperative_matrix"},
            feature))
      features.push_back(feature);
  gpu.set("features", make_value(features));
}

model::device normalizeForShaders(model::device device, bool addsRequirableSizes) {
  for (auto &member : device.members)
    member = std::make_shared<model::device>(normalizeForShaders(*member, addsRequirableSizes));
  model::value executable = device.get_executable_table();
  if (executable["backend"].text != "vulkan-spirv")
    return device;
  const model::gpu_view gpu = device.get_executable().get_gpu();
  model::set_at(executable, model::gpu_key::mma, removeVendorPrefixes(gpu.mma));
  std::vector sizes(gpu.subgroup_sizes.items().begin(), gpu.subgroup_sizes.items().end());
  for (const model::value &size : device.table.at("driver.subgroup_sizes").items())
    if (addsRequirableSizes && !is_contained(sizes, size))
      sizes.push_back(size);
  model::set_at(executable, model::gpu_key::subgroup_sizes, sizes);
  device.table.set("executable", executable);
  return device;
}

} // namespace mlir::halcfg
