#include "tools/describe/Devices.h"

#include "halcfg/impl/resolve/variants/selection.hpp"
#include "llvm/ADT/StringExtras.h"

namespace mlir::halcfg {

namespace json = llvm::json;

std::string describeBundles(const std::vector<const model::device *> &devices) {
  std::vector<std::string> blocks;
  for (const model::device *device : devices) {
    for (const model::device_target &target : get_targets(*device)) {
      const auto variants = get_fat_variants(target);
      if (!target.is_bundle || !variants)
        continue;
      std::string block = "# `halcfg compile` makes " + device->name + " try, in this order:\n";
      for (const model::fat_variant &variant : *variants) {
        block += "#   " + variant.compiled.name + ": needs " + describe_conditions(variant) + '\n';
        if (!variant.left_out.empty())
          block += "#     leaves out " + llvm::join(variant.left_out, ", ") + '\n';
      }
      if (!llvm::is_contained(blocks, block))
        blocks.push_back(block);
    }
  }
  return llvm::join(blocks, "");
}

std::string describeRelease(const model::release_choice &choice,
                            const std::vector<const model::device *> &devices) {
  std::vector<std::string> lines{"For IREE " + to_string(choice.release) + ", " + choice.reason};
  for (const model::device *leafDevice : get_leaf_devices(devices))
    for (const std::string &change : leafDevice->release_changes)
      if (const std::string line = "  " + leafDevice->name + ": " + change;
          !llvm::is_contained(lines, line))
        lines.push_back(line);
  std::string text;
  for (std::string &line : lines) {
    std::ranges::replace_if(line, model::text::is_control, '?');
    text += "# " + line + '\n';
  }
  return text;
}

static json::Value describeVariant(const model::fat_variant &variant) {
  json::Object object{{"name", variant.compiled.name},
                      {"features", variant.features},
                      {"left_out", variant.left_out},
                      {"executable", variant.compiled.get_executable_table()}};
  if (const auto &range = variant.capability)
    object["capability"] =
        json::Object{{"min", range->min},
                     {"max", range->is_bounded() ? json::Value(range->max) : json::Value(nullptr)}};
  if (variant.subgroup_size)
    object["subgroup_size"] = variant.subgroup_size->min;
  for (const model::device_query_condition &condition : variant.limits)
    object.try_emplace("limits", json::Object())
        .first->second.getAsObject()
        ->try_emplace(condition.key, condition.min);
  return object;
}

json::Object describeAsJSON(const model::device &device, bool withOrigins) {
  json::Object object{{"name", device.name}, {"description", device.description}};
  for (const model::value &entry : device.table.entries())
    object[entry.key] = entry;
  json::Array members;
  for (const auto &member : device.members)
    members.push_back(describeAsJSON(*member, withOrigins));
  if (!members.empty())
    object[to_string(device.type)] = std::move(members);
  if (device.type == model::device::kind::bundle) {
    const auto variants = get_fat_variants(get_targets(device).front());
    object["variants"] = json::Array(llvm::map_range(*variants, describeVariant));
  }
  if (withOrigins) {
    json::Object origins;
    for_each_leaf(device.table, {}, [&](const std::string &path, const model::value &leaf) {
      origins[path] = json::Object{{"location", leaf.where}};
      if (leaf.derived_by)
        origins[path].getAsObject()->try_emplace("derived_by", to_string(*leaf.derived_by));
    });
    object["release_changes"] = device.release_changes;
    object["origins"] = std::move(origins);
  }
  return object;
}

json::Object describeAsJSON(const model::program &machine, const std::string &name,
                            bool withOrigins) {
  json::Array devices, links;
  for (const model::program::named_device &member : machine.devices) {
    json::Object entry{{"name", member.name},
                       {"device", describeAsJSON(member.device, withOrigins)}};
    if (!member.path.empty())
      entry["path"] = member.path;
    devices.push_back(std::move(entry));
  }
  for (const model::program::link &link : machine.links)
    links.push_back(json::Object{{"from", link.from},
                                 {"to", link.to},
                                 {"unified_memory", link.unified_memory},
                                 {"transparent_access", link.transparent_access}});
  return json::Object{{"name", name},
                      {"default", machine.default_device},
                      {"devices", std::move(devices)},
                      {"links", std::move(links)},
                      {"options", toJSONObject(machine.options)},
                      {"run", toJSONObject(machine.run)}};
}

} // namespace mlir::halcfg
