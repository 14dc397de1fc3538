#include "tools/describe/ProfileList.h"
#include "tools/halcfg/Command.h"

#include "llvm/Support/Format.h"

namespace mlir::halcfg {
namespace {

class ListCommand final : public Command {
public:
  ListCommand()
      : Command("list", "List the devices, machines and fleets",
                "  halcfg list raspberry\n"
                "  halcfg list nvidia --format=json\n") {}

private:
  Result<> run() override {
    const model::catalogue &profiles = loadProfiles().get_catalogue();
    if (!profiles.errors().empty())
      return profiles.errors();
    const std::vector<ProfileListEntry> entries = listProfiles(profiles, filter);
    if (format == Format::JSON)
      printAsJSON(entries);
    else
      printAsText(entries);
    return entries.empty() ? makeError("no profile matches " + model::text::quote(filter))
                           : Result<>();
  }

  static void printAsText(llvm::ArrayRef<ProfileListEntry> entries) {
    if (llvm::outs().is_displayed() && !entries.empty()) // Scripts expect one profile per line.
      llvm::outs() << llvm::left_justify("NAME", 25) << "KIND    DESCRIPTION\n";
    for (const ProfileListEntry &entry : entries) {
      std::string text = entry.description;
      if (!entry.aliases.empty())
        text += " (also " + model::text::join(entry.aliases, ", ") + ')';
      std::ranges::replace_if(text, model::text::is_control, ' ');
      llvm::outs() << llvm::left_justify(entry.definition->name(), 24) << ' '
                   << llvm::left_justify(entry.kind, text.empty() ? 0 : 8) << text << '\n';
    }
  }

  static void printAsJSON(llvm::ArrayRef<ProfileListEntry> entries) {
    llvm::json::Array array;
    for (const ProfileListEntry &entry : entries)
      array.push_back(
          llvm::json::Object{{"name", entry.definition->name()},
                             {"kind", entry.kind},
                             {"aliases", entry.aliases},
                             {"description", entry.description},
                             {"extends", entry.definition->table["extends"].get_texts()},
                             {"location", entry.definition->where()}});
    printJSON(std::move(array));
  }

  Option<std::string> filter{this, cl::Positional, cl::desc("[filter]")};
  FormatOption format{this};
} command;

} // namespace
} // namespace mlir::halcfg
