// RUN: halcfg-opt --version | FileCheck %s --check-prefix=VERSION
// VERSION: halcfg-opt {{[0-9]+\.[0-9]+\.[0-9]+}} (MLIR 22.

// RUN: halcfg-opt --help | FileCheck %s --check-prefix=HELP --implicit-check-not=aarch64
// HELP: IREE's device passes
// HELP-DAG: --config=
// HELP-DAG: --iree-hal-resolve-device-aliases
// HELP-DAG: --iree-hal-device-assignment-pipeline

// RUN: halcfg-opt --show-dialects | FileCheck %s --check-prefix=DIALECTS
// DIALECTS: hal,iree_codegen

// Each --config is a layer over those before it, and HALCFG_PATH comes before them all.
// RUN: %opt --config %inputs/override.toml --iree-hal-resolve-device-aliases %s | FileCheck %s
// RUN: env HALCFG_PATH=%inputs/devices.toml \
// RUN:   halcfg-opt --config %inputs/override.toml --iree-hal-resolve-device-aliases %s | FileCheck %s
// CHECK: {ordinal = 7 : index, queues = 16 : i64}
util.global private @device = #hal.device.alias<"tuned">

// RUN: echo '[device.broken' > %t.toml
// RUN: not halcfg-opt --config %t.toml %s 2>&1 | FileCheck %s --check-prefix=BROKEN
// BROKEN: .toml:1:{{[0-9]+}}: error:

// RUN: not halcfg-opt %t.missing 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: cannot open input file
