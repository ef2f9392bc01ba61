//! Whatever a checkout's Git files and its clients' settings hold, the guard lists the `AGENTS.md`
//! beside them. The first byte chooses the file.
#![no_main]

use std::fs;

use ziggurat_checkout::{Checkout, GitUser};
use ziggurat_guard::{HomeFolder, Project};

const FILES: [&str; 12] = [
    ".git/config",
    ".git/index",
    ".gitignore",
    "CLAUDE.md",
    ".claude/settings.json",
    ".claude/skills/a/SKILL.md",
    ".codex/config.toml",
    ".gemini/settings.json",
    ".github/hooks/a.json",
    ".qwen/settings.json",
    "opencode.json",
    ".env",
];

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((choice, bytes)) = bytes.split_first() else { return };
    // With these, an input could have the guard read files of this machine.
    let leads_out =
        |it: &[u8]| matches!(it, b".." | b"\\u") || it[1] == b'/' && !it[0].is_ascii_alphanumeric();
    if bytes.windows(2).any(leads_out) {
        return;
    }
    let scratch = tempfile::tempdir().unwrap();
    let [top, home] = ["project", "home"].map(|name| scratch.path().join(name));
    let chosen = FILES[usize::from(*choice) % FILES.len()];
    let head = &b"ref: refs/heads/main\n"[..];
    for (path, bytes) in [(".git/HEAD", head), ("AGENTS.md", b"Water.\n"), (chosen, bytes)] {
        fs::create_dir_all(top.join(path).parent().unwrap()).unwrap();
        fs::write(top.join(path), bytes).unwrap();
    }

    let (checkout, user) = (Checkout::at(&top).unwrap(), GitUser::new(Some(&home), |_| None));
    let _ = (checkout.project_names(&user), checkout.index());
    let _ = checkout.ignore_rules(&user).and_then(|it| it.ignores(&top.join("AGENTS.md")));
    let project = Project::open(&top, HomeFolder::new(&home, |_| None)).unwrap();
    assert!(!project.files_at(&top.join("AGENTS.md")).is_empty());
});
