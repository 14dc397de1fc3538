// DEFINE: %{assign} = %opt %s --iree-hal-assign-legacy-target-devices

// RUN: %{assign}=targetBackends=vmvx,vmvx | FileCheck %s --check-prefixes=CHECK,ONE
// ONE: hal.device.targets = [#hal.device.target<"local", {{.*}}#hal.executable.target<"vmvx"

// RUN: %{assign}=targetBackends=vulkan-spirv,vmvx --flags-file=%t | FileCheck %s --check-prefixes=CHECK,TWO
// RUN: FileCheck %s --check-prefix=FLAGS < %t
// RUN: not %{assign}=targetBackends=vulkan-spirv,vmvx 2>&1 | FileCheck %s --check-prefix=FLAGS
// FLAGS: --iree-hal-link-executables=false
// TWO: hal.device.targets = [#hal.device.select<[#hal.device.target<"vulkan", {{.*}}#hal.device.target<"local"

// RUN: %{assign}=targetBackends=vmvx,vmvx-inline 2>%t | FileCheck %s --check-prefixes=CHECK,INLINE
// RUN: FileCheck %s --check-prefix=WARNING < %t
// INLINE: hal.device.select<[{{.*}}#hal.executable.target<"vmvx", {{.*}}#hal.executable.target<"vmvx-inline",
// WARNING: warning: iree-compile rejects target backend 'vmvx-inline' together with any other

// RUN: not %{assign}=targetBackends=gcc,vmvx,tcc 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: error: target backend 'gcc' not registered
// BAD: error: target backend 'tcc' not registered
module {}

// -----

// CHECK: module attributes {hal.device.targets = {}}
module attributes {hal.device.targets = {}} {}

// -----

// CHECK: module {
// CHECK-NEXT: util.global private @mine
util.global private @mine : !hal.device
