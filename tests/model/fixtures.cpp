#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "fixtures.hpp"

#include <halcfg/halcfg.hpp>

namespace {

constexpr char base_layer[] = R"(
[backend.npu]
devices = ["npu"]
keys.cores = { type = "integer", required = true, min = 1, max = 64 }
keys.modes = { type = "features", values = ["fast", "safe", "v*"], levels = "v*" }
keys.tags = { type = "tags" }
keys.tile = { type = "record", mnemonic = "#npu.tile", printed_as = "npu.tile", keys.rows.type = "integer", keys.types = { type = "flags", values = ["f32", "i8"] } }
options.npu-level = { type = "string", values = ["O2", "O3"] }
rules.big = { when.cores.min = 32, require.modes = "+safe", hint = "it overheats" }

[backend.cpu]
devices = ["local"]
keys.cpu.type = "string"
keys.target_triple.type = "string"
keys.cpu_features = { type = "features", follows = "cpu", levels = "len*" }
keys.format = { type = "string", follows = "target_triple" }
keys.data_layout = { type = "string", follows = "target_triple" }
keys.native_vector_size = { type = "integer", follows = ["cpu", "target_triple"] }
keys.link_embedded.type = "boolean"
architectures.toy = { format_name = "toy_64", sorted = true, vector_bytes = { default = 16, wide = 32, wider = 64 }, at_load = { baseline = "base", tests = { wide = [], wider = [] } } }

[backend.gpu]
devices = ["gpu"]
keys.gpu = { type = "record", keys.arch = { type = "string", fit = "compute_capability" } }
at_load = { category = "gpu", major = "major", minor = "minor", prefix = "v", family = "f" }

[device.gpu]
id = "gpu"
executable = { backend = "gpu", format = "gpu-bin", gpu.arch = "v10" }

[device.npu]
id = "npu"
executable = { backend = "npu", format = "npu-bin", cores = 4 }

[device.core]
id = "local"
executable = { backend = "cpu", target_triple = "toy", cpu = "big" }
)";

/// The CPUs and features of a minimal architecture.
constexpr char toy_cpu_tables[] = R"(
layout elf e-toy
cpu big base len1 len2 wide wider
cpu small base
feature base
feature len1
feature len2 len1
feature matrix tile
feature tile
feature wide base
feature wider base wide
)";

halcfg::host_cpu get_toy_host() { return {"toy-linux", "big", {"+tile", "-wider", "-matrix"}}; }

} // namespace

halcfg::catalogue load_layers(const std::vector<std::string> &layers, bool with_host) {
  std::vector<halcfg::source_file> files{{"0.toml", base_layer}};
  for (const std::string &text : layers)
    files.emplace_back(std::to_string(files.size()) + ".toml", text);
  files.emplace_back("cpu-facts/triples.txt", "starts toy toy");
  files.emplace_back("cpu-facts/toy.txt", toy_cpu_tables);
  return halcfg::load({}, {.host = with_host ? get_toy_host : nullptr}, files);
}

const halcfg::catalogue &get_shipped_catalogue() {
  static const halcfg::catalogue profiles = halcfg::load({CONFIGS});
  return profiles;
}

halcfg::result<halcfg::device> try_resolve(const halcfg::catalogue &profiles,
                                           std::string_view name) {
  return halcfg::resolve(profiles, name);
}

halcfg::device resolve_device(const std::vector<std::string> &layers, std::string_view name) {
  const auto device = try_resolve(load_layers(layers), name);
  REQUIRE_MESSAGE(static_cast<bool>(device), to_string(device.errors()));
  return *device;
}

halcfg::diagnostics collect_errors(const std::vector<std::string> &layers) {
  return halcfg::check(load_layers(layers));
}

halcfg::diagnostic expect_single_error(const std::vector<std::string> &layers) {
  const halcfg::diagnostics errors = collect_errors(layers);
  REQUIRE_MESSAGE(errors.size() == 1, to_string(errors));
  return errors[0];
}

std::string join_items_at(const halcfg::device &device, std::string_view path) {
  return halcfg::text::join(device.table.at(path).get_texts(), ",");
}
