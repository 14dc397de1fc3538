// RUN: %opt --allow-unregistered-dialect --verify-roundtrip %s | FileCheck %s

// CHECK: #hal.collective<all_reduce with sum : f32>, #hal.collective<send_recv : f8E4M3FN>
"test.op"() {a = [#hal.collective<all_reduce with sum : f32>, #hal.collective<send_recv : f8E4M3FN>]} : () -> ()

// CHECK: #hal.descriptor_type<uniform_buffer>, #hal.abi.convention<coarse_fences>
"test.op"() {a = [#hal.descriptor_type<uniform_buffer>, #hal.abi.convention<coarse_fences>]} : () -> ()

// CHECK: a = #hal.pipeline.layout<bindings = []>
// CHECK-SAME: b = #hal.pipeline.layout<constants = 2, bindings = [
// CHECK-SAME: #hal.pipeline.binding<storage_buffer, "ReadOnly|Indirect">,
// CHECK-SAME: #hal.pipeline.binding<uniform_buffer>], flags = Indirect>
"test.op"() {
  a = #hal.pipeline.layout<constants = 0, bindings = []>,
  b = #hal.pipeline.layout<constants = 2, bindings = [
    #hal.pipeline.binding<storage_buffer, "Indirect|ReadOnly">,
    #hal.pipeline.binding<uniform_buffer, None>
  ], flags = Indirect>
} : () -> ()

// CHECK: #hal.executable.target<"b", "f">, #hal.executable.target<"b", "f", {k = 1 : i64}>
"test.op"() {a = [#hal.executable.target<"b", "f", {}>, #hal.executable.target<"b", "f", {k = 1}>]} : () -> ()

// CHECK: #hal.executable.objects<{#hal.executable.target<"b", "f"> = [
// CHECK-SAME: #hal.executable.object<{path = "a.o"}>,
// CHECK-SAME: #hal.executable.object<{path = "b.o", data = dense<[1, 2]> : vector<2xi8>}>],
// CHECK-SAME: #hal.executable.target<"b", "g"> = []}>
"test.op"() {a = #hal.executable.objects<{
  #hal.executable.target<"b", "f"> = [
    #hal.executable.object<{path = "a.o", dropped}>,
    #hal.executable.object<{data = dense<[1, 2]> : vector<2xi8>, path = "b.o"}>
  ],
  #hal.executable.target<"b", "g"> = []
}>} : () -> ()

// CHECK: a = #hal.device.alias<"gpu"> : !hal.device
// CHECK-SAME: b = #hal.device.alias<"gpu"[0], {}> : !hal.device
"test.op"() {a = #hal.device.alias<"gpu">, b = #hal.device.alias<"gpu"[0], {}> : !hal.device} : () -> ()

// CHECK: a = #hal.device.target<"d"> : !hal.device
// CHECK-SAME: b = #hal.device.target<"d", {k}> : !hal.device
// CHECK-SAME: c = #hal.device.target<"d", [#hal.executable.target<"b", "f">]> : !hal.device
// CHECK-SAME: d = #hal.device.target<"d", {k}, [#hal.executable.target<"b", "f">, #hal.executable.target<"b", "g">]>
"test.op"() {
  a = #hal.device.target<"d", {}>,
  b = #hal.device.target<"d", {k}>,
  c = #hal.device.target<"d", [#hal.executable.target<"b", "f">]>,
  d = #hal.device.target<"d", {k}, [#hal.executable.target<"b", "f">, #hal.executable.target<"b", "g">]>
} : () -> ()

// CHECK: #hal.device.select<[#hal.device.ordinal<3> : !hal.device,
// CHECK-SAME: #hal.device.select<[#hal.device.fallback<@host> : !hal.device]> : !hal.device]> : !hal.device
"test.op"() {a = #hal.device.select<[
  #hal.device.ordinal<3> : !hal.device,
  #hal.device.select<[#hal.device.fallback<@host> : !hal.device]> : !hal.device
]> : !hal.device} : () -> ()

// CHECK: #hal.device.affinity<@a>, #hal.device.affinity<@a, [0, 5, 63]>, #hal.device.affinity<@a, []>
"test.op"() {a = [#hal.device.affinity<@a>, #hal.device.affinity<@a, [63, 0, 5, 5]>, #hal.device.affinity<@a, []>]} : () -> ()

// CHECK: #hal.device.optimal<[#hal.device.promise<@"a b", [1]>, #hal.device.affinity<@c>]>
"test.op"() {a = #hal.device.optimal<[#hal.device.promise<@"a b", [1]>, #hal.device.affinity<@c>]>} : () -> ()

// CHECK: #hal.device.topology<links = [(@a -> @b = {unified_memory = true, transparent_access = true}),
// CHECK-SAME: (@b -> @a = {}, {hops = 2 : i64})]>
"test.op"() {a = #hal.device.topology<links = [
  (@a -> @b = {transparent_access = true, unified_memory = true}),
  (@b -> @a = {unified_memory = false}, {hops = 2})
]>} : () -> ()

// CHECK: (!hal.allocator, !hal.buffer, !hal.buffer_view, !hal.channel, !hal.command_buffer, !hal.device)
"test.op"() : () -> (!hal.allocator, !hal.buffer, !hal.buffer_view, !hal.channel, !hal.command_buffer, !hal.device)
// CHECK: (!hal.event, !hal.executable, !hal.fence, !hal.file, !hal.semaphore)
"test.op"() : () -> (!hal.event, !hal.executable, !hal.fence, !hal.file, !hal.semaphore)
// CHECK: (!hal.descriptor_set, !hal.descriptor_set_layout, !hal.executable_layout, !hal.ring_buffer)
"test.op"() : () -> (!hal.descriptor_set, !hal.descriptor_set_layout, !hal.executable_layout, !hal.ring_buffer)
