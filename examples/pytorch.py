"""Compiles a PyTorch model for any x86-64 CPU, and checks IREE's results against PyTorch's."""

import halcfg
import iree.runtime
import numpy as np
import torch
from iree.turbine import aot

model = torch.nn.Sequential(torch.nn.Linear(64, 32), torch.nn.ReLU(), torch.nn.Linear(32, 8))
x = torch.randn(4, 64)

vmfb = halcfg.compile(aot.export(model, x), "x86-64-fat")

result = iree.runtime.load_vm_flatbuffer(vmfb, driver="local-task").main(x.numpy()).to_host()
np.testing.assert_allclose(result, model(x).detach().numpy(), atol=1e-5)
print("IREE's results match PyTorch's")
