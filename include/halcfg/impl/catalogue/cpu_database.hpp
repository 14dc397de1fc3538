// Reads the `cpu-facts` directory of a layer, which `./dev cpu-facts` generates. Each line of a
// file is one record:
//
//     triples.txt   starts ARCHITECTURE WORD...      the first components of its triples
//                   part system|environment|suffix WORD...
//     ARCH.txt      cpu NAME FEATURE...
//                   feature NAME IMPLIED...
//                   layout OBJECT_FORMAT DATA_LAYOUT [PART=WORD,WORD...]...
//
// The files are not TOML, because parsing one with toml++ would take longer than the rest of a run.
#pragma once

#include "halcfg/impl/catalogue/files.hpp"
#include "halcfg/impl/schema/architecture.hpp"

namespace halcfg::detail {

HALCFG_COLD cpu_database::layout parse_layout_record(const std::vector<std::string_view> &words) {
  cpu_database::layout layout{{}, std::string(words[1]), std::string(words[2])};
  for (std::size_t i = 3; i < words.size(); ++i) {
    const std::size_t equals = words[i].find('=');
    strings &values = layout.when[std::string(words[i].substr(0, equals))];
    for (const std::string_view word : split(words[i].substr(equals + 1), ','))
      values.emplace_back(word);
  }
  return layout;
}

/// Adds the records in `source` to `database`.
HALCFG_COLD void read_cpu_records(const file_text &source, cpu_database &database) {
  const file_text text = source.is_deferred ? read_file(source.file->path()) : source;
  report_read_failure(text, database.errors);
  for (std::uint32_t line = 1; line <= text.file->line_count(); ++line) {
    const std::vector<std::string_view> words = split(text.file->line(line), ' ');
    if (words.empty() || words[0].starts_with('#'))
      continue;
    name_lists *table = words[0] == "cpu"       ? &database.cpus
                        : words[0] == "feature" ? &database.features
                        : words[0] == "starts"  ? &database.triple_prefixes
                        : words[0] == "part"    ? &database.parts
                                                : nullptr;
    if (table && words.size() > 1)
      table->emplace(std::string(words[1]), strings(words.begin() + 2, words.end()));
    else if (words[0] == "layout" && words.size() > 2)
      database.layouts.push_back(parse_layout_record(words));
    else
      return database.errors.add({{text.file, {line, 1}},
                                  "invalid CPU database record " + quote(words[0]),
                                  "`./dev cpu-facts` generates this file"});
  }
}

/// The CPU database files of all layers. The catalogues of one library share what is read of them.
class HALCFG_COLD_CLASS cpu_database_loader {
public:
  /// Returns false if `text` is not a file of the CPU database. Otherwise adds it, in place of any
  /// earlier file of the same name.
  bool try_add_file(const file_text &text) {
    if (!text.file->path().ends_with(".txt"))
      return false;
    const std::filesystem::path path(text.file->path());
    if (path.parent_path().filename().string() != cpu_database_directory)
      return false;
    get_entry(path.stem().string()).text = text;
    return true;
  }

  std::vector<std::shared_ptr<const source_file>> get_files() const {
    std::vector<std::shared_ptr<const source_file>> files;
    for (const entry &file : entries_)
      if (file.text.file)
        files.push_back(file.text.file);
    return files;
  }

  /// Sets the `triple_prefixes` and the lazily read `database` of `arch`.
  void attach_database(architecture &arch) {
    if (!triples_file_.file) {
      triples_file_ = find_file("triples", arch);
      if (triples_file_.is_deferred)
        triples_file_ = read_file(triples_file_.file->path());
      read_cpu_records(triples_file_, triples_);
    }
    arch.triple_prefixes = get_list(triples_.triple_prefixes, arch.name);
    std::optional<lazy<cpu_database>> &shared = get_entry(arch.name).database;
    if (!shared)
      shared.emplace([triples = triples_file_, text = find_file(arch.name, arch)] {
        cpu_database database;
        read_cpu_records(triples, database);
        read_cpu_records(text, database);
        if (database.errors.empty() &&
            (database.layouts.empty() || !database.layouts[0].when.empty()))
          database.errors.add({text.file, "the first layout record is missing or has conditions"});
        return database;
      });
    arch.database = *shared;
  }

private:
  struct entry {
    std::string name;
    /// Its `file` is null if no layer has the file.
    file_text text = {};
    std::optional<lazy<cpu_database>> database = {};
  };

  entry &get_entry(const std::string &name) {
    for (entry &file : entries_)
      if (file.name == name)
        return file;
    return entries_.emplace_back(entry{name});
  }

  file_text find_file(const std::string &name, const architecture &arch) {
    if (const file_text &text = get_entry(name).text; text.file)
      return text;
    return {make_source_file(concat({cpu_database_directory, "/", name, ".txt"})),
            concat({"no layer has it, and the architecture at ", to_string(arch.where),
                    " needs it; load the shipped profiles first"})};
  }

  std::vector<entry> entries_;
  file_text triples_file_;
  cpu_database triples_;
};

} // namespace halcfg::detail
