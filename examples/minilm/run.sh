#!/usr/bin/env bash
# usage: run.sh DIRECTORY
# Compiles all-MiniLM-L6-v2 into one module for every x86-64 CPU, and holds its output against
# ONNX Runtime's. It downloads 90 MB. halcfg, IREE, and a python with requirements.txt must be on PATH.
set -euo pipefail
mkdir -p "$1"
python "$(dirname "$0")/prepare.py" "$1"
cd "$1"

iree-import-onnx model.onnx --opset-version 17 -o model.mlir
halcfg compile model.mlir -t x86-64-fat -o x86-64-fat.vmfb
iree-run-module $(halcfg flags --run x86-64-fat) --module=x86-64-fat.vmfb \
  --input=@input_ids.npy --input=@attention_mask.npy --input=@token_type_ids.npy \
  --expected_output=@expected.npy --expected_f32_threshold=1e-4
