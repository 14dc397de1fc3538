#include "fixtures.hpp"

#include <halcfg/fits.hpp>
#include <halcfg/impl/resolve/variants/selection.hpp>

using halcfg::strings;

namespace {

constexpr char members[] = R"(
  device.small = { extends = "core", executable.cpu = "small" }
  device.tiled = { extends = "small", executable.cpu_features = "+tile" }
  device.v20 = { extends = "gpu", executable.gpu.arch = "v20" }
  device.v30f = { extends = "gpu", executable.gpu.arch = "v30f" }
  device.v35 = { extends = "gpu", executable.gpu.arch = "v35" }
  device.v41 = { extends = "gpu", executable.gpu.arch = "v41" }
)";

halcfg::device resolve_bundle(const std::string &names) {
  return resolve_device({members, "device.x.bundle = [" + names + "]"});
}

} // namespace

TEST_CASE("a bundle tries its best variant first, without the features that it cannot test") {
  const halcfg::device bundle = resolve_bundle("'small', 'core'");
  const auto variants = get_fat_variants(get_targets(bundle)[0]);
  REQUIRE(variants->size() == 2);
  CHECK(variants->front().features == strings{"wider", "wide"});
  CHECK(variants->front().left_out == strings{"len1", "len2"});
  CHECK(join_items_at(variants->front().compiled, "executable.cpu_features") ==
        "+base,-len1,-len2,+wide,+wider");
  CHECK(!variants->back().has_conditions());
}

TEST_CASE("a bundle cannot hold two members that pass the same tests") {
  CHECK(check_variant_selection(resolve_bundle("'small', 'tiled'"))[0].hint.ends_with(
      "keep one, or list them in a [fleet]"));
}

TEST_CASE("a GPU selects the latest version that it supports, for any version prefix") {
  const halcfg::device bundle = resolve_bundle("'v41', 'v20', 'v30f'");
  const auto select_variant = [&](const char *host) {
    return fits(bundle, resolve_device({members}, host)).choices.at(0).variant;
  };
  CHECK(select_variant("v20") == "v20");
  CHECK(select_variant("v35") == "v30f");
  CHECK(select_variant("v41") == "v41");
  CHECK(fits(bundle, resolve_device({}, "gpu")).verdict() == halcfg::fit::answer::no);
}
