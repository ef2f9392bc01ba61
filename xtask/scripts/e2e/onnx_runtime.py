"""all-MiniLM-L6-v2 as ONNX Runtime computes it, to compare Ziggurat's own code with."""

from pathlib import Path

import numpy as np
import onnxruntime  # type: ignore[import-untyped]
from tokenizers import Tokenizer, Truncation

MAX_TOKENS = 256  # Where sentence-transformers cuts this model's input.


class Model:
    """The sentence encoder: mean-pooled token vectors, scaled to length one."""

    def __init__(self, tokenizer_file: Path, weights_file: Path, threads: int) -> None:
        tokenizer = Tokenizer.from_file(str(tokenizer_file))
        tokenizer.truncation = Truncation(max_length=MAX_TOKENS)
        tokenizer.padding = None
        self.tokenizer = tokenizer.compile()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self.session = onnxruntime.InferenceSession(str(weights_file), options)

    @classmethod
    def quantized(cls, folder: Path) -> "Model":
        """The file that Ziggurat downloads, with one thread for each text."""
        return cls(folder / "tokenizer.json", folder / "onnx/model_quantized.onnx", threads=1)

    def embed(self, text: str) -> list[float]:
        # One text at a time: on a CPU, padding a batch costs more than batching saves.
        ids = np.array([self.tokenizer.encode(text).ids], dtype=np.int64)
        inputs = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        mean = self.session.run(None, inputs)[0][0].mean(axis=0)
        vector: list[float] = (mean / np.linalg.norm(mean)).tolist()
        return vector
