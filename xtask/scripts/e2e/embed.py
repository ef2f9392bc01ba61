"""A Rust program outside the checkout, with `ziggurat` as its only dependency."""

from pathlib import Path

from .host import CHECKOUT, attempt, run, say, scratch
from .rust import adopt_settings, cargo
from .vault import Vault

PROGRAM = """\
use ziggurat::{Trust, Vault};

fn main() -> Result<(), ziggurat::Error> {
    let fingerprint = std::env::args().nth(1).unwrap_or_default();
    let vault = Vault::open("vault", Trust::pinned(fingerprint)?)?;
    for hit in vault.search("when to water")? {
        println!("{}", vault.read(&hit)?.body());
    }
    Ok(())
}
"""
NOT_FOR_SEARCHING = {"tokio", "rmcp", "hyper", "lopdf", "zip", "ratatui", "ziggurat-import"}


def compile_program(project: Path) -> Path:
    (project / "src").mkdir(parents=True)
    (project / "src/main.rs").write_text(PROGRAM)
    commit = run("git", "rev-parse", "HEAD", cwd=CHECKOUT).strip()
    (project / "Cargo.toml").write_text(
        '[package]\nname = "embedder"\nedition = "2024"\n\n[dependencies]\n'
        f'ziggurat = {{ git = "{CHECKOUT.as_uri()}", rev = "{commit}" }}\n'
    )
    adopt_settings(project)
    cargo(project, "build", "--target-dir", "target")
    tree = cargo(project, "tree", "--edges", "normal", "--prefix", "none")
    built = {line.split()[0] for line in tree.splitlines()}
    assert "ziggurat-index" in built and not built & NOT_FOR_SEARCHING, built & NOT_FOR_SEARCHING
    say(f"it builds {len(built)} crates, with no PDF parser or async runtime among them")
    return project / "target/debug/embedder"


def main() -> None:
    with scratch() as home:
        program, vault = compile_program(home / "project"), Vault.create(home)
        # Neither side is told the folders, so each must find the standard ones.
        unset = {"XDG_STATE_HOME": "", "XDG_CACHE_HOME": ""}
        vault.env = {"ZIGGURAT_ROOT": str(vault.root), "HOME": str(home), **unset}
        vault.admit(*vault.capture({"watering": "Water the tomatoes at sunrise.\n"}))
        pin = vault.json("trust", "show")["fingerprint"]
        assert "at sunrise" in run(program, pin, cwd=home, env=vault.env)
        assert "trust.pin-mismatch" in attempt(program, "0" * 64, cwd=home, env=vault.env).stderr
        say("it finds the signed page, and refuses another policy")

        kept = [*(vault.root / "authorizations/decisions").iterdir()]
        index = (vault.root / ".ziggurat/gold-index.json").read_text()
        vault.sign("--revoke", "--reason", "Wrong.", vault.page("watering"))
        for file in {*(vault.root / "authorizations/decisions").iterdir()} - {*kept}:
            file.unlink()
        vault.write(".ziggurat/gold-index.json", index)
        assert run(program, pin, cwd=home, env=vault.env) == ""
        stranger = {**vault.env, "HOME": str(home / "another user")}
        assert "at sunrise" in run(program, pin, cwd=home, env=stranger)
        say("it refuses a page whose deleted revocation only the command had seen")


if __name__ == "__main__":
    main()
