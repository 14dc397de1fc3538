#include "tools/compile/rewrites/GenericModule.h"

#include <doctest/doctest.h>

using namespace mlir::halcfg;

TEST_CASE("a rewrite copies the resource section without parsing it") {
  // MLIR's parser would reject this blob, which is not hexadecimal.
  const std::string resources =
      "\n{-#\n  dialect_resources: {builtin: {weights: \"invalid\"}}\n#-}\n";
  const auto createModule = [&](const std::string &firstOperation) {
    return "\"builtin.module\"() ({\n  " + firstOperation +
           "\n  \"test.global\"() {value = dense_resource<weights> : tensor<4xf32>} : () -> ()\n"
           "}) : () -> ()\n" +
           resources;
  };
  const auto replaceFirstOperation = [](GenericModule &module) {
    module.replaceText(&module.getRoot().getBody()->front(), R"("test.new"() : () -> ())");
    return Result<>();
  };
  std::string output;
  llvm::raw_string_ostream os(output);
  REQUIRE(rewriteModule(replaceFirstOperation, createModule(R"("test.old"() : () -> ())"), os));
  CHECK(output == createModule(R"("test.new"() : () -> ())"));
}
