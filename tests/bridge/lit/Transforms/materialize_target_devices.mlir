// RUN: %opt --iree-hal-materialize-target-devices %s | FileCheck %s -DFIRST=__device_0 -DSORTED=a
// RUN: %opt --iree-hal-materialize-target-devices=defaultDevice=1 %s | FileCheck %s -DFIRST=__device_1 -DSORTED=__device_1
// RUN: %opt --iree-hal-materialize-target-devices=defaultDevice=z %s | FileCheck %s -DFIRST=z -DSORTED=z

// CHECK: module attributes {stream.affinity.default = #hal.device.affinity<@[[FIRST]]>}
// CHECK-NEXT: util.global private @__device_0 = #hal.device.alias<"x">
// CHECK-NEXT: util.global private @__device_1 = #hal.device.alias<"y">
// CHECK-NEXT: util.global private @__device_2 = #hal.device.select<[#hal.device.alias<"x"> : !hal.device, #hal.device.alias<"y">
// CHECK-NEXT: util.global private @older
module attributes {hal.device.targets = [
  #hal.device.alias<"x">, [#hal.device.alias<"y">], [#hal.device.alias<"x">, #hal.device.alias<"y">]
]} {
  util.global private @older : !hal.device
}

// -----

// CHECK: module attributes {stream.affinity.default = #hal.device.affinity<@[[SORTED]]>}
// CHECK-NEXT: util.global private @a =
// CHECK-NEXT: util.global private @z =
module attributes {hal.device.targets = {z = #hal.device.alias<"x">, a = #hal.device.alias<"y">}} {}

// -----

// CHECK: module attributes {stream.affinity.default = #hal.device.affinity<@__device_4>}
module attributes {hal.device.default = 4, stream.affinity.default = #hal.device.affinity<@old>} {}

// -----

// CHECK: module attributes {stream.affinity.default = #hal.device.affinity<@d>}
module attributes {hal.device.default = "d"} {
  // CHECK-NEXT: @entry(%arg0: tensor<f32> {stream.affinity = #hal.device.affinity<@d>},
  // CHECK-SAME: %arg1: tensor<f32> {stream.affinity = #hal.device.promise<@e>}, %arg2: tensor<*xf32>, %arg3: i32)
  // CHECK-SAME: -> (tensor<f32> {a.b, stream.affinity = #hal.device.affinity<@d>})
  func.func @entry(%a: tensor<f32>, %b: tensor<f32> {stream.affinity = #hal.device.promise<@e>},
                   %c: tensor<*xf32>, %d: i32) -> (tensor<f32> {a.b}) {
    return %a : tensor<f32>
  }
  // CHECK: @helper(%arg0: tensor<f32>) -> tensor<f32>
  util.func private @helper(tensor<f32>) -> tensor<f32>
}
