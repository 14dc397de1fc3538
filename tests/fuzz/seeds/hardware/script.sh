#!/bin/bash
set -eu
CPU=znver3
FLAGS=(--iree-hal-target-backends=llvm-cpu "--iree-llvmcpu-target-cpu=$CPU")
if [ -f model.mlir ]; then
  "${COMPILER:-iree-compile}" - "${FLAGS[@]}" @extra.rsp \
    -o "$(mktemp)" 2>&1 <<'END'
module {}
END
fi
