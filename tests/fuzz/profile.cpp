// Any text is a profile or an error, and its last device round-trips through TOML.

#include <halcfg/halcfg.hpp>

extern "C" int LLVMFuzzerTestOneInput(const char *data, std::size_t size) {
  const auto load = [](std::vector<halcfg::source_file> texts) {
    return halcfg::library({CONFIGS}, {}, std::move(texts)).part({});
  };
  const halcfg::source_file input("input.toml", {data, size});
  const halcfg::catalogue profiles = load({input});
  const auto is_input = [](const halcfg::definition &definition) { return definition.layer == 1; };

  std::optional<halcfg::device> last;
  to_string(check(profiles, is_input, [&](const halcfg::device &device) { last = device; }));
  if (!last || !profiles.errors().empty())
    return 0;
  const auto reloaded = resolve(load({input, {"frozen.toml", to_toml(*last, true)}}), last->name);
  // A backend in the input may be inconsistent, such as with a default that it does not allow.
  if (!reloaded && input.text().contains("[backend"))
    return 0;
  if (!reloaded || to_mlir(*reloaded) != to_mlir(*last))
    std::abort();
  return 0;
}
