#include "tools/iree/Arguments.h"

#include "halcfg/impl/support/value_builder.hpp"
#include "llvm/ADT/STLExtras.h"

using llvm::StringRef;

namespace mlir::halcfg {

using enum Argument::Separator;

std::string Argument::getOptionName(const model::known_options &knownOptions) const {
  StringRef suffix = name;
  return suffix.consume_front("iree-") ? knownOptions.get_current_name(suffix) : "";
}

Arguments::Arguments(const std::vector<std::string> &words) {
  for (const std::string &word : words)
    append({word});
}

void Arguments::append(std::initializer_list<StringRef> words) {
  for (const StringRef word : words) {
    if (const StringRef name = getName(word); !name.empty()) {
      arguments.push_back({name.str(), word.split('=').second.str(), word.find_first_not_of('-'),
                           word.contains('=') ? Equals : None});
    } else if (!arguments.empty() && !arguments.back().name.empty() &&
               arguments.back().separator == None) {
      arguments.back().value = word;
      arguments.back().separator = Space;
    } else {
      arguments.push_back({.value = word.str()});
    }
  }
}

void Arguments::append(const Arguments &other) { arguments.append_range(other.arguments); }

void Arguments::addDefaults(const Arguments &defaults) {
  Arguments missing = defaults;
  missing.removeIf([&](StringRef name) { return find(name).has_value(); });
  append(missing);
}

void Arguments::removeIf(llvm::function_ref<bool(StringRef)> predicate) {
  std::erase_if(arguments, [&](const Argument &argument) { return predicate(argument.name); });
}

Arguments Arguments::without(std::initializer_list<StringRef> prefixes) const {
  Arguments result = *this;
  for (const StringRef prefix : prefixes)
    result.removeIf([&](StringRef name) { return name.starts_with(prefix); });
  return result;
}

Arguments Arguments::renameForRelease(model::iree_release release,
                                      const model::known_options &knownOptions) const {
  Arguments result = *this;
  for (Argument &argument : result)
    if (StringRef suffix = argument.name; suffix.consume_front("iree-"))
      argument.name = "iree-" + knownOptions.get_name_in_release(suffix, release);
  return result;
}

std::optional<StringRef> Arguments::find(StringRef name) const {
  for (const Argument &argument : llvm::reverse(arguments))
    if (argument.name == name)
      return argument.value;
  return std::nullopt;
}

/// Returns `text` as a value of `type`, or as a string if it is not a valid number.
static model::value parseValue(StringRef text, model::field_schema::kind type) {
  using kind = model::field_schema::kind;
  model::value result = model::value::string(text.str());
  if (type == kind::boolean) {
    result = model::value::create(model::value::kind::boolean);
    result.boolean = !text.equals_insensitive("false") && text != "0";
  } else if (int64_t integer = 0; type == kind::integer && !text.getAsInteger(0, integer)) {
    result = model::make_value(integer);
  } else if (double real = 0; type == kind::real && !text.getAsDouble(real)) {
    result = model::value::create(model::value::kind::real);
    result.real = real;
  }
  return result;
}

model::value Arguments::getOptions(const model::known_options &knownOptions) const {
  model::value options;
  for (const Argument &argument : arguments) {
    const model::option *option = argument.findOption(knownOptions);
    if (!option || !option->forbidden_reason.empty())
      continue;
    const model::field_schema &schema = option->declared;
    std::vector<model::value> items(std::from_range, options[schema.name].items());
    items.push_back(parseValue(argument.value, schema.type));
    options.set(schema.name, schema.list ? model::value::list(std::move(items)) : items.back());
  }
  return options;
}

std::vector<std::string> Arguments::toWords() const {
  std::vector<std::string> words;
  for (const Argument &argument : arguments)
    if (argument.separator == Space)
      llvm::append_values(words, std::string(argument.dashCount, '-') + argument.name,
                          argument.value);
    else
      words.push_back(argument.toString());
  return words;
}

} // namespace mlir::halcfg
