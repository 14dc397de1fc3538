// RUN: %opt --iree-hal-initialize-devices %s | FileCheck %s

// CHECK: util.global private @cpu : !hal.device
// CHECK-NEXT: util.initializer {
// CHECK:   %[[ORDINAL:.+]] = arith.constant 3 : index
// CHECK:   %[[LOOP:.+]]:3 = scf.while
// CHECK:     key("hal.device.id" :: "local*") : i1, i1 = false
// CHECK-NEXT: scf.if
// CHECK-NEXT:  %{{.+}}, %[[F:.+]] = hal.device.query{{.+}} key("hal.executable.format" :: "f")
// CHECK-NEXT:  %{{.+}}, %[[G:.+]] = hal.device.query{{.+}} key("hal.executable.format" :: "g")
// CHECK-NEXT:  arith.ori %[[F]], %[[G]]
// CHECK:     arith.cmpi eq, %arg1, %[[ORDINAL]]
// CHECK:     util.status.check_ok %c18_i32, "HAL device `cpu` not found or unavailable: #hal.device.target<\22local\22, {ordinal = 3 : index}, [{{.+}}]>"
// CHECK:   util.global.store %[[LOOP]]#2, @cpu
util.global private @cpu = #hal.device.target<"local", {ordinal = 3 : index}, [
  #hal.executable.target<"b", "f">, #hal.executable.target<"b", "g">
]>

// CHECK: util.global private @any : !hal.device
// CHECK:   %[[LOOP:.+]]:3 = scf.while
// CHECK:     key("hal.device.id" :: "homemade")
// CHECK-NOT: hal.executable.format
// CHECK:   %[[MISSING:.+]] = util.cmp.eq %[[LOOP]]#2
// CHECK-NEXT: %[[CHOSEN:.+]] = scf.if %[[MISSING]]
// CHECK:     %device_1 = hal.devices.get %c1
// CHECK:       %cpu = util.global.load @cpu
// CHECK-NEXT:  scf.yield %cpu
// CHECK:       scf.yield %device_1
// CHECK:     scf.yield %[[LOOP]]#2
// CHECK:   util.global.store %[[CHOSEN]], @any
util.global private @any = #hal.device.select<[
  #hal.device.target<"homemade">,
  #hal.device.ordinal<1> : !hal.device,
  #hal.device.fallback<@cpu> : !hal.device
]> : !hal.device

// CHECK: util.global private @unset : !hal.device
// CHECK-NEXT: util.global private @null = #util.null : !hal.device
// CHECK-NOT: util.initializer
util.global private @unset : !hal.device
util.global private @null = #util.null : !hal.device
