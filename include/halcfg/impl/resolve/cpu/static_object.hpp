// The object file of a static build, which is the only file that a target makes IREE write.
#pragma once

#include "halcfg/device.hpp"
#include "halcfg/impl/schema/security_policy.hpp"

namespace halcfg {

namespace detail {

/// Reports an object path outside the working directory. Keys are matched by their printed names,
/// so that no backend's declarations can bypass the check.
HALCFG_COLD void check_static_object(const executable_target &executable, diagnostics &errors) {
  const auto check_path = [&](const value &path) {
    if (path && (!path.is(value::kind::string) || !stays_in_working_directory(path.text)))
      errors.add({path.where,
                  concat({"executable.", cpu_key::static_object, " cannot be ", to_string(path)}),
                  "a profile may write only below the working directory"});
  };
  check_path(executable.get_table()["extra"][cpu_key::static_object]);
  for (const value &entry : executable.get_table().entries())
    if (entry.key == cpu_key::static_object ||
        executable.get_backend().executable.get_entry_schema(entry.key).printed_as ==
            cpu_key::static_object)
      check_path(entry);
}

} // namespace detail

/// Returns the path of the object file of `leaf`; empty unless it is a static build.
inline const std::string &get_static_object_path(const device &leaf) {
  return leaf.get_executable().get_cpu().static_object.text;
}

/// Returns `root` with `path` as the object file of each static build within it.
inline device with_static_object(device root, const std::string &path) {
  if (value executable = root.get_executable_table(); executable[cpu_key::static_object]) {
    executable.set(cpu_key::static_object, value::string(path));
    root.table.set("executable", std::move(executable));
  }
  for (auto &member : root.members)
    member = std::make_shared<device>(with_static_object(*member, path));
  return root;
}

} // namespace halcfg
