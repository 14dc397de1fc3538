#include "tools/support/JSON.h"

namespace json = llvm::json;

json::Value halcfg::toJSON(const value &item) {
  switch (item.type) {
  case value::kind::absent:
    break;
  case value::kind::boolean:
    return item.boolean;
  case value::kind::integer:
    return item.integer;
  case value::kind::real:
    return item.real;
  case value::kind::string:
    return item.text;
  case value::kind::attribute:
    return json::Object{{"mlir", item.text}};
  case value::kind::list:
    return json::Array(item.items());
  case value::kind::table: {
    json::Object entries;
    for (const value &entry : item.entries())
      entries[entry.key] = entry;
    return entries;
  }
  }
  return nullptr;
}

json::Value halcfg::toJSON(const location &where) {
  if (!where)
    return nullptr;
  return json::Object{{"file", json::fixUTF8(where.file->path())},
                      {"line", where.at.line},
                      {"column", where.at.column}};
}

json::Value halcfg::toJSON(const diagnostics &errors) {
  json::Array array;
  for (const diagnostic &error : errors) {
    json::Array notes;
    for (const diagnostic::note &note : error.notes)
      notes.push_back(json::Object{{"location", note.where}, {"message", note.message}});
    array.push_back(json::Object{{"location", error.where},
                                 {"message", json::fixUTF8(error.message)},
                                 {"hint", json::fixUTF8(error.hint)},
                                 {"notes", std::move(notes)}});
  }
  return array;
}
