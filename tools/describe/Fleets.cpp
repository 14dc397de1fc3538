#include "tools/describe/Fleets.h"

#include "tools/compile/fleet/Manifest.h"

#include "halcfg/impl/emit/arguments.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace mlir::halcfg {

json::Object describeAsJSON(const model::fleet &fleet) {
  json::Object devices, files;
  for (const model::fleet::member &member : fleet.members)
    devices[member.name] = json::Object{{"file", getModuleFileName(fleet.modules[member.module])},
                                        {"variant", join(member.variants, ", ")},
                                        {"loses", member.dropped_features}};
  for (const auto [index, module] : enumerate(fleet.modules))
    files[getModuleFileName(module)] = json::Object{
        {"devices", fleet.get_members(index)}, {"options", toJSONObject(module.compiled.options)}};
  return json::Object{{"name", fleet.name},
                      {"description", fleet.description},
                      {"devices", std::move(devices)},
                      {"files", std::move(files)}};
}

std::string describeAsText(const model::fleet &fleet) {
  const auto formatCount = [](size_t count, const char *noun) {
    return formatv("{0} {1}{2}", count, noun, count == 1 ? "" : "s").str();
  };
  std::string text = fleet.name + ": " + formatCount(fleet.modules.size(), "module") + " for " +
                     formatCount(fleet.members.size(), "device") + '\n';
  for (const auto [index, module] : enumerate(fleet.modules)) {
    const std::vector<std::string> flags = to_flags(module.compiled.options);
    text += '\n' + getModuleFileName(module) + (flags.empty() ? "" : ", with " + join(flags, " ")) +
            '\n';
    for (const model::fleet::member &member : fleet.members) {
      if (member.module != index)
        continue;
      const std::string variants = join(member.variants, ", ");
      text += "  " + member.name + (variants == member.name ? "" : " runs " + variants) + '\n';
      for (const std::string &droppedFeature : member.dropped_features)
        text += "    loses " + droppedFeature + '\n';
    }
  }
  return text;
}

} // namespace mlir::halcfg
