#ifndef HALCFG_TOOLS_IMPORT_PROFILEWRITER_H
#define HALCFG_TOOLS_IMPORT_PROFILEWRITER_H

#include "tools/support/ImportedDevice.h"
#include "tools/support/Result.h"

#include "halcfg/impl/emit/toml_writer.hpp"

namespace mlir::halcfg {

/// The keys and values of a `[machine.NAME.devices]` table, in order.
using MachineEntries = std::vector<std::pair<std::string, model::value>>;

/// Builds a file of shortened profiles, with the notes and warnings of each as comments.
///
///     ProfileWriter writer(profiles, layers);
///     RETURN_IF_ERROR(writer.addDevice("board", device));
///     Result<std::string> text = writer.serialize();
class ProfileWriter {
public:
  /// `library` must have been loaded from the paths in `layers`.
  ProfileWriter(model::library &library, model::strings layers)
      : library(library), profiles(library.get_catalogue()), layers(std::move(layers)) {}

  model::library &getProfiles() const { return library; }
  const std::string &getShippedDirectory() const { return layers.front(); }

  /// The warnings that the caller should print.
  model::strings warnings;

  /// The members of a bundle or a select are named `name-1`, `name-2` and so on.
  Result<> addDevice(const std::string &name, ImportedDevice imported);

  /// Adds the best device whose code runs on all of `inputs`.
  Result<> addBaseline(const std::string &name, const std::vector<model::device> &inputs,
                       const model::strings &comments);

  void addMachine(const std::string &name, const std::string &defaultDevice,
                  const MachineEntries &entries);

  /// Returns the added devices, other than bundles and selects.
  const std::vector<model::device> &getDevices() const { return leafDevices; }

  /// Returns the text of the file. Fails unless loading that text reproduces the added devices.
  Result<std::string> serialize() const;

private:
  void upgradeFromOlderRelease(const model::value &importedTable, model::device &device,
                               model::strings &comments);
  void addLeafDevice(model::device device, const model::strings &comments,
                     llvm::StringRef parent = {});

  model::library &library;
  const model::catalogue &profiles;
  model::strings layers;
  std::map<std::string, model::library> librariesByRelease;
  model::toml_writer writer{/*with_origins=*/false};
  std::vector<model::device> leafDevices;
  /// The names of the added bundles, selects and machines.
  model::strings groupNames;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IMPORT_PROFILEWRITER_H
