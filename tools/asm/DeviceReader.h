#ifndef HALCFG_TOOLS_ASM_DEVICEREADER_H
#define HALCFG_TOOLS_ASM_DEVICEREADER_H

#include "tools/asm/Lexer.h"
#include "tools/support/Result.h"

#include "halcfg/resolve.hpp"
#include "halcfg/resolve_program.hpp"
#include "llvm/ADT/StringMap.h"

namespace mlir::halcfg {

/// Converts the device attributes of a module to the model's devices, whether they are aliases or
/// explicit targets, so that the same rules hold for both.
class DeviceReader {
public:
  /// Returns the module's definition of `#name`; empty if there is none.
  using DefinitionLookup = llvm::function_ref<llvm::StringRef(llvm::StringRef name)>;

  /// One `#hal.device.target` of the module.
  struct ExplicitTarget {
    /// Points into the text that was read, or into a definition.
    llvm::StringRef text;
    model::device device;
    /// The reasons why printing `device` in place of `text` would lose information.
    model::diagnostics errors;
  };

  /// An alias whose name does not resolve.
  struct InvalidAlias {
    llvm::StringRef token;
    model::diagnostics errors;
  };

  DeviceReader(model::library &profiles, DefinitionLookup findDefinition)
      : profiles(profiles), findDefinition(findDefinition) {}

  /// Returns the device for the attribute `text`: a select if it has several alternatives, and
  /// std::nullopt if it has no target. Later attributes may fall back to `name`.
  ///
  ///     reader.read(R"(#hal.device.alias<"vmvx"[1]> : !hal.device)", "cpu")->name == "vmvx"
  std::optional<model::device> read(llvm::StringRef text, llvm::StringRef name = {});

  /// Returns whether `a` and `b` differ at most in their names and configuration.
  static bool haveSameCode(const model::device &a, const model::device &b);

  const std::vector<ExplicitTarget> &getExplicitTargets() const { return explicitTargets; }
  const std::vector<InvalidAlias> &getInvalidAliases() const { return invalidAliases; }

private:
  using Device = std::shared_ptr<const model::device>;
  using Alternatives = std::vector<Device>;

  void collectAlternatives(llvm::StringRef text, Alternatives &alternatives, unsigned depth);
  Device readAlias(Lexer lexer);
  Device readTarget(llvm::StringRef text);
  bool inlineDefinitions(llvm::StringRef text, std::string &out, unsigned depth) const;

  model::library &profiles;
  DefinitionLookup findDefinition;
  /// Keyed by the name of an alias, and by the text of a target. A value is null if it is invalid.
  llvm::StringMap<Device> aliasCache, targetCache;
  /// Keyed by `@device` or `#definition`, so that a chain of them is read once.
  llvm::StringMap<Alternatives> alternativesByName;
  std::vector<ExplicitTarget> explicitTargets;
  llvm::StringMap<model::diagnostics> targetErrors;
  std::vector<InvalidAlias> invalidAliases;
};

} // namespace mlir::halcfg

#endif // HALCFG_TOOLS_ASM_DEVICEREADER_H
