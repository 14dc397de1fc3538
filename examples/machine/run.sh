#!/usr/bin/env bash
# Runs one program on the two devices of a machine.
# halcfg, iree-compile and iree-run-module must be on PATH.
set -euo pipefail
cd "$(dirname "$0")"
export HALCFG_PATH=devices.toml
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

halcfg compile pipeline.mlir -t pair -o "$scratch/pipeline.vmfb"
iree-run-module $(halcfg flags --run pair) --module="$scratch/pipeline.vmfb" \
  --input='4xf32=1 2 3 4' --expected_output='4xf32=2 8 18 32'
