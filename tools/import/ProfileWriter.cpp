#include "tools/import/ProfileWriter.h"

#include "halcfg/baseline.hpp"
#include "halcfg/diff.hpp"
#include "halcfg/impl/compatibility/intersection.hpp"
#include "halcfg/resolve.hpp"
#include "halcfg/shorten.hpp"
#include "llvm/ADT/STLExtras.h"

namespace mlir::halcfg {

using model::make_value;

/// Lowers each limit of `imported` that has one of `errors` to its value in the architecture's
/// profile. IREE overstates the limits of some GPUs, and the backend's rules reject those.
static void clampLimitsToHardware(ImportedDevice &imported, const model::diagnostics &errors,
                                  const model::catalogue &profiles) {
  const model::value gpu = imported.table.at("executable.gpu");
  const auto hardware = model::resolve(profiles, gpu["arch"].text);
  if (!hardware || !hardware->is_leaf())
    return;
  const model::field_schema &wgpSchema =
      hardware->backend->executable.get_entry_schema("gpu").get_entry_schema("wgp");
  const auto hasError = [&](const model::value &item) { return errors.has_error_at(item.where); };
  for (const model::value &limit : gpu["wgp"].entries()) {
    const model::field_schema &schema = wgpSchema.get_entry_schema(limit.key);
    if (llvm::none_of(limit.items(), hasError) ||
        (schema.fit != model::field_schema::fit_rule::at_most &&
         schema.fit != model::field_schema::fit_rule::subset))
      continue;
    imported.set(
        "executable.gpu.wgp." + limit.key,
        model::intersect(limit, hardware->get_executable().get_gpu().wgp[limit.key], schema));
    imported.warnings.push_back(limit.key + " was more than " + hardware->name +
                                " has, and is lowered");
  }
}

/// Handwritten targets, such as those of IREE's samples, may have another architecture's layout.
static void removeInvalidDataLayout(ImportedDevice &imported, const model::diagnostics &errors) {
  const model::value &layout = imported.table.at("executable.data_layout");
  if (!layout || !errors.has_error_at(layout.where))
    return;
  imported.set("executable.data_layout", model::value());
  imported.warnings.emplace_back(
      "the data_layout does not match the target_triple, and is omitted");
}

static model::strings getComments(const ImportedDevice &imported) {
  model::strings comments = imported.notes;
  for (const std::string &warning : imported.warnings)
    comments.push_back("Warning: " + warning + '.');
  return comments;
}

Result<> ProfileWriter::addDevice(const std::string &name, ImportedDevice imported) {
  if (imported.kind == model::device::kind::leaf) {
    Result<model::device> device = model::resolve(profiles, name, imported.table);
    if (!device) {
      clampLimitsToHardware(imported, device.errors(), profiles);
      removeInvalidDataLayout(imported, device.errors());
      ASSIGN_OR_RETURN(device, model::resolve(profiles, name, imported.table));
    }
    model::strings comments = getComments(imported);
    if (imported.isFromTarget)
      upgradeFromOlderRelease(imported.table, *device, comments);
    addLeafDevice(*device, comments, imported.parent);
  } else {
    model::strings memberNames;
    for (const ImportedDevice &member : imported.members) {
      memberNames.push_back(name + '-' + std::to_string(memberNames.size() + 1));
      RETURN_IF_ERROR(addDevice(memberNames.back(), member));
    }
    writer.start_table("device", name, getComments(imported));
    writer.add_entry(imported.kind == model::device::kind::bundle ? "bundle" : "select",
                     make_value(memberNames));
    for (const char *section : {"config", "options"})
      writer.add_entry(section, imported.table[section]);
    groupNames.push_back(name);
  }
  for (const std::string &warning : imported.warnings)
    warnings.push_back(name + ": " + warning);
  return {};
}

/// An older release of IREE describes the same hardware with fewer intrinsics and limits. If
/// `device` is closer to such a description of a shipped GPU than to the current one, replaces it
/// with the current description plus the same differences.
void ProfileWriter::upgradeFromOlderRelease(const model::value &importedTable,
                                            model::device &device, model::strings &comments) {
  const auto getDistance = [](const model::value &shortened) {
    const model::value &gpu = shortened["executable"]["gpu"];
    return gpu ? to_string(gpu).size() : 0;
  };
  size_t minDistance =
      device.get_executable_table()["gpu"] ? getDistance(model::shorten(profiles, device)) : 0;
  std::string closestRelease;
  const model::strings &releases =
      profiles.get_release_history(model::compiler_releases).known_releases;
  for (size_t i = releases.size(); i-- > 0 && minDistance > 0;) {
    model::services services = profiles.services();
    services.release = releases[i];
    const model::catalogue &oldProfiles =
        librariesByRelease.try_emplace(releases[i], layers, services).first->second.get_catalogue();
    const Result<model::device> oldDevice = model::resolve(oldProfiles, device.name, importedTable);
    const model::value table = oldDevice ? model::shorten(oldProfiles, *oldDevice) : model::value();
    if (!table || getDistance(table) >= minDistance)
      continue;
    if (const Result<model::device> upgraded = model::resolve(profiles, device.name, table)) {
      device = *upgraded;
      minDistance = getDistance(table);
      closestRelease = releases[i];
    }
  }
  if (!closestRelease.empty())
    comments.push_back("Read as a target of IREE " + closestRelease + '.');
}

Result<> ProfileWriter::addBaseline(const std::string &name,
                                    const std::vector<model::device> &inputs,
                                    const model::strings &comments) {
  ASSIGN_OR_RETURN(model::device baseline, model::baseline(profiles, inputs, name));
  addLeafDevice(std::move(baseline), comments);
  return {};
}

void ProfileWriter::addLeafDevice(model::device device, const model::strings &comments,
                                  llvm::StringRef parent) {
  const model::value table = model::shorten(profiles, device, parent);
  writer.start_table("device", device.name, comments);
  if (!device.description.empty())
    writer.add_entry("description", make_value(device.description));
  for (const char *section : {"extends", "id", "config", "driver", "executable", "options", "run"})
    writer.add_entry(section, table[section]);
  leafDevices.push_back(std::move(device));
}

void ProfileWriter::addMachine(const std::string &name, const std::string &defaultDevice,
                               const MachineEntries &entries) {
  writer.start_table("machine", name, {});
  writer.add_entry("default", make_value(defaultDevice));
  for (const auto &[key, entry] : entries)
    writer.add_entry(model::text::join_key_path("devices", key), entry, /*is_inline=*/true);
  groupNames.push_back(name);
}

Result<std::string> ProfileWriter::serialize() const {
  std::string text = writer.text();
  model::library reloaded(layers, profiles.services(), {model::source_file("<output>", text)});
  for (const model::device &expected : leafDevices) {
    ASSIGN_OR_RETURN(const model::device actual, model::resolve(reloaded, expected.name));
    if (const auto differences = model::diff(expected, actual); !differences.empty())
      return model::diagnostic{
          actual.where, "cannot write " + differences[0].path + " with its imported value",
          "if this file hides a profile that it extends, choose another --name"};
  }
  for (const std::string &name : groupNames)
    RETURN_IF_ERROR(resolve_program(reloaded, {name}));
  return text;
}

} // namespace mlir::halcfg
