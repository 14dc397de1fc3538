"""usage: time_onnx.py DIRECTORY THREADS

Times ONNX Runtime on a model from export.py, and writes its result to expected.npy. It prints the
time as iree-benchmark-module does.
"""

import json
import sys
import timeit
from pathlib import Path

import numpy as np
import onnxruntime

directory = Path(sys.argv[1])
options = onnxruntime.SessionOptions()
options.intra_op_num_threads = int(sys.argv[2])
session = onnxruntime.InferenceSession(directory / "model.onnx", options)
inputs = {
    model_input.name: np.load(directory / f"input{i}.npy")
    for i, model_input in enumerate(session.get_inputs())
}
np.save(directory / "expected.npy", session.run(None, inputs)[0])
call_count, seconds = timeit.Timer(lambda: session.run(None, inputs)).autorange()
print(json.dumps({"benchmarks": [{"real_time": 1000 * seconds / call_count}]}))
