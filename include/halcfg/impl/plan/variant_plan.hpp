// Plans how `halcfg compile` makes each device of a program load the correct code.
#pragma once

#include "halcfg/impl/resolve/variants/selection.hpp"
#include "halcfg/impl/support/element_types.hpp"

#include <set>

namespace halcfg {

/// The executables of a program among which IREE would not select correctly.
///
/// IREE selects by format alone. So where several executables share a format, each is compiled
/// under a synthetic format, its tag. IREE then emits code that queries each device for each tag,
/// in lexicographic order. `halcfg compile` replaces those queries with the variants' conditions.
///
///     variant_plan::create(program_of(x86_64_fat))->entries()[0].tag ==
///         "embedded-elf-x86_64.0000.x86-64-v4"
class variant_plan {
public:
  struct entry {
    fat_variant variant;
    /// The format that IREE is given. It is the real format where possible, since the module's own
    /// executable objects may be keyed by format.
    std::string tag = {};
    /// The names of the devices that may run the variant.
    std::set<std::string, std::less<>> devices = {};
    /// Whether a select skips a device that fails the variant's conditions, and tries its next
    /// alternative.
    bool decides_device = false;
  };

  /// The features that a CPU must have to run an executable that has no alternative.
  struct cpu_requirement {
    /// The format that IREE is given for the executable.
    std::string tag;
    device cpu;
    /// The features of `cpu` that the runtime can test, the most advanced first.
    strings features;
  };

  /// Returns the plan for `source`, or the reasons why no module runs correctly on its devices.
  ///
  /// `capabilities` are those that the module's GPU kernels need, such as `b16` and `int8`. IREE
  /// gives incorrect results where it emulates one, so a bundle drops the members that lack any.
  static result<variant_plan> create(const program &source, type_capabilities capabilities = {});

  /// Returns whether the `capabilities` argument of `create` can affect the plan for `source`.
  static bool depends_on_capabilities(const program &source);

  /// Returns one requirement per CPU executable that uses testable features and is not selected by
  /// them.
  const std::vector<cpu_requirement> &get_cpu_requirements() const { return cpu_requirements_; }

  /// Returns the entries in the order that they are tried; none if IREE selects correctly.
  const std::vector<entry> &entries() const { return entries_; }

  /// Returns the entry that has `tag`, or null.
  const entry *find(std::string_view tag) const;

  /// Returns `root` as it is passed to IREE: with its variants, whose formats are their tags.
  device apply(const device &root) const;

private:
  result<std::vector<fat_variant>> get_variants(device_target target) const;
  /// Returns `entries_.size()` if no entry is for `variant`.
  std::size_t find_index(const fat_variant &variant) const;
  bool has_fallback(const device &leaf) const;
  void add_entries(const program &source);
  void assign_tags(bool has_cross_device_conflicts);
  void add_cpu_requirement(const fat_variant &variant, std::string tag);

  std::vector<entry> entries_;
  std::vector<cpu_requirement> cpu_requirements_;
  type_capabilities capabilities_;
  /// The leaves that have a fallback anywhere in the program. They get load conditions wherever
  /// they occur, so that an alias has one meaning.
  std::vector<device> leaves_with_fallback_;
};

} // namespace halcfg

#if HALCFG_HAS_DEFINITIONS
#include "halcfg/impl/plan/variant_plan.inl"
#endif
