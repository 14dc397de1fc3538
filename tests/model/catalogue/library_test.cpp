#include "fixtures.hpp"

#include <halcfg/impl/catalogue/file_index.hpp>
#include <halcfg/resolve.hpp>

namespace {

halcfg::library make_library() {
  return halcfg::library({}, {}, {{"0.toml", R"(
    backend.b.devices = "npu"
    device.first = { id = "npu", executable = { backend = "b", format = "one" } }
    device.second.extends = "first"
    machine.both.devices = { a = "first", b = "second" }
  )"}});
}

} // namespace

TEST_CASE("a library loads what a name needs, and no more") {
  halcfg::library profiles = make_library();
  CHECK(profiles.part({"first"}).definitions().size() == 2);
  CHECK(profiles.is_machine("both"));
  CHECK(!profiles.is_machine("second"));
  CHECK(profiles.get_catalogue().definitions().size() == 4);
}

TEST_CASE("a failure is explained with the whole catalogue") {
  halcfg::library profiles = make_library();
  CHECK(resolve(profiles, "secnod").errors()[0].hint == R"(did you mean "second"?)");
}

TEST_CASE("a file is parsed only for the names and aliases that it defines") {
  const auto is_parsed_for = [](const std::string &name) {
    halcfg::library profiles({}, {}, {{"0.toml", R"([device]
      "a.b".id = invalid # device.comment = 1
      'c'.aliases = ["d", "e-f"]
      c.extends = "parent"
      g = { config = { h = 1 }, aliases = ["i"] })"}});
    return !profiles.part({name}).errors().empty();
  };
  for (const char *name : {"a", "e", "id", "comment", "parent", "config", "h"})
    CHECK_MESSAGE(!is_parsed_for(name), std::string(name));
  for (const char *name : {"a.b", "c", "d", "e-f", "g", "i"})
    CHECK_MESSAGE(is_parsed_for(name), std::string(name));
}

TEST_CASE("a lookup finds a name in every TOML spelling") {
  for (const std::string text : {
           "[device.x]",
           "  [ 'device' . \"x\" ] # comment\r\n",
           "[device.x.config]",
           "device . x . id = 'a'",
           "device = { x = {} }",
           "device = { w = { config.a = [1, { b = '}' }] }, y.aliases = ['x'] }",
           "[device]\ny = { aliases = ['x'] }",
           "[device.y]\n'aliases' = [ # a = ]\n  'w',\n  'x',\n]",
           "device.y.aliases = 'x'",
           "device.y.aliases = '''\nx'''",
           R"([device."\u0078"])",
           "[device.y]\ndescription = '[#\"'\nconfig.a = [\n[1],\n]\n[device.x]",
           "[device.y]\ndescription = \"\"\"a\"[\"\"\"\n[device.x]",
       }) {
    CAPTURE(text);
    halcfg::library profiles({}, {}, {{"0.toml", text}});
    const halcfg::catalogue subset = profiles.part({"x"});
    CHECK(subset.errors().empty());
    CHECK(subset.find(halcfg::definition::kind::device, "x"));
  }
}

TEST_CASE("the iree key of the first layer selects the release in every TOML spelling") {
  for (const std::string key : {"iree", "\n  iree", "\"iree\"", "# comment\n'iree'\t"}) {
    CAPTURE(key);
    halcfg::library profiles({}, {}, {{"0.toml", key + " = '3.9'"}});
    CHECK(profiles.release().release == halcfg::iree_release{3, 9});
  }
}

TEST_CASE("the index of each shipped file lists the names of a full load") {
  for (const halcfg::definition &table : get_shipped_catalogue().definitions()) {
    CAPTURE(table.name());
    const halcfg::detail::file_index index(*table.where().file);
    CHECK((index.is_required() || index.defines(table.name())));
    for (const halcfg::value &alias : table.table["aliases"].items())
      CHECK((index.is_required() || index.defines(alias.text)));
  }
}
