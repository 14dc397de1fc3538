#ifndef HALCFG_TOOLS_IMPORT_VULKANCAPABILITIES_H
#define HALCFG_TOOLS_IMPORT_VULKANCAPABILITIES_H

#include "tools/import/Readers.h"

#include <set>

namespace mlir::halcfg {

/// The contents of a Vulkan profile, under the names of core Vulkan.
struct VulkanCapabilities {
  /// The features that are true, the extensions, each mask that is present, and its bits as
  /// `member:VK_..._BIT`.
  std::set<std::string> features;
  /// The features that are explicitly false.
  std::set<std::string> disabledFeatures;
  NameMap<std::vector<int64_t>> properties;
  /// The GPU's name, or else the profile's label.
  std::string name;
  unsigned minorVersion = 0;

  bool hasFeature(const std::string &feature) const { return features.contains(feature); }

  /// Returns true for a device's report, and false for a profile of requirements.
  bool isDeviceReport() const { return properties.contains("vendorID"); }
};

/// Returns a device that has only what `capabilities` guarantee.
ImportedDevice createVulkanDevice(const VulkanCapabilities &capabilities,
                                  const model::backend &backend, ReaderContext context);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IMPORT_VULKANCAPABILITIES_H
