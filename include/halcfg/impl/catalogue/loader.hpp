// Builds a catalogue: validates and indexes the tables of each file, then resolves the references
// between them.
#pragma once

#include "halcfg/impl/catalogue/choose_release.hpp"
#include "halcfg/impl/catalogue/cpu_database.hpp"
#include "halcfg/impl/catalogue/names.hpp"
#include "halcfg/impl/catalogue/option_files.hpp"

#include <utility>

namespace halcfg::detail {

class HALCFG_COLD_CLASS loader {
public:
  /// `first_layer_path` is empty if the first layer is not in the file system.
  loader(const services &callbacks, cpu_database_loader &cpu_databases,
         const std::string &first_layer_path)
      : cpu_databases_(cpu_databases) {
    catalogue_.services_ = callbacks;
    auto &data_files = catalogue_.data_files_;
    data_files = cpu_databases.get_files();
    if (first_layer_path.empty())
      return;
    options_.compiler = open_option_list(first_layer_path, "iree-compile.toml", data_files);
    options_.passes = open_option_list(first_layer_path, "passes.toml", data_files);
    options_.runtime = open_option_list(first_layer_path, "iree-run-module.toml", data_files);
  }

  /// Adds the tables of `root`, which is absent if `file_errors` prevented parsing `file`. Files
  /// must be added in layer order.
  void add_file(const std::shared_ptr<const source_file> &file, std::size_t layer,
                const value &root, const diagnostics &file_errors) {
    layer_ = layer;
    catalogue_.files_.push_back(file);
    catalogue_.shipped_file_count_ += layer == 0 ? 1 : 0;
    errors_.add(file_errors);
    if (!root || !check_format_version(root["version"])) {
      is_input_incomplete_ = true;
      return;
    }
    const std::size_t old_report_count = errors_.report_count();
    schema_checker(errors_, {}).check(root, format::get_file_schema(), {});
    is_input_incomplete_ |= errors_.report_count() != old_report_count;
    if (root["iree"].is(value::kind::string))
      pin_release(root["iree"]);
    for (const kind type : {kind::releases, kind::runtime, kind::backend, kind::device,
                            kind::machine, kind::fleet, kind::tuning, kind::failure}) {
      const value &section = root[get_section_name(type)];
      if (catalogue_.definitions_.size() + section.entries().size() > limits::max_definition_count)
        return report_definition_limit(section);
      for (const value *table : section.get_entries_in_source_order())
        add_definition(type, *table);
    }
  }

  catalogue finish() && {
    select_release();
    options_.release = catalogue_.release_;
    catalogue_.options_ = std::make_shared<known_options>(std::move(options_));
    for (definition &table : catalogue_.definitions_) {
      if (table.is_invalid)
        continue;
      table.parents = resolve_references(table, table.table["extends"]);
      const char *members_key = table.table["bundle"] ? "bundle" : "select";
      table.members = resolve_references(table, table.table[members_key]);
    }
    depths_ = std::vector<std::size_t>(catalogue_.definitions_.size(), unvisited);
    for (definition &table : catalogue_.definitions_)
      compute_depth(table);
    for (definition &table : catalogue_.definitions_)
      if (table.type == kind::backend && !table.is_invalid && !table.is_abstract())
        declare_backend(table);
    return std::move(catalogue_);
  }

private:
  using kind = definition::kind;

  /// The states in `depths_` that are not depths.
  static constexpr std::size_t unvisited = SIZE_MAX, in_progress = SIZE_MAX - 1;

  /// Records the `iree` key `version` of a file.
  void pin_release(const value &version) {
    release_choice pin =
        parse_release_choice(version, concat({"as ", to_string(version.where), " says"}));
    errors_.add(pin.errors);
    if (pin_ && pin_layer_ == layer_ && pin_->release != pin.release)
      errors_.add({version.where,
                   "two files of one layer name different releases of IREE",
                   "keep one, or move it to a later layer",
                   {{pin_->where, "the other is here"}}});
    pin_ = std::move(pin);
    pin_layer_ = layer_;
  }

  void select_release() {
    const services &callbacks = catalogue_.services_;
    if (!callbacks.release.empty())
      pin_ = parse_release_choice(value::string(callbacks.release), "as --iree-release says");
    else if (callbacks.is_for_any_release)
      pin_.reset();
    catalogue_.release_ = lazy<release_choice>(
        [pin = pin_, find_release = callbacks.find_release,
         known_releases = catalogue_.get_release_history(compiler_releases).known_releases] {
          if (!pin && find_release)
            return validate_release_choice(find_release(), known_releases);
          return validate_release_choice(pin.value_or(release_choice()), known_releases);
        });
    catalogue_.has_release_ = pin_ || callbacks.finds_release_first;
    if (catalogue_.has_release_)
      errors_.add(catalogue_.release().errors);
  }

