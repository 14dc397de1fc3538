// DEFINE: %{assign} = %opt %s --iree-hal-assign-target-devices

// RUN: %{assign}='targetDevices=a,b[2]' | FileCheck %s --check-prefixes=CHECK,ARRAY
// ARRAY: hal.device.targets = [#hal.device.alias<"a"> : !hal.device, #hal.device.alias<"b"[2]> : !hal.device]

// RUN: %{assign}='targetDevices={y=old,x=a,"y=b,c"}' | FileCheck %s --check-prefixes=CHECK,NAMED
// NAMED: hal.device.targets = {x = #hal.device.alias<"a"> : !hal.device, y = #hal.device.select<[
// NAMED-SAME: #hal.device.alias<"b"> : !hal.device, #hal.device.alias<"c"> : !hal.device]> : !hal.device}

// An `=` in an inline target does not make what comes before it a name.
// RUN: %{assign}="targetDevices={'#hal.device.target<\"d\", {k = 1}>, a'}" | FileCheck %s --check-prefixes=CHECK,INLINE
// INLINE: hal.device.targets = [#hal.device.select<[#hal.device.target<"d", {k = 1 : i64}> : !hal.device, #hal.device.alias<"a">

// RUN: not %{assign}='targetDevices=x=a,b' 2>&1 | FileCheck %s --check-prefix=MIXED
// MIXED: assign_target_devices.mlir:{{.*}} error: if any target device has a name, all must be named

// RUN: not %{assign}='targetDevices={a[x],#hal.nothing,#hal.device.ordinal<0>,#hal.device.alias<"a">b}' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BAD
// BAD: error: malformed ordinal in "a[x]"
// BAD: error: failed to parse target spec prefix `#hal.nothing`
// BAD: error: unexpected target attribute type: #hal.device.ordinal<0> is not a !hal.device
// BAD: error: unexpected additional characters after a target: `b`
module {}

// -----

// CHECK: module attributes {hal.device.targets = {}}
module attributes {hal.device.targets = {}} {}

// -----

// CHECK: module {
// CHECK-NEXT: util.global private @mine
util.global private @mine : !hal.device
