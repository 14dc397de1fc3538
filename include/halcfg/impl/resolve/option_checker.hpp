// Validates the `options` and `run` tables of a device or a machine against IREE's flags.
#pragma once

#include "halcfg/impl/catalogue/catalogue.hpp"
#include "halcfg/impl/catalogue/files.hpp"
#include "halcfg/impl/resolve/rules.hpp"
#include "halcfg/impl/schema/check_keys.hpp"
#include "halcfg/impl/schema/pipeline.hpp"
#include "halcfg/impl/schema/security_policy.hpp"
#include "halcfg/impl/schema/spec_checker.hpp"

namespace halcfg::detail {

class HALCFG_COLD_CLASS option_checker {
public:
  /// With `ignores_release`, an option is valid if any IREE release has it.
  option_checker(const catalogue &profiles, bool ignores_release)
      : profiles_(profiles), tables_(*profiles.options()), ignores_release_(ignores_release) {}

  /// Validates the `options` and `run` of `table`, which is defined in `layer`. Normalizes the
  /// paths and pipelines in its `options` to the form that IREE receives.
  void check_options(value &table, std::size_t layer, diagnostics &errors) {
    errors_ = &errors;
    layer_ = layer;
    for (const value &entry : table["run"].entries())
      check_entry(entry, tables_.runtime);
    const value original = table["options"];
    value normalized = original;
    for (const value &entry : original.entries())
      normalized.set(entry.key, check_entry(entry, tables_.compiler));
    table.set("options", std::move(normalized));
  }

  /// Reports each undeclared option that a rule of `owner` tests.
  void check_rule_options(const backend &owner, std::size_t layer, diagnostics &errors) {
    errors_ = &errors;
    layer_ = layer;
    for (const condition *test : get_option_conditions(owner))
      find_allowed_option(test->constraint, tables_.compiler);
  }

private:
  /// Returns the path in a profile of the option `name` of `list`.
  std::string get_path(const option_list &list, std::string_view name) const {
    return join_key_path(&list == &tables_.runtime ? "run" : "options", name);
  }

  /// Validates `entry`, and returns it normalized.
  value check_entry(const value &entry, const option_list &list) {
    const std::string path = get_path(list, entry.key);
    const std::size_t old_report_count = errors_->report_count();
    const std::optional<option> flag = find_allowed_option(entry, list);
    if (flag)
      schema_checker(*errors_, {}).check(entry, flag->declared, path);
    if (!flag || errors_->report_count() != old_report_count)
      return entry;

    check_flag_release(*flag, list, entry.key_location(), path);
    std::vector<value> items(entry.items().begin(), entry.items().end());
    for (value &item : items) {
      check_value_release(*flag, item.text, item.where, concat({path, " ", to_string(item)}));
      if (flag->names_file())
        item.text = check_file_argument(item, *flag);
      else if (flag->argument == option::argument_kind::pipeline)
        item.text = check_pipeline(item);
      else if (item.is(value::kind::string) && !is_path_free_value(item.text))
        errors_->add({item.where, path + " takes only letters, digits and _ + - . , : = @"});
    }
    return entry.is(value::kind::list) ? entry.with_children(std::move(items)) : items[0];
  }

  /// Returns the option that `entry` sets, or reports why a profile cannot set it.
  std::optional<option> find_allowed_option(const value &entry, const option_list &list) {
    const std::string path = get_path(list, entry.key);
    const option *flag = list.find(entry.key);
    if (!flag)
      return find_plugin_option(entry, list);
    errors_->add(flag->errors);
    if (!flag->renamed_to.empty())
      errors_->add({entry.key_location(), path + " has been renamed",
                    concat({"write ", get_path(list, flag->renamed_to),
                            "; an older release gets the name that it knows"})});
    else if (!flag->forbidden_reason.empty())
      errors_->add({entry.key_location(),
                    concat({"a profile cannot hold ", path, ", because ", flag->forbidden_reason}),
                    suggest_replacement(entry.key)});
    else
      return *flag;
    return std::nullopt;
  }

  /// Returns the option of a backend's plugin that `entry` sets, or reports an unknown key.
  std::optional<option> find_plugin_option(const value &entry, const option_list &list) {
    strings candidates;
    if (&list == &tables_.compiler)
      for (const backend *plugin : profiles_.backends(layer_))
        for (const field_schema &field : plugin->options.keys) {
          if (field.name == entry.key)
            return option{field};
          candidates.push_back(field.name);
        }
    const std::vector<const option *> allowed = list.get_allowed();
    for (const option *flag : allowed)
      candidates.push_back(flag->declared.name);
    std::string_view name = entry.key;
    for (const std::string_view prefix : {"--", "iree-"})
      name.remove_prefix(name.starts_with(prefix) ? prefix.size() : 0);
    errors_->add({entry.key_location(), "unknown key " + get_path(list, entry.key),
                  allowed.empty() ? "IREE's options are listed in the shipped profiles; load those "
                                    "as the first layer"
                  : errors_->should_suggest() ? suggest(name, candidates)
                                              : ""});
    return std::nullopt;
  }

  /// Returns a hint for the option `name`, which a profile may not set.
  std::string suggest_replacement(const std::string &name) const {
    for (const backend *candidate : profiles_.backends(layer_))
      if (const value &replacement = candidate->replaces[name])
        return "set executable." + replacement.text;
    return matches_any({"hal-*target-*", "hal-default-device"}, name)
               ? "extend a profile from `halcfg list`, or write a [machine]"
               : concat({"give --iree-", name, " to `halcfg compile`, after --"});
  }