  void report_definition_limit(const value &section) {
    if (!std::exchange(has_reported_limit_, true))
      errors_.add({section.key_location(),
                   describe_limit("a catalogue", limits::max_definition_count, "tables")});
    is_input_incomplete_ = true;
  }

  /// Reports an unsupported `version` and returns false.
  bool check_format_version(const value &version) {
    if (!version.is(value::kind::integer) || version.integer == format::version)
      return true;
    errors_.add({version.where, "unknown format version " + to_string(version),
                 "this halcfg reads version " + std::to_string(format::version) +
                     "; a higher one needs a newer release"});
    return false;
  }

  static const field_schema &get_table_schema(kind type) {
    constexpr const field_schema &(*getters[])() = {
        format::get_device_schema,  format::get_machine_schema,  format::get_backend_schema,
        format::get_runtime_schema, format::get_releases_schema, format::get_tuning_schema,
        format::get_failure_schema, format::get_fleet_schema};
    return getters[static_cast<std::size_t>(type)]();
  }

  void add_definition(kind type, const value &table) {
    definition &added = catalogue_.definitions_.emplace_back(definition{type, layer_, table});
    added.index = catalogue_.definitions_.size() - 1;
    if (table.is(value::kind::table)) {
      check_table(added);
    } else {
      errors_.add({table.key_location(),
                   join_key_path(get_section_name(type), table.key) + " must be a table",
                   concat({"keys go under a header with a name, such as [", get_section_name(type),
                           ".my-name]"})});
      added.is_invalid = true;
    }
    if (type == kind::releases)
      added.history = std::make_shared<release_history>(read_release_history(table));
    add_name(added, added.name(), added.where());
    for (const value &alias : added.table["aliases"].items())
      if (alias.is(value::kind::string))
        add_name(added, alias.text, alias.where);
  }

  void check_table(definition &checked) {
    const field_schema &schema = get_table_schema(checked.type);
    const std::size_t old_report_count = errors_.report_count();
    schema_checker(errors_, {.owner = checked.type == kind::backend ? location() : checked.where()})
        .check(checked.table, schema, {});
    if (errors_.report_count() == old_report_count)
      return;
    // A device with a misspelt `description` or an invalid option still has an executable to check.
    checked.is_invalid = checked.type != kind::device;
    for (const value &entry : checked.table.entries()) {
      if (!schema.find(entry.key))
        checked.is_invalid |=
            entry.is(value::kind::table) || (!checked.table["extends"] && !checked.table["id"]);
      else if (!contains({"options", "run", "description"}, entry.key))
        checked.is_invalid |= errors_.has_error_at(entry.where);
    }
  }

  void add_name(definition &table, std::string_view name, const location &where) {
    // A name must be valid on a command line and in IREE's device syntax.
    const auto is_allowed = [](char c) { return is_word({&c, 1}, ".+-") || !is_ascii(c); };
    if (name.empty() || name.starts_with('-') || !std::all_of(name.begin(), name.end(), is_allowed))
      errors_.add({where, "invalid name " + quote(name),
                   "a name has letters, digits and . _ + - only, and does not start with -"});
    auto &same_name = catalogue_.indices_[catalogue::get_namespace(table.type)][name];
    if (same_name.empty() || same_name.back()->layer != layer_)
      same_name.push_back(&table);
    else
      errors_.add({where,
                   quote(name) + " is defined twice in one layer",
                   "rename one, or move it to a later layer to replace the other",
                   {{same_name.back()->where(), "first defined here"}}});
  }

