// RUN: %opt --iree-hal-memoize-device-queries %s | FileCheck %s

// Queries share a memo only if category, key, default and type are all equal.

// CHECK: util.global private @gpu : !hal.device
// CHECK-NEXT: @__gpu_query_0_a_b_c_ok : i1
// CHECK-NEXT: @__gpu_query_0_a_b_c_0 : i32
// CHECK-NEXT: @__gpu_query_1_a__bc_ok : i1
// CHECK-NEXT: @__gpu_query_1_a__bc : i32
// CHECK-NEXT: @__gpu_query_2_a_b_c_ok : i1
// CHECK-NEXT: @__gpu_query_2_a_b_c : i64
// CHECK-NEXT: @__gpu_query_3_a_b_c_ok : i1
// CHECK-NEXT: @__gpu_query_3_a_b_c : i32
// CHECK-NEXT: util.initializer {
// CHECK-NEXT:   %gpu = util.global.load @gpu
// CHECK-NEXT:   %ok, %value = hal.device.query<%gpu : !hal.device> key("a.b" :: "c") : i1, i32{{$}}
// CHECK-NEXT:   util.global.store %ok, @__gpu_query_0_a_b_c_ok
// CHECK-NEXT:   util.global.store %value, @__gpu_query_0_a_b_c_0
// CHECK:        key("a." :: "bc") : i1, i32
// CHECK:        key("a.b" :: "c") : i1, i64
// CHECK:        key("a.b" :: "c") : i1, i32 = 7 : i32
// CHECK-NOT: hal.device.query
util.global private @gpu : !hal.device
util.global private @__gpu_query_0_a_b_c : f32

util.func @f() -> (i1, i32) {
  %d = util.global.load @gpu : !hal.device
  %0:2 = hal.device.query<%d : !hal.device> key("a.b" :: "c") : i1, i32
  %1:2 = hal.device.query<%d : !hal.device> key("a." :: "bc") : i1, i32
  %2:2 = hal.device.query<%d : !hal.device> key("a.b" :: "c") : i1, i64
  %3:2 = hal.device.query<%d : !hal.device> key("a.b" :: "c") : i1, i32 = 7 : i32
  // CHECK: util.global.load @__gpu_query_3_a_b_c : i32
  // CHECK-NEXT: %[[OK:.+]] = util.global.load @__gpu_query_0_a_b_c_ok : i1
  // CHECK-NEXT: %[[VALUE:.+]] = util.global.load @__gpu_query_0_a_b_c_0 : i32
  // CHECK-NEXT: util.return %[[OK]], %[[VALUE]]
  %4:2 = hal.device.query<%d : !hal.device> key("a.b" :: "c") : i1, i32
  util.return %4#0, %4#1 : i1, i32
}
