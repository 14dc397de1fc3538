// Reads Vulkan Profiles JSON. A profile lists capability blocks, and each block holds Vulkan's
// structures. A member keeps its name when its extension is promoted to another structure, so
// members are collected by name.

#include "tools/import/VulkanCapabilities.h"

#include "halcfg/impl/schema/suggest.hpp"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/VersionTuple.h"

namespace json = llvm::json;
using llvm::StringRef;

namespace mlir::halcfg {
namespace {

using model::text::quote;

/// Returns the name of `member` in core Vulkan. Returns an empty string for a member of an earlier
/// vendor extension that has the core name but different semantics.
StringRef getCoreName(StringRef structure, StringRef member) {
  if (structure.contains("SubgroupProperties") && member.starts_with("supported"))
    return member == "supportedStages" ? "subgroupSupportedStages" : "subgroupSupportedOperations";
  const bool isSuperseded = (member == "cooperativeMatrix" && structure.ends_with("NV")) ||
                            (member == "bufferDeviceAddress" && structure.ends_with("EXT"));
  return isSuperseded ? "" : member;
}

/// Returns the items of a list, any other value as one item, and no items for null.
llvm::ArrayRef<json::Value> getItems(const json::Value *value) {
  if (const json::Array *list = value ? value->getAsArray() : nullptr)
    return {list->data(), list->size()};
  return {value, value ? 1U : 0U};
}

/// Raises each component of the property `name` to at least that of `numbers`.
void raiseProperty(VulkanCapabilities &target, const std::string &name,
                   const std::vector<int64_t> &numbers) {
  for (auto [current, added] :
       llvm::zip(target.properties.try_emplace(name, numbers).first->second, numbers))
    current = std::max(current, added);
}

/// Adds `other` to `target`, for a device that has both.
void uniteCapabilities(VulkanCapabilities &target, const VulkanCapabilities &other) {
  target.features.insert_range(other.features);
  target.disabledFeatures.insert_range(other.disabledFeatures);
  for (const auto &[name, numbers] : other.properties)
    raiseProperty(target, name, numbers);
  if (target.name.empty())
    target.name = other.name;
}

/// Reduces `target` to what it has in common with `other`, for a device that has either.
void intersectCapabilities(VulkanCapabilities &target, const VulkanCapabilities &other) {
  std::erase_if(target.features, [&](const std::string &name) { return !other.hasFeature(name); });
  target.disabledFeatures.insert_range(other.disabledFeatures);
  std::erase_if(target.properties,
                [&](const auto &entry) { return !other.properties.contains(entry.first); });
  for (auto &[name, numbers] : target.properties)
    for (auto [current, alternative] : llvm::zip(numbers, other.properties.at(name)))
      current = std::min(current, alternative);
}

class ProfileReader {
public:
  ProfileReader(const Source &source, const json::Object &profiles, const json::Object &blocks,
                const VulkanTables &tables)
      : source(source), profiles(profiles), tables(tables) {
    for (const auto &[name, block] : blocks)
      readValue(blocksByName[name], "", "", block);
  }

  /// Returns the capabilities of the profile `name` and its ancestors. Adds a note to `notes` for
  /// each ancestor that the file lacks.
  VulkanCapabilities readProfile(StringRef name, std::vector<std::string> &notes) {
    VulkanCapabilities capabilities;
    llvm::SetVector<StringRef> ancestors;
    ancestors.insert(name);
    for (size_t i = 0; i < ancestors.size() && i < kMaxImportedDeviceCount; ++i) {
      const json::Object *profile = profiles.getObject(ancestors[i]);
      if (!profile) {
        notes.push_back("The required profile " + ancestors[i].str() +
                        " is not in the file, and is omitted.");
        continue;
      }
      for (const json::Value &entry : getItems(profile->get("capabilities")))
        uniteCapabilities(capabilities, readAlternatives(entry));
      for (const json::Value &parent : getItems(profile->get("profiles")))
        ancestors.insert(parent.getAsString().value_or(name));
    }
    if (const json::Object *profile = profiles.getObject(name))
      readHeader(name, *profile, capabilities);
    else
      addError(name, "the profile " + quote(name) + " must be an object");
    return capabilities;
  }

