#include "fixtures.hpp"

#include <halcfg/impl/support/limits.hpp>

namespace {

std::string repeat(const std::string &text, std::size_t count) {
  std::string repeated;
  while (count-- > 0)
    repeated += text;
  return repeated;
}

bool contains(const std::string &text, std::string_view substring) {
  return text.contains(substring);
}

} // namespace

TEST_CASE("an error is rendered with its source line and a caret") {
  CHECK(to_string(expect_single_error({"[device.x]\nextends = 'npu'\n\texecutable.coers = 2\n"})) ==
        "1.toml:3:13: error: unknown key executable.coers\n"
        "\texecutable.coers = 2\n"
        "\t           ^~~~~\n"
        "hint: did you mean \"cores\"?\n");
}

TEST_CASE("the caret counts characters, not bytes") {
  CHECK(contains(
      to_string(expect_single_error({"device.x = { description = 'éé', extends = 'mpu' }"})),
      '\n' + std::string(43, ' ') + "^~~~~\n"));
}

TEST_CASE("one run reports every independent error, in order, and an inherited one once") {
  const halcfg::diagnostics errors = collect_errors({R"([device]
    a = { extends = "npu", descripton = "", executable.cores = 0, executable.modes = "+fats" }
    b.extends = "a"
    c.extends = "nope"
    d.extends = "c")",
                                                     "[device"});
  std::string locations;
  for (const halcfg::diagnostic &error : errors)
    locations += to_string(error.where) + ' ';
  CHECK(locations == "1.toml:2:28 1.toml:2:64 1.toml:2:86 2.toml:1:8 ");
  // An unknown name is reported only if every file that could define it was parsed.
  CHECK(expect_single_error({"device.c.extends = 'nope'\ndevice.d.extends = 'c'"}).message ==
        "unknown device \"nope\"");
}

TEST_CASE("each error names its cause") {
  const std::pair<std::string, const char *> cases[] = {
      {"version = 2", "unknown format version 2"},
      {"[devices.x]", "did you mean \"device\"?"},
      {"[device]\nid = 'npu'", "device.id must be a table"},
      {"device.'a b'.extends = 'npu'", "invalid name \"a b\""},
      {"device.x.extends = 3", "each item of extends must be a string, not 3"},
      {"device.x.extends = 'x'", "names itself"},
      {"device.x.extends = 'y'\ndevice.y.extends = 'x'", "x -> y -> x"},
      {"device.x.extends = 'NPU'", "did you mean \"npu\"?"},
      {"device.x = { extends = 'npu', aliases = 'y' }\ndevice.y.extends = 'npu'", "defined twice"},
      {"device.x = { extends = 'npu', options.linker-path = 'a' }",
       "unknown key options.linker-path"},
      {"device.x = { extends = 'npu', options.npu-level = 'o3' }", "did you mean \"O3\"?"},
      {"device.x = { extends = 'npu', options.npu-level = { unchecked = 'a' } }", "unknown value"},
      {"device.x = { extends = 'npu', config.day = 2027-01-02 }", "cannot hold dates"},
      {"device.x = { extends = 'npu', config.n = nan }", "inf or nan"},
      {"device.x = { extends = 'npu', config.'' = 1 }", "a key cannot be empty"},
      {"device.x = { extends = 'npu', config.ordinal = -1 }", "integer from 0"},
      {"device.x = { extends = 'npu', config.a = { mlir = '1}, {b = 2' } }",
       "not one MLIR attribute"},
      {"device.x = { extends = 'npu', config.a = { mlir = '1 // c' } }", "not one MLIR attribute"},
      {"device.x = { extends = 'npu', executable.cores = '4' }", "must be an integer, not \"4\""},
      {"device.x = { extends = 'npu', executable.modes = 'fast' }", "needs a sign"},
      {"device.x = { extends = 'npu', executable.extra.cores = 1 }", "is a declared key"},
      {"device.x = { extends = 'npu', executable.cores = 32 }",
       "needs \"+safe\" in executable.modes"},
      {"device.x = { extends = 'npu', executable.tile.types = { unchecked = 'a>' } }",
       "only letters"},
      {"device.x = { id = 'npu', executable = { backend = 'npu', format = 'f' } }",
       "missing executable.cores"},
      {"device.x.executable = { backend = 'npu', format = 'f', cores = 1 }", "has no id"},
      {"device.x = { abstract = true, executable.croes = 1 }", "did you mean \"cores\"?"},
      {"device.x = { extends = 'core', executable.cpu = 'bog' }", "did you mean \"big\"?"},
      {"device.x = { extends = 'core', executable.target_triple = 'pdp' }",
       "architecture is not one"},
      {"backend.b.keys.k.type = 'string'", "runs on no device"},
      {"backend.b = { devices = 'd', keys.k.type = 'strnig' }", "did you mean \"string\"?"},
      {"backend.b = { devices = 'd', rules.r.require.k = 1 }", "which is not declared"},
      {"backend.b = { extends = 'nup' }", "did you mean \"npu\"?"},
      {"backend.b = { devices = 'd', default = 'nope' }", "unknown device \"nope\""},
      {"a = “b”", "straight quotes"},
      {"a\u00A0= 1", "no-break space"},
      {"a = 'caf\xE9'", "save the file as UTF-8"},
      {std::string("\xFF\xFE[\0d\0", 6), "UTF-16"},
  };
  for (const auto &[text, expected] : cases) {
    const std::string rendered = to_string(expect_single_error({text}));
    CHECK_MESSAGE(contains(rendered, expected), rendered);
    CHECK_MESSAGE(rendered.starts_with("1.toml"), rendered);
  }
}

