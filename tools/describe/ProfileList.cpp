#include "tools/describe/ProfileList.h"

#include "halcfg/impl/schema/suggest.hpp"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using llvm::StringRef;

namespace mlir::halcfg {

static std::string getDescription(const model::definition &definition) {
  std::vector<std::string> sentences;
  if (const model::value &description = definition.table["description"])
    sentences.push_back(description.text);
  else if (const model::value &parents = definition.table["extends"])
    sentences.push_back("Extends " + model::text::join(parents.get_texts(), ", "));
  // A table that sets neither `skip_trials` nor `executable` has its last parent's `skip_trials`.
  const bool inherits = !definition.table["skip_trials"] && !definition.table["executable"] &&
                        !definition.parents.empty();
  if (const model::value &skipPatterns =
          (inherits ? *definition.parents.back() : definition).table["skip_trials"])
    sentences.push_back(skipPatterns.get_texts() == std::vector<std::string>{"*"}
                            ? "IREE compiles no trial kernel"
                            : "IREE cannot compile " +
                                  model::text::join(skipPatterns.get_texts(), ", "));
  return model::text::join(sentences, ". ");
}

static std::vector<ProfileListEntry> collectEntries(const model::catalogue &profiles) {
  using Kind = model::definition::kind;
  model::inherited_key id("id"), bundle("bundle"), select("select");
  std::vector<ProfileListEntry> entries;
  for (const model::definition &definition : profiles.definitions()) {
    const auto isShadowed = [&](const std::string &name) {
      return profiles.find(definition.type, name) != &definition;
    };
    if (!llvm::is_contained({Kind::device, Kind::machine, Kind::fleet}, definition.type) ||
        definition.is_abstract() || isShadowed(definition.name()))
      continue;
    entries.push_back({&definition,
                       definition.type != Kind::device
                           ? std::string(get_section_name(definition.type))
                       : bundle.get_value(definition) ? "bundle"
                       : select.get_value(definition) ? "select"
                                                      : id.get_value(definition).text,
                       definition.table["aliases"].get_texts(), getDescription(definition)});
    std::erase_if(entries.back().aliases, isShadowed);
  }
  return entries;
}

static bool containsText(const ProfileListEntry &entry, const std::string &filter) {
  const auto containsFilter = [foldedFilter =
                                   model::text::normalize_name(filter)](const std::string &text) {
    return model::text::normalize_name(text).contains(foldedFilter);
  };
  return containsFilter(entry.definition->name()) || containsFilter(entry.kind) ||
         containsFilter(entry.description) || llvm::any_of(entry.aliases, containsFilter);
}

static bool containsWord(const ProfileListEntry &entry, StringRef filter) {
  const auto separateWords = [](StringRef text) {
    std::string words = ' ' + text.lower() + ' ';
    std::ranges::replace_if(words, std::not_fn(llvm::isAlnum), ' ');
    return words;
  };
  return separateWords(entry.definition->name() + ' ' + llvm::join(entry.aliases, " ") + ' ' +
                       entry.definition->table["description"].text)
      .contains(separateWords(filter));
}

std::vector<ProfileListEntry> listProfiles(const model::catalogue &profiles,
                                           const std::string &filter) {
  std::vector<ProfileListEntry> entries = collectEntries(profiles);
  std::erase_if(entries,
                [&](const ProfileListEntry &entry) { return !containsText(entry, filter); });
  for (ProfileListEntry &entry : entries)
    entry.isWordMatch = !filter.empty() && containsWord(entry, filter);
  const auto getGroup = [](const ProfileListEntry &entry) {
    const StringRef vendor =
        StringRef(entry.definition->table["description"].text).take_while(llvm::isAlnum);
    return std::tuple(!entry.isWordMatch, StringRef(entry.kind), vendor);
  };
  llvm::sort(entries, [&](const ProfileListEntry &a, const ProfileListEntry &b) {
    if (getGroup(a) != getGroup(b))
      return getGroup(a) < getGroup(b);
    return StringRef(a.definition->name()).compare_numeric(b.definition->name()) < 0;
  });
  return entries;
}

} // namespace mlir::halcfg
