#include "tools/halcfg-preprocess/Variant.h"

#include "halcfg/impl/support/text.hpp"

namespace halcfg::preprocess {

std::string_view findBetween(std::string_view line, std::string_view opener,
                             std::string_view terminators) {
  const std::size_t start = line.find(opener);
  if (start == std::string_view::npos)
    return {};
  line.remove_prefix(start + opener.size());
  return line.substr(0, line.find_first_of(terminators));
}

std::string_view Variant::getBackend() const { return findBetween(header, "<\"", "\""); }

bool Variant::hasFlag(std::string_view field, std::string_view flag) const {
  return std::ranges::contains(
      text::split(findBetween(header, text::concat({field, " = "}), ",>"), '|'), flag);
}

std::vector<Variant> splitVariants(std::string_view executable) {
  std::vector<Variant> variants(1);
  while (!executable.empty()) {
    const std::string_view line =
        executable.substr(0, std::min(executable.find('\n'), executable.size() - 1) + 1);
    executable.remove_prefix(line.size());
    if (getOperationName(line) == "hal.executable.variant")
      variants.push_back({line});
    else
      variants.back().lines.push_back(line);
  }
  return variants;
}

std::string_view getOperationName(std::string_view line) {
  line = text::trim(line);
  if (line.starts_with('%'))
    line = findBetween(line, " = ", "");
  if (line.starts_with('"'))
    line.remove_prefix(1);
  const auto end = std::ranges::find_if(line, [](char c) { return !text::is_word(c) && c != '.'; });
  return {line.begin(), end};
}

std::string describeOperation(std::string_view line) {
  const std::string_view location = line.substr(std::min(line.rfind(" loc("), line.size()));
  const std::string_view file = findBetween(location, "\"", "\"");
  const std::string_view position = findBetween(location, "\":", " )]");
  const std::string_view name = getOperationName(line);
  return text::concat({name.empty() ? "an operation" : name, position.empty() ? "" : " at ",
                       position.empty() ? "" : text::concat({file, ":", position})});
}

} // namespace halcfg::preprocess
