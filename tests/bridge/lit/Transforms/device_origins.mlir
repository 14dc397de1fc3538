// RUN: %opt --allow-unregistered-dialect --iree-hal-memoize-device-queries %s \
// RUN:   | FileCheck %s --implicit-check-not='load @__{{.*}}_keep' --implicit-check-not='load @__b'

// A query in the category "memo" must be memoized on @a, and one in "keep" must stay.

util.global private @a : !hal.device
util.global private @b : !hal.device

util.func private @identity(%d: !hal.device) -> !hal.device {
  // CHECK: load @__a_query_{{.}}_memo_argument :
  %0:2 = hal.device.query<%d : !hal.device> key("memo" :: "argument") : i1, i1
  %r = util.call @identity(%d) : (!hal.device) -> !hal.device
  util.return %d : !hal.device
}

util.func private @flows(%c: i1, %n: index) {
  %a = util.global.load @a : !hal.device
  %b = util.global.load @b : !hal.device
  %called = util.call @identity(%a) : (!hal.device) -> !hal.device
  %selected = arith.select %c, %a, %called : !hal.device
  %hidden:2 = util.optimization_barrier %b, %selected : !hal.device, !hal.device
  %looped = scf.for %i = %n to %n step %n iter_args(%d = %hidden#1) -> !hal.device {
    %either = scf.if %c -> !hal.device { scf.yield %d : !hal.device } else { scf.yield %a : !hal.device }
    scf.yield %either : !hal.device
  }
  cf.cond_br %c, ^join(%looped, %a : !hal.device, !hal.device), ^join(%a, %b : !hal.device, !hal.device)
^join(%same: !hal.device, %mixed: !hal.device):
  // CHECK: load @__a_query_{{.}}_memo_flows :
  %0:2 = hal.device.query<%same : !hal.device> key("memo" :: "flows") : i1, i1
  // CHECK: key("keep" :: "two_globals")
  %1:2 = hal.device.query<%mixed : !hal.device> key("keep" :: "two_globals") : i1, i1
  util.return
}

// -----

util.global private @a : !hal.device
util.global private mutable @changing : !hal.device
util.global private @stored : !hal.device
util.global private @addressed : !hal.device
util.func private @external() -> !hal.device

func.func private @escapes(%d: !hal.device) {
  // CHECK: key("keep" :: "escaped_function")
  %0:2 = hal.device.query<%d : !hal.device> key("keep" :: "escaped_function") : i1, i1
  return
}

util.initializer {
  %c = arith.constant true
  %n = arith.constant 0 : index
  %a = util.global.load @a : !hal.device
  func.call @escapes(%a) : (!hal.device) -> ()
  %f = func.constant @escapes : (!hal.device) -> ()

  // An affinity refers to a global without changing it.
  "test.op"() {stream.affinity = #hal.device.affinity<@a>} : () -> ()
  // CHECK: load @__a_query_0_memo_mentioned :
  %0:2 = hal.device.query<%a : !hal.device> key("memo" :: "mentioned") : i1, i1

  %got = hal.devices.get %n : !hal.device
  %a_or_got = arith.select %c, %a, %got : !hal.device
  // CHECK: key("keep" :: "other_origin")
  %1:2 = hal.device.query<%a_or_got : !hal.device> key("keep" :: "other_origin") : i1, i1

  %changing = util.global.load @changing : !hal.device
  // CHECK: key("keep" :: "mutable")
  %2:2 = hal.device.query<%changing : !hal.device> key("keep" :: "mutable") : i1, i1

  util.global.store %got, @stored : !hal.device
  %stored = util.global.load @stored : !hal.device
  // CHECK: key("keep" :: "stored")
  %3:2 = hal.device.query<%stored : !hal.device> key("keep" :: "stored") : i1, i1

  %address = util.global.address @addressed : !util.ptr<!hal.device>
  %addressed = util.global.load @addressed : !hal.device
  // CHECK: key("keep" :: "addressed")
  %4:2 = hal.device.query<%addressed : !hal.device> key("keep" :: "addressed") : i1, i1

  %external = util.call @external() : () -> !hal.device
  %a_or_external = arith.select %c, %a, %external : !hal.device
  // CHECK: key("keep" :: "external")
  %5:2 = hal.device.query<%a_or_external : !hal.device> key("keep" :: "external") : i1, i1

  cf.cond_br %c, ^unknown, ^join(%a : !hal.device)
^unknown:
  "test.branch"()[^join] : () -> ()
^join(%joined: !hal.device):
  // CHECK: key("keep" :: "unknown_branch")
  %6:2 = hal.device.query<%joined : !hal.device> key("keep" :: "unknown_branch") : i1, i1
  util.return
}

// -----

util.global private @a : !hal.device

util.func private @callee(%d: !hal.device) {
  // CHECK: key("keep" :: "indirect_call")
  %0:2 = hal.device.query<%d : !hal.device> key("keep" :: "indirect_call") : i1, i1
  util.return
}

util.func @caller(%f: () -> ()) {
  %a = util.global.load @a : !hal.device
  util.call @callee(%a) : (!hal.device) -> ()
  func.call_indirect %f() : () -> ()
  util.return
}