  model::diagnostics errors;

private:
  /// Locates the error at the first JSON string equal to `key`. LLVM's parser keeps no locations.
  void addError(StringRef key, std::string message) {
    constexpr size_t kMaxErrorCount = 20;
    if (errors.report_count() >= kMaxErrorCount)
      return;
    const StringRef text = source->text();
    const size_t start = text.find(quote(key));
    errors.add({start == StringRef::npos
                    ? source
                    : locateSubstring(source, text.substr(start, key.size() + 2)),
                std::move(message)});
  }

  void readHeader(StringRef name, const json::Object &profile, VulkanCapabilities &target) {
    llvm::VersionTuple version;
    if (version.tryParse(profile.getString("api-version").value_or("")) || version.getMajor() != 1)
      return addError(name, "the profile " + quote(name) +
                                R"( needs an "api-version", such as "1.3.280")");
    target.minorVersion = version.getMinor().value_or(0);
    for (const auto &[feature, firstVersion] : tables.requiredSince)
      if (target.minorVersion >= firstVersion && !target.disabledFeatures.contains(feature))
        target.features.insert(feature);
    if (target.name.empty())
      target.name = profile.getString("label").value_or("").split(" driver ").first;
    if (target.minorVersion == 0)
      addError(name, "IREE cannot use this device: it has only Vulkan 1.0");
    if (target.isDeviceReport() && target.hasFeature("queueFlags") &&
        !target.hasFeature("queueFlags:VK_QUEUE_COMPUTE_BIT"))
      addError("queueFlags", "IREE cannot use this device: it has no compute queue");
  }

  /// Reads the name of a block, or a list of names of which a device has at least one.
  VulkanCapabilities readAlternatives(const json::Value &entry) {
    std::optional<VulkanCapabilities> common;
    for (const json::Value &item : getItems(&entry)) {
      const StringRef name = item.getAsString().value_or("");
      if (!blocksByName.contains(name))
        addError(name, "the file does not define the capability " + quote(name));
      else if (common)
        intersectCapabilities(*common, blocksByName.at(name));
      else
        common = blocksByName.at(name);
    }
    return common.value_or(VulkanCapabilities());
  }

  /// Adds `value`, which is the `member` of `structure`, and all values nested in it to `target`.
  void readValue(VulkanCapabilities &target, StringRef structure, StringRef member,
                 const json::Value &value) {
    if (member == "formats" || member == "videoProfiles")
      return;
    if (const json::Object *object = value.getAsObject()) {
      for (const auto &[name, child] : *object)
        readValue(target, member, name, child);
    } else if (member == "queueFamiliesProperties") {
      for (const json::Value &family : getItems(&value))
        readValue(target, member, "", family);
    } else {
      readMember(target, structure, getCoreName(structure, member).str(), value);
    }
  }

  void readMember(VulkanCapabilities &target, StringRef structure, const std::string &name,
                  const json::Value &value) {
    const std::optional<int64_t> numericBoolean =
        structure.contains("Features") ? value.getAsInteger() : std::nullopt;
    if (structure == "extensions" || value.getAsBoolean() == true || numericBoolean == 1)
      target.features.insert(name);
    else if (value.getAsBoolean() == false || numericBoolean == 0)
      target.disabledFeatures.insert(name);
    if (name == "deviceName")
      target.name = value.getAsString().value_or("");
    if (tables.maskBits.contains(name))
      readMask(target, name, value);
    if (llvm::is_contained({"subgroupSize", "minSubgroupSize", "maxSubgroupSize", "vendorID"},
                           name))
      readProperty(target, name, 1, value);
    for (const VulkanTables::Limit &limit : tables.limits)
      if (limit.property == name)
        readProperty(target, name, limit.minimum.size(), value);
  }

