"""usage: export.py NAME DIRECTORY

Writes a pretrained model for IREE (model.mlir, and model.irpa if its weights are external), the
same model for ONNX Runtime (model.onnx), and its inputs (input0.npy, ...). It needs the packages of
requirements.txt in this directory.
"""

import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import timm
import torch
import transformers
from huggingface_hub import hf_hub_download
from iree.turbine import aot

# IREE cannot import the fused attention that PyTorch exports by default.
EAGER_ATTENTION = {"attn_implementation": "eager"}


class FirstOutput(torch.nn.Module):  # type: ignore[misc]
    """A model of `transformers` as a function from tokens to a tensor."""

    def __init__(self, model: Any, is_causal: bool) -> None:
        super().__init__()
        self.model, self.is_causal = model, is_causal

    def forward(self, x: Any) -> Any:
        # IREE cannot import the operations with which transformers creates its default mask.
        mask = torch.full((1, 1, x.shape[1], x.shape[1]), -1e9 if self.is_causal else 0.0)
        return self.model(x, attention_mask=mask.triu(1))[0]


def export_model(model: Any, x: Any, directory: Path, has_external_weights: bool = False) -> None:
    np.save(directory / "input0.npy", x.numpy())
    torch.onnx.export(model.eval(), (x,), directory / "model.onnx")
    if has_external_weights:
        aot.externalize_module_parameters(model)
        aot.save_module_parameters(directory / "model.irpa", model)
    aot.export(model, x).save_mlir(directory / "model.mlir")


def make_resnet_exporter(name: str) -> Callable[[Path], None]:
    image_shape = (1, 3, 224, 224)
    return lambda directory: export_model(
        timm.create_model(name, pretrained=True), torch.randn(image_shape), directory
    )


def export_distilgpt2(directory: Path) -> None:
    name = "distilbert/distilgpt2"
    model = transformers.AutoModelForCausalLM.from_pretrained(
        name, use_cache=False, **EAGER_ATTENTION
    )
    export_model(
        FirstOutput(model, is_causal=True),
        torch.randint(50_000, (1, 32)),
        directory,
        has_external_weights=True,
    )


def export_minilm(directory: Path) -> None:
    """Imports the model from ONNX, with dynamic shapes."""
    onnx = shutil.copy(
        hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), directory / "model.onnx"
    )
    importer = Path(sys.executable).with_name("iree-import-onnx")
    subprocess.run(
        [importer, onnx, "--opset-version=17", "-o", directory / "model.mlir"], check=True
    )
    tokens = torch.randint(1000, 30_000, (1, 64)).numpy()
    for i, array in enumerate([tokens, np.ones_like(tokens), np.zeros_like(tokens)]):
        np.save(directory / f"input{i}.npy", array)


def export_distilbert(directory: Path) -> None:
    model = transformers.AutoModel.from_pretrained(
        "distilbert/distilbert-base-uncased", **EAGER_ATTENTION
    )
    export_model(
        FirstOutput(model, is_causal=False), torch.randint(1000, 30_000, (1, 128)), directory
    )


EXPORTERS = {
    "resnet18": make_resnet_exporter("resnet18.a1_in1k"),
    "distilgpt2": export_distilgpt2,
    "minilm": export_minilm,
    "resnet50": make_resnet_exporter("resnet50.a1_in1k"),
    "distilbert": export_distilbert,
}

torch.manual_seed(0)
EXPORTERS[sys.argv[1]](Path(sys.argv[2]))
