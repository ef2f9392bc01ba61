"""The printed line adds the real model, and search then finds a page by other words."""

import hashlib
import shutil
from pathlib import Path

import numpy as np

from .host import run, say, scratch, tool
from .onnx_runtime import Model
from .vault import Vault

NEEDS = ("minilm",)

NOTES = {
    "beds": "Water the beds at sunrise.\n",
    "shed": "Lock the shed at night, and hang the key on its hook.\n",
    "dues": "Members pay their dues in January.\n",
    "scripts": "東京の天気。 한국어 데이터베이스 ภาษาไทย שלום مرحبا 😀 e\u0301\n",
}
QUESTION = "irrigation schedule"


def garden(home: Path) -> Vault:
    vault = Vault.create(home)
    vault.admit(*vault.capture(NOTES))
    assert vault.found(QUESTION) == []
    return vault


def downloaded() -> None:
    with scratch() as home:
        vault = garden(home)
        run("sh", "-c", vault.run("model", "add"), cwd=home, env=vault.env)
        assert not (home / "cache/model-download").exists()
        assert "notice" not in vault.json("build")
        assert vault.found(QUESTION)[:1] == [vault.page("beds")]
        say("after the printed line and `build`, 'irrigation schedule' finds the page on watering")

        assert vault.found("天気") == [vault.page("scripts")]
        assert vault.found("猫") == [], "an English model must not rank other scripts"
        assert vault.json("query", "--relevant", "how do we deploy to the cluster") == []
        logs = "".join(f"{n:05} INFO worker={n % 7} took {n}ms\n" for n in range(1900))
        hits = vault.json("query", "--relevant", f"what time of day do we hose the garden?\n{logs}")
        assert [hit["path"] for hit in hits] == [vault.page("beds")], hits
        say("other scripts go by words, and pasted logs do not hide the question")

        assert vault.json("model", "remove") == {"removed": True}
        assert vault.found(QUESTION) == []


def named_and_damaged() -> None:
    with scratch() as home:
        vault = garden(home)
        folder = Path(shutil.copytree(tool("minilm"), home / "model"))
        vault.env["ZIGGURAT_MODEL_DIR"] = str(folder)
        vault.run("build")
        assert vault.found(QUESTION)[:1] == [vault.page("beds")]

        weights = folder / "onnx/model_quantized.onnx"
        whole = weights.read_bytes()
        for damage, cause in [(whole[:1000], "cut short"), (whole[::-1], "wrong hash")]:
            weights.write_bytes(damage)
            (hit,) = vault.json("query", "sunrise")
            assert cause in hit["notice"], hit
            refused = vault.attempt("model", "add", folder)
            assert refused.returncode == 1 and cause in refused.stderr, refused
        say("with a cut or wrong file in ZIGGURAT_MODEL_DIR, search goes by words and says why")


def same_as_onnx_runtime() -> None:
    chores = " ".join(NOTES.values()).replace("\n", "")
    bodies = ["Compost.", chores, " ".join([chores] * 2)]
    with scratch() as home:
        vault = Vault.create(home)
        notes = {f"note-{n}": f"# Note {n}\n\n{body}\n" for n, body in enumerate(bodies)}
        vault.admit(*vault.capture(notes))
        vault.run("model", "add", tool("minilm"))
        vault.run("build")
        (file,) = home.glob("cache/vaults/*/vectors-gold/*.vectors")
        cache, reference = file.read_bytes(), Model.quantized(tool("minilm"))
        for text in ["Note 0", *(f"Note {n}\n{body}" for n, body in enumerate(bodies))]:
            # A vector follows the hash of its text, and two bytes for its length.
            start = cache.rindex(hashlib.sha256(text.encode()).digest()) + 34
            steps = np.frombuffer(cache, np.int8, 384, start).astype(float)
            cosine = steps @ reference.embed(text) / np.linalg.norm(steps)
            assert cosine > 0.99, (cosine, text)
        say("short and long texts get the vectors that ONNX Runtime gives")


def prepared_copy() -> None:
    with scratch() as home:
        vault = garden(home)
        vault.run("model", "add", tool("minilm"))
        vault.run("build")
        copy = home / "state/models/prepared/added.model"
        whole, expected = copy.read_bytes(), vault.json("query", QUESTION)
        written = copy.stat().st_mtime_ns
        assert vault.json("query", QUESTION) == expected and copy.stat().st_mtime_ns == written

        def flipped(at: int) -> bytes:
            return whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]

        first_token_row, a_layer = 101 * 388 + 100, len(whole) * 3 // 4
        for damage in (b"", whole[:-1], flipped(0), flipped(first_token_row), flipped(a_layer)):
            copy.write_bytes(damage)
            assert vault.json("query", QUESTION) == expected
            assert copy.read_bytes() == whole
        say("a prepared copy is reused, and one that is damaged anywhere is made again unnoticed")

        shutil.rmtree(copy.parent)
        copy.parent.write_text("in the way")
        assert vault.json("query", QUESTION) == expected
        copy.parent.unlink()
        vault.json("recall", "yes, run the tests")
        assert not copy.exists(), "a prompt with no subject needs no model"
        vault.json("recall", QUESTION)
        assert copy.exists()
        vault.run("model", "remove")
        assert not copy.exists()
        say("search works where no copy can be kept, and `model remove` removes the copy")


if __name__ == "__main__":
    same_as_onnx_runtime()
    prepared_copy()
    downloaded()
    named_and_damaged()
