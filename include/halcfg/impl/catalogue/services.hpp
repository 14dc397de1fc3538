// The optional inputs of the model besides its files: callbacks into LLVM and MLIR, and the
// selection of an IREE release.
#pragma once

#include "halcfg/impl/schema/release.hpp"

#include <functional>
#include <string>
#include <string_view>
#include <vector>

namespace halcfg {

struct host_cpu {
  std::string triple;
  std::string name;
  /// `+name` for each supported feature, and `-name` for each unsupported one.
  std::vector<std::string> features;
};

/// Optional arguments of `load`. The callbacks must be thread-safe.
struct services {
  /// Returns the host CPU. Without this, a profile whose CPU or triple is `host` does not resolve.
  std::function<host_cpu()> host = {};
  /// Returns the error from parsing `text` as an MLIR attribute, or an empty string. Without this,
  /// `{ mlir = "..." }` is checked only for its brackets and quotes.
  std::function<std::string(std::string_view text)> check_attribute = {};
  /// The release of IREE to generate targets for, such as `3.11`. It overrides the `iree` key.
  std::string release = {};
  /// Returns the release of the installed compiler, or 0.0 if there is none. It is called only if
  /// nothing else selects a release and a result depends on it.
  std::function<release_choice()> find_release = {};
  /// Calls `find_release` while loading. Only then do the backends' load-time queries match that
  /// release.
  bool finds_release_first = false;
  /// Ignores the `iree` keys, to generate profiles that work with every release.
  bool is_for_any_release = false;
};

} // namespace halcfg
