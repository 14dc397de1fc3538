// RUN: %opt --allow-unregistered-dialect --iree-hal-resolve-device-promises --verify-diagnostics %s | FileCheck %s
// RUN: not %opt --allow-unregistered-dialect --iree-hal-resolve-device-promises %s

// CHECK: module attributes {stream.affinity = #hal.device.affinity<@a>}
module attributes {stream.affinity = #hal.device.promise<@a>} {
  util.global private @a : !hal.device
  // CHECK: @f(%arg0: i32 {a.b = #hal.device.affinity<@a, [1, 2]>}) -> (i32 {a.b = #hal.device.affinity<@a>})
  util.func @f(%x: i32 {a.b = #hal.device.promise<@a, [1, 2]>}) -> (i32 {a.b = #hal.device.promise<@a>}) {
    // CHECK-NEXT: <{p = #hal.device.affinity<@a>}> {deep = [{k = #hal.device.optimal<[#hal.device.affinity<@a>]>}]}
    "test.op"() <{p = #hal.device.promise<@a>}> {deep = [{k = #hal.device.optimal<[#hal.device.promise<@a>]>}]} : () -> ()
    util.return %x : i32
  }
  // CHECK: module attributes {a.b = #hal.device.promise<@inner>}
  module attributes {a.b = #hal.device.promise<@inner>} {
    // CHECK-NEXT: @inner {a.b = #hal.device.affinity<@inner>}
    util.global private @inner {a.b = #hal.device.promise<@inner>} : !hal.device
  }
}

// -----

util.global private @outer : !hal.device
module {
  util.func private @function()
  // expected-error@below {{references a promised device that was not declared: #hal.device.promise<@outer>}}
  "test.op"() {a = #hal.device.promise<@outer>} : () -> ()
  // expected-error@below {{not declared: #hal.device.promise<@outer>}}
  // expected-error@below {{not declared: #hal.device.promise<@function>}}
  "test.op"() {a = [#hal.device.promise<@outer>, #hal.device.promise<@function>]} : () -> ()
}
