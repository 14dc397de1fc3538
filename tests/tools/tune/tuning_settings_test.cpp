#include "tools/tune/TuningSettings.h"

#include "halcfg/impl/catalogue/data_file.hpp"
#include "halcfg/load.hpp"
#include "halcfg/resolve.hpp"

#include <doctest/doctest.h>

using namespace mlir::halcfg;

static model::value parseTable(const char *text) {
  return model::parse_data_file({"test.toml", text}).value();
}

static TuningRule parseRule(const char *name, const char *text) {
  model::value table = parseTable(text);
  table.key = name;
  return TuningRule({model::definition::kind::tuning, 0, table});
}

TEST_CASE("a tuning rule applies only to the targets and models that it names") {
  const model::catalogue profiles = model::load({CONFIGS});
  const model::device cpu = model::resolve(profiles, "x86-64").value();
  const model::device bundle = model::resolve(profiles, "x86-64-fat").value();
  CHECK(parseRule("a", "").appliesTo(bundle, ""));
  CHECK(parseRule("a", "backends = 'llvm-*'").appliesTo(bundle, ""));
  CHECK_FALSE(parseRule("a", "backends = 'cuda'").appliesTo(cpu, ""));
  CHECK(parseRule("a", "bundles = false").appliesTo(cpu, ""));
  CHECK_FALSE(parseRule("a", "bundles = false").appliesTo(bundle, ""));
  CHECK(parseRule("a", "mentions = ['conv', 'matmul']").appliesTo(cpu, "linalg.matmul"));
  CHECK_FALSE(parseRule("a", "mentions = 'conv'").appliesTo(cpu, "linalg.matmul"));
}

TEST_CASE("a tuning rule that depends on an option needs that option to be true") {
  const TuningRule rule = parseRule("a", "with = '*data-tiling'");
  CHECK(rule.isEnabledBy(parseTable("opt-data-tiling = true")));
  CHECK_FALSE(rule.isEnabledBy(parseTable("opt-data-tiling = false\nother = true")));
}

TEST_CASE("a configuration has at most one setting of each rule") {
  const TuningSetting first{parseRule("a", ""), {}}, second{parseRule("a", ""), {}};
  const TuningSetting other{parseRule("b", ""), {}};
  CHECK(addSetting({&first, &other}, second) == TuningConfig{&other, &second});
}
