// RUN: %opt --iree-hal-device-assignment-pipeline='target-devices=a=plain,b=tuned[1] default-device=b' %s | FileCheck %s
// CHECK: module attributes {stream.affinity.default = #hal.device.affinity<@b>}
// CHECK-NEXT: util.global private @a = #hal.device.target<"local", [
// CHECK-NEXT: util.global private @b = #hal.device.target<"local", {ordinal = 1 : index, queues = 2 : i64}, [
// CHECK-NEXT: util.func private @f() attributes {stream.affinity = #hal.device.affinity<@a>}

// Backends come first, and then the promised name is never declared.
// RUN: not %opt --iree-hal-device-assignment-pipeline='legacy-target-backends=vmvx target-devices=a=plain' %s 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LEGACY
// LEGACY: error: 'util.func' op references a promised device that was not declared
util.func private @f() attributes {stream.affinity = #hal.device.promise<@a>}
