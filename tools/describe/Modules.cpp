#include "tools/describe/Modules.h"

#include "tools/vmfb/Requirements.h"

#include "halcfg/impl/resolve/variants/selection.hpp"
#include "halcfg/shorten.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace mlir::halcfg {
namespace {

/// A module's variant, described by the most similar profile.
struct VariantSummary {
  VariantSummary(const Module &module, const Module::Variant &variant, model::library &profiles)
      : device(toDevice(module, variant, profiles)), nearestProfile(variant.profileName) {
    const Result<model::fat_variant> bundled = get_bundle_variant(device);
    loadConditions = bundled ? describe_conditions(*bundled) : variant.format;
    for (const Binary *binary :
         variant.size ? ArrayRef(variant.binaries) : ArrayRef<const Binary *>()) {
      if (!binary->architecture.empty())
        codeRequirements.insert(binary->architecture);
      if (binary->requirements)
        codeRequirements.insert(binary->requirements->features.begin(),
                                binary->requirements->features.end());
    }
    if (nearestProfile.empty())
      findNearestProfile(profiles.get_catalogue());
  }

  void findNearestProfile(const model::catalogue &profiles) {
    const Result<model::device> resolved = model::resolve(profiles, device.name, device.table);
    const model::value table = resolved ? model::shorten(profiles, *resolved) : model::value();
    nearestProfile = table["extends"].text;
    differsFromProfile = !resolved || table["executable"];
    if (const model::definition *parent =
            profiles.find(model::definition::kind::device, nearestProfile);
        parent && !parent->is_abstract())
      return;
    // An older IREE describes a GPU with other keys, or with limits that no profile may have.
    nearestProfile.clear();
    const std::string &id = device.get_id();
    for (const char *key : {"executable.gpu.arch", "executable.gpu.chip.sku"})
      for (const std::string &name :
           {device.table.at(key).text, id + '-' + device.table.at(key).text})
        if (profiles.find(model::definition::kind::device, name))
          if (const auto candidate = model::resolve(profiles, name);
              candidate && candidate->get_id() == id)
            nearestProfile = name;
  }

  model::device device;
  /// The name of the most similar profile; empty if there is none.
  std::string nearestProfile;
  bool differsFromProfile = false;
  std::string loadConditions;
  /// The architectures and features that the headers of its binaries declare.
  std::set<std::string> codeRequirements;
};

std::string formatSize(uint64_t bytes) {
  const bool isLarge = bytes >= 1'000'000;
  return formatv("{0:f1} {1}", static_cast<double>(bytes) / (isLarge ? 1e6 : 1e3),
                 isLarge ? "MB" : "kB");
}

} // namespace

json::Object describeAsJSON(const Module &module, model::library &profiles) {
  json::Array devices, binaries;
  for (const Module::Device &device : module.devices) {
    json::Array variants;
    for (const Module::Variant &variant : device.variants) {
      const VariantSummary summary(module, variant, profiles);
      variants.push_back(
          json::Object{{"id", summary.device.table["id"]},
                       {"config", summary.device.table["config"]},
                       {"executable", summary.device.get_executable_table()},
                       {"nearest", summary.nearestProfile.empty() ? json::Value(nullptr)
                                                                  : summary.nearestProfile},
                       {"tests", summary.loadConditions},
                       {"has_code", variant.hasCode},
                       {"code", json::Array(summary.codeRequirements)},
                       {"size", variant.size}});
    }
    devices.push_back(json::Object{{"name", device.name}, {"variants", std::move(variants)}});
  }
  for (const Binary &binary : module.binaries)
    binaries.push_back(json::Object{{"backend", binary.backend},
                                    {"architecture", binary.architecture},
                                    {"size", binary.segment.bytes.size()}});
  json::Object versions;
  for (const auto &[name, version] : module.getVersions())
    versions[json::fixUTF8(name)] = version;
  return json::Object{{"file", json::fixUTF8(module.path)},
                      {"size", module.file->getBufferSize()},
                      {"runtimes", module.getRuntimes(profiles)},
                      {"versions", std::move(versions)},
                      {"devices", std::move(devices)},
                      {"binaries", std::move(binaries)}};
}

static void appendVariantLines(model::strings &lines, const VariantSummary &summary,
                               const Module::Variant &variant, bool hasKernels) {
  const std::string size = !hasKernels        ? "no kernels"
                           : !variant.hasCode ? "asked for, but its code is missing"
                           : variant.size     ? formatSize(*variant.size)
                                              : "size unknown";
  lines.push_back(formatv(
      "  {0} on {1}{2}: {3}",
      summary.nearestProfile.empty() ? "no known profile" : summary.nearestProfile,
      summary.device.get_id(),
      summary.differsFromProfile && !summary.nearestProfile.empty() ? ", with changes" : "", size));
  lines.push_back("    tests: " + summary.loadConditions);
  if (!summary.codeRequirements.empty())
    lines.push_back("    code: " + join(summary.codeRequirements, ", "));
}

std::string describeAsText(const Module &module, model::library &profiles) {
  model::strings lines{formatv("{0}: {1}, for the runtime of {2}", module.path,
                               formatSize(module.file->getBufferSize()),
                               describeRuntimes(module.getRuntimes(profiles)))};
  for (const Module::Device &device : module.devices) {
    lines.push_back("device " + device.name + (device.variants.empty() ? ": not described" : ""));
    for (const Module::Variant &variant : device.variants)
      appendVariantLines(lines, VariantSummary(module, variant, profiles), variant,
                         device.hasKernels);
  }
  if (module.devices.empty()) {
    lines.emplace_back("It describes no device.");
    for (const Binary &binary : module.binaries)
      lines.push_back(formatv("  {0} {1}: {2}", binary.backend, binary.architecture,
                              formatSize(binary.segment.bytes.size())));
  }
  for (std::string &line : lines)
    std::ranges::replace_if(line, model::text::is_control, '?');
  return join(lines, "\n") + '\n';
}

} // namespace mlir::halcfg
