#include "fixtures.hpp"

#include <halcfg/check.hpp>
#include <halcfg/load.hpp>
#include <halcfg/to_mlir.hpp>
#include <halcfg/to_toml.hpp>

#include <random>

namespace {

halcfg::device resolve_core(const std::string &executable) {
  return resolve_device({"device.x = { extends = 'core', executable = {" + executable + "} }"});
}

std::string get_features(const halcfg::device &device) {
  return join_items_at(device, "executable.cpu_features");
}

std::int64_t get_vector_size(const halcfg::device &device) {
  return device.get<std::int64_t>("executable.native_vector_size").value_or(0);
}

} // namespace

TEST_CASE("a CPU target is completed") {
  CHECK(to_mlir(resolve_core("")) ==
        R"(#hal.device.target<"local", [#hal.executable.target<"cpu", "embedded-elf-toy_64", )"
        R"({cpu = "big", cpu_features = "+base,+len1,+len2,+wide,+wider", data_layout = "e-toy", )"
        R"(native_vector_size = 64 : i64, target_triple = "toy-unknown-unknown-eabi-elf"}>]> )"
        ": !hal.device");
}

TEST_CASE("the format and the link mode follow from each other") {
  CHECK(resolve_core("link_embedded = false").get<std::string>("executable.format") ==
        "system-elf-toy_64");
  CHECK(resolve_core("format = 'system-elf-toy_64'").get<bool>("executable.link_embedded") ==
        false);
}

TEST_CASE("feature arithmetic") {
  CHECK(get_features(resolve_core("cpu = 'small', cpu_features = '+matrix'")) ==
        "+base,+matrix,+tile");
  CHECK(get_features(resolve_core("cpu_features = '-wide'")) == "+base,+len1,+len2,-wide");
  CHECK(get_vector_size(resolve_core("cpu_features = '-wide'")) == 16);
  CHECK(get_features(resolve_core("cpu_features = '+len1'")) == "+base,+len1,-len2,+wide,+wider");
  // The CPU's name would re-enable `wider` in LLVM, so it is disabled explicitly.
  CHECK(get_features(resolve_core("cpu_features = '-base,+wide'")) ==
        "+base,+len1,+len2,+wide,-wider");
}

TEST_CASE("the host has only the features that it reports") {
  const halcfg::device host = resolve_core("cpu = 'host'");
  CHECK(host.get<std::string>("executable.cpu") == "big");
  CHECK(get_features(host) == "+base,+len1,+len2,+tile,+wide,-wider");
  CHECK(get_vector_size(host) == 32);
}

TEST_CASE("an explicit value is kept until a key that it derives from changes") {
  const std::string parent =
      "device.p = { extends = 'core', executable = { native_vector_size = 8, "
      "cpu_features = '+tile' } }";
  const auto resolve_child = [&](const std::string &executable) {
    return resolve_device(
        {parent, "device.x = { extends = 'p', executable = {" + executable + "} }"});
  };
  CHECK(get_vector_size(resolve_child("")) == 8);
  CHECK(get_vector_size(resolve_child("cpu_features = '+matrix'")) == 8);
  CHECK(get_vector_size(resolve_child("cpu_features = '-wider'")) == 32);
  CHECK(get_vector_size(resolve_child("cpu = 'small'")) == 16);
  CHECK(get_features(resolve_child("cpu = 'small'")) == "+base");
}

TEST_CASE("without LLVM the host is unknown") {
  const std::string layer = "device.x = { extends = 'core', executable.cpu = 'host' }";
  const auto host = try_resolve(load_layers({layer}, false), "x");
  REQUIRE(host.errors().size() == 1);
  CHECK(host.errors()[0].level == halcfg::severity::unknown);
}

TEST_CASE("the model alone resolves every shipped profile but the host") {
  for (const halcfg::diagnostic &error : check(get_shipped_catalogue()))
    CHECK_MESSAGE(error.message.starts_with("only LLVM can detect"), to_string(error));
}

TEST_CASE("missing or malformed CPU tables are reported") {
  const std::string backend = R"(
    backend.b = { devices = "local", keys.cpu.type = "string", keys.target_triple.type = "string", architectures.toy.format_name = "toy" }
    device.x = { id = "local", executable = { backend = "b", cpu = "big", target_triple = "toy" } })";
  const auto get_errors = [&](std::vector<halcfg::source_file> files) {
    files.emplace_back("b.toml", backend);
    return to_string(try_resolve(halcfg::load({}, {}, files), "x").errors());
  };
  const halcfg::source_file triples("cpu-facts/triples.txt", "starts toy toy");
  CHECK(get_errors({}).starts_with(
      "cpu-facts/triples.txt: error: cannot read this path: no layer has it"));
  CHECK(get_errors({triples, {"cpu-facts/toy.txt", "[=]"}})
            .starts_with("cpu-facts/toy.txt:1:1: error"));
  CHECK(get_errors({triples, {"cpu-facts/toy.txt", ""}}).starts_with("cpu-facts/toy.txt: error"));
}

TEST_CASE("random feature changes give a consistent list, which round-trips through TOML") {
  const char *names[] = {"base", "len1", "len2", "matrix", "tile", "wide", "wider"};
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed): failures must be reproducible.
  for (int round = 0; round < 60; ++round) {
    std::string changes;
    for (auto count = random() % 5; count > 0; --count)
      changes += std::string(random() % 2 ? "+" : "-") + names[random() % std::size(names)] + ',';
    CAPTURE(changes);
    const halcfg::device device = resolve_core("cpu_features = '" + changes + "'");
    const auto list = device.table.at("executable.cpu_features").get_texts();
    const auto contains = [&](const std::string &item) {
      return halcfg::text::contains(list, item);
    };
    for (const std::string name : names)
      CHECK(!(contains('+' + name) && contains('-' + name)));
    CHECK(contains("+wide") >= contains("+wider"));
    CHECK(contains("+base") >= contains("+wide"));
    CHECK(contains("+tile") >= contains("+matrix"));
    CHECK(to_mlir(resolve_device({to_toml(device)})) == to_mlir(device));
  }
}
