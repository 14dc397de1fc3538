// The parsed profiles, indexed by name and layer. load.hpp creates a catalogue.
#pragma once

#include "halcfg/diagnostic.hpp"
#include "halcfg/impl/catalogue/services.hpp"
#include "halcfg/impl/schema/backend.hpp"
#include "halcfg/impl/schema/options.hpp"

#include <deque>
#include <unordered_map>

namespace halcfg {

namespace detail {
class loader;
} // namespace detail

/// One named table, such as `[device.a100]`, before inheritance.
struct definition {
  enum class kind { device, machine, backend, runtime, releases, tuning, failure, fleet };

  kind type;
  std::size_t layer;
  value table;
  /// The definitions that `extends` names.
  std::vector<const definition *> parents = {};
  /// The definitions that `bundle` or `select` names.
  std::vector<const definition *> members = {};
  /// True if this table, or one that it depends on, has an error that prevents resolving it.
  bool is_invalid = false;
  /// The contents of a backend that is not abstract; null otherwise.
  std::shared_ptr<const backend> declared_backend = {};
  /// The contents of a `releases` table; null for other kinds.
  std::shared_ptr<const release_history> history = {};
  /// The position in `catalogue::definitions`.
  std::size_t index = 0;

  const std::string &name() const { return table.key; }
  location where() const { return table.key_location(); }
  bool is_abstract() const { return table["abstract"].boolean; }
};

/// Looks up one key of a table, following `extends`, without resolving the rest of the table.
class inherited_key {
public:
  explicit inherited_key(std::string path) : path_(std::move(path)) {}

  const value &get_value(const definition &table);

private:
  std::string path_;
  std::unordered_map<const definition *, const value *> cache_;
};

/// Returns the name of the section that contains definitions of `type`.
constexpr std::string_view get_section_name(definition::kind type) {
  constexpr std::string_view names[] = {"device",   "machine", "backend", "runtime",
                                        "releases", "tuning",  "failure", "fleet"};
  return names[static_cast<std::size_t>(type)];
}

/// The definitions of all layers. It is immutable once loaded, so any thread may read it.
class catalogue {
public:
  using kind = definition::kind;

  static constexpr std::size_t last_layer = static_cast<std::size_t>(-1);

  catalogue(catalogue &&) noexcept;
  catalogue &operator=(catalogue &&) noexcept;
  ~catalogue();

  /// Returns the errors in the files' syntax, keys and names. While there are any, nothing
  /// resolves.
  const diagnostics &errors() const { return errors_; }

  const halcfg::services &services() const { return services_; }

  /// Returns the release of IREE that devices resolve for: that of `services::release`, else of the
  /// last `iree` key, else of `services::find_release`, else the newest that the tables know.
  const release_choice &release() const { return *release_; }

  /// Returns true if `release` will not call `services::find_release`.
  bool is_release_known() const { return !services_.find_release || release_.is_ready(); }

  /// Returns true if `release` was selected during loading, so that the backends' load-time queries
  /// match it.
  bool has_release() const { return has_release_; }

  /// Returns the `[releases.NAME]` table for a backend or for `compiler_releases`; empty if there
  /// is none.
  const release_history &get_release_history(std::string_view name) const;

  /// Returns the flags that `options` and `run` may hold, from the first layer. Never null.
  const std::shared_ptr<const known_options> &options() const { return options_; }

  /// Returns true if `where` is in the first layer, which holds the shipped profiles.
  bool is_shipped(const location &where) const;

  /// Returns every table in source order, including those that a later layer hides.
  const std::deque<definition> &definitions() const { return definitions_; }

  /// Returns the files of the CPU database and of the option lists, without their text.
  const std::vector<std::shared_ptr<const source_file>> &data_files() const { return data_files_; }

  /// Returns every profile file that was read.
  const std::vector<std::shared_ptr<const source_file>> &files() const { return files_; }

  /// Returns the latest definition of `name` in `layer` or an earlier one, or null. Devices,
  /// machines and fleets share one namespace, so a search for one may find another.
  const definition *find(kind type, std::string_view name, std::size_t layer = last_layer) const;

  /// Returns the names and aliases that `find` accepts for definitions of `type`, sorted.
  strings names(kind type, std::size_t layer = last_layer) const;

  /// Returns the tables of `type` that no later one hides: last layer first, then in source order.
  std::vector<const definition *> tables(kind type) const;

  /// Returns null if the backend `name` is undefined or abstract.
  const backend *find_backend(std::string_view name, std::size_t layer = last_layer) const;

  /// Returns the backends that are not abstract, sorted by name.
  std::vector<const backend *> backends(std::size_t layer = last_layer) const;

  /// Returns the runtime device ids that some backend runs on, sorted.
  strings device_ids(std::size_t layer = last_layer) const;

  /// Returns the glob for the runtime's names of the devices with this id.
  std::string get_match_pattern(std::string_view id) const { return get_runtime_name(id, "match"); }

  /// Returns the driver that `iree-run-module --device` takes for this id.
  std::string driver(std::string_view id) const { return get_runtime_name(id, "driver"); }

private:
  friend class detail::loader;

  /// Keys point into the definitions; each name's definitions are in the order of their layers.
  using name_index = std::unordered_map<std::string_view, std::vector<const definition *>>;

  catalogue();

  static std::size_t get_namespace(kind type) {
    return static_cast<std::size_t>(type == kind::machine || type == kind::fleet ? kind::device
                                                                                 : type);
  }
  const name_index &get_index(kind type) const { return indices_[get_namespace(type)]; }

  std::string get_runtime_name(std::string_view id, std::string_view field) const;

  std::deque<definition> definitions_;
  /// Indexed by `get_namespace`.
  name_index indices_[7];
  std::vector<std::shared_ptr<const source_file>> files_, data_files_;
  std::size_t shipped_file_count_ = 0;
  lazy<release_choice> release_;
  bool has_release_ = false;
  std::shared_ptr<const known_options> options_;
  diagnostics errors_;
  halcfg::services services_;
};

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/catalogue/catalogue.inl"
#endif
