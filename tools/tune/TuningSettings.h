#ifndef HALCFG_TOOLS_TUNE_TUNINGSETTINGS_H
#define HALCFG_TOOLS_TUNE_TUNINGSETTINGS_H

#include "halcfg/device.hpp"
#include "halcfg/impl/catalogue/catalogue.hpp"
#include "llvm/ADT/StringRef.h"

namespace mlir::halcfg {

namespace model = ::halcfg;

/// The keys of a `[tuning.NAME]` table other than `try`.
struct TuningRule {
  explicit TuningRule(const model::definition &definition);

  std::string name;
  /// `backends`, `mentions` and `with`. An absent key does not restrict the rule.
  std::optional<model::strings> backendPatterns, modelSubstrings;
  model::strings optionPatterns;
  bool allowsBundles, lowersPrecision;

  /// Returns true if the rule applies to `target` and to the model whose text or bytecode is
  /// `module`.
  bool appliesTo(const model::device &target, llvm::StringRef module) const;

  /// Returns true if the rule's settings can have an effect on a device with these `options`.
  bool isEnabledBy(const model::value &options) const;
};

/// One item of a `[tuning.NAME]` table's `try`.
struct TuningSetting {
  TuningRule rule;
  /// A part of a device's table.
  model::value overlay;
};

/// The settings of a candidate, at most one per rule. Later ones override earlier ones.
using TuningConfig = std::vector<const TuningSetting *>;

/// Returns `config` with `setting` last, and without any other setting of the same rule.
TuningConfig addSetting(TuningConfig config, const TuningSetting &setting);

/// Returns the settings of the rules that apply to `target` and `module`, in the order to try them.
std::vector<TuningSetting> findTuningSettings(const model::catalogue &profiles,
                                              const model::device &target, llvm::StringRef module,
                                              bool mayLowerPrecision);

/// Formats a part of a device's table on one line.
std::string formatSettings(const model::value &settings);

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_TUNE_TUNINGSETTINGS_H
