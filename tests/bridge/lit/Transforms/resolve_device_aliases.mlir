// RUN: %opt --iree-hal-resolve-device-aliases --verify-diagnostics %s | FileCheck %s

// CHECK: @bare = #hal.device.target<"local", [#hal.executable.target<"vmvx", "vmvx-bytecode-fb"
util.global private @bare = #hal.device.alias<"plain">

// CHECK: @defaults = #hal.device.target<"local", {ordinal = 7 : index, queues = 2 : i64}, [
util.global private @defaults = #hal.device.alias<"tuned">

// CHECK: @merged = #hal.device.target<"local", {extra, ordinal = 7 : index, queues = 3 : i64}, [
// CHECK-NOT: extra
util.global private @merged = #hal.device.alias<"tuned", {queues = 3, extra}>

// CHECK: @ordinal_wins = #hal.device.target<"local", {ordinal = 0 : index, queues = 2 : i64}, [
util.global private @ordinal_wins = #hal.device.alias<"tuned"[0], {ordinal = 5}>

// CHECK: @nested = #hal.device.select<[#hal.device.ordinal<1> : !hal.device,
// CHECK-SAME: #hal.device.select<[#hal.device.target<"local", {ordinal = 4 : index}
util.global private @nested = #hal.device.select<[
  #hal.device.ordinal<1> : !hal.device,
  #hal.device.select<[#hal.device.alias<"plain"[4]>]> : !hal.device
]> : !hal.device

// CHECK: @elsewhere {a = #hal.device.alias<"unknown"> : !hal.device} : !hal.device
util.global private @elsewhere {a = #hal.device.alias<"unknown">} : !hal.device

// -----

// expected-error@below {{unregistered device alias "nope"}}
util.global private @a = #hal.device.alias<"nope">
// expected-error@below {{unregistered device alias "nope"}}
// expected-error@below {{unregistered device alias "nada"}}
util.global private @b = #hal.device.select<[#hal.device.alias<"nope">, #hal.device.alias<"nada">]> : !hal.device

// -----

#four = #hal.device.select<[#hal.device.alias<"either">, #hal.device.alias<"either">,
                            #hal.device.alias<"either">, #hal.device.alias<"either">]> : !hal.device
#sixteen = #hal.device.select<[#four, #four, #four, #four]> : !hal.device
#sixty_four = #hal.device.select<[#sixteen, #sixteen, #sixteen, #sixteen]> : !hal.device
// expected-error@below {{can have at most 256 alternatives}}
util.global private @grows = #hal.device.select<[#sixty_four, #sixty_four]> : !hal.device

// -----

// CHECK: @select = #hal.device.select<[#hal.device.target<"local", {ordinal = 1 : index}, [
// CHECK-SAME: #hal.device.target<"local", {ordinal = 1 : index, queues = 2 : i64}, [
util.global private @select = #hal.device.alias<"either"[1]>
