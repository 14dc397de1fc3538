#ifndef HALCFG_TOOLS_ASM_TARGETREADER_H
#define HALCFG_TOOLS_ASM_TARGETREADER_H

#include "tools/support/ImportedDevice.h"
#include "tools/support/Source.h"

namespace mlir::halcfg {

struct ModuleDevices {
  /// In source order, each with the name of its global if it has one.
  std::vector<NamedImportedDevice> devices;
  /// Empty if the module names none.
  std::string defaultDevice;
  /// One warning for each device or topology that is skipped.
  std::vector<std::string> warnings;
};

/// Reads the targets in MLIR text of any dialect, and fails if there are none. Attributes, with the
/// aliases in them, may nest `halcfg::limits::max_nesting_depth` deep.
Result<ModuleDevices> readTargets(const Source &source, const model::catalogue &profiles);

/// Reads a `source` that consists of one `#hal.device.target`. Its backends need not be declared.
Result<ImportedDevice> readDeviceTarget(const Source &source, const model::catalogue &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_ASM_TARGETREADER_H
