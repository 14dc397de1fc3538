// Completes a CPU executable. IREE uses a target from IR verbatim, so every value that it would
// derive from its own flags must be derived here in the same way.
#pragma once

#include "halcfg/impl/catalogue/services.hpp"
#include "halcfg/impl/resolve/conflict.hpp"
#include "halcfg/impl/resolve/cpu/data_layout.hpp"
#include "halcfg/impl/resolve/cpu/features.hpp"
#include "halcfg/impl/resolve/cpu/triple.hpp"
#include "halcfg/impl/schema/check_keys.hpp"

namespace halcfg::detail {

class HALCFG_COLD_CLASS cpu_deriver {
public:
  cpu_deriver(const services &host_services, const backend &cpu_backend, value &executable,
              location owner, diagnostics &errors)
      : services_(host_services), backend_(cpu_backend), executable_(executable),
        owner_(std::move(owner)), errors_(errors), cpu_(executable[cpu_key::name]),
        triple_(executable[cpu_key::triple]) {}

  /// Returns false if an error prevents completion. The caller must already have reported values of
  /// the wrong type or size. `vector_size_features` is that member of `inherited_table`.
  bool derive(const value &vector_size_features) {
    for (const value *name : {&cpu_, &triple_})
      if (*name && !name->is(value::kind::string))
        return false;
    const value changes = executable_[cpu_key::features];
    if (!resolve_cpu_and_triple() || !select_architecture() || !derive_from_triple() ||
        changes.items().size() > limits::max_feature_count)
      return false;
    const strings *defaults = find_default_features();
    if (!defaults) {
      compute_features({}, changes); // This reports the errors in `changes` too.
      return false;
    }
    executable_.set(cpu_key::name, cpu_);

    const feature_set features = compute_features(*defaults, changes);
    // An inherited vector size is kept unless later feature changes alter the CPU's vector length.
    if (!executable_[cpu_key::vector_bytes] ||
        (vector_size_features &&
         compute_features(*defaults, vector_size_features).get_vector_bytes() !=
             features.get_vector_bytes())) {
      value bytes = make_derived(value::kind::integer, changes ? changes : cpu_);
      bytes.integer = features.get_vector_bytes();
      executable_.set(cpu_key::vector_bytes, std::move(bytes));
    }
    if (!changes || changes.is(value::kind::list))
      executable_.set(cpu_key::features, features.to_value());
    return true;
  }

private:
  static value make_derived(value::kind type, const value &source) {
    value derived = value::create(type, source.where);
    derived.derived_by = derivation::llvm;
    return derived;
  }

  static value make_derived(std::string text, const value &source) {
    value derived = make_derived(value::kind::string, source);
    derived.text = std::move(text);
    return derived;
  }

  /// Reports `error` and returns false, for the caller to return.
  bool report_error(diagnostic error) {
    errors_.add(std::move(error));
    return false;
  }

  bool report_triple_conflict(const value &other, std::string message, std::string hint) {
    return report_error(make_conflict_error(
        std::move(message), std::move(hint),
        {{other.where, other.key + " is set here"}, {triple_.where, "target_triple is set here"}},
        owner_));
  }

  /// The backend lists 64-bit architectures first, so a CPU with both modes gets a 64-bit triple.
  bool derive_triple_from_cpu() {
    for (const architecture &arch : backend_.architectures) {
      if (cpu_.text == "generic" || !arch.database->cpus.contains(cpu_.text))
        continue;
      triple_ = make_derived(arch.name, cpu_);
      // A 32-bit Arm triple has the version, which is among the CPU's features: `armv7e-m`.
      for (std::string version : get_list(arch.database->cpus, cpu_.text)) {
        std::erase(version, '-');
        if (contains(arch.triple_prefixes, version))
          triple_.text = version;
      }
      return true;
    }
    return false;
  }