  /// Returns the catalogue's release, which may start the compiler; null if none applies.
  const release_choice *query_release() {
    if (ignores_release_)
      return nullptr;
    errors_->add(profiles_.release().errors);
    return profiles_.release().errors.empty() ? &profiles_.release() : nullptr;
  }

  /// Reports `flag` if the release has it under neither name. `subject` names it in the message.
  void check_flag_release(const option &flag, const option_list &list, const location &where,
                          const std::string &subject) {
    const bool is_in_all_releases = flag.from == iree_release() && flag.until == iree_release();
    const release_choice *choice = is_in_all_releases ? nullptr : query_release();
    const option *former = list.find(flag.former_name);
    if (!choice || flag.is_in(choice->release) || (former && former->is_in(choice->release)))
      return;
    if (choice->release < flag.from)
      errors_->add(
          diagnose_unsupported_release(where, subject, (former ? *former : flag).from, *choice));
    else if (profiles_.has_release() || profiles_.services().find_release)
      errors_->add(
          {where,
           concat({subject, " was removed after IREE ", to_string(flag.until), ", but this is for ",
                   to_string(choice->release), ", ", choice->reason}),
           profiles_.get_release_history(former_words).replacements[flag.declared.name].text});
  }

  /// Reports the value `text` of `flag` if only a later release accepts it.
  void check_value_release(const option &flag, const std::string &text, const location &where,
                           const std::string &subject) {
    const std::optional<iree_release> first = iree_release::parse(flag.since[text].text);
    if (const release_choice *choice = first ? query_release() : nullptr;
        choice && choice->release < *first)
      errors_->add(diagnose_unsupported_release(where, subject, *first, *choice));
  }

  /// Validates the pipeline `item`, and returns its text without redundant whitespace.
  std::string check_pipeline(const value &item) {
    const pipeline parsed(item.text);
    if (!parsed.error.empty()) {
      errors_->add({item.where, parsed.error,
                    "write it as builtin.module(PASS, util.func(PASS{OPTION=WORD}))"});
      return item.text;
    }
    for (const pipeline::pass &pass : parsed.passes)
      check_pass(pass, item.where);
    return parsed.text;
  }

  void check_pass(const pipeline::pass &pass, const location &where) {
    const option *entry = tables_.passes.find(pass.name);
    const std::string subject = "the pass " + pass.name;
    if (!entry) {
      strings candidates;
      for (const option *allowed : tables_.passes.get_allowed())
        candidates.push_back(allowed->declared.name);
      const std::string hint = errors_->should_suggest() ? suggest(pass.name, candidates) : "";
      return errors_->add({where, "a profile cannot run " + subject,
                           hint.empty() ? "options/passes.toml lists those that it can" : hint});
    }
    check_flag_release(*entry, tables_.passes, where, subject);
    for (const std::string &name : pass.options) {
      if (!contains(entry->declared.values, name))
        errors_->add({where, concat({"a profile cannot give ", name, " to ", subject}),
                      suggest(name, entry->declared.values)});
      check_value_release(*entry, name, where, concat({name, " of ", subject}));
    }
  }

  /// Validates the path in `item`, which is relative to the profile. Returns the text of `item`
  /// with that path made absolute.
  std::string check_file_argument(const value &item, const option &flag) {
    namespace fs = std::filesystem;
    const std::string_view relative = flag.extract_path(item.text);
    const fs::path directory = fs::path(item.where ? item.where.file->path() : "").parent_path();
    std::error_code error;
    const std::string path =
        fs::weakly_canonical(fs::absolute(directory / relative, error), error).string();
    const auto offset = static_cast<std::size_t>(relative.data() - item.text.data());
    std::string text = std::string(item.text).replace(offset, relative.size(), path);
    const bool is_directory = flag.argument == option::argument_kind::directory;
    std::string reason, hint;
    if (any_of(text, is_control) || flag.extract_path(text) != path ||
        (flag.argument == option::argument_kind::spec_and_symbol && path.contains('@'))) {
      reason = "IREE cannot parse a path with these characters";
    } else if (is_directory ? !fs::is_directory(path, error) : !fs::is_regular_file(path, error)) {
      reason = is_directory ? "there is no such directory" : "there is no such file";
    } else if (flag.names_spec()) {
      reason = find_spec_violation(path);
      hint = "if you trust the spec, give its flag to `halcfg compile`, after --";
    }
    if (!reason.empty())
      errors_->add({item.where, concat({"cannot use ", quote(path), ": ", reason}), hint});
    return text;
  }

  /// Returns why a profile may not use the spec at `path`; empty if it may.
  const std::string &find_spec_violation(const std::string &path) {
    const bool is_cached = spec_violations_.contains(path);
    std::string &violation = spec_violations_[path];
    if (is_cached)
      return violation;
    const file_text spec = read_file(path);
    if (!spec.failure.empty())
      violation = spec.failure;
    else if (spec.file->text().starts_with("ML\xEFR"))
      violation = "halcfg cannot check bytecode; make it text with iree-opt";
    else
      violation = spec_checker::find_violation(spec.file->text());
    return violation;
  }

  const catalogue &profiles_;
  const known_options &tables_;
  bool ignores_release_;
  std::map<std::string, std::string, std::less<>> spec_violations_;
  /// The arguments of the public call in progress.
  diagnostics *errors_ = nullptr;
  std::size_t layer_ = 0;
};

} // namespace halcfg::detail
