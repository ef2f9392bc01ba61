"""Prints the milliseconds that ONNX Runtime takes to embed texts, one on each core at a time.

The arguments are the model's folder and a file with a JSON list of the texts. Loading the model
is not counted.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from e2e.onnx_runtime import Model

if __name__ == "__main__":
    folder, file = map(Path, sys.argv[1:])
    model, texts = Model.quantized(folder), json.loads(file.read_bytes())
    started = time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as cores:
        list(cores.map(model.embed, texts))
    print((time.perf_counter() - started) * 1000)
