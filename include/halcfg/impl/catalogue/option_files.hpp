// Reads the `options` directory of the first layer.
//
// Its files are TOML with one bare key on each line. Parsing an entire file would take half as long
// as the rest of a run, so each line is parsed when its flag is first looked up.
#pragma once

#include "halcfg/impl/catalogue/files.hpp"
#include "halcfg/impl/catalogue/parse.hpp"
#include "halcfg/impl/schema/read_backend.hpp"

namespace halcfg::detail {

HALCFG_COLD option::argument_kind parse_argument_kind(std::string_view reads) {
  using enum option::argument_kind;
  return reads.empty()          ? literal
         : reads == "PIPELINE"  ? pipeline
         : reads == "FOLDER"    ? directory
         : reads == "SPEC"      ? spec
         : reads == "SPEC@NAME" ? spec_and_symbol
                                : named_file;
}

/// Removes the entry `key` from `table` and returns it.
HALCFG_COLD value extract_entry(value &table, std::string_view key) {
  value entry = table[key];
  table.set(key, {});
  return entry;
}

HALCFG_COLD option read_option(const source_file &file, std::uint32_t line) {
  option flag;
  // The leading newlines preserve the line number in diagnostics.
  const auto line_file =
      make_source_file(file.path(), concat({std::string(line - 1, '\n'), file.line(line)}));
  const value root = toml_reader(line_file, flag.errors).read();
  value entry = root.entries().empty() ? value() : root.entries()[0];
  flag.from = read_release_bound(extract_entry(entry, "from"));
  flag.until = read_release_bound(extract_entry(entry, "until"));
  flag.since = extract_entry(entry, "since");
  flag.former_name = extract_entry(entry, "was").text;
  flag.renamed_to = extract_entry(entry, "now").text;
  flag.forbidden_reason = extract_entry(entry, "withheld").text;
  flag.argument = parse_argument_kind(extract_entry(entry, "reads").text);
  if (!entry["type"])
    entry.set("type", value::string("string"));
  flag.declared = read_field_schema(entry, entry.key, flag.errors);
  return flag;
}

/// Returns an empty list if the file cannot be read.
HALCFG_COLD std::vector<option_list::entry> read_option_entries(const std::string &path) {
  const std::shared_ptr<const source_file> file = read_file(path).file;
  std::vector<option_list::entry> entries;
  for (std::uint32_t line = 1; line <= file->line_count(); ++line)
    if (const std::string_view text = trim(file->line(line)); !text.empty() && text[0] != '#')
      entries.push_back({trim(text.substr(0, text.find('='))),
                         lazy<option>([file, line] { return read_option(*file, line); })});
  return entries;
}

/// Returns the lazily read list `file_name` of the layer at `layer_path`, and appends its file to
/// `files`.
HALCFG_COLD option_list open_option_list(const std::string &layer_path, std::string_view file_name,
                                         std::vector<std::shared_ptr<const source_file>> &files) {
  files.push_back(make_source_file(concat({layer_path, "/options/", file_name})));
  return {lazy<std::vector<option_list::entry>>(
      [file = files.back()] { return read_option_entries(file->path()); })};
}

} // namespace halcfg::detail
