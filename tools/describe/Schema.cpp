#include "tools/describe/Schema.h"

#include "halcfg/impl/schema/format.hpp"

namespace mlir::halcfg {

namespace {

namespace json = llvm::json;
using model::field_schema;

/// Widens `merged` so that it also accepts every value that `other` accepts.
void widenSchema(field_schema &merged, const field_schema &other) {
  const auto acceptsAnyString = [](const field_schema &member) {
    return member.values.empty() && member.patterns.empty();
  };
  if (acceptsAnyString(merged) != acceptsAnyString(other))
    merged.patterns.emplace_back("*");
  for (const std::string &allowed : other.values)
    if (!llvm::is_contained(merged.values, allowed))
      merged.values.push_back(allowed);
  llvm::append_range(merged.patterns, other.patterns);
  if (merged.type != other.type)
    merged.type = merged.is_feature_list() && other.is_feature_list() ? field_schema::kind::tags
                                                                      : field_schema::kind::any;
  merged.list |= other.list;
  merged.length = merged.length == other.length ? merged.length : 0;
  merged.min = std::min(merged.min, other.min);
  merged.max = std::max(merged.max, other.max);
  if (merged.description.empty())
    merged.description = other.description;
  for (const field_schema &otherField : other.keys) {
    const auto existingField = llvm::find_if(
        merged.keys, [&](const field_schema &member) { return member.name == otherField.name; });
    if (existingField == merged.keys.end())
      merged.keys.push_back(otherField);
    else
      widenSchema(*existingField, otherField);
  }
}

json::Object makeAnyOf(json::Array alternatives) {
  return json::Object{{"anyOf", std::move(alternatives)}};
}

json::Object makeReference(llvm::StringRef name) {
  return json::Object{{"$ref", ("#/definitions/" + name).str()}};
}

json::Object makeTable(json::Value entrySchema) {
  return json::Object{{"type", "object"}, {"additionalProperties", std::move(entrySchema)}};
}

/// Returns the schema of `{ name = "..." }`.
json::Object makeStringRecord(const char *name) {
  return json::Object{{"type", "object"},
                      {"properties", json::Object{{name, json::Object{{"type", "string"}}}}},
                      {"required", json::Array{name}},
                      {"additionalProperties", false}};
}

/// Converts glob `patterns` to one regular expression: `a*b` and `c` give `^(a.*b|c)$`.
std::string toRegex(llvm::ArrayRef<std::string> patterns) {
  std::string regex;
  for (const std::string &pattern : patterns) {
    regex += regex.empty() ? "^(" : "|";
    for (const char c : pattern)
      regex += c == '*'                                          ? ".*"
               : llvm::StringRef(R"(\^$.|?+()[]{})").contains(c) ? std::string{'\\', c}
                                                                 : std::string{c};
  }
  return regex + ")$";
}

json::Object describeField(const field_schema &field, bool allowsUnchecked);

json::Object describeString(const field_schema &field, bool allowsUnchecked) {
  std::vector<std::string> values, patterns = field.patterns;
  for (const std::string &allowed : field.values) {
    // A tag's sign is optional. The kind of a key that backends share depends on the backend.
    if (field.type != field_schema::kind::features)
      values.push_back(allowed);
    if (field.is_feature_list())
      values.insert(values.end(), {'+' + allowed, '-' + allowed});
  }
  if (field.type == field_schema::kind::features && values.empty())
    patterns = {"+*", "-*", ""};
  else if (field.is_feature_list())
    patterns.insert(patterns.end(), {"*,*", ""});

  json::Array alternatives;
  if (!values.empty())
    alternatives.push_back(json::Object{{"type", "string"}, {"enum", values}});
  if (!patterns.empty())
    alternatives.push_back(json::Object{{"type", "string"}, {"pattern", toRegex(patterns)}});
  if (alternatives.empty())
    alternatives.push_back(json::Object{{"type", "string"}});
  if (allowsUnchecked)
    alternatives.push_back(makeReference("unchecked"));
  return alternatives.size() == 1 ? std::move(*alternatives[0].getAsObject())
                                  : makeAnyOf(std::move(alternatives));
}

json::Object describeItem(const field_schema &field, bool allowsUnchecked) {
  json::Object schema;
  switch (field.type) {
  case field_schema::kind::any:
    return schema;
  case field_schema::kind::boolean:
    return json::Object{{"type", "boolean"}};
  case field_schema::kind::attribute:
    return makeStringRecord("mlir");
  case field_schema::kind::integer:
  case field_schema::kind::real:
    schema["type"] = field.type == field_schema::kind::real ? "number" : "integer";
    if (field.min != field_schema().min)
      schema["minimum"] = field.min;
    if (field.max != field_schema().max)
      schema["maximum"] = field.max;
    return schema;
  case field_schema::kind::table:
    return makeTable(describeField(field.get_entry_schema(""), allowsUnchecked));
  case field_schema::kind::record:
    for (const field_schema &member : field.keys)
      schema[member.name] = describeField(member, allowsUnchecked);
    return json::Object{
        {"type", "object"}, {"properties", std::move(schema)}, {"additionalProperties", false}};
  default:
    return describeString(field, allowsUnchecked);
  }
}

json::Object describeField(const field_schema &field, bool allowsUnchecked = false) {
  json::Object schema = describeItem(field, allowsUnchecked);
  if (field.takes_list()) {
    json::Object list{{"type", "array"}, {"items", json::Object(schema)}};
    if (field.length != 0)
      list["minItems"] = list["maxItems"] = field.length;
    schema = field.length > 1 ? std::move(list)
                              : makeAnyOf(json::Array{std::move(list), std::move(schema)});
  }
  if (!field.description.empty())
    schema["description"] = field.description;
  return schema;
}

/// Replaces the schema of the key `name` with `replacement`, keeping its description.
void replaceProperty(json::Object &schema, llvm::StringRef name, json::Object replacement) {
  json::Value &member = (*schema.getObject("properties"))[name];
  if (const json::Object *oldSchema = member.getAsObject();
      oldSchema && oldSchema->get("description"))
    replacement["description"] = *oldSchema->get("description");
  member = std::move(replacement);
}

/// Returns the schema of `table`, a device or a machine, with the shared `options` and `run`.
json::Object describeWithOptions(const field_schema &table) {
  json::Object schema = describeField(table);
  for (const char *name : {"options", "run"})
    replaceProperty(schema, name, json::Object{{"allOf", json::Array{makeReference(name)}}});
  return schema;
}

field_schema toRecord(const model::option_list &list) {
  field_schema record{.type = field_schema::kind::record};
  for (const model::option *option : list.get_allowed())
    record.keys.push_back(option->declared);
  return record;
}

json::Object describeDevice(const model::catalogue &profiles) {
  field_schema executable{.type = field_schema::kind::record};
  std::vector<std::string> backends;
  for (const model::backend *backend : profiles.backends()) {
    widenSchema(executable, backend->executable);
    backends.push_back(backend->name);
  }
  json::Object executableSchema = describeField(executable, /*allowsUnchecked=*/true);
  replaceProperty(executableSchema, "backend",
                  describeField({.type = field_schema::kind::string,
                                 .description = "The compiler backend.",
                                 .values = backends}));

  json::Object device = describeWithOptions(model::format::get_device_schema());
  replaceProperty(device, "executable", std::move(executableSchema));
  replaceProperty(
      device, "id",
      describeField({.type = field_schema::kind::string, .values = profiles.device_ids()}));
  for (const char *name : {"extends", "bundle", "select"})
    replaceProperty(
        device, name,
        makeAnyOf(json::Array{makeReference("alias"),
                              json::Object{{"type", "array"}, {"items", makeReference("alias")}}}));
  return device;
}

} // namespace

json::Value buildSchema(const model::catalogue &profiles) {
  json::Object declaration = describeField(model::format::get_key_declaration_schema());
  replaceProperty(declaration, "keys", makeTable(makeReference("key")));
  replaceProperty(declaration, "each", makeAnyOf(json::Array{makeReference("key")}));
  json::Object backendSchema = describeField(model::format::get_backend_schema());
  for (const char *name : {"keys", "options"})
    replaceProperty(backendSchema, name, makeTable(makeReference("key")));
  json::Object machine = describeWithOptions(model::format::get_machine_schema());
  replaceProperty(
      machine, "devices",
      makeTable(makeAnyOf(json::Array{makeReference("alias"),
                                      describeField(model::format::get_machine_device_schema())})));

  json::Object file = describeField(model::format::get_file_schema());
  replaceProperty(file, "device", makeTable(describeDevice(profiles)));
  replaceProperty(file, "machine", makeTable(std::move(machine)));
  replaceProperty(file, "backend", makeTable(std::move(backendSchema)));
  replaceProperty(file, "runtime", makeTable(describeField(model::format::get_runtime_schema())));
  replaceProperty(file, "releases", makeTable(describeField(model::format::get_releases_schema())));
  replaceProperty(file, "fleet", makeTable(describeField(model::format::get_fleet_schema())));
  replaceProperty(file, "tuning", makeTable(describeField(model::format::get_tuning_schema())));
  replaceProperty(file, "failure", makeTable(describeField(model::format::get_failure_schema())));
  file["$schema"] = "http://json-schema.org/draft-07/schema#";
  file["title"] = "halcfg profiles";
  // The known names enable completion. The pattern also accepts the names that a file defines.
  const field_schema alias{.type = field_schema::kind::string,
                           .values = profiles.names(model::definition::kind::device),
                           .patterns = {"*"}};
  field_schema options = toRecord(profiles.options()->compiler);
  for (const model::backend *backend : profiles.backends())
    widenSchema(options, backend->options);
  file["definitions"] = json::Object{{"alias", describeField(alias)},
                                     {"options", describeField(options)},
                                     {"run", describeField(toRecord(profiles.options()->runtime))},
                                     {"key", std::move(declaration)},
                                     {"unchecked", makeStringRecord("unchecked")}};
  return file;
}

} // namespace mlir::halcfg
