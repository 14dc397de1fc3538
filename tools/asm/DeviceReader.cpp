#include "tools/asm/DeviceReader.h"

#include "tools/asm/Alias.h"
#include "tools/asm/TargetReader.h"

#include "halcfg/impl/resolve/variants/format_conflicts.hpp"
#include "halcfg/resolve.hpp"

using llvm::StringRef;

namespace mlir::halcfg {

bool DeviceReader::haveSameCode(const model::device &a, const model::device &b) {
  const auto isSame = [](const model::device *x, const model::device *y) {
    return is_same_code(*x, *y);
  };
  return a.get_id() == b.get_id() && a.get_options() == b.get_options() &&
         std::ranges::equal(model::get_leaf_devices({&a}), model::get_leaf_devices({&b}), isSame);
}

std::optional<model::device> DeviceReader::read(StringRef text, StringRef name) {
  Alternatives alternatives;
  collectAlternatives(text, alternatives, /*depth=*/0);
  alternativesByName["@" + name.str()] = alternatives;
  if (alternatives.size() <= 1)
    return alternatives.empty() ? std::nullopt : std::optional(*alternatives[0]);
  return make_composite_device(model::device::kind::select, name.str(), std::move(alternatives));
}

void DeviceReader::collectAlternatives(StringRef text, Alternatives &alternatives, unsigned depth) {
  const auto add = [&](const Device &device) {
    const auto isSame = [&](const Device &other) { return haveSameCode(*other, *device); };
    if (device && alternatives.size() < model::limits::max_executable_count &&
        llvm::none_of(alternatives, isSame))
      alternatives.push_back(device);
  };
  for (Lexer lexer(text); !lexer.peek().empty();) {
    if (const HALAttribute kind = lexer.peekHALAttribute(); kind == HALAttribute::DeviceAlias) {
      add(readAlias(lexer));
      lexer.nextTerm();
    } else if (kind == HALAttribute::DeviceTarget) {
      add(readTarget(lexer.nextTerm()));
    } else if (lexer.consume(HALAttribute::DeviceFallback) && lexer.consume("<")) {
      llvm::for_each(alternativesByName.lookup('@' + Lexer::getName(lexer.next())), add);
    } else if (const StringRef token = lexer.next();
               token.starts_with("#") && depth < model::limits::max_nesting_depth) {
      if (alternativesByName.try_emplace(token).second) {
        Alternatives definedAlternatives;
        collectAlternatives(findDefinition(token), definedAlternatives, depth + 1);
        alternativesByName[token] = std::move(definedAlternatives);
      }
      llvm::for_each(alternativesByName.lookup(token), add);
    }
  }
}

/// Ignores syntax errors, which `AliasExpander` reports.
DeviceReader::Device DeviceReader::readAlias(Lexer lexer) {
  const DeviceAlias alias = DeviceAlias::parse(lexer);
  if (alias.nameToken.empty())
    return nullptr;
  const auto [entry, isNew] = aliasCache.try_emplace(Lexer::getName(alias.nameToken));
  if (isNew) {
    if (const Result<model::device> device = model::resolve(profiles, entry->first().str()))
      entry->second = std::make_shared<model::device>(*device);
    else
      invalidAliases.push_back({alias.nameToken, device.errors()});
  }
  const std::optional<int64_t> ordinal = alias.getEffectiveOrdinal();
  if (!entry->second || !ordinal)
    return entry->second;
  return std::make_shared<model::device>(with_ordinal(*entry->second, *ordinal));
}

/// Appends `text` to `out` with each `#name` replaced by its definition. Returns false if the
/// result exceeds the limits on size or depth.
bool DeviceReader::inlineDefinitions(StringRef text, std::string &out, unsigned depth) const {
  constexpr size_t kMaxTargetBytes = 1 << 20;
  for (Lexer lexer(text); !lexer.peek().empty();) {
    const char *end = lexer.getPosition();
    const StringRef token = lexer.next();
    out += token.data() == end ? "" : " ";
    const StringRef definition = token.starts_with("#") ? findDefinition(token) : "";
    out += definition.empty() ? token : "";
    if (out.size() > kMaxTargetBytes || depth > model::limits::max_nesting_depth ||
        !inlineDefinitions(definition, out, depth + 1))
      return false;
  }
  return true;
}

/// Converts `imported` to a device. If the rules for profiles reject it, adds the reasons to
/// `errors` and keeps its table unchanged.
static model::device toDevice(const ImportedDevice &imported, model::library &profiles,
                              model::diagnostics &errors) {
  model::device::member_list members;
  for (const ImportedDevice &member : imported.members)
    members.push_back(std::make_shared<model::device>(toDevice(member, profiles, errors)));
  if (!members.empty())
    return make_composite_device(imported.kind, /*name=*/"", std::move(members), imported.table);

  model::device device = make_leaf_device(profiles, /*name=*/"", imported.table);
  const model::executable_target executable = device.get_executable();
  const model::value &cpu = executable.get_cpu().name;
  device.name = cpu ? cpu.text : executable.get_gpu().arch.text;
  if (!model::text::is_word(device.name, ".+-"))
    device.name = executable.get_backend_name();
  const Result<model::device> resolved =
      resolve(profiles.get_catalogue(), device.name, imported.table);
  if (resolved) {
    device.table = resolved->table;
    device.table.set("options", {});
  }
  errors.add(resolved.errors());
  return device;
}

DeviceReader::Device DeviceReader::readTarget(StringRef text) {
  std::string inlined;
  if (!inlineDefinitions(text, inlined, /*depth=*/0))
    return nullptr;
  const auto [entry, isNew] = targetCache.try_emplace(inlined);
  if (isNew) {
    // A target that cannot be read, such as one without executables, is left for IREE to verify.
    const auto source = std::make_shared<model::source_file>("<target>", inlined);
    if (const Result<ImportedDevice> imported = readDeviceTarget(source, profiles.get_catalogue()))
      entry->second =
          std::make_shared<model::device>(toDevice(*imported, profiles, targetErrors[inlined]));
  }
  if (entry->second)
    explicitTargets.push_back({text, *entry->second, targetErrors.lookup(inlined)});
  return entry->second;
}

} // namespace mlir::halcfg
