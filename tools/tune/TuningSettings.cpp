#include "tools/tune/TuningSettings.h"

#include "llvm/ADT/STLExtras.h"

namespace mlir::halcfg {

using llvm::any_of;
using model::text::matches_any;

TuningRule::TuningRule(const model::definition &definition)
    : name(definition.name()), backendPatterns(definition.table["backends"].as<model::strings>()),
      modelSubstrings(definition.table["mentions"].as<model::strings>()),
      optionPatterns(definition.table["with"].get_texts()),
      allowsBundles(definition.table["bundles"].as<bool>().value_or(true)),
      lowersPrecision(definition.table["lowers_precision"].boolean) {}

bool TuningRule::appliesTo(const model::device &target, llvm::StringRef module) const {
  const auto matchesBackend = [&](const model::device *leaf) {
    return matches_any(*backendPatterns, leaf->backend->name);
  };
  const auto isInModule = [&](llvm::StringRef text) { return module.contains(text); };
  return (allowsBundles || target.members.empty()) &&
         (!backendPatterns || any_of(model::get_leaf_devices({&target}), matchesBackend)) &&
         (!modelSubstrings || any_of(*modelSubstrings, isInModule));
}

bool TuningRule::isEnabledBy(const model::value &options) const {
  return optionPatterns.empty() || any_of(options.entries(), [&](const model::value &option) {
           return option.boolean && matches_any(optionPatterns, option.key);
         });
}

TuningConfig addSetting(TuningConfig config, const TuningSetting &setting) {
  std::erase_if(config,
                [&](const TuningSetting *old) { return old->rule.name == setting.rule.name; });
  config.push_back(&setting);
  return config;
}

std::vector<TuningSetting> findTuningSettings(const model::catalogue &profiles,
                                              const model::device &target, llvm::StringRef module,
                                              bool mayLowerPrecision) {
  std::vector<TuningSetting> settings;
  for (const model::definition *definition : profiles.tables(model::definition::kind::tuning))
    if (const TuningRule rule(*definition);
        (mayLowerPrecision || !rule.lowersPrecision) && rule.appliesTo(target, module))
      for (const model::value &overlay : definition->table["try"].items())
        settings.push_back({rule, overlay});
  return settings;
}

std::string formatSettings(const model::value &settings) {
  model::strings assignments;
  for_each_leaf(settings, {}, [&](const std::string &path, const model::value &leaf) {
    assignments.push_back(path + " = " + to_string(leaf));
  });
  return model::text::join(assignments, ", ");
}

} // namespace mlir::halcfg
