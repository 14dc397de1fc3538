// The profile format: the schema of each kind of table.
#pragma once

#include "halcfg/impl/schema/field_schema.hpp"
#include "halcfg/impl/support/limits.hpp"

namespace halcfg::format {

/// The newest `version` that this release reads.
inline constexpr std::int64_t version = 1;

namespace fields {

using enum field_schema::kind;

inline constexpr unsigned optional = 0, list = 1, required = 2, power_of_two = 4;

/// The constant form of a `field_schema`. It compiles to data, whereas the initializer of a
/// `field_schema` compiles to code for each member.
struct field {
  const char *name = "";
  field_schema::kind type;
  const char *description = "";
  /// A combination of `list`, `required` and `power_of_two`.
  unsigned flags = optional;
  std::initializer_list<field> keys = {};
  /// The allowed strings, separated by spaces.
  std::string_view values = {};
  std::int64_t min = INT64_MIN, max = INT64_MAX;
};

/// The fields of a record.
using field_list = std::initializer_list<field>;

/// The names of the enumerators of `field_schema::kind`, in order.
inline constexpr std::string_view type_names =
    "string integer real boolean keyword enumerator flags features tags attribute record table any";

/// The names of the enumerators of `field_schema::fit_rule`, in order.
inline constexpr std::string_view fit_names =
    "unknown tuning same subset at_most subgroup_sizes compute_capability cpu";

inline constexpr field string_list{.type = string, .flags = list};
inline constexpr field description{"description", string, "One line for `halcfg list`."};
inline constexpr field extends{"extends", string, "Tables to build on; later ones win.", list};
inline constexpr field abstract{"abstract", boolean, "Exists only to be extended."};
inline constexpr field options{
    "options", table, "iree-compile flags that have no key in the target, without their --iree-."};
inline constexpr field run{"run", table, "Settings of iree-run-module, for `flags --run`."};

/// The root table of a file. The constants below describe the tables in each section.
inline constexpr field_list file = {
    {"version", integer, "The version of the profile format; 1 when absent."},
    {"iree", string, "The release of IREE to write targets for, such as \"3.11\"."},
    {"device", table, "Devices, by alias."},
    {"machine", table, "Sets of named devices, each for one program."},
    {"fleet", table, "Sets of hardware that one model is shipped to."},
    {"backend", table, "Compiler backends: their keys, rules and devices."},
    {"runtime", table, "How IREE's runtime names each device id."},
    {"releases", table, "By backend, how older releases of IREE differ from the newest."},
    {"tuning", table, "What `halcfg tune` tries."},
    {"failure", table, "What to advise when IREE fails for a known reason."},
};

inline constexpr field_list device = {
    description,
    extends,
    abstract,
    {"aliases", string, "Further names for this device; not inherited.", list},
    {"id", string, "The runtime device: local, vulkan, cuda, hip, ..."},
    {"config", table, "The device's default configuration; keys are free."},
    {"executable", table, "What to compile; its backend declares the keys."},
    options,
    run,
    {"driver",
     record,
     "The software on the device. It decides what fits there, and is no part of the target.",
     optional,
     {{.name = "version",
       .type = integer,
       .description = "The major version of the vendor's driver, such as NVIDIA's 580.",
       .min = 1},
      {"subgroup_sizes", integer, "The subgroup sizes that a Vulkan pipeline may require.",
       list | power_of_two},
      {"hides_cpu_features", boolean, "IREE's runtime may report no CPU features."},
      {"caveat", string, "Why IREE's runtime may refuse the device; empty if it does not."}}},
    {"skip_trials", string, "Kernels of `halcfg check --iree` that IREE is known to fail on.",
     list},
    {"bundle", string, "Devices whose executables this one device carries.", list},
    {"select", string, "Devices of which the first found at run time is used.", list},
};

/// An entry of a machine's `devices` that is more than a name.
inline constexpr field_list machine_device = {
    {"use", string, "The device's alias.", required},
    {.name = "count",
     .type = integer,
     .description = "Makes NAME_0, NAME_1, ... with consecutive ordinals.",
     .min = 1,
     .max = limits::max_machine_device_count},
    {.name = "ordinal",
     .type = integer,
     .description = "Which of several identical devices, from 0; with count, the first.",
     .min = 0,
     .max = INT32_MAX},
    {"paths", string, "For each device, what follows DRIVER:// in iree-run-module's --device.",
     list},
};

inline constexpr field_list machine = {
    description,
    {"default", string,
     "The device for work without an affinity; the first device written when absent."},
    {"devices", table, "The program's devices, by name.", required},
    options,
    run,
    {"links",
     record,
     "What each device can do with another's memory.",
     list,
     {{.name = "from", .type = string, .flags = required},
      {.name = "to", .type = string, .flags = required},
      {"unified_memory", boolean, "The two share one memory."},
      {"transparent_access", boolean, "`from` can use the buffers of `to`."}}},
};

inline constexpr field_list fleet = {
    description,
    {"devices", string,
     "Devices, bundles and machines, each of which is to run the model by itself.",
     list | required},
};

inline constexpr field_list runtime = {
    {"match", string, "The glob for the runtime's device names; the id when absent."},
    {"driver", string, "The driver for iree-run-module's --device; the id when absent."},
    {"numbered", boolean, "False if the driver has no DRIVER://N, and is named once a device."},
    {"pools_devices", boolean, "The driver's bare name opens all its devices as one."},
    {"path", string, "The form of a device's path, if the driver takes no number for one."},
};

inline constexpr field change_from{"from", string,
                                   "The first release concerned; the oldest when absent."};
inline constexpr field change_until{"until", string, "The last release concerned.", required};
inline constexpr field change_key{.name = "key", .type = string, .flags = required};
inline constexpr field change_when{
    "when", table, "By path, patterns that a target must match.", optional, {string_list}};

inline constexpr field_list releases = {
    {"known", string, "For iree-compile: the releases that the tables cover, oldest first.", list},
    {"lacks",
     record,
     "Keys that a release does not take.",
     list,
     {{"items", string, "It lacks only these values of the key.", list},
      {"instead", string, "The value that does the same job."},
      change_from,
      change_until,
      change_key,
      change_when}},
    {"differs",
     record,
     "Where a release's own target is not the newest's.",
     list,
     {{"instead", any, "Its value. Without this, `adds` and `drops`, it has none."},
      {"adds", string, "Items that it also lists.", list},
      {"drops", string, "Items that it lacks.", list},
      change_from,
      change_until,
      change_key,
      change_when}},
    {"untested",
     record,
     "Categories of queries that a release's runtime cannot answer.",
     list,
     {{"items", string, "It cannot answer only these keys.", list},
      change_from,
      change_until,
      change_key,
      change_when}},
    {"versions",
     table,
     "For iree-runtime: by release, the version numbers in its modules.",
     optional,
     {{.type = table, .keys = {{.type = integer}}}}},
    {"spellings",
     table,
     "By a former word in targets, today's; or a table of those by pattern of GPU.",
     optional,
     {{.type = any}}},
    {"replaced",
     table,
     "By flag or key from before 3.0, what replaced it.",
     optional,
     {{.type = string}}},
};

inline constexpr field_list tuning = {
    description,
    {"try",
     record,
     "Sets of settings, of which at most one is kept.",
     list,
     {{"executable", table, "Keys of the target."}, options, run}},
    {"backends", string, "It is only for a target with one of these; * matches any text.", list},
    {"mentions", string, "It is only for a model that holds one of these texts.", list},
    {"with", string, "It is tried only once an option that matches one of these is true.", list},
    {"bundles", boolean, "False if no one value suits all the members of a bundle."},
    {"lowers_precision", boolean, "It is tried only with --lower-precision."},
};

inline constexpr field_list failure = {
    {"says", string, "Patterns of a line of IREE's messages; * matches any text.", list | required},
    {"key", string, "The path of the value to report the error at, such as executable.cpu.",
     required},
    {"lacks", string, "It applies only if that value is a list without this item."},
    {"after", string, "The text in that line before the word that replaces {}."},
    {"raise_for", integer, "`halcfg tune` raises the key if that word is at most this."},
    {"message", string, "What is wrong.", required},
    {"hint", string, "What to do; {enough} is the word, rounded up to a power of two."},
};

/// An entry of a backend's `keys`.
inline constexpr field_list key_declaration = {
    {.name = "type", .type = string, .flags = required, .values = type_names},
    description,
    {"list", boolean, "Takes a list of that type."},
    {"required", boolean, "Every device must have it."},
    {"values", string, "The allowed strings, with * for any text.", list},
    {"min", integer, "The least allowed number."},
    {"max", integer, "The greatest allowed number."},
    {"power_of_two", boolean, "Allows only powers of two."},
    {.name = "length", .type = integer, .description = "The exact length of a list.", .min = 1},
    {"ascending", boolean, "The numbers of a list never decrease."},
    {"keys", table, "The fields of a record."},
    {"each", table, "What every entry of a table is."},
    {"default", any, "The value when no profile gives one."},
    {"omitted", any, "The value that IREE takes only if the key is not printed."},
    {"follows", string, "Keys whose change discards this one, if it is inherited.", list},
    {"levels", string, "Patterns of features that are levels of one thing.", list},
    {"printed_as", string, "The key's name in the target."},
    {"mnemonic", string, "What a record is printed after."},
    {.name = "fit",
     .type = string,
     .description = "How `halcfg fits` compares it.",
     .values = fit_names},
};

/// A rule's test of a number.
inline constexpr field_list bounds = {
    {"min", any, "A number, or \"{path}\" for that of another key."},
    {"max", any, "A number, or \"{path}\" for that of another key."},
    {"min_items", integer, "The fewest items."},
    {"max_items", integer, "The most items."},
    {"prefix", string, "Tests only the items that start with this text, by what follows it."},
};

inline constexpr field_list rule = {
    {"when", table, "Conditions under which the rule applies."},
    {"default", table, "Values for keys that are unset."},
    {"override", table, "Values that replace those of the profile."},
    {"require", table, "Conditions that must hold."},
    {"forbid", table, "Conditions that must not hold."},
    {"hint", string, "What to tell a user who breaks the rule."},
};

inline constexpr field cpu_queries{
    "at_load",
    record,
    "What the runtime can test, to choose among the members of a bundle.",
    optional,
    {{"baseline", string, "Features that need no test.", list},
     {"tests",
      table,
      "By feature, in ascending order of rank, the others that come with it.",
      optional,
      {string_list}},
     {"cpu", string, "Replaces a CPU whose features cannot all be switched off."}}};

inline constexpr field_list limit_queries = {
    {"least", any, "What every device has.", required},
    {"category", string, "The category of the queries."},
    {"items",
     table,
     "For a list of flags: by flag, the key of its query.",
     optional,
     {{.type = string}}},
    {"keys", string, "For numbers: the key of the query for each.", list},
};

inline constexpr field gpu_queries{
    "at_load",
    record,
    "What the runtime can test, to choose among the members of a bundle.",
    optional,
    {{"category", string, "The category of the queries for a GPU's version."},
     {"major", string, "The key of the query for the major version."},
     {"minor", string, "The key of the query for the minor version."},
     {"prefix", string, "The text before the version in gpu.arch."},
     {"family", string, "The suffix for one major version; others mean one version."},
     {"workgroup_memory", table, "Bytes, by version.", optional, {{.type = integer, .min = 1}}},
     {"subgroup_size",
      record,
      "The query for the subgroup size that kernels get.",
      optional,
      {{.name = "category", .type = string, .flags = required},
       {.name = "key", .type = string, .flags = required}}},
     {"limits",
      table,
      "By key of gpu.wgp, how to test it.",
      optional,
      {{.type = record, .keys = limit_queries}}},
     {"single_formats", string, "Formats of which a module can hold only one variant.", list},
     {"hint", string, "What to do instead, where nothing can be tested."}}};

inline constexpr field_list architecture = {
    {"extends", string, "Another architecture of this backend, whose keys this one takes."},
    {"format_name", string, "IREE's name for it. Without one, it exists only to be extended."},
    {"embedded", boolean, "False if it cannot be linked as an embedded ELF."},
    {"sorted", boolean, "IREE sorts its features."},
    {"always", string, "Features that IREE adds to every target.", list},
    {"generic_cpus", string, "CPUs that stand for no product, in ascending order of capability.",
     list},
    {"implicit", string, "Features that LLVM assumes of every CPU, listed or not.", list},
    {"never_emitted", string, "Features that no compiled kernel uses.", list},
    {"spellings", string, "Other names for it in a triple, which mean nothing more.", list},
    {"retired", string, "CPUs and features that IREE's LLVM no longer knows.", list},
    {"gains",
     table,
     "By CPU or start of a triple, features that IREE's LLVM adds.",
     optional,
     {string_list}},
    {"parts", table, "By feature, others that its removal takes away.", optional, {string_list}},
    {"needs",
     table,
     "By feature, others that it needs, in addition to LLVM's.",
     optional,
     {string_list}},
    {"vector_bytes",
     table,
     "By feature, the vector size that it gives; `default` without any.",
     optional,
     {{.type = integer, .min = 1}}},
    cpu_queries,
};

inline constexpr field_list backend = {
    description,
    extends,
    abstract,
    {"devices", string, "The ids of the runtime devices that load its executables.", list},
    {"default", string, "The device that --iree-hal-target-backends takes its name for."},
    {"keys", table, "What a device's `executable` may hold."},
    {"options", table, "The flags of its compiler plugin, without their --iree-."},
    {"platform",
     record,
     "The option that says which system the code is for, and its usual value.",
     optional,
     {{.name = "option", .type = string, .flags = required},
      {.name = "default", .type = string, .flags = required}}},
    {"portable", boolean, "Its code runs on every device that has the id."},
    {"detect",
     record,
     "How `halcfg detect` and `import` read the output of vendors' tools.",
     optional,
     {{"products", table, "By profile, patterns of product names.", optional, {string_list}},
      {"drivers", table, "By feature, the first driver with it.", optional, {{.type = integer}}}}},
    {"rules",
     table,
     "Defaults and checks that involve several keys.",
     optional,
     {{.type = record, .keys = rule}}},
    {"architectures",
     table,
     "For CPU backends, by LLVM's architecture name.",
     optional,
     {{.type = record, .keys = architecture}}},
    gpu_queries,
    {"replaces",
     table,
     "By iree-compile flag without its --iree-, the key that makes IREE ignore it.",
     optional,
     {{.type = string}}},
};

HALCFG_COLD field_schema build_schema(const field &source) {
  field_schema schema{.name = source.name,
                      .type = source.type,
                      .description = source.description,
                      .list = (source.flags & list) != 0,
                      .required = (source.flags & required) != 0,
                      .min = source.min,
                      .max = source.max,
                      .power_of_two = (source.flags & power_of_two) != 0};
  for (const std::string_view allowed : text::split(source.values, ' '))
    schema.values.emplace_back(allowed);
  for (const field &child : source.keys)
    schema.keys.push_back(build_schema(child));
  return schema;
}

} // namespace fields

/// Returns the schema of the record with `Fields`, which is built on first use.
template <const fields::field_list &Fields> const field_schema &get_schema() {
  static const field_schema schema = fields::build_schema({.type = fields::record, .keys = Fields});
  return schema;
}

inline const field_schema &get_file_schema() { return get_schema<fields::file>(); }
inline const field_schema &get_device_schema() { return get_schema<fields::device>(); }
inline const field_schema &get_machine_device_schema() {
  return get_schema<fields::machine_device>();
}
inline const field_schema &get_machine_schema() { return get_schema<fields::machine>(); }
inline const field_schema &get_fleet_schema() { return get_schema<fields::fleet>(); }
inline const field_schema &get_runtime_schema() { return get_schema<fields::runtime>(); }
inline const field_schema &get_releases_schema() { return get_schema<fields::releases>(); }
inline const field_schema &get_tuning_schema() { return get_schema<fields::tuning>(); }
inline const field_schema &get_failure_schema() { return get_schema<fields::failure>(); }
inline const field_schema &get_key_declaration_schema() {
  return get_schema<fields::key_declaration>();
}
inline const field_schema &get_bounds_schema() { return get_schema<fields::bounds>(); }
inline const field_schema &get_backend_schema() { return get_schema<fields::backend>(); }

} // namespace halcfg::format
