#include "tools/compile/fleet/Manifest.h"

#include "tools/support/InputFile.h"
#include "tools/support/JSON.h"
#include "tools/support/Source.h"

#include "halcfg/flags.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/SHA256.h"

using namespace llvm;

namespace mlir::halcfg {

std::string getSHA256(StringRef path) {
  SHA256 hash;
  const bool isRead =
      sys::fs::is_regular_file(path) && readFileChunks(path, [&](StringRef chunk) -> Result<> {
        hash.update(chunk);
        return {};
      });
  return isRead ? toHex(hash.final(), /*LowerCase=*/true) : "";
}

Result<Manifest> Manifest::read(const std::string &path, StringRef fleetName) {
  Manifest manifest;
  if (!sys::fs::exists(path))
    return manifest;
  const Result<Source> text = decodeSource(path, readRegularFile(path));
  const Result<json::Value> document = text ? parseJSON(*text) : text.errors();
  const json::Object *root = document ? document->getAsObject() : nullptr;
  const json::Object *files = root && root->get("fleet") ? root->getObject("files") : nullptr;
  if (!files)
    return makeFileError(path, "this is not the manifest of a fleet, so halcfg will not replace it",
                         "move it, or choose another directory");
  if (const StringRef storedName = root->getString("fleet").value_or(""); storedName != fleetName)
    return makeFileError(path,
                         "this directory contains the fleet " + model::text::quote(storedName),
                         "give each fleet a directory of its own");
  for (const auto &[name, entry] : *files)
    // Any other name could refer to a file outside the directory.
    if (const json::Object *fields = entry.getAsObject();
        fields && StringRef(name).ends_with(".vmfb") && !StringRef(name).contains('/'))
      manifest.files[name.str()] = {fields->getString("sha256").value_or("").str(),
                                    fields->getString("inputs").value_or("").str()};
  return manifest;
}

Result<> Manifest::write(const model::fleet &fleet, const model::catalogue &profiles,
                         StringRef ireeVersion, raw_ostream &os) const {
  model::diagnostics errors;
  // A machine has no run flags if its devices need paths that its profile omits.
  const auto getRunFlags = [&](const model::program &program) {
    const Result<model::strings> flags = run_flags(profiles, program);
    return flags ? json::Value(*flags) : nullptr;
  };
  json::Object devices, modules;
  for (const model::fleet::member &member : fleet.members) {
    const std::string name = getModuleFileName(fleet.modules[member.module]);
    // A bundle's variant is omitted if it cannot store the model's elements.
    const std::set<std::string> &builtVariants = files.at(name).variants;
    model::strings variants = member.variants;
    const auto isBuilt = [&](const std::string &variant) {
      return builtVariants.contains(variant);
    };
    if (!member.is_machine && variants.size() > 1 && any_of(variants, isBuilt))
      erase_if(variants, std::not_fn(isBuilt));
    devices[member.name] = json::Object{{"file", name},
                                        {"sha256", files.at(name).sha256},
                                        {"variant", join(variants, ", ")},
                                        {"run_flags", getRunFlags(member.hardware)}};
  }
  for (const auto [index, module] : enumerate(fleet.modules)) {
    const Result<model::value> options = resolve_compile_options(module.compiled);
    errors.add(options.errors());
    const File &file = files.at(getModuleFileName(module));
    modules[getModuleFileName(module)] =
        json::Object{{"devices", fleet.get_members(index)},
                     {"sha256", file.sha256},
                     {"inputs", file.inputHash},
                     {"options", toJSONObject(options.value_or(model::value()))},
                     {"arguments", json::Array(map_range(arguments, json::fixUTF8))},
                     {"run_flags", getRunFlags(module.compiled)},
                     {"iree", json::fixUTF8(ireeVersion)},
                     {"halcfg", HALCFG_VERSION}};
  }
  json::OStream(os, /*IndentSize=*/2)
      .value(json::Object{
          {"fleet", fleet.name}, {"devices", std::move(devices)}, {"files", std::move(modules)}});
  os << '\n';
  return errors;
}

} // namespace mlir::halcfg
