#include "fixtures.hpp"

TEST_CASE("a later parent overrides an earlier one, and the table overrides both") {
  const halcfg::device x = resolve_device({R"(
    [device]
    a = { extends = "npu", config = { p = 1, q = 1, r = 1, nested.a = 1 } }
    b = { abstract = true, config = { q = 2, r = 2, nested.b = 2 } }
    x = { extends = ["a", "b"], config.r = 3 })"});
  CHECK(to_string(x.table["config"]) == "{ nested = { a = 1, b = 2 }, p = 1, q = 2, r = 3 }");
}

TEST_CASE("lists replace, but feature lists merge by feature") {
  const halcfg::device x = resolve_device({R"(
    [device]
    a = { extends = "npu", config.list = [1, 2], executable = { modes = "+fast, +safe", tags = ["p", "q"] } }
    x = { extends = "a", config.list = [3], executable = { modes = ["-fast"], tags = "-p,+r" } })"});
  CHECK(x.get<std::vector<std::int64_t>>("config.list") == std::vector<std::int64_t>{3});
  CHECK(join_items_at(x, "executable.modes") == "+safe,-fast");
  CHECK(join_items_at(x, "executable.tags") == "q,r");
}

TEST_CASE("a level replaces the inherited one") {
  const halcfg::device x = resolve_device({R"(
    [device]
    a = { extends = "npu", executable.modes = ["+v3", "+fast"] }
    x = { extends = "a", executable.modes = "+v2" })"});
  CHECK(join_items_at(x, "executable.modes") == "+fast,+v2");
}

TEST_CASE("aliases name a device and are not inherited") {
  const std::string text = R"(
    [device]
    a = { extends = "npu", aliases = ["box"], description = "A", config.n = 1 }
    x = { extends = "box", config.n = 2 })";
  CHECK(resolve_device({text}, "box").get<std::int64_t>("config.n") == 1);
  CHECK(resolve_device({text}).description.empty());
}

TEST_CASE("a later layer shadows a name, or extends it") {
  const std::string first = "device.x = { extends = 'npu', config.old = 1 }\n"
                            "device.child.extends = 'x'";
  const std::string shadowing = "device.x = { extends = 'npu', config.new = 2 }";
  const std::string extending = "device.x = { extends = 'x', config.new = 2 }";
  CHECK(to_string(resolve_device({first, shadowing}).table["config"]) == "{ new = 2 }");
  CHECK(to_string(resolve_device({first, extending}).table["config"]) == "{ new = 2, old = 1 }");
  CHECK(to_string(resolve_device({first, shadowing}, "child").table["config"]) == "{ old = 1 }");
}

TEST_CASE("a layer can widen a backend for its own devices") {
  const std::string wider = "backend.npu = { extends = 'npu', keys.cores.max = 128 }\n";
  const std::string device =
      "device.x = { extends = 'npu', executable = { cores = 128, modes = '+safe' } }";
  CHECK(resolve_device({wider + device}).get<std::int64_t>("executable.cores") == 128);
  CHECK(expect_single_error({device, wider}).message ==
        "executable.cores must be at most 64, not 128");
}

TEST_CASE("each value keeps its origin, after the catalogue is destroyed") {
  const halcfg::device x = resolve_device({"[device.x]\nextends = 'npu'\nconfig.n = 7\n"});
  CHECK(to_string(x.table.at("config.n").where) == "1.toml:3:12");
  CHECK(x.table["id"].where.file->path() == "0.toml");
}

TEST_CASE("a typed read of another type returns nullopt") {
  const halcfg::device x = resolve_device({"device.x = { extends = 'npu', config.on = true }"});
  CHECK(x.get<bool>("config.on") == true);
  CHECK(x.get<double>("executable.cores") == 4.0);
  CHECK(!x.get<std::string>("executable.cores"));
  CHECK(!x.get<std::int64_t>("executable.cores.more"));
}

TEST_CASE("stacked diamonds cost one merge per link") {
  std::string text = "[device]\nd0.extends = 'npu'\n";
  for (int i = 1; i <= 100; ++i) {
    const std::string n = std::to_string(i), previous = "'d" + std::to_string(i - 1) + "'";
    text +=
        halcfg::text::concat({"l", n, ".extends = ", previous, "\nr", n, ".extends = ", previous,
                              "\nd", n, ".extends = ['l", n, "', 'r", n, "']\n"});
  }
  CHECK(resolve_device({text}, "d100").get<std::string>("id") == "npu");
}

TEST_CASE("a file reads the same with a byte order mark and CRLF") {
  const halcfg::device x =
      resolve_device({"\xEF\xBB\xBF[device.x]\r\nextends = 'npu'\r\nconfig.who = 'Zoë'\r\n"});
  CHECK(x.get<std::string>("config.who") == "Zoë");
}
