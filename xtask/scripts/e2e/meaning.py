"""The printed line adds the real model, and search then finds a page by other words."""

import shutil
from pathlib import Path

from .host import run, say, scratch, tool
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


if __name__ == "__main__":
    downloaded()
    named_and_damaged()
