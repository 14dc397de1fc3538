#ifndef HALCFG_TOOLS_ASM_MODULEDEVICEINDEX_H
#define HALCFG_TOOLS_ASM_MODULEDEVICEINDEX_H

#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringRef.h"

#include <string>
#include <vector>

namespace mlir::halcfg {

inline constexpr llvm::StringLiteral kDeviceTargetsKey = "hal.device.targets";

/// The device declarations and attributes of a textual module of any dialect. Each `StringRef`
/// points into the text, and is empty if the module has no such item.
struct ModuleDeviceIndex {
  /// A device global, or an entry of `hal.device.targets`.
  struct Device {
    std::string name;
    /// The token at which diagnostics about it point.
    llvm::StringRef token;
    /// Its attribute; empty for a global without an initial value.
    llvm::StringRef value = {};
    /// The `private` token of a global.
    llvm::StringRef privateToken = {};
  };

  /// In source order.
  std::vector<Device> devices;
  /// The symbol of each `#hal.device.promise`.
  std::vector<llvm::StringRef> promises;
  bool hasAliases = false;
  /// Each outermost `#hal.device.target` or select, and each `#hal.executable.target`.
  std::vector<llvm::StringRef> deviceAttributes, executableAttributes;
  /// The quote of the first unterminated string.
  llvm::StringRef unterminatedString;
  /// The text of each `#name`, with its type.
  llvm::StringMap<llvm::StringRef> definitions;

  /// The values of `hal.device.targets`, `hal.device.default`, `stream.affinity.default` and
  /// `stream.topology`.
  llvm::StringRef targets, defaultDevice, defaultAffinity, topology;
};

/// Returns false if `module`, text or bytecode, certainly has no devices. Much faster than
/// indexing.
bool mayMentionDevices(llvm::StringRef module);

/// Parses only the syntax that the index needs. Syntax errors are left for IREE to report.
ModuleDeviceIndex indexModuleDevices(llvm::StringRef text);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_ASM_MODULEDEVICEINDEX_H
