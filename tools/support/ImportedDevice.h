#ifndef HALCFG_TOOLS_SUPPORT_IMPORTEDDEVICE_H
#define HALCFG_TOOLS_SUPPORT_IMPORTEDDEVICE_H

#include "tools/support/Result.h"

#include "halcfg/impl/support/value_builder.hpp"
#include "halcfg/resolve.hpp"
#include "halcfg/resolve_program.hpp"
#include "llvm/ADT/StringExtras.h"

namespace mlir::halcfg {

/// A device that was read from a hardware report, a module or flags.
struct ImportedDevice {
  /// A `[device.NAME]` table, neither shortened nor validated.
  model::value table = {};
  /// Written as comments above the table.
  std::vector<std::string> notes = {};
  /// Written as comments too, and also printed to standard error.
  std::vector<std::string> warnings = {};
  /// The PATH of `DRIVER://PATH` that selects this physical device; empty if it is unknown.
  std::string path = {};
  model::device::kind kind = model::device::kind::leaf;
  std::vector<ImportedDevice> members = {};
  /// Whether it was read from a `#hal.device.target`, which an older IREE may have written.
  bool isFromTarget = false;
  /// The shipped profile to extend if possible, even if another one is more similar.
  std::string parent = {};

  /// Stores `item` in `table` under the dotted `key`.
  template <class T> void set(std::string_view key, T item) {
    model::set_at(table, key, std::move(item));
  }
};

struct NamedImportedDevice {
  std::string name;
  ImportedDevice device;
};

/// The size limit for MLIR. It is only scanned, so it may be a whole model.
inline constexpr size_t kMaxMLIRBytes = size_t{1} << 30;
/// The size limit for any input other than MLIR.
inline constexpr size_t kMaxReportBytes = size_t{16} << 20;
/// The maximum number of devices or profiles in one input.
inline constexpr size_t kMaxImportedDeviceCount = 256;

/// Returns `symbol` with an underscore in place of each character that is not alphanumeric.
inline std::string sanitizeIdentifier(std::string symbol) {
  std::ranges::replace_if(symbol, std::not_fn(llvm::isAlnum), '_');
  return symbol;
}

/// Adapts the `cpu` and `cpu_features` of `device`, which come from a machine or another LLVM, to
/// the CPU database of `profiles`. An unknown name is marked as unchecked; an unknown feature that
/// is disabled or retired is dropped.
void normalizeCPUNames(ImportedDevice &device, const model::catalogue &profiles);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_SUPPORT_IMPORTEDDEVICE_H
