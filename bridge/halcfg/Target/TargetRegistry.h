#ifndef HALCFG_TARGET_TARGETREGISTRY_H
#define HALCFG_TARGET_TARGETREGISTRY_H

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"
#include "llvm/ADT/ArrayRef.h"

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace halcfg {
class catalogue;
class library;
struct program;
} // namespace halcfg

namespace mlir {
class Operation;
} // namespace mlir

namespace mlir::halcfg {

/// The devices and backends that a pass may use: a catalogue of profiles, seen from MLIR.
///
/// A registry is an immutable value. Copies are cheap and share the catalogue, so each pass keeps
/// its own, and any number of threads and contexts may use one at once.
class TargetRegistry {
public:
  explicit TargetRegistry(::halcfg::catalogue catalogue);

  /// Loads one layer from each file or directory, and prints any diagnostics to `errors`.
  /// Files of the first layer are parsed only when one of their names is used. Targets are for
  /// the IREE `release`, such as `3.11`, or by default the profiles' release, or the newest.
  static FailureOr<TargetRegistry> load(ArrayRef<std::string> layers, raw_ostream &errors,
                                        StringRef release = {});

  /// Receives the flags that `iree-compile` needs for a module. Passes may call it from
  /// several threads.
  using FlagsReceiver = std::function<void(ArrayRef<std::string> flags)>;

  /// Returns a copy of this registry that passes the flags for IREE to `receiver`. Without a
  /// receiver, the passes reject devices that compile correctly only with a flag, such as a
  /// profile's `options`.
  TargetRegistry withFlagsReceiver(FlagsReceiver receiver) const;

  const ::halcfg::catalogue &getCatalogue() const;

  /// Returns the `#hal.device.target` or `#hal.device.select` that `alias` names. Failures are
  /// reported at `loc`. Each call resolves the profile again, so cache the result.
  FailureOr<Attribute> resolveAlias(StringRef alias, Location loc) const;

  /// Verifies that stock IREE can compile one module correctly for all its devices, and forwards
  /// the required flags to the receiver. Each item of `devices` lists the aliases that one device
  /// selects among. `executables` holds the module's other executables, as `#hal.executable.target`
  /// attributes. With a `module`, the flags are only those that its element types need.
  LogicalResult verifyProgram(ArrayRef<SmallVector<StringRef>> devices,
                              ArrayRef<Attribute> executables, Location loc,
                              Operation *module = nullptr) const;

  bool isMachine(StringRef name) const;

  /// Returns the module attributes for the devices, default device and links of machine `name`.
  /// With a `module`, the flags are only those that its element types need.
  FailureOr<DictionaryAttr> resolveMachine(StringRef name, Location loc,
                                           Operation *module = nullptr) const;

  /// Returns the alias that `backend` selects in `--iree-hal-target-backends`.
  FailureOr<StringRef> getDefaultAlias(StringRef backend, Location loc) const;

  /// Returns the runtime device ids (`local`, `vulkan`, ...), sorted.
  std::vector<std::string> getDeviceIDs() const;

  /// Returns the backend names (`llvm-cpu`, `vulkan-spirv`, ...), sorted.
  std::vector<std::string> getBackends() const;

  /// Returns the ids of the devices that run the output of `backend`; empty if it is unknown.
  ArrayRef<std::string> getDeviceIDsForBackend(StringRef backend) const;

  /// Returns the glob that matches the runtime's names for `deviceID`: `local*` for `local`. An id
  /// without a pattern of its own, known or not, matches itself.
  std::string getMatchPattern(StringRef deviceID) const;

private:
  explicit TargetRegistry(std::shared_ptr<::halcfg::library> profiles)
      : profiles(std::move(profiles)) {}

  LogicalResult forwardFlags(const ::halcfg::program &program, Location loc,
                             Operation *module) const;

  std::shared_ptr<::halcfg::library> profiles;
  FlagsReceiver receiver;
};

} // namespace mlir::halcfg

#endif // HALCFG_TARGET_TARGETREGISTRY_H