  /// Gives `cpu_` and `triple_` concrete values. Either may be "host", and `triple_` may be absent.
  bool resolve_cpu_and_triple() {
    const bool is_host_cpu = cpu_.text == "host";
    if (cpu_.text.empty())
      return report_error(
          {cpu_ ? cpu_.where : owner_, "executable.cpu is not set",
           R"(extend a CPU's profile, or set executable.cpu; "generic" is portable and slow)"});
    if (!is_host_cpu && triple_.text.empty() && !derive_triple_from_cpu())
      return report_error(
          {triple_ ? triple_.where : owner_, "missing executable.target_triple",
           R"(set it, or extend a profile of that architecture, such as "x86-64")"});
    if (!is_host_cpu && triple_.text != "host")
      return true;

    if (!services_.host)
      return report_error({is_host_cpu ? cpu_.where : triple_.where,
                           "only LLVM can detect the host CPU",
                           "load the catalogue with the bridge's services, or use the profile that "
                           "`halcfg detect` writes",
                           {},
                           severity::unknown});
    host_cpu host = services_.host();
    if (triple_.text.empty() || triple_.text == "host")
      triple_ = make_derived(host.triple, triple_ ? triple_ : cpu_);
    if (!is_host_cpu)
      return true;
    const architecture *host_arch = find_architecture(backend_, host.triple);
    const architecture *target_arch = find_architecture(backend_, triple_.text);
    if (host_arch && target_arch && host_arch != target_arch)
      return report_triple_conflict(cpu_,
                                    concat({"this machine is ", host_arch->name,
                                            ", but the triple is for ", target_arch->name}),
                                    "name the CPU to compile for");
    cpu_ = make_derived(std::move(host.name), cpu_);
    host_features_ = std::move(host.features);
    return true;
  }

  bool select_architecture() {
    arch_ = is_word(triple_.text, ".-") ? find_architecture(backend_, triple_.text) : nullptr;
    // If the CPU database could not be read, no triple matches: report that error instead.
    const diagnostics &read_errors = (arch_ ? *arch_ : backend_.architectures[0]).database->errors;
    errors_.add(read_errors);
    if (arch_ || !read_errors.empty())
      return read_errors.empty();
    const std::string prefix = get_triple_prefix(triple_.text);
    strings candidates;
    for (const architecture &arch : backend_.architectures)
      candidates.push_back(arch.name);
    return report_error(
        {triple_.where, "the triple's architecture is not one that IREE supports: " + quote(prefix),
         suggest(prefix, candidates)});
  }

  /// Returns the value of the boolean key `name`, or `implied` if it is unset. `implied` is then
  /// stored, unless it equals `iree_default`.
  bool derive_link_mode(const char *name, bool iree_default, bool implied) {
    if (const value &mode = executable_[name])
      return mode.boolean;
    if (implied != iree_default) {
      const value &format = executable_["format"];
      value mode = make_derived(value::kind::boolean, format ? format : triple_);
      mode.boolean = implied;
      executable_.set(name, std::move(mode));
    }
    return implied;
  }

  /// Derives or validates the link mode, the normalized triple, the data layout and the format.
  bool derive_from_triple() {
    const value format = executable_["format"];
    const bool is_static = derive_link_mode("link_static", false, format.text == "static");
    const bool is_embedded =
        derive_link_mode("link_embedded", true,
                         arch_->can_embed && !is_static && !format.text.starts_with("system-"));
    if (is_embedded && (is_static || !arch_->can_embed))
      return report_error({executable_["link_embedded"].where,
                           is_static ? "a static library cannot also be an embedded ELF"
                                     : arch_->name + " cannot be linked as an embedded ELF",
                           "remove link_embedded"});

    value normalized = triple_;
    // For a thumb triple, IREE names a format that no runtime loads.
    normalized.text = is_embedded ? get_triple_prefix(triple_.text) + "-unknown-unknown-eabi-elf"
                                  : convert_thumb_to_arm(triple_.text);
    if (normalized.text != triple_.text)
      normalized.derived_by = derivation::llvm;
    const parsed_triple parsed(*arch_, normalized.text);
    const cpu_database::layout &defaults = parsed.get_layout(executable_["target_abi"].text);
    executable_.set(cpu_key::triple, normalized);
    if (const std::string_view system = parsed.get_unknown_system(); !is_static && !system.empty())
      report_error({triple_.where, "the triple's system " + quote(system) + " is unknown",
                    "write one such as linux-gnu, apple-macosx or pc-windows-msvc"});
    if (const value &layout = executable_["data_layout"])
      check_data_layout(layout, defaults.data_layout);
    else
      executable_.set("data_layout", make_derived(defaults.data_layout, triple_));

    const std::string expected = is_static
                                     ? "static"
                                     : concat({is_embedded ? "embedded-" : "system-",
                                               defaults.object_format, "-", arch_->format_name});
    if (!format)
      executable_.set("format", make_derived(expected, triple_));
    else if (format.is(value::kind::string) && format.text != expected && !format.unchecked)
      report_triple_conflict(
          format,
          concat({"format ", quote(format.text), " is incompatible with the triple ",
                  quote(triple_.text), " and its link mode"}),
          "write " + quote(expected) + ", or leave the format out");
    return true;
  }

