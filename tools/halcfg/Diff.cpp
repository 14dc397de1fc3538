#include "tools/halcfg/Command.h"
#include "tools/vmfb/ModuleDiff.h"
#include "tools/vmfb/Requirements.h"

#include "halcfg/diff.hpp"

namespace mlir::halcfg {
namespace {

class DiffCommand final : public Command {
public:
  DiffCommand()
      : Command("diff", "Show what differs between two devices or modules",
                "  halcfg diff raspberry-pi-4 raspberry-pi-5\n") {}

private:
  Result<> run() override {
    model::library &profiles = loadProfiles();
    profiles.preload({nameA, nameB});
    std::vector<Module> modules;
    const auto a = resolveDevice(nameA, profiles, modules),
               b = resolveDevice(nameB, profiles, modules);
    model::diagnostics errors = a.errors();
    errors.add(b.errors());
    if (!errors.empty())
      return errors;
    std::vector<model::difference> differences = model::diff(*a, *b);
    if (modules.size() == 2)
      llvm::append_range(differences, diffContents(modules[0], modules[1], profiles));
    if (format == Format::JSON)
      printAsJSON(differences);
    else if (!differences.empty())
      printAsText(differences);
    return {};
  }

  /// Resolves a profile, or the only device of a module, which is then added to `modules`.
  static Result<model::device> resolveDevice(const std::string &name, model::library &profiles,
                                             std::vector<Module> &modules) {
    if (!isModulePath(name, profiles))
      return model::resolve(profiles, name);
    ASSIGN_OR_RETURN(Module module, Module::openSupported(name, profiles));
    return getOnlyDevice(modules.emplace_back(std::move(module)), profiles);
  }

  void printAsText(llvm::ArrayRef<model::difference> differences) const {
    llvm::outs() << "--- " << nameA << "\n+++ " << nameB << '\n';
    for (const model::difference &difference : differences) {
      const bool isListDifference = !difference.only_a.empty() || !difference.only_b.empty();
      const auto printSide = [&](char sign, const model::value &value,
                                 llvm::ArrayRef<std::string> items) {
        if (value && !isListDifference)
          llvm::outs() << "  " << sign << ' ' << to_string(value) << '\n';
        for (const std::string &item : items)
          llvm::outs() << "  " << sign << ' ' << item << '\n';
      };
      llvm::outs() << difference.path << '\n';
      printSide('-', difference.a, difference.only_a);
      printSide('+', difference.b, difference.only_b);
    }
  }

  void printAsJSON(llvm::ArrayRef<model::difference> differences) const {
    llvm::json::Array array;
    for (const model::difference &difference : differences)
      array.push_back(llvm::json::Object{{"path", difference.path},
                                         {"a", difference.a},
                                         {"b", difference.b},
                                         {"only_a", difference.only_a},
                                         {"only_b", difference.only_b}});
    printJSON(llvm::json::Object{{"a", nameA.getValue()},
                                 {"b", nameB.getValue()},
                                 {"same", differences.empty()},
                                 {"differences", std::move(array)}});
  }

  Option<std::string> nameA{this, cl::Positional, cl::Required, cl::desc("<a>")};
  Option<std::string> nameB{this, cl::Positional, cl::Required, cl::desc("<b>")};
  FormatOption format{this};
} command;

} // namespace
} // namespace mlir::halcfg
