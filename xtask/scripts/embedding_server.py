#!/usr/bin/env python3
"""Serves all-MiniLM-L6-v2 as an OpenAI-style /v1/embeddings endpoint on 127.0.0.1.

Needs `pip install onnxruntime 'tokenizers>=1' huggingface_hub numpy`. The first line of standard
output is the endpoint's URL, printed once the model is ready.
"""

import argparse
import json
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

from e2e.onnx_runtime import Model
from huggingface_hub import hf_hub_download

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
ROUTE = "/v1/embeddings"
MAX_REQUEST_BYTES = 1 << 20


def texts_of(body: bytes) -> list[str]:
    """The texts of a request. Raises ValueError if it has none."""
    match json.loads(body):
        case {"input": str(text)}:
            return [text]
        case {"input": list(texts)} if all(isinstance(text, str) for text in texts):
            return texts
    raise ValueError("`input` must be a string or a list of strings")


def handler_for(model: Model) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            if self.path != ROUTE:
                self.reply(HTTPStatus.NOT_FOUND, {"error": f"the only route is {ROUTE}"})
                return
            try:
                texts = texts_of(self.read_body())
            except ValueError as error:
                self.reply(HTTPStatus.BAD_REQUEST, {"error": str(error)})
                return
            data = [
                {"object": "embedding", "index": index, "embedding": model.embed(text)}
                for index, text in enumerate(texts)
            ]
            self.reply(HTTPStatus.OK, {"object": "list", "model": REPOSITORY, "data": data})

        def read_body(self) -> bytes:
            length = int(self.headers.get("Content-Length", "0"))
            if not 0 <= length <= MAX_REQUEST_BYTES:
                raise ValueError("the request is over 1 MiB")
            return self.rfile.read(length)

        def reply(self, status: HTTPStatus, payload: object) -> None:
            body = json.dumps(payload).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """A line for each request would drown the benchmark's output."""

    return Handler


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--port", type=int, default=0, help="default: any free port")
    parser.add_argument("--threads", type=int, default=0, help="default: one for each core")
    parser.add_argument("--model-dir", type=Path, help=f"a local copy of {REPOSITORY}")
    args = parser.parse_args()
    tokenizer, weights = (
        args.model_dir / name if args.model_dir else Path(hf_hub_download(REPOSITORY, name))
        for name in ("tokenizer.json", "onnx/model.onnx")
    )
    handler = handler_for(Model(tokenizer, weights, args.threads))
    with HTTPServer(("127.0.0.1", args.port), handler) as server:
        print(f"http://127.0.0.1:{server.server_port}{ROUTE}", flush=True)
        server.serve_forever()


if __name__ == "__main__":
    main()
