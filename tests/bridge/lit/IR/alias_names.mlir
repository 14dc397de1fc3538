// RUN: halcfg-opt %s | halcfg-opt | FileCheck %s

// Targets are printed under IREE's names. Code-generation attributes need no flag, and keep their text.

// CHECK-DAG: #executable_target_my_format = #hal.executable.target<"b", "My-Format", {
// CHECK-DAG: a = #iree_gpu.target<arch = "x",  wgp = <mma = []>>, b = #iree_cpu.cpu_encoding_resolver<>,
// CHECK-DAG: c = #iree_codegen.denormal_fp_math<"preserve-sign">, d = #rocm.ukernel_provider}>
// CHECK-DAG: #device_target_local_2_ = #hal.device.target<"local", {ordinal = 2 : index}, [#executable_target_my_format]>
// CHECK-DAG: #pipeline_layout = #hal.pipeline.layout
// CHECK: util.global private @device {layout = #pipeline_layout} = #device_target_local_2_
util.global private @device {layout = #hal.pipeline.layout<bindings = []>} =
  #hal.device.target<"local", {ordinal = 2 : index}, [#hal.executable.target<"b", "My-Format", {
    a = #iree_gpu.target<arch = "x",  wgp = <mma = []>>,
    b = #iree_cpu.cpu_encoding_resolver<>,
    c = #iree_codegen.denormal_fp_math<"preserve-sign">,
    d = #rocm.ukernel_provider
  }>]>
