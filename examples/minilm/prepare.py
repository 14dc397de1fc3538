"""Writes all-MiniLM-L6-v2 for 64 tokens, an input, and ONNX Runtime's output to a directory."""

import sys
from pathlib import Path

import numpy as np
import onnx
import onnxruntime
from huggingface_hub import hf_hub_download

TOKENS = 64

directory = Path(sys.argv[1])
model = onnx.load(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"))
for tensor in [*model.graph.input, *model.graph.output]:
    batch, sequence = tensor.type.tensor_type.shape.dim[:2]
    batch.dim_value, sequence.dim_value = 1, TOKENS
onnx.save(model, directory / "model.onnx")

inputs = {
    "input_ids": np.random.default_rng(0).integers(1000, 30000, (1, TOKENS)),
    "attention_mask": np.ones((1, TOKENS), np.int64),
    "token_type_ids": np.zeros((1, TOKENS), np.int64),
}
for name, array in inputs.items():
    np.save(directory / f"{name}.npy", array)
session = onnxruntime.InferenceSession(directory / "model.onnx")
np.save(directory / "expected.npy", session.run(None, inputs)[0])
