#ifndef HALCFG_TOOLS_IREE_ARGUMENTS_H
#define HALCFG_TOOLS_IREE_ARGUMENTS_H

#include "halcfg/impl/schema/options.hpp"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace mlir::halcfg {

namespace model = ::halcfg;

/// A flag with its value, or a positional argument.
struct Argument {
  /// What separates the name from the value: `--name`, `--name=value` or `--name value`.
  enum class Separator { None, Equals, Space };

  /// The flag's name without leading dashes; empty for a positional argument.
  std::string name = {};
  std::string value = {};
  size_t dashCount = 0;
  Separator separator = Separator::None;

  /// Returns the name of the flag `--iree-NAME` in a profile's `options`, which is NAME in the
  /// newest release. Returns an empty string for any other argument.
  std::string getOptionName(const model::known_options &knownOptions) const;

  /// Returns the description of this flag, or null if it is not a known `--iree-NAME` flag.
  const model::option *findOption(const model::known_options &knownOptions) const {
    return name.starts_with("iree-") ? knownOptions.compiler.find(getOptionName(knownOptions))
                                     : nullptr;
  }

  /// Returns the argument as one word, such as `--name=value`.
  std::string toString() const {
    return std::string(dashCount, '-') + name + (separator == Separator::None ? "" : "=") + value;
  }

  bool operator==(const Argument &) const = default;
};

/// The parsed command line of an IREE program. `toWords` reproduces the original spelling.
///
///     Arguments{"-o", "m.vmfb", "--compile-to=hal"}.find("o") == "m.vmfb"
class Arguments {
public:
  Arguments() = default;
  Arguments(std::initializer_list<llvm::StringRef> words) { append(words); }
  Arguments(const std::vector<std::string> &words);

  /// Returns the name of the flag `word`, or an empty string if `word` is not a flag.
  static llvm::StringRef getName(llvm::StringRef word) {
    return word.starts_with("-") ? word.ltrim('-').split('=').first : "";
  }

  /// Parses and appends `words`. A word that is not a flag becomes the value of the preceding flag,
  /// unless that already has one.
  void append(std::initializer_list<llvm::StringRef> words);
  void append(const Arguments &other);

  /// Appends the flags of `defaults` whose names are not present yet.
  void addDefaults(const Arguments &defaults);

  /// Removes each argument whose name satisfies `predicate`, including its value.
  void removeIf(llvm::function_ref<bool(llvm::StringRef name)> predicate);

  /// Returns a copy without the flags whose names start with one of `prefixes`.
  Arguments without(std::initializer_list<llvm::StringRef> prefixes) const;

  /// Returns a copy in which each flag has the name that `release` accepts.
  Arguments renameForRelease(model::iree_release release,
                             const model::known_options &knownOptions) const;

  /// Returns the value of the last flag called `name`, or std::nullopt if there is no such flag.
  std::optional<llvm::StringRef> find(llvm::StringRef name) const;

  /// Returns an `options` table of those flags that a profile may contain.
  model::value getOptions(const model::known_options &knownOptions) const;

  std::vector<std::string> toWords() const;

  auto begin(this auto &self) { return self.arguments.begin(); }
  auto end(this auto &self) { return self.arguments.end(); }
  bool operator==(const Arguments &) const = default;

private:
  std::vector<Argument> arguments;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_IREE_ARGUMENTS_H
