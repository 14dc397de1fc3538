// `halcfg-check` validates profiles with the model alone, so a project's tests need no LLVM.

#include "halcfg/check.hpp"
#include "halcfg/load.hpp"

#include <filesystem>
#include <iostream>
#include <span>

static constexpr char kUsage[] = R"(usage: halcfg-check [FILE_OR_DIR]...

Checks the shipped profiles, and each argument as a layer over the earlier ones.
Exit status: 0 valid profiles, 1 errors, 2 usage error.
)";

int main(int argc, char **argv) {
  namespace fs = std::filesystem;
  std::error_code ignoredError;
  const fs::path program = fs::read_symlink("/proc/self/exe", ignoredError);
  std::vector<std::string> layers{
      fs::weakly_canonical(program.parent_path().parent_path() / "share/halcfg", ignoredError)
          .string()};
  for (const std::string_view argument : std::span(argv + 1, argv + argc)) {
    if (argument.starts_with('-')) {
      (argument == "--help" ? std::cout : std::cerr) << kUsage;
      return argument == "--help" ? 0 : 2;
    }
    layers.emplace_back(argument);
  }

  const halcfg::catalogue profiles = halcfg::load(layers);
  halcfg::diagnostics errors;
  for (const halcfg::diagnostic &diagnostic : check(profiles))
    if (diagnostic.level == halcfg::severity::error) // Resolving `host` needs LLVM.
      errors.add(diagnostic);
  std::cerr << to_string(errors);
  if (errors.empty())
    std::cout << "ok: " << profiles.definitions().size() << " tables in " << profiles.files().size()
              << " files\n";
  return errors.empty() ? 0 : 1;
}
