// `halcfg-preprocess` checks one `hal.executable` for `iree-compile`, before code generation.

#include "tools/halcfg-preprocess/Variant.h"

#include "halcfg/impl/plan/preprocessor.hpp"

#include <iostream>
#include <iterator>
#include <ranges>

using namespace halcfg;
using namespace halcfg::preprocess;

static constexpr char kUsage[] = R"(usage: halcfg-preprocess [--allow-spirv-types] < EXECUTABLE

iree-compile runs this program on each executable when it has the arguments of `halcfg flags`.
It rejects kernels that IREE may miscompile, and folds f64 constants for devices without f64.
)";

static result<std::string> preprocessVariant(const Variant &variant, bool checksSPIRVTypes) {
  std::string unchanged(std::from_range, variant.lines | std::views::join);
  const std::string_view backend = variant.getBackend();
  if (backend.empty() && unchanged.contains("func.func"))
    return diagnostic{{}, "cannot find the target of a kernel in IREE's output"};
  if (get_backend_family(backend) == backend_family::vmvx) {
    if (const result<void> verified = verifyNarrowArithmetic(variant); !verified)
      return verified.error();
    // VMVX has some f64 operations, and IREE rejects the others.
    return foldF64Constants(variant).value_or(unchanged);
  }
  if (get_backend_family(backend) != backend_family::spirv)
    return unchanged;
  if (checksSPIRVTypes)
    if (const result<void> verified = verifyNarrowTypes(variant); !verified)
      return verified.error();
  return variant.hasFlag("compute", "fp64") ? unchanged : foldF64Constants(variant);
}

int main(int argc, char **argv) {
  const std::string_view option = argc > 1 ? argv[1] : "";
  if (argc > 2 || (argc == 2 && option != "--allow-spirv-types")) {
    (option == "--help" ? std::cout : std::cerr) << kUsage;
    return option == "--help" ? 0 : 2;
  }
  std::ios::sync_with_stdio(false);
  const std::string executable(std::istreambuf_iterator<char>(std::cin), {});
  std::string output;
  for (const Variant &variant : splitVariants(executable)) {
    const result<std::string> body = preprocessVariant(variant, option.empty());
    if (!body) {
      // IREE hides the messages of a program that fails, but quotes the line that it cannot parse.
      output = "^ halcfg: error: " + body.error()[0].message + '\n';
      break;
    }
    output.append(variant.header).append(*body);
  }
  return std::cout << output << std::flush ? 0 : 1;
}