  void check_data_layout(const value &layout, const std::string &expected) {
    if (layout.is(value::kind::string) && !layout.unchecked && layout.text != expected &&
        !errors_.has_error_at(layout.where) && !is_compatible_data_layout(layout.text, expected))
      report_triple_conflict(
          layout, concat({"invalid data layout for ", arch_->name, ": ", quote(layout.text)}),
          "leave it out, or write " + quote(expected));
  }

  /// Returns the features that LLVM lists for `cpu_`, or null after reporting an unknown CPU.
  const strings *find_default_features() {
    const bool is_listed = arch_->database->cpus.contains(cpu_.text);
    if (is_listed && !arch_->is_retired(cpu_.text))
      return &get_list(arch_->database->cpus, cpu_.text);
    static const strings no_features;
    if (cpu_.unchecked)
      return &no_features;
    for (const architecture &other : backend_.architectures) {
      if (!is_listed && !cpu_.text.starts_with("generic") &&
          other.database->cpus.contains(cpu_.text)) {
        report_triple_conflict(cpu_,
                               concat({quote(cpu_.text), " is a CPU of ", other.name,
                                       ", but the triple is for ", arch_->name}),
                               "extend a profile of the CPU's own architecture");
        return nullptr;
      }
    }
    strings candidates;
    for (const auto &[name, features] : arch_->database->cpus)
      if (!arch_->is_retired(name))
        candidates.push_back(name);
    report_error({cpu_.where, concat({"unknown ", arch_->name, " CPU ", quote(cpu_.text)}),
                  append_unchecked_hint(suggest(cpu_.text, candidates), cpu_)});
    return nullptr;
  }

  /// Validates `changes`, and applies them to the CPU's features `defaults`.
  feature_set compute_features(const strings &defaults, const value &changes) {
    feature_set features(*arch_, cpu_, defaults);
    features.apply_host_features(host_features_);
    for (const std::string &name : get_list(arch_->gains, get_triple_prefix(triple_.text)))
      features.enable_feature(name, cpu_);
    if (triple_.text.starts_with("thumb"))
      features.enable_feature("thumb-mode", cpu_);
    for (const value &change : changes.items())
      check_feature_change(features, change);
    features.apply_changes(changes, backend_.executable.get_entry_schema(cpu_key::features).levels);
    return features;
  }

  void check_feature_change(const feature_set &features, const value &change) {
    const std::string_view name = feature_name(change.text);
    if (errors_.has_error_at(change.where) && name == change.text)
      return;
    const bool is_mandatory = contains(arch_->always.get_texts(), name);
    if (is_mandatory && change.text.starts_with('-'))
      report_error({change.where, concat({"IREE always adds +", name, " on ", arch_->name})});
    if (is_mandatory || features.is_known(name) || (change.unchecked && is_word(name, ".-")))
      return;
    strings candidates;
    for (const auto &[candidate, implied] : arch_->database->features)
      if (errors_.should_suggest() && !arch_->is_retired(candidate))
        candidates.push_back(change.text.substr(0, 1) + candidate);
    report_error({change.where, concat({"unknown ", arch_->name, " feature ", quote(change.text)}),
                  append_unchecked_hint(suggest(change.text, candidates), change)});
  }

  const services &services_;
  const backend &backend_;
  value &executable_;
  location owner_;
  diagnostics &errors_;
  value cpu_;
  value triple_;
  /// If the CPU is "host", the signed features that LLVM detects.
  strings host_features_;
  const architecture *arch_ = nullptr;
};

} // namespace halcfg::detail