  void readMask(VulkanCapabilities &target, const std::string &name, const json::Value &value) {
    target.features.insert(name);
    for (const auto &[bitName, bit] : tables.maskBits.at(name))
      for (const json::Value &item : getItems(&value))
        if (item.getAsString() == bitName || item.getAsString() == "VK_SHADER_STAGE_ALL" ||
            (item.getAsInteger().value_or(0) & bit) != 0)
          target.features.insert(name + ':' + bitName);
  }

  void readProperty(VulkanCapabilities &target, const std::string &name, size_t componentCount,
                    const json::Value &value) {
    std::vector<int64_t> numbers;
    for (const json::Value &item : getItems(&value))
      numbers.push_back(item.getAsInteger().value_or(
          model::text::parse_natural(item.getAsString().value_or("?")).value_or(-1)));
    if (numbers.size() != componentCount || std::ranges::min(numbers) < 0)
      return addError(name, name + (componentCount == 1 ? " must be a whole number"
                                                        : " must be three whole numbers"));
    raiseProperty(target, name, numbers);
  }

  const Source &source;
  const json::Object &profiles;
  const VulkanTables &tables;
  llvm::StringMap<VulkanCapabilities> blocksByName;
};

} // namespace

Result<std::vector<NamedImportedDevice>>
readVulkanProfiles(const Source &source, StringRef profileName, ReaderContext context) {
  ASSIGN_OR_RETURN(const json::Value parsed, parseJSON(source));
  const json::Object *root = parsed.getAsObject();
  const json::Object *profiles = root ? root->getObject("profiles") : nullptr;
  const json::Object *blocks = root ? root->getObject("capabilities") : nullptr;
  if (!profiles || profiles->empty() || !blocks)
    return model::diagnostic{
        source, R"(this JSON is not a Vulkan profile, which has "profiles" and "capabilities")",
        "use a recent `vulkaninfo --json`, or gpuinfo.org's export as a Vulkan profile"};
  const model::backend *backend = context.profiles.find_backend("vulkan-spirv");
  if (!backend)
    return model::diagnostic{source, "no profile declares the backend vulkan-spirv"};

  std::vector<std::string> names;
  for (const auto &entry : *profiles)
    names.push_back(entry.first.str());
  llvm::sort(names);
  if (!profileName.empty() && !llvm::is_contained(names, profileName))
    return model::diagnostic{source, "the file has no profile " + quote(profileName),
                             model::suggest(profileName, names)};
  if (!profileName.empty())
    names = {profileName.str()};
  if (names.size() > kMaxImportedDeviceCount)
    return model::diagnostic{source,
                             "the file has too many profiles: the limit is " +
                                 std::to_string(kMaxImportedDeviceCount),
                             "choose one with --profile"};

  const auto isVersion10 = [&](StringRef name) {
    const json::Object *profile = profiles->getObject(name);
    return profile && profile->getString("api-version").value_or("").starts_with("1.0");
  };
  std::vector<std::string> warnings;
  if (!llvm::all_of(names, isVersion10)) {
    for (const std::string &name : llvm::make_filter_range(names, isVersion10))
      warnings.push_back(name + " is left out: IREE cannot use Vulkan 1.0");
    llvm::erase_if(names, isVersion10);
  }

  ProfileReader reader(source, *profiles, *blocks, context.tables.vulkan);
  std::vector<NamedImportedDevice> devices;
  for (const std::string &name : names) {
    std::vector<std::string> notes;
    ImportedDevice device = createVulkanDevice(reader.readProfile(name, notes), *backend, context);
    llvm::append_range(device.notes, notes);
    llvm::append_range(device.warnings, std::exchange(warnings, {}));
    device.table.where = source;
    devices.push_back({name, std::move(device)});
  }
  if (!reader.errors.empty())
    return reader.errors;
  return devices;
}

} // namespace mlir::halcfg
