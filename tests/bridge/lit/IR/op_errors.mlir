// RUN: %opt --verify-diagnostics %s

// expected-error@below {{initial value type mismatch}}
util.global @g : i32 = 1 : i64

// -----

// expected-error@below {{expected ':' or '='}}
module { util.global @g }

// -----

util.func @f(%a: i32) {
  // expected-error@below {{undefined global: @g}}
  %0 = util.global.load @g : i32
  util.return
}

// -----

util.func @f(%a: i32) {
  // expected-error@below {{undefined global: @f}}
  %0 = util.global.address @f : !util.ptr<i32>
  util.return
}

// -----

util.global mutable @g : i64
util.func @f(%a: i32) {
  // expected-error@below {{global type mismatch}}
  util.global.store %a, @g : i32
  util.return
}

// -----

util.global mutable @g : i32
util.func @f(%a: i32) {
  // expected-error@below {{is marked as immutable but @g is mutable}}
  %0 = util.global.load immutable @g : i32
  util.return
}

// -----

util.func @f(%a: i32) {
  // expected-error@below {{@g is not a util.func}}
  util.call @g() : () -> ()
  util.return
}

// -----

util.func @f(%a: i32) {
  // expected-error@below {{function type mismatch}}
  util.call @f() : () -> ()
  util.return
}

// -----

util.func private @g(%a: i32) -> %a
util.func @f(%a: i32) {
  // expected-error@below {{ties result 0 differently from @g}}
  %0 = util.call @g(%a) : (i32) -> i32
  util.return
}

// -----

// expected-error@below {{a result can only be tied to an operand}}
util.func private @f(%a: i32) -> %b

// -----

// expected-error@below {{has 0 results but 1 ties}}
util.func private @f() attributes {tied_operands = [0 : index]}

// -----

// expected-error@below {{ties result 0 to operand 3, which it lacks}}
util.func private @f() -> i32 attributes {tied_operands = [3 : index]}

// -----

util.func @f() -> i32 {
  // expected-error@below {{must return ('i32')}}
  util.return
}

// -----

util.func @f(%d: !hal.device) {
  // expected-error@below {{type mismatch between result and default value}}
  %ok, %v = hal.device.query<%d : !hal.device> key("a" :: "b") : i1, i32 = false
  util.return
}

// -----

// expected-error@below {{unregistered operation 'hal.ex.other'}}
"hal.ex.other"() : () -> ()

// -----

// expected-error@below {{failed to satisfy constraint: type attribute of () -> ()}}
"util.initializer"() <{function_type = (i32) -> ()}> ({
^bb0(%a: i32):
  util.return
}) : () -> ()
