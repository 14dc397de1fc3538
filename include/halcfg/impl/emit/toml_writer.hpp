// Writes a profile file one table at a time.
#pragma once

#include "halcfg/impl/resolve/algorithm.hpp"
#include "halcfg/impl/resolve/program.hpp"
#include "halcfg/impl/schema/format.hpp"

#include <unordered_set>
#include <utility>

namespace halcfg {

/// For one device or machine, `to_toml` is simpler.
///
///     toml_writer writer(/*with_origins=*/false);
///     writer.start_table("device", "mine", {"A comment"});
///     writer.add_entry("extends", make_value("znver3"));
///     std::cout << writer.text();
class toml_writer {
public:
  explicit toml_writer(bool with_origins) : with_origins_(with_origins) {}

  /// Writes `root` and its members unless they are already written, and returns the name of `root`
  /// in the file. `root` must outlive the writer.
  std::string add_device(const device &root) {
    for (const auto &[earlier, name] : written_devices_)
      if (earlier->name == root.name && earlier->table == root.table &&
          earlier->members == root.members)
        return name;
    // A bundle or select may have the same name as a member from an earlier layer.
    std::string name = root.name;
    for (int suffix = 2; !used_names_.insert(name).second; ++suffix)
      name = root.name + '-' + std::to_string(suffix);
    written_devices_.emplace_back(&root, name);

    strings members;
    for (const auto &member : root.members)
      members.push_back(text::quote(add_device(*member)));
    start_table("device", name, {});
    if (!root.description.empty())
      text_ += "description = " + text::quote(root.description) + '\n';
    if (root.is_leaf())
      add_line("id", root.table["id"]);
    else
      text_ += text::concat({to_string(root.type), " = [", text::join(members, ", "), "]\n"});
    for (const char *field : {"skip_trials", "config", "driver", "executable", "options", "run"})
      add_entry(field, root.table[field]);
    return name;
  }

  void add_machine(const program &machine, const std::string &name) {
    using namespace detail;
    used_names_.insert(name);
    std::string device_lines;
    for (const program::named_device &entry : machine.devices) {
      std::string reference = quote(add_device(entry.device));
      if (!entry.path.empty())
        reference = concat({"{ use = ", reference, ", paths = ", quote(entry.path), " }"});
      device_lines += concat({join_key_path("devices", entry.name), " = ", reference, "\n"});
    }
    start_table("machine", name, {});
    text_ += concat({"default = ", quote(machine.default_device), "\n", device_lines});
    add_entry("options", machine.options);
    add_entry("run", machine.run);
    for (const program::link &link : machine.links)
      text_ += concat({"\n[[", join_key_path("machine", name),
                       ".links]]\nfrom = ", quote(link.from), "\nto = ", quote(link.to), "\n",
                       link.unified_memory ? "unified_memory = true\n" : "",
                       link.transparent_access ? "transparent_access = true\n" : ""});
  }

  /// Writes `comments` and the header `[section.name]`. `add_entry` writes the table's entries.
  void start_table(std::string_view section, std::string_view name, const strings &comments) {
    text_ += '\n';
    for (const std::string &comment : comments)
      text_ += format_comment(comment);
    text_ += '[' + text::join_key_path(section, name) + "]\n";
  }

  /// Writes `entry` unless it is absent. A table takes one line per value, unless `is_inline`.
  void add_entry(const std::string &path, const value &entry, bool is_inline = false) {
    if (entry.is(value::kind::table) && !is_inline)
      for_each_leaf(entry, path, [&](const std::string &leaf_path, const value &leaf) {
        add_line(leaf_path, leaf);
      });
    else if (entry)
      add_line(path, entry);
  }

  std::string text() const { return "version = " + std::to_string(format::version) + '\n' + text_; }

private:
  static std::string format_comment(std::string comment) {
    for (char &c : comment)
      c = text::is_control(c) ? '?' : c;
    return "# " + comment + '\n';
  }

  /// Returns the end of the line of `item`: a newline, after its origin if that is enabled.
  std::string format_line_end(const value &item) const {
    const std::string origin = with_origins_ ? describe_origin(item) : "";
    return origin.empty() ? "\n" : "  " + format_comment(origin);
  }

  /// Writes `path = leaf`. A list is wrapped if it is long, and wherever its items' origin changes.
  void add_line(const std::string &path, const value &leaf) {
    constexpr std::size_t max_width = 96;
    const std::string line = path + " = " + to_string(leaf);
    const std::span<const value> items = leaf.items();
    const auto has_first_origin = [&](const value &item) {
      return format_line_end(item) == format_line_end(items[0]);
    };
    if (!leaf.is(value::kind::list) ||
        (line.size() <= max_width && detail::all_of(items, has_first_origin))) {
      text_ += line + format_line_end(leaf.derived_by || items.empty() ? leaf : items[0]);
      return;
    }
    text_ += path + " = [\n";
    std::string row = " ";
    for (std::size_t i = 0; i < items.size(); ++i) {
      row += ' ' + to_string(items[i]) + ',';
      if (i + 1 == items.size() || format_line_end(items[i]) != format_line_end(items[i + 1]) ||
          row.size() + to_string(items[i + 1]).size() > max_width)
        text_ += std::exchange(row, " ") + format_line_end(items[i]);
    }
    text_ += "]\n";
  }

  bool with_origins_;
  std::string text_;
  std::vector<std::pair<const device *, std::string>> written_devices_;
  std::unordered_set<std::string> used_names_;
};

} // namespace halcfg
