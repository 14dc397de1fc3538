#include "fixtures.hpp"

#include <halcfg/impl/support/element_types.hpp>

using halcfg::find_capabilities, halcfg::type_capabilities;
using enum halcfg::type_capability;

TEST_CASE("a tensor needs storage and arithmetic for its element type") {
  CHECK(find_capabilities("tensor<4x?xi8>") == type_capabilities{int8, b8});
  CHECK(find_capabilities("tensor<i16>") == type_capabilities{int16, b16});
  CHECK(find_capabilities("!torch.vtensor<[4],ui8>") == type_capabilities{int8, b8});
  CHECK(find_capabilities("!torch.vtensor<[4],!torch.qint8>") == type_capabilities{int8, b8});
  CHECK(find_capabilities("vector<[4]xbf16>, tensor<2xf8E4M3FN>") == type_capabilities{b16, b8});
  CHECK(find_capabilities("!mask = i1") == type_capabilities{b8});
  CHECK(find_capabilities("tensor<2xcomplex<f64>>") == type_capabilities{fp64});
  CHECK(find_capabilities("!vhlo.tensor_v1<4x!vhlo.f64_v1>") == type_capabilities{fp64});
}

TEST_CASE("a scalar needs only arithmetic") {
  CHECK(find_capabilities("%b = arith.addi %a, %a : i8") == type_capabilities{int8});
  CHECK(find_capabilities("%1 = arith.addf %0, %0 : f64") == type_capabilities{fp64});
  CHECK(find_capabilities("arith.extf %x : f32 to f64") == type_capabilities{fp64});
  CHECK(find_capabilities("@main(%scale: !torch.float)") == type_capabilities{fp64});
  CHECK(find_capabilities("torch.aten.neg.float %c : !torch.float -> !torch.float").empty());
  CHECK(find_capabilities("(%condition: i1, %half: f16)").empty());
}

TEST_CASE("literals, names, strings and comments need nothing") {
  CHECK(find_capabilities("arith.constant -1.0e-1 : f64 {a = 3 : i8}").empty());
  CHECK(find_capabilities("arith.truncf %c : f64 to f32").empty());
  CHECK(find_capabilities("%i8 @f64 %c0_i16 dp4xi8toi32 fp64 tensor<8xi64>").empty());
  CHECK(find_capabilities(R"("tensor<i8>\" f64" "" // f64)").empty());
  CHECK(find_capabilities(R"("\\" tensor<f64> "unterminated i8)") == type_capabilities{fp64});
}
