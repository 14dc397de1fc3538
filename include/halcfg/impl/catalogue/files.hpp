// Reads the files of one layer.
#pragma once

#include "halcfg/diagnostic.hpp"
#include "halcfg/impl/support/limits.hpp"

#include <cerrno>
#include <cstdio>
#include <filesystem>

namespace halcfg::detail {

inline constexpr std::string_view cpu_database_directory = "cpu-facts";

struct file_text {
  std::shared_ptr<const source_file> file;
  /// The reason why the file could not be read; empty if it could.
  std::string failure = {};
  /// True if only the path is known. Most runs need at most one file of the CPU database, so those
  /// files are read on first use.
  bool is_deferred = false;
};

HALCFG_COLD std::shared_ptr<const source_file> make_source_file(std::string path,
                                                                std::string text = {}) {
  return std::make_shared<source_file>(source_file(std::move(path), std::move(text)));
}

/// Returns the text at `path`, or a `failure`. It reads blocks, because a pipe has no known size.
HALCFG_COLD file_text read_file(const std::string &path) {
  const struct stream_owner {
    std::FILE *stream;
    ~stream_owner() {
      if (stream)
        std::fclose(stream);
    }
  } file{std::fopen(path.c_str(), "rb")};
  std::string text;
  char block[16384];
  while (file.stream && !std::feof(file.stream) && !std::ferror(file.stream)) {
    text.append(block, std::fread(block, 1, sizeof block, file.stream));
    if (text.size() > limits::max_file_bytes)
      return {make_source_file(path),
              "it is larger than " + std::to_string(limits::max_file_bytes >> 20) + " MiB"};
  }
  if (file.stream && !std::ferror(file.stream))
    return {make_source_file(path, std::move(text))};
  const std::string failure = std::generic_category().message(errno);
  return {make_source_file(path), failure};
}

HALCFG_COLD void report_read_failure(const file_text &text, diagnostics &errors) {
  if (!text.failure.empty())
    errors.add({text.file, "cannot read this path: " + text.failure});
}

/// Appends to `files` the files with `extension` that are directly in `directory`, sorted by name.
HALCFG_COLD void read_directory(const std::filesystem::path &directory, std::string_view extension,
                                std::vector<file_text> &files) {
  std::error_code error;
  strings paths;
  for (std::filesystem::directory_iterator entry(directory, error), end; !error && entry != end;
       entry.increment(error)) {
    // Editors and archivers create hidden files with the same extension.
    const std::string name = to_lower(entry->path().filename().string());
    if (name.ends_with(extension) && !name.starts_with('.'))
      paths.push_back(entry->path().string());
  }
  if (error)
    return files.push_back({make_source_file(directory.string()), error.message()});
  sort_strings(paths);
  const bool is_deferred = extension != ".toml";
  for (const std::string &path : paths)
    files.push_back(is_deferred ? file_text{make_source_file(path), {}, is_deferred}
                                : read_file(path));
}

/// Reads the file at `path`, or the files in that directory. A directory that contains `cpu-facts`
/// has the layout of configs/, so that subdirectory, `backends`, `releases` and `advice` are read
/// too.
HALCFG_COLD std::vector<file_text> read_layer(const std::string &path) {
  const std::filesystem::path root(path);
  std::error_code error;
  std::vector<file_text> files;
  if (is_directory(root, error))
    read_directory(root, ".toml", files);
  else
    files.push_back(read_file(path));
  if (!is_directory(root / cpu_database_directory, error))
    return files;
  for (const std::string_view name :
       {std::string_view("backends"), {"releases"}, {"advice"}, cpu_database_directory})
    if (is_directory(root / name, error))
      read_directory(root / name, name == cpu_database_directory ? ".txt" : ".toml", files);
  return files;
}

} // namespace halcfg::detail
