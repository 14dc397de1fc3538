// RUN: %opt --verify-roundtrip %s | FileCheck %s

// CHECK: util.global public @a : i32
util.global @a : i32
// CHECK: util.global private mutable @b {k} : tensor<?xf32> = dense<1.000000e+00> : tensor<1xf32>
util.global private mutable @b {k} : tensor<?xf32> = dense<1.0> : tensor<1xf32>
// CHECK: util.global private @c <inlining_policy = #util.inline.never> = 4 : index
util.global private @c <inlining_policy = #util.inline.never> : index = 4 : index

// CHECK: util.initializer attributes {k} {
util.initializer attributes {k} {
  // CHECK-NEXT: %c = util.global.load immutable @c : index
  %0 = util.global.load immutable @c : index
  // CHECK-NEXT: %ptr_a = util.global.address @a : !util.ptr<i32>
  %1 = util.global.address @a : !util.ptr<i32>
  // CHECK-NEXT: %device_count = hal.devices.count : index
  %2 = hal.devices.count : index
  // CHECK-NEXT: %device_n = hal.devices.get %c : !hal.device
  %3 = hal.devices.get %0 : !hal.device
  %4 = arith.constant 4 : index
  // CHECK: %device_4 = hal.devices.get %c4 : !hal.device
  %5 = hal.devices.get %4 : !hal.device
  // CHECK-NEXT: %ok, %value = hal.device.query<%device_4 : !hal.device> key("a" :: "b") : i1, i32 = 3 : i32
  %6:2 = hal.device.query<%5 : !hal.device> key("a" :: "b") : i1, i32 = 3 : i32
  // CHECK-NEXT: util.global.store %value, @a : i32
  util.global.store %6#1, @a : i32
  // CHECK-NEXT: %0 = util.null : !hal.device
  %7 = util.null : !hal.device
  // CHECK-NEXT: %1 = util.cmp.eq %0, %device_n : !hal.device
  %8 = util.cmp.eq %7, %3 : !hal.device
  // CHECK-NEXT: %2:2 = util.optimization_barrier %0, %1 : !hal.device, i1
  %9:2 = util.optimization_barrier %7, %8 : !hal.device, i1
  // CHECK-NEXT: util.status.check_ok %value, "no"
  util.status.check_ok %6#1, "no"
  util.return
}

// CHECK: util.func private @external(%arg0: i32 {a.b}, %arg1: f32) -> (i32 {a.c})
util.func private @external(i32 {a.b}, f32) -> (i32 {a.c})

// CHECK: util.func private @tied(%arg0: i32, %arg1: tensor<1xf32>) -> (%arg1 as tensor<?xf32>, i1, %arg0)
util.func private @tied(%n: i32, %t: tensor<1xf32>) -> (%t as tensor<?xf32>, i1, %n)

// CHECK: util.func public @caller(%arg0: i32, %arg1: tensor<1xf32>) -> %arg0 attributes {k} {
util.func @caller(%n: i32, %t: tensor<1xf32>) -> %n attributes {k} {
  // CHECK-NEXT: util.call @tied(%arg0, %arg1) : (i32, tensor<1xf32>) -> (%arg1 as tensor<?xf32>, i1, %arg0)
  %0:3 = util.call @tied(%n, %t) : (i32, tensor<1xf32>) -> (%t as tensor<?xf32>, i1, %n)
  // CHECK-NEXT: util.return %0#2 : i32
  util.return %0#2 : i32
}

// CHECK: hal.executable private @kernels {
hal.executable private @kernels {
  // CHECK-NEXT: hal.executable.variant public @v target(<"b", "f">) objects([#hal.executable.object<{path = "a.o"}>]) {
  hal.executable.variant @v target(#hal.executable.target<"b", "f">) objects([#hal.executable.object<{path = "a.o"}>]) {
    // CHECK-NEXT: builtin.module
    builtin.module {}
  }
}
