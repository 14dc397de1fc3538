#include "tools/compile/execute/Failures.h"

#include "halcfg/impl/support/value_builder.hpp"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace mlir::halcfg {
namespace {

/// A `[failure.NAME]` table.
struct FailureRule {
  /// The glob patterns of a line of IREE's messages.
  model::strings linePatterns;
  /// The text that precedes the word to capture in that line.
  std::string capturePrefix;
  /// The path of the value that causes the failure.
  std::string key;
  /// If set, the rule applies only if that value is a list without this item.
  std::optional<std::string> missingItem;
  /// Raising the value is a workaround if the captured number is at most this.
  int64_t workaroundLimit;
  /// Templates that may contain `{}` and `{enough}`.
  std::string message, hint;

  explicit FailureRule(const model::value &table)
      : linePatterns(table["says"].get_texts()), capturePrefix(table["after"].text),
        key(table["key"].text), missingItem(table["lacks"].as<std::string>()),
        workaroundLimit(table["raise_for"].integer), message(table["message"].text),
        hint(table["hint"].text) {}

  /// Returns the captured word of a matching line in `errors`: of several numbers, the greatest.
  std::optional<StringRef> findCapture(StringRef errors) const {
    std::optional<StringRef> capture;
    for (const StringRef line : split(errors, '\n')) {
      if (!model::text::matches_any(linePatterns, line))
        continue;
      const StringRef word = line.split(capturePrefix).second.split(' ').first;
      if (!capture || model::text::parse_natural(*capture) < model::text::parse_natural(word))
        capture = word;
    }
    return capture;
  }

  /// Returns the first device that the rule applies to, or null, and the location of its value.
  std::pair<const model::device *, model::location> findCause(const model::program &program) const {
    for (const model::device *device : get_devices(program)) {
      for (const model::device *leaf : model::get_leaf_devices({device})) {
        model::value table = leaf->table;
        table.set("options", program.options);
        const model::value &value = table.at(key);
        if (value && !(missingItem && is_contained(value.get_texts(), *missingItem)))
          return {device, value.where};
      }
    }
    return {};
  }
};

} // namespace

std::optional<KnownFailure> recognizeFailure(StringRef errors, const model::program &program,
                                             const model::catalogue &profiles) {
  for (const model::definition *definition : profiles.tables(model::definition::kind::failure)) {
    const FailureRule rule(definition->table);
    const std::optional<StringRef> capture = rule.findCapture(errors);
    const auto [device, location] = rule.findCause(program);
    if (!capture || !device)
      continue;

    const std::optional<int64_t> number = model::text::parse_natural(*capture);
    const auto roundedNumber = static_cast<int64_t>(PowerOf2Ceil(number.value_or(0)));
    const auto expandTemplate = [&](StringRef text) {
      const std::string withNumber = join(split(text, "{enough}"), std::to_string(roundedNumber));
      return join(split(withNumber, "{}"), *capture);
    };
    KnownFailure failure{{location, expandTemplate(rule.message), expandTemplate(rule.hint)}};
    // The user should not edit a shipped file.
    if (!location || profiles.is_shipped(location)) {
      failure.explanation.where =
          profiles.is_shipped(device->where) ? model::location() : device->where;
      if (!failure.explanation.where &&
          profiles.find(model::definition::kind::device, device->name))
        failure.explanation.hint.insert(0, "in a profile that extends " +
                                               model::text::quote(device->name) + ", ");
    }
    if (number && *number <= rule.workaroundLimit)
      model::set_at(failure.workaround, rule.key, roundedNumber);
    return failure;
  }
  return std::nullopt;
}

} // namespace mlir::halcfg