TEST_CASE("a name from a later layer is explained") {
  CHECK(contains(expect_single_error({"device.x.extends = 'y'", "device.y.extends = 'npu'"}).hint,
                 "later layer, at 2.toml:1:8"));
}

TEST_CASE("a conflict is located at the user's line, with a note at the other") {
  const halcfg::diagnostic error =
      expect_single_error({"device.x = { extends = 'npu', id = 'local' }"});
  CHECK(to_string(error.where) == "1.toml:1:36");
  REQUIRE(error.notes.size() == 1);
  CHECK(error.notes[0].where.file->path() == "0.toml");
}

TEST_CASE("nothing resolves from a catalogue with errors") {
  CHECK(!try_resolve(load_layers({"[device"}), "npu"));
}

TEST_CASE("text that crashes unmodified toml++ is an ordinary error") {
  for (const char *text : {"[=]", "[[[a]]]", "a = [}]", "é = 1", "a = 1 é", "[a]é", "a = [é]"})
    CHECK(expect_single_error({text}).message.starts_with("invalid TOML"));
}

TEST_CASE("a dotted table can be extended after other tables, but an inline table cannot") {
  const std::string header = "[device.x]\nextends = 'npu'\n[device.x.config]\nshut = {}\n";
  std::string tables;
  for (const char *name : {"a", "b", "c", "d", "e"})
    tables += std::string(name) + ".first = 1\n";
  for (const char *name : {"a", "b", "c", "d", "e"})
    CHECK(collect_errors({header + tables + name + ".second = 2"}).empty());
  CHECK(expect_single_error({header + tables + "shut.second = 2"})
            .message.starts_with("invalid TOML"));
}

TEST_CASE("input that exceeds a limit is rejected") {
  CHECK(
      contains(expect_single_error({repeat("a.", 200'000) + "a = 1"}).message, "at most 500 dots"));
  for (const char *item : {"1,", "a=1\n", "[a]\n", "a.a\n"})
    CHECK(contains(
        expect_single_error({repeat(item, halcfg::limits::max_values_per_file + 1)}).message,
        "at most 2000000 keys, tables and items"));
  CHECK(
      contains(expect_single_error({"a = " + repeat("[", 100'000)}).message, "nested value depth"));
  CHECK(contains(
      expect_single_error({"[device.x]\nextends = 'npu'\nconfig" + repeat(".a", 100) + " = 1"})
          .message,
      "nest more than 32"));

  const std::string parents = repeat("'npu', ", 2000);
  CHECK(contains(expect_single_error({"device.x.extends = [" + parents + "]"}).message,
                 "at most 256 names"));
  const std::string core = "device.x = { extends = 'core', executable.cpu_features = '";
  std::string features;
  for (int i = 0; i < 2000; ++i)
    features += "+f" + std::to_string(i) + ',';
  CHECK(contains(expect_single_error({core + features + "' }"}).message, "at most 1024 items"));
  const halcfg::diagnostics truncated_errors =
      collect_errors({"device.x = { extends = 'npu', aliases = [" + repeat("1, ", 2000) + "] }"});
  REQUIRE(truncated_errors.size() == halcfg::limits::max_error_count + 1);
  CHECK(truncated_errors[halcfg::limits::max_error_count].message == "stopped after 1000 errors");

  const auto make_chain = [](std::size_t length) {
    std::string text = "[device]\n";
    for (std::size_t i = length - 1; i > 0; --i)
      text += 'd' + std::to_string(i) + ".extends = 'd" + std::to_string(i - 1) + "'\n";
    return text + "d0.extends = 'npu'";
  };
  CHECK(collect_errors({make_chain(halcfg::limits::max_inheritance_depth)}).empty());
  CHECK(
      contains(expect_single_error({make_chain(halcfg::limits::max_inheritance_depth + 1)}).message,
               "chain of more than 256"));

  std::string exponential_selects = "[device]\ns0.select = ['npu', 'npu']\n";
  for (int i = 1; i < 60; ++i) {
    const std::string previous = "'s" + std::to_string(i - 1) + "'";
    exponential_selects += halcfg::text::concat(
        {"s", std::to_string(i), ".select = [", previous, ", ", previous, "]\n"});
  }
  CHECK(contains(expect_single_error({exponential_selects}).message, "more than 256 executables"));
}
