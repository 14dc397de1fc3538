// Tests of the functions of tools/support that decode, locate and format text.

#include "tools/support/Encoding.h"
#include "tools/support/FlagsFile.h"
#include "tools/support/JSON.h"
#include "tools/support/Source.h"

#include <doctest/doctest.h>

using namespace mlir::halcfg;
using namespace std::string_view_literals;

TEST_CASE("UTF-16 with a byte order mark and invalid UTF-8 are decoded to UTF-8") {
  CHECK((*decodeSource("in", "\xFF\xFEh\0\xE9\0"sv))->text() == "hé");
  CHECK((*decodeSource("in", "caf\xE9"))->text() == "caf\uFFFD");
  CHECK_FALSE(decodeSource("in", "h\0i\0"sv));
}

TEST_CASE("MLIR text is neither bytecode nor UTF-16") {
  CHECK(verifyIsText("in", ""));
  CHECK(verifyIsText("in", "module {}"));
  CHECK(getErrorMessage(verifyIsText("in", "ML\xEFR")).contains("bytecode"));
  CHECK(getErrorMessage(verifyIsText("in", "\xFF\xFEm\0"sv)).contains("UTF-16"));
  CHECK(getErrorMessage(verifyIsText("in", "m\0o\0"sv)).contains("UTF-16"));
}

TEST_CASE("a substring is located by line and column") {
  const Source source = *decodeSource("in", "first\r\n\n  third\n");
  const std::vector<std::string_view> lines = getNonBlankLines(source);
  REQUIRE(lines.size() == 2);
  CHECK(to_string(locateSubstring(source, lines[0])) == "in:1:1");
  CHECK(to_string(locateSubstring(source, lines[1])) == "in:3:3");
}

TEST_CASE("a JSON error is located, and excessive nesting is rejected") {
  CHECK(parseJSON(*decodeSource("in", "{\"a\": [1]}")));
  CHECK(to_string(parseJSON(*decodeSource("in", "{\n \"a\": ?}")).error()[0].where) == "in:2:7");
  CHECK(
      getErrorMessage(parseJSON(*decodeSource("in", std::string(100'000, '[')))).contains("nest"));
}

TEST_CASE("a location converts to a JSON object, or to null if it is unknown") {
  const Source source = *decodeSource("in", "a b");
  CHECK(toJSON(locateSubstring(source, llvm::StringRef(source->text()).substr(2))) ==
        llvm::json::Value(llvm::json::Object{{"file", "in"}, {"line", 1}, {"column", 3}}));
  CHECK(toJSON(model::location()) == llvm::json::Value(nullptr));
}

TEST_CASE("a response file quotes only the arguments that need it") {
  CHECK(formatResponseFile({"--a=b", "--c=d e", "--f='g'", "--h=\"i\""}) ==
        "--a=b\n\"--c=d e\"\n\"--f='g'\"\n\"--h=\\\"i\\\"\"\n");
}
