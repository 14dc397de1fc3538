#!/usr/bin/env bash
# Compiles network.mlir for each device of devices.toml, runs it there, and checks the numbers.
# halcfg, iree-compile and iree-run-module must be on PATH.
set -euo pipefail
cd "$(dirname "$0")"
export HALCFG_PATH=devices.toml
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

input='2x4xf32=[1 2 3 4][-1 0.5 2 0]'
expected='2x2xf32=[0.156105 0.843895][0.013721 0.986279]' # from NumPy

for device in my-cpu my-gpu; do
  echo "== $device, expecting $expected"
  iree-compile $(halcfg flags $device) network.mlir -o "$scratch/network.vmfb"
  iree-run-module $(halcfg flags --run $device) --module="$scratch/network.vmfb" \
    --function=predict --input="$input" --expected_output="$expected"
done