  /// Returns the definitions that `names`, a value of `table`, refers to. Marks `table` as invalid
  /// if any is missing.
  std::vector<const definition *> resolve_references(definition &table, const value &names) {
    std::vector<const definition *> targets;
    if (names.items().size() > limits::max_reference_count) {
      errors_.add({names.where, describe_limit(names.key, limits::max_reference_count, "names")});
      table.is_invalid = true;
      return targets;
    }
    for (const value &name : names.items()) {
      const definition *target = catalogue_.find(table.type, name.text, table.layer);
      // A table that names itself refers to the table that it hides.
      const bool names_itself = target == &table;
      if (names_itself)
        target =
            table.layer == 0 ? nullptr : catalogue_.find(table.type, name.text, table.layer - 1);
      if (target && target->type == table.type) {
        targets.push_back(target);
        continue;
      }
      table.is_invalid = true;
      if (target)
        errors_.add({name.where, concat({quote(name.text), " is a ", get_section_name(target->type),
                                         ", not a device"})});
      else if (is_input_incomplete_ || errors_.has_error_at(name.where))
        continue;
      else if (names_itself)
        errors_.add({name.where, quote(name.text) + " names itself, and no earlier layer has one"});
      else if (table.type == kind::backend)
        errors_.add({name.where, "unknown backend " + quote(name.text),
                     suggest(name.text, catalogue_.names(kind::backend, table.layer))});
      else
        report_unknown_name(catalogue_, name, name_kind::alias, table.layer, errors_);
    }
    return targets;
  }

  /// Returns the length of the longest chain of references from `table`. Marks it as invalid if it
  /// is in a cycle, is too deep or depends on an invalid table. Later recursion needs no guard.
  std::size_t compute_depth(definition &table) {
    if (table.parents.empty() && table.members.empty())
      return 0;
    std::size_t &depth = depths_[table.index];
    if (depth == in_progress) {
      errors_.add({table.where(), quote(table.name()) + " is built on itself",
                   "break the cycle " + describe_cycle(table)});
      table.is_invalid = true;
    }
    if (depth != unvisited)
      return table.is_invalid ? 0 : depth;

    depth = in_progress;
    std::size_t max_depth = 0;
    stack_.push_back(&table);
    for (const auto *references : {&table.parents, &table.members}) {
      for (const definition *target : *references) {
        const std::size_t target_depth =
            stack_.size() > limits::max_inheritance_depth
                ? limits::max_inheritance_depth
                : compute_depth(catalogue_.definitions_[target->index]);
        max_depth = std::max(max_depth, target_depth + 1);
        table.is_invalid |= target->is_invalid;
      }
    }
    stack_.pop_back();
    if (max_depth > limits::max_inheritance_depth && !table.is_invalid) {
      errors_.add({table.where(), concat({quote(table.name()), " is in a chain of more than ",
                                          std::to_string(limits::max_inheritance_depth),
                                          " extends, bundles and selects"})});
      table.is_invalid = true;
    }
    depth = table.is_invalid ? 0 : max_depth;
    return depth;
  }

  std::string describe_cycle(const definition &start) const {
    std::string names;
    for (auto table = std::find(stack_.begin(), stack_.end(), &start); table != stack_.end();
         ++table)
      names += (*table)->name() + " -> ";
    return names + start.name();
  }

  /// Returns the table of `backend` merged with those of its parents.
  value merge_backend_table(const definition &backend) {
    const std::string cache_key = std::to_string(backend.index);
    value merged = merged_backends_[cache_key];
    if (!merged) {
      for (const definition *parent : backend.parents)
        merged = merge(merged, merge_backend_table(*parent));
      merged = merge(merged, backend.table);
      merged_backends_.set(cache_key, merged);
    }
    merged.key = backend.name();
    merged.where = backend.table.where;
    merged.key_position = backend.table.key_position;
    return merged;
  }

  void declare_backend(definition &table) {
    const std::size_t old_report_count = errors_.report_count();
    auto declared = std::make_shared<backend>(read_backend(merge_backend_table(table), errors_));
    for (architecture &arch : declared->architectures)
      cpu_databases_.attach_database(arch);
    if (catalogue_.has_release_)
      remove_unsupported_queries(*declared, catalogue_.get_release_history(declared->name),
                                 catalogue_.release().release);
    table.is_invalid = errors_.report_count() != old_report_count;
    if (!table.is_invalid)
      table.declared_backend = std::move(declared);
  }

  cpu_database_loader &cpu_databases_;
  catalogue catalogue_;
  diagnostics &errors_ = catalogue_.errors_;
  known_options options_;
  std::size_t layer_ = 0;
  /// The release of the last `iree` key, and the layer of that key.
  std::optional<release_choice> pin_;
  std::size_t pin_layer_ = 0;
  /// True if part of the input could not be read. An unknown name may be defined in that part, so
  /// it is not reported.
  bool is_input_incomplete_ = false;
  bool has_reported_limit_ = false;
  /// The results of `compute_depth`, by `definition::index`.
  std::vector<std::size_t> depths_;
  /// The tables that `compute_depth` is visiting.
  std::vector<const definition *> stack_;
  /// A table of the results of `merge_backend_table`, by `definition::index`.
  value merged_backends_;
};

} // namespace halcfg::detail
