#ifndef HALCFG_TOOLS_IMPORT_PROCCPUINFO_H
#define HALCFG_TOOLS_IMPORT_PROCCPUINFO_H

#include "tools/import/Readers.h"

#include <set>

namespace mlir::halcfg {

using NameSet = std::set<std::string, std::less<>>;

/// The `key : value` lines of Linux's `/proc/cpuinfo`, in lower case. Most keys occur once per
/// core, but old kernels print some only once.
class CPUInfoFields {
public:
  explicit CPUInfoFields(const Source &source);

  const model::strings &getValues(llvm::StringRef key) const {
    return model::get_list(values, key);
  }

  /// Returns the first value of `key`, or an empty string if it has none.
  llvm::StringRef getFirst(llvm::StringRef key) const {
    return getValues(key).empty() ? llvm::StringRef() : getValues(key).front();
  }

  /// Returns the names that `split` finds in every value of `key`.
  NameSet getCommonNames(llvm::StringRef key, NameSet (&split)(llvm::StringRef) = splitWords) const;

private:
  static NameSet splitWords(llvm::StringRef text);

  NameMap<model::strings> values;
};

inline bool containsAll(const NameSet &names, const model::strings &required) {
  return llvm::all_of(required, [&](const std::string &name) { return names.contains(name); });
}

/// Returns true if `name` is a specific core that both LLVM's tables and IREE support.
inline bool isKnownCore(llvm::StringRef name, const model::architecture &arch) {
  return name != "generic" && arch.database->cpus.contains(name) && !arch.is_retired(name);
}

/// A CPU in LLVM's terms.
struct CPUTarget {
  std::string triple;
  std::string cpu;
  /// Each starts with `+` or `-`.
  model::strings features = {};
  /// The profile to extend; empty if that is `cpu`.
  std::string parent = {};
  model::strings notes = {};

  void addFeature(llvm::StringRef feature, bool isEnabled) {
    features.push_back((isEnabled ? "+" : "-") + feature.str());
  }
};

using CoreReader = CPUTarget(const CPUInfoFields &fields, const model::architecture &arch,
                             const HardwareTables &tables);
CoreReader readX86Cores, readAArch64Cores, readArm32Cores, readRISCVCores;

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IMPORT_PROCCPUINFO_H
