#include "fixtures.hpp"

#include <halcfg/halcfg.hpp>

namespace {

halcfg::program resolve_specs(const halcfg::strings &specs) {
  return *resolve_program(load_layers({R"(
    device.small = { extends = "core", executable.cpu = "small" }
    device.fat.bundle = ["small", "core"]
    device.linked = { extends = "small", executable.link_embedded = false }
  )"}),
                          specs);
}

} // namespace

TEST_CASE("a leaf device needs no plan, and flags can express it") {
  const halcfg::program program = resolve_specs({"core"});
  CHECK(halcfg::variant_plan::create(program)->entries().empty());
  CHECK(compile_flags(program)->size() == 2);
  CHECK(compile_flags(program)->back() == "--iree-input-demote-f64-to-f32=false");
}

TEST_CASE("variants of one format get tags that sort in the order to try them") {
  const halcfg::program program = resolve_specs({"fat"});
  const halcfg::variant_plan plan = *halcfg::variant_plan::create(program);
  REQUIRE(plan.entries().size() == 2);
  CHECK(plan.entries()[0].tag == "embedded-elf-toy_64.0000.core");
  CHECK(plan.entries()[1].tag == "embedded-elf-toy_64.0001.small");
  CHECK(plan.apply(program.devices[0].device).members[1]->get_executable().get_format() ==
        plan.entries()[1].tag);
  CHECK(!compile_flags(program));
}

TEST_CASE("each of two devices of one runtime gets only its own code") {
  for (const char *second : {"b=core[1]", "b=linked[1]"}) {
    const halcfg::program program = resolve_specs({"a=small", second});
    const halcfg::variant_plan plan = *halcfg::variant_plan::create(program);
    REQUIRE(plan.entries().size() == 2);
    for (const halcfg::variant_plan::entry &entry : plan.entries())
      CHECK(*entry.devices.rbegin() == (entry.variant.compiled.name == "small" ? "a" : "b"));
    CHECK(!compile_flags(program));
  }
}

TEST_CASE("several backends must not be linked together") {
  CHECK(flags_beside(resolve_specs({"a=core", "b=npu"}))->needed ==
        halcfg::strings{"--iree-hal-link-executables=false"});
}
