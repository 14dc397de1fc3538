#include "fixtures.hpp"

#include <halcfg/impl/support/mlir_text.hpp>

#include <halcfg/impl/resolve/spec.hpp>
#include <halcfg/to_mlir.hpp>
#include <halcfg/to_toml.hpp>

#include <locale>

namespace {

constexpr char all_value_kinds[] = R"(
[device.x]
extends = "npu"
description = "a \"b\"\n"
config = { n = -2, r = 1e20, on = true, "a b" = "é\"*\n", list = [1, [0.5]], none = {}, i = { mlir = "4 : index" } }
executable.tile = { types = ["i8", "f32", { unchecked = "f4" }], rows = 8 }
executable.extra."x.y" = 1
options.npu-level = "O3"
)";

} // namespace

TEST_CASE("every kind of value has its attribute") {
  CHECK(to_mlir(resolve_device({all_value_kinds})) ==
        R"(#hal.device.target<"npu", {"a b" = "\C3\A9\22*\0A", i = 4 : index, )"
        R"(list = [1 : i64, [0.5 : f64]], n = -2 : i64, none = {}, on = true, r = 1.0e+20 : f64}, )"
        R"([#hal.executable.target<"npu", "npu-bin", {cores = 4 : i64, )"
        R"(npu.tile = #npu.tile<rows = 8, types = f32|i8|f4>, x.y = 1 : i64}>]> : !hal.device)");
}

TEST_CASE("to_toml round-trips a device") {
  const halcfg::device device = resolve_device({all_value_kinds});
  for (const bool with_origins : {false, true}) {
    const halcfg::device reloaded = resolve_device({to_toml(device, with_origins)});
    CHECK(reloaded.table == device.table);
    CHECK(reloaded.description == device.description);
  }
  CHECK(to_toml(device, true).contains("options.npu-level = \"O3\"  # 1.toml:8\n"));
}

TEST_CASE("numbers read and print the same under a decimal comma") {
  struct decimal_comma : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale original_locale = std::locale::global({std::locale(), new decimal_comma});
  const std::string printed = to_mlir(
      resolve_device({"device.x = { extends = 'npu', config = { n = 12345, r = 1234.5 } }"}));
  std::locale::global(original_locale);
  CHECK(printed.contains("{n = 12345 : i64, r = 1234.5 : f64}"));
}

TEST_CASE("whitespace is removed only where that preserves the meaning") {
  using halcfg::text::remove_whitespace;
  CHECK(remove_whitespace(R"({a = "b c*", d = 4 : index})") == R"({a="b\20c\2A",d=4:index})");
  CHECK(!remove_whitespace("affine_map<(d0) -> (d0 mod 2)>"));
}

TEST_CASE("a spec is split into its parts") {
  const auto spec = halcfg::parse_spec(R"( gpu=a[3], "b",#x.y<"c,d", {e = 1}> : !t, )");
  REQUIRE(static_cast<bool>(spec));
  CHECK(spec->name == "gpu");
  REQUIRE(spec->elements.size() == 3);
  CHECK(spec->elements[0].ordinal == 3);
  CHECK(spec->elements[1].text == "b");
  CHECK(spec->elements[2].text == R"(#x.y<"c,d", {e = 1}> : !t)");
  CHECK(halcfg::parse_spec("#x.y<{e = 1}>")->name.empty());

  for (const char *invalid_spec :
       {"", "a=", "a,,b", "a[]", "a[-1]", "a[1]x", "a[99999999999999999999]", "a-b=c", "#x<"})
    CHECK_MESSAGE(!halcfg::parse_spec(invalid_spec), invalid_spec);
}
