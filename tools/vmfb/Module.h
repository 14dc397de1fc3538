#ifndef HALCFG_TOOLS_VMFB_MODULE_H
#define HALCFG_TOOLS_VMFB_MODULE_H

#include "tools/support/ImportedDevice.h"
#include "tools/vmfb/Binary.h"

#include "llvm/Support/MemoryBuffer.h"

namespace mlir::halcfg {

/// The devices that a `.vmfb` describes, and its code for them. Reading it executes nothing.
///
///     Module::open("model.vmfb", profiles)->devices[0].variants[0].format == "embedded-elf-x86_64"
struct Module {
  /// One executable target of a device.
  struct Variant {
    /// The table of a leaf device, as recorded in the module.
    ImportedDevice target;
    std::string format;
    /// Set if `halcfg compile` tagged its format, to add load conditions: see `variant_plan`.
    std::string profileName = {};
    /// The index of the select's alternative that it belongs to.
    size_t alternativeIndex = 0;
    /// Whether every executable of the device has this variant.
    bool hasCode = true;
    /// The executables in which another device has a variant of the same format. Both devices then
    /// load the first of those variants.
    std::set<llvm::StringRef> conflictingExecutables = {};
    /// The binaries whose headers match this variant.
    std::vector<const Binary *> binaries = {};
    /// The size of its code in bytes; std::nullopt if no binary can be attributed to it.
    std::optional<uint64_t> size = {};

    /// Returns the target as recorded in the module, without applying its backend's rules.
    model::device toDevice(model::library &profiles) const;
  };

  struct Device {
    std::string name;
    std::vector<Variant> variants = {};
    /// False if the module runs no kernel on it.
    bool hasKernels = false;
  };

  /// The file name that diagnostics show.
  std::string path;
  std::unique_ptr<llvm::MemoryBuffer> file;
  Container container = {};
  std::vector<Binary> binaries = {};
  /// Empty for an inline execution model, which enumerates no devices.
  std::vector<Device> devices = {};

  static Result<Module> open(const std::string &path, model::library &profiles);
  static Result<Module> read(std::unique_ptr<llvm::MemoryBuffer> file, model::library &profiles);

  /// As `open`, but reports a module from before the oldest known release of IREE.
  static Result<Module> openSupported(const std::string &path, model::library &profiles);

  /// Returns a diagnostic for each variant that was requested but has no code.
  model::diagnostics diagnoseMissingCode() const;

  /// Returns each device that has code, without its variants that have none.
  std::vector<NamedImportedDevice> getImportedDevices() const;

  Versions getVersions() const;

  /// Returns the known releases of IREE whose runtime matches `getVersions`, oldest first.
  std::vector<std::string> getRuntimes(model::library &profiles) const;
};

/// Formats consecutive `releases` as a range, such as `IREE 3.12 to 3.14`.
std::string describeRuntimes(const std::vector<std::string> &releases);

/// Returns whether `name`, from a command line, is a module's path and not a profile.
bool isModulePath(const std::string &name, model::library &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_VMFB_MODULE_H
