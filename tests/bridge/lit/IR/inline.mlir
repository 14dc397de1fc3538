// RUN: %opt --inline %s | FileCheck %s

util.func private @anywhere(%c: i1, %i: index) -> index {
  cf.cond_br %c, ^count, ^given
^count:
  %0 = hal.devices.count : index
  util.return %0 : index
^given:
  util.return %i : index
}

// CHECK-LABEL: @inlines_blocks
// CHECK-NOT: util.call
// CHECK: hal.devices.count
util.func @inlines_blocks(%c: i1, %i: index) -> index {
  %0 = util.call @anywhere(%c, %i) : (i1, index) -> index
  util.return %0 : index
}

// -----

module attributes {stream.affinity.default = #hal.device.affinity<@a>} {
  util.func private @on_a() attributes {stream.affinity = #hal.device.affinity<@a>} { util.return }
  util.func private @on_b() attributes {stream.affinity = #hal.device.promise<@b>} { util.return }
  util.func private @never() attributes {inlining_policy = #util.inline.never} { util.return }
  util.func private @always() attributes {inlining_policy = #util.inline.always} { util.return }

  // CHECK-LABEL: @by_default_on_a
  // CHECK-NEXT: util.call @on_b
  // CHECK-NEXT: util.call @never
  // CHECK-NEXT: util.return
  util.func @by_default_on_a() {
    util.call @on_a() : () -> ()
    util.call @on_b() : () -> ()
    util.call @never() : () -> ()
    util.call @always() : () -> ()
    util.return
  }

  // CHECK-LABEL: @placed_on_b
  // CHECK-NEXT: util.call @on_a() : () -> ()
  // CHECK-NEXT: util.call @on_a() {stream.affinity = #hal.device.affinity<@a, [0]>}
  // CHECK-NEXT: util.return
  util.func @placed_on_b() attributes {stream.affinity = #hal.device.promise<@b>} {
    util.call @on_a() : () -> ()
    util.call @on_a() {stream.affinity = #hal.device.affinity<@a, [0]>} : () -> ()
    util.call @on_a() {stream.affinity = #hal.device.affinity<@a>} : () -> ()
    util.call @on_b() : () -> ()
    util.return
  }
}
