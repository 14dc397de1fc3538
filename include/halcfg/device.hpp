// A resolved device, and typed views of it that mirror IREE's HAL attributes. A device does not
// depend on the catalogue that it was resolved from.
#pragma once

#include "halcfg/impl/resolve/cpu/view.hpp"
#include "halcfg/impl/resolve/gpu/view.hpp"
#include "halcfg/impl/schema/backend.hpp"
#include "halcfg/impl/schema/options.hpp"

namespace halcfg {

class executable_target;

/// Returns the shared backend that declares no keys and no rules.
const std::shared_ptr<const backend> &get_empty_backend();

/// Create one with `resolve`, which validates it, or with a `make_*_device` function.
struct device {
  enum class kind {
    /// One runtime device with one executable.
    leaf,
    /// One runtime device with the executables of all its members.
    bundle,
    /// The first member that is found at run time.
    select,
  };
  using member_list = std::vector<std::shared_ptr<const device>>;

  kind type = kind::leaf;
  std::string name = {};
  std::string description = {};
  location where = {};
  /// Holds `config`, `options` and `run`; `id`, except in a select; and `executable` in a leaf.
  value table = {};
  /// Declares the keys of `executable`. It is never null: a bundle, a select and a leaf with an
  /// unknown backend have `get_empty_backend()`.
  std::shared_ptr<const halcfg::backend> backend = get_empty_backend();
  member_list members = {};
  /// Describes each change that was made to `table` for an older IREE release.
  strings release_changes = {};
  /// Declares the keys of `options`; null if the device is not from a catalogue.
  std::shared_ptr<const known_options> option_tables = {};
  /// Whether only the backend name, format and text of the executable are known.
  bool is_opaque = false;

  /// Returns the value at a dotted `path`, as one of the types of `value::as`:
  ///
  ///     gpu.get<std::int64_t>("executable.gpu.wgp.max_workgroup_memory_bytes")
  template <class T> std::optional<T> get(std::string_view path) const {
    return table.at(path).as<T>();
  }

  bool is_leaf() const { return type == kind::leaf; }
  /// Returns the runtime device id, such as `local` or `cuda`; empty for a select.
  const std::string &get_id() const { return table["id"].text; }
  const value &get_options() const { return table["options"]; }
  const value &get_executable_table() const { return table["executable"]; }
  /// Returns the executable of a leaf. For a bundle or a select, all its values are absent.
  executable_target get_executable() const;
};

/// Returns `leaf`, or the profile key that lists the members: `bundle` or `select`.
constexpr const char *to_string(device::kind type) {
  return type == device::kind::bundle ? "bundle" : type == device::kind::select ? "select" : "leaf";
}

/// One `#hal.executable.target`. It points into the leaf device that it was created from.
///
///     a100.get_executable().get_gpu().arch.text == "sm_80"
class executable_target {
public:
  explicit executable_target(const device &leaf) : leaf_(&leaf) {}

  const device &get_device() const { return *leaf_; }
  const value &get_table() const { return leaf_->get_executable_table(); }
  const backend &get_backend() const { return *leaf_->backend; }
  /// Returns the name in the target, even if no catalogue declares that backend.
  const std::string &get_backend_name() const { return get_table()["backend"].text; }
  const std::string &get_format() const { return get_table()["format"].text; }
  const value &get_encoding_resolver() const { return get_table()["iree.encoding.resolver"]; }
  cpu_view get_cpu() const { return {get_table()}; }
  gpu_view get_gpu() const { return {get_table()}; }

  bool is_cpu() const { return !get_backend().architectures.empty(); }
  /// Returns null for a GPU, and for an unvalidated CPU target with an unknown triple.
  const architecture *get_architecture() const;

  bool operator==(const executable_target &other) const { return get_table() == other.get_table(); }

private:
  const device *leaf_;
};

inline executable_target device::get_executable() const { return executable_target(*this); }

/// One `#hal.device.target`. It points into the device that it was created from.
struct device_target {
  std::string id = {};
  value config = {};
  /// Never empty.
  std::vector<executable_target> executables = {};
  bool is_bundle = false;
  /// The location of a bundle's definition.
  location where = {};
  /// In a select: whether hardware that cannot run this target may run another alternative.
  bool has_fallback = false;

  /// Returns the zero-based index among the runtime's devices that match `id`.
  std::int64_t get_ordinal() const;
};

/// Returns a bundle or a select of `members`, without checking that they are compatible. A bundle
/// takes the `id` and `config` of its first member, unless `table` has them.
device make_composite_device(device::kind type, std::string name, device::member_list members,
                             value table = {});

/// Returns a leaf for an executable that no profile describes. `text` is its MLIR attribute.
device make_opaque_device(std::string backend_name, const std::string &format, std::string text);

std::vector<const device *> get_members(const device &composite);

/// Returns the targets of `root` in order of preference: one, unless `root` is a select.
///
///     get_targets(x86_64_fat)[0].executables.size() == 3
std::vector<device_target> get_targets(const device &root);

/// Returns the leaf device of each executable in the targets of `devices`.
///
///     get_leaf_devices({&x86_64_fat, &a100}).size() == 4
std::vector<const device *> get_leaf_devices(const std::vector<const device *> &devices);

/// Returns LLVM's name for the architecture of `leaf`; empty unless it is a CPU with a known
/// triple.
///
///     get_architecture_name(znver3) == "x86_64"
std::string get_architecture_name(const device &leaf);

/// Parses a `config.ordinal`, which is a non-negative integer or an attribute such as `1 : index`.
std::optional<std::int64_t> read_ordinal(const value &ordinal);

/// Returns `base` with `ordinal` as its zero-based index among the runtime's matching devices.
///
///     with_ordinal(a100, 1).get<std::string>("config.ordinal") == "1 : index"
device with_ordinal(device base, std::int64_t ordinal);

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/resolve/device.inl"
#endif
