// Algebraic properties of `fits`, `baseline`, `diff` and `shorten`, on shipped devices and on
// random mutations of them.

#include "fixtures.hpp"

#include "halcfg/baseline.hpp"
#include "halcfg/check.hpp"
#include "halcfg/diff.hpp"
#include "halcfg/fits.hpp"
#include "halcfg/impl/support/value_builder.hpp"
#include "halcfg/resolve.hpp"
#include "halcfg/shorten.hpp"

#include <random>

using namespace halcfg;

namespace {

template <class Range> const auto &draw_item(const Range &items, std::mt19937 &random) {
  return items[random() % items.size()];
}

/// Returns `base` with a feature added or removed, or with less memory; or errors if invalid.
result<device> mutate_device(const device &base, const device &other, std::mt19937 &random) {
  value table;
  set_at(table, "extends", base.name);
  if (const auto features = other.get_executable().get_cpu().features.items(); !features.empty())
    set_at(table, "executable.cpu_features",
           (random() % 2 ? "+" : "-") + draw_item(features, random).text.substr(1));
  else
    set_at(table, "executable.gpu.wgp.max_workgroup_memory_bytes",
           std::int64_t{8192} << random() % 3);
  return resolve(get_shipped_catalogue(), base.name + "-changed", table);
}

/// Returns a sample of leaf devices by format. Devices of different formats are rarely comparable.
const std::map<std::string, std::vector<device>> &get_device_families() {
  static const auto families = [] {
    constexpr std::size_t sample_size = 24;
    std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
    std::map<std::string, std::vector<device>> by_format;
    check(get_shipped_catalogue(), {}, [&](const device &subject) {
      // Nothing is known to fit a device with a caveat.
      if (subject.type == device::kind::leaf && !subject.table.at("driver.caveat"))
        by_format[subject.get_executable().get_format()].push_back(subject);
    });
    for (auto &[format, family] : by_format) {
      std::shuffle(family.begin(), family.end(), random);
      family.resize(std::min(family.size(), sample_size));
      const std::vector<device> originals = family;
      for (const device &base : originals)
        if (const result<device> mutated =
                mutate_device(base, draw_item(originals, random), random))
          family.push_back(*mutated);
    }
    return by_format;
  }();
  return families;
}

} // namespace

TEST_CASE("every device fits itself, and does not differ from itself") {
  check(get_shipped_catalogue(), {}, [](const device &subject) {
    INFO(subject.name);
    CHECK(fits(subject, subject).verdict() ==
          (subject.table.at("driver.caveat") ? fit::answer::unknown : fit::answer::yes));
    CHECK(diff(subject, subject).empty());
  });
}

TEST_CASE("fits is transitive") {
  std::vector<const device *> devices;
  for (const auto &[format, family] : get_device_families())
    for (const device &subject : family)
      devices.push_back(&subject);
  std::vector<std::vector<bool>> runs_on;
  for (const device *code : devices) {
    runs_on.emplace_back();
    for (const device *host : devices)
      runs_on.back().push_back(static_cast<bool>(fits(*code, *host)));
  }
  std::size_t chain_count = 0;
  for (std::size_t a = 0; a < devices.size(); ++a)
    for (std::size_t b = 0; b < devices.size(); ++b)
      for (std::size_t c = 0; a != b && runs_on[a][b] && c < devices.size(); ++c)
        if (b != c && runs_on[b][c] && (++chain_count, !runs_on[a][c]))
          FAIL(devices[a]->name << " fits " << devices[b]->name << ", which fits "
                                << devices[c]->name);
  CHECK(chain_count > 1000);
}

TEST_CASE("a baseline is the greatest lower bound of its inputs") {
  std::mt19937 random(2); // NOLINT(bugprone-random-generator-seed)
  std::size_t baseline_count = 0;
  for (const auto &[format, family] : get_device_families()) {
    for (std::size_t round = 0; round < family.size(); ++round) {
      const std::vector<device> inputs{draw_item(family, random), draw_item(family, random),
                                       draw_item(family, random)};
      INFO(inputs[0].name << ' ' << inputs[1].name << ' ' << inputs[2].name);
      const result<device> common = baseline(get_shipped_catalogue(), inputs, "common");
      const auto fits_all = [&](const device &code) {
        return std::all_of(inputs.begin(), inputs.end(),
                           [&](const device &host) { return static_cast<bool>(fits(code, host)); });
      };
      INFO(to_string(common.errors()));
      baseline_count += common ? 1 : 0;
      CHECK((!common || fits_all(*common)));
      for (const device &candidate : family) {
        INFO(candidate.name);
        CHECK((!fits_all(candidate) || (common && fits(candidate, *common))));
      }
    }
  }
  CHECK(baseline_count > 100);
}

TEST_CASE("a shortened device is the same device") {
  for (const auto &[format, family] : get_device_families()) {
    for (const device &subject : family) {
      const value table = shorten(get_shipped_catalogue(), subject);
      INFO(subject.name << ": " << to_string(table));
      const result<device> shortened = resolve(get_shipped_catalogue(), "again", table);
      REQUIRE(shortened);
      CHECK(diff(subject, *shortened).empty());
      CHECK(table["extends"]);
    }
  }
}
