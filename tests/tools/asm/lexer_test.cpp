#include "tools/asm/Lexer.h"

#include <doctest/doctest.h>

#include <vector>

using namespace mlir::halcfg;
using llvm::StringRef;
using Tokens = std::vector<std::string>;

static Tokens tokenize(StringRef text) {
  Tokens tokens;
  for (Lexer lexer(text); !lexer.peek().empty();)
    tokens.emplace_back(lexer.next());
  return tokens;
}

TEST_CASE("the lexer splits tokens as MLIR does") {
  CHECK(tokenize("#a-b.c @x->@y %0#1") == Tokens{"#a-b.c", "@x", "->", "@y", "%0", "#1"});
  CHECK(tokenize("4xf32 1.5e-3 0x1F") == Tokens{"4", "xf32", "1.5e-3", "0x1F"});
  CHECK(tokenize("a // \"b\rc // d") == Tokens{"a", "c"});
}

TEST_CASE("a string ends at the first unescaped quote on its line") {
  CHECK(tokenize(R"("\"//" "\\" @"a b")") == Tokens{R"("\"//")", R"("\\")", R"(@"a b")"});
  CHECK(tokenize("\"a\nb\"") == Tokens{"\"", "a", "b", "\""});
  // The escape straddles the boundary between two blocks of the search.
  const std::string weights = '"' + std::string((16 << 10) - 1, '0') + R"(\"0")";
  CHECK(tokenize(weights + "x") == Tokens{weights, "x"});
  CHECK(Lexer::getName(R"(@"a\22\n\\")") == "a\"\n\\");
}

TEST_CASE("arrows and comparisons are not brackets") {
  for (const std::string item : {"affine_set<(d) : (d >= 0, d <= 4)>", "(i1, i1) -> i1"})
    CHECK(Lexer(item + ", next").nextItem() == item);
  CHECK(Lexer("1\n  : i32\n#b = 2").nextAttribute() == "1\n  : i32");
}

TEST_CASE("a HAL attribute has two spellings") {
  CHECK(Lexer("#hal.device.alias<").peekHALAttribute() == HALAttribute::DeviceAlias);
  CHECK(Lexer("#hal< device.target<").peekHALAttribute() == HALAttribute::DeviceTarget);
  Lexer lexer("#hal<device.aliases>");
  CHECK(lexer.consumeHALAttribute() == HALAttribute::None);
  CHECK(lexer.peek() == "#hal");
}
