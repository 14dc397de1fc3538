#include "tools/vmfb/Container.h"

#include <doctest/doctest.h>

using namespace mlir::halcfg;
using namespace std::string_view_literals;

TEST_CASE("a file without IREE's identifier is not a module") {
  CHECK_FALSE(Container::isRecognized("PK\3\4"));
  CHECK(getErrorMessage(Container::read("module {}")).contains("not an IREE module"));
}

TEST_CASE("a FlatBuffer that ends past the file is reported with its size") {
  CHECK(getErrorMessage(Container::read("\x60\0\0\0\0\0\0\0IREE"sv)) ==
        "the module is truncated or corrupt: its FlatBuffer of 100 bytes is invalid");
}

TEST_CASE("a segment is verified against its CRC-32, if it has one") {
  CHECK(Container::Segment{"123456789", "", 0xCBF43926}.verify());
  CHECK(Container::Segment{"123456780"}.verify());
  CHECK_FALSE(Container::Segment{"123456780", "", 0xCBF43926}.verify());
}

TEST_CASE("a message has the length that precedes it, within the bytecode") {
  Container container;
  container.bytecode = "\5\0HAL a..\xFF\0HAL b"sv;
  CHECK(container.findMessages("HAL") == std::vector<llvm::StringRef>{"HAL a", "HAL b"});
}
