// The files of a catalogue, parsed on demand.
#pragma once

#include "halcfg/impl/catalogue/catalogue.hpp"

namespace halcfg {

/// Answers queries by name, and parses only the files of the first layer that a query needs,
/// because parsing every shipped file would dominate a short run. It is thread-safe. The references
/// that it returns are valid for its lifetime.
///
///     library profiles({"configs"});
///     result<device> gpu = resolve(profiles, "sm_80");
class library {
public:
  /// The parameters are those of `load`.
  explicit library(const strings &paths, services callbacks = {},
                   std::vector<source_file> texts = {});
  /// Wraps a `loaded` catalogue. `all` and `part` then return empty catalogues.
  explicit library(catalogue loaded);
  library(library &&) noexcept;
  library &operator=(library &&) noexcept;
  ~library();

  /// Each of these returns what the member of `catalogue` with the same name returns after a full
  /// load.
  const definition *find(definition::kind type, std::string_view name);
  const backend *find_backend(std::string_view name);
  const release_history &get_release_history(std::string_view name);
  std::string get_match_pattern(std::string_view id);
  const std::shared_ptr<const known_options> &options() { return load_subset({}).options(); }
  const release_choice &release() { return load_subset({}).release(); }
  bool has_release() { return load_subset({}).has_release(); }

  bool is_machine(std::string_view name);
  bool is_fleet(std::string_view name);

  /// Returns the errors of a full load if any file that has been parsed has an error.
  const diagnostics &errors() { return load_subset({}).errors(); }

  /// Returns `query(catalogue)` for a catalogue that defines `names` and their dependencies. A
  /// failed query is repeated with every table, so that no diagnostic depends on what was loaded.
  template <class Query> auto run_query(const strings &names, Query query) {
    auto outcome = query(load_subset(names));
    return outcome ? outcome : query(get_catalogue());
  }

  /// Loads `names` together, which is faster than one query for each. It affects no result.
  void preload(const strings &names) { load_subset(names); }

  /// Returns the catalogue of every table, for callers that enumerate tables.
  const catalogue &get_catalogue();

  /// Builds a new catalogue of every table.
  catalogue all();

  /// Builds a new catalogue of the later layers, and of the tables of the first layer that those
  /// layers or `names` depend on.
  catalogue part(const strings &names);

private:
  struct state;

  /// Returns a cached catalogue that contains `part(names)`.
  const catalogue &load_subset(const strings &names);

  std::unique_ptr<state> state_;
};

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/catalogue/library.inl"
#endif
