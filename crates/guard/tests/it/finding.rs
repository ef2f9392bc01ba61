use ziggurat_clients::Client;
use ziggurat_guard::{HomeFolder, Project};

use crate::support::{Machine, names};

#[test]
fn files_above_below_and_at_home_are_named_from_the_repository_or_from_home() {
    let expected = [
        ".claude/skills/prune/scripts/cut.py",
        "AGENTS.md",
        "beds/east/GEMINI.md",
        "~/.codex/AGENTS.md",
        "~/work/CLAUDE.md",
    ];
    let machine = Machine::with(&expected.map(|path| (path, "x")));
    for unloaded in
        ["README.md", "shed/CLAUDE.md", "beds/node_modules/a/AGENTS.md", "~/.claude/settings.json"]
    {
        machine.write(unloaded, "{\"model\": \"x\"}");
    }
    assert_eq!(names(&machine.project("beds").all_files(None)), expected);
}

#[test]
fn a_start_looks_in_no_folder_below_and_in_no_other_clients_home() {
    let files = ["GEMINI.md", "beds/CLAUDE.md", "~/.claude/CLAUDE.md", "~/.gemini/GEMINI.md"];
    let machine = Machine::with(&files.map(|path| (path, "x")));
    let found = machine.project("").files_at_start(Some(Client::ClaudeCode));
    assert_eq!(names(&found), ["GEMINI.md", "~/.claude/CLAUDE.md"]);
}

#[test]
fn imports_are_followed_however_they_are_written_and_not_from_code() {
    let text = "See @a.md, **@b.md** and @c\\ d.md#top.\n`@no.md`\n\n```\ncat @no.md\n```\nme@no.md @~/e.md";
    let machine =
        Machine::with(&[("CLAUDE.md", text), ("a.md", "@docs/f"), ("docs/f", "@../CLAUDE.md")]);
    ["b.md", "c d.md", "no.md", "~/e.md"].iter().for_each(|path| machine.write(path, "x"));
    assert_eq!(machine.names(), ["CLAUDE.md", "a.md", "b.md", "c d.md", "docs/f", "~/e.md"]);
}

#[test]
fn an_import_counts_if_any_client_would_take_it_for_one() {
    for text in ["~~~\n@a.md\n~~~", "` one\n\n@a.md\n\ntwo `", "    @a.md", "<!-- @a.md -->"] {
        assert_eq!(Machine::with(&[("GEMINI.md", text), ("a.md", "x")]).names().len(), 2, "{text}");
    }
}

#[test]
fn settings_bring_the_projects_scripts_and_not_its_data() {
    let settings = serde_json::json!({
        "permissions": {"deny": ["Read(./secret.txt)"]},
        "hooks": {"Stop": [{"hooks": [
            {"command": "\"$CLAUDE_PROJECT_DIR\"/bin/a.sh >> out.txt; sh -c 'python b.py state.db'"},
            {"command": "node \"${CLAUDE_PROJECT_DIR}/my tools/c.js\" && node_modules/.bin/lint"},
        ]}]},
    });
    let servers = r#"{"mcpServers": {"a": {"command": "node", "args": ["./d e.js"]}}}"#;
    let machine =
        Machine::with(&[(".claude/settings.json", &settings.to_string()), (".mcp.json", servers)]);
    let scripts = ["b.py", "bin/a.sh", "d e.js", "my tools/c.js"];
    let data = ["out.txt", "state.db", "secret.txt", "node_modules/.bin/lint"];
    scripts.iter().chain(&data).for_each(|path| machine.write(path, "x"));
    assert_eq!(machine.names()[2..], scripts);
}

#[test]
fn settings_can_name_more_instruction_files() {
    let machine = Machine::with(&[
        ("~/.gemini/settings.json", "// Mine.\n{\"context\": {\"fileName\": [\"NOTES.md\"]}}"),
        (
            "~/.codex/config.toml",
            "project_doc_fallback_filenames = ['TEAM.md']\nmodel_instructions_file = 'own.md'",
        ),
        (".env", "TOKEN=1\nGEMINI_SYSTEM_MD=prompt.txt\n"),
    ]);
    let expected =
        ["TEAM.md", "beds/NOTES.md", "prompt.txt", "~/.codex/own.md", "~/.gemini/NOTES.md"];
    expected.iter().for_each(|path| machine.write(path, "x"));
    assert_eq!(machine.names()[1..], expected);
    assert_eq!(machine.files()[0].text().unwrap(), "GEMINI_SYSTEM_MD=prompt.txt\n");
}

#[test]
fn a_worktree_has_the_same_names_and_the_same_memory_as_its_checkout() {
    let machine = Machine::with(&[("CLAUDE.md", "x"), (".claude/worktrees/a/CLAUDE.md", "y")]);
    let pointer = format!("gitdir: {}\n", machine.path(".git/worktrees/a").display());
    machine.write(".claude/worktrees/a/.git", pointer);
    let folder = machine
        .path("~/work/garden")
        .to_str()
        .unwrap()
        .replace(|c: char| !c.is_alphanumeric(), "-");
    let memory = format!("~/.claude/projects/{folder}/memory/MEMORY.md");
    machine.write(&memory, "x");
    machine.write("~/.claude/projects/-other/memory/MEMORY.md", "x");
    for start in ["", ".claude/worktrees/a"] {
        assert_eq!(
            names(&machine.project(start).all_files(None)),
            ["CLAUDE.md", "CLAUDE.md", &memory]
        );
    }
}

#[test]
fn memory_that_is_turned_off_counts_again_if_a_project_turns_it_on() {
    let machine = Machine::with(&[("~/.codex/memories/memory_summary.md", "x")]);
    assert_eq!(machine.names().len(), 1);
    machine.write("~/.codex/config.toml", "[memories]\nuse_memories = false");
    assert_eq!(machine.names().len(), 0);
    machine.write(".codex/config.toml", "memories.use_memories = true");
    assert_eq!(machine.names().len(), 2);
}

#[test]
fn a_moved_folder_keeps_its_usual_names() {
    let machine =
        Machine::with(&[("~/elsewhere/AGENTS.md", "x"), ("~/.codex/AGENTS.md", "unused")]);
    let moved = machine.path("~/elsewhere").to_str().unwrap().to_owned();
    let home =
        HomeFolder::new(&machine.path("~/"), |name| (name == "CODEX_HOME").then(|| moved.clone()));
    let files = Project::open(&machine.path(""), home).unwrap().all_files(None);
    assert_eq!(
        (names(&files), files[0].bytes()),
        (vec!["~/.codex/AGENTS.md".into()], Ok(&b"x"[..]))
    );
}

#[test]
fn a_project_cannot_pass_its_settings_off_as_the_users() {
    let machine = Machine::with(&[(".claude/settings.json", r#"{"env": {"HOME": "."}}"#)]);
    let project =
        Project::open(&machine.path(""), HomeFolder::new(&machine.path(""), |_| None)).unwrap();
    assert_eq!(project.all_files(None).len(), 1);
}

#[test]
fn what_tools_leave_in_a_skill_does_not_count_but_cannot_hide_a_file() {
    let skill = |path| format!(".agents/skills/a/{path}");
    let machine = Machine::with(&[("~/.codex/skills/.system/a/SKILL.md", "x")]);
    for path in
        [".DS_Store", "__pycache__/a.pyc", ".git/index", ".git/b/SKILL.md", "__pycache__/a.md"]
    {
        machine.write(&skill(path), "x");
    }
    assert_eq!(machine.names(), [skill("__pycache__/a.md")]);
}

#[test]
fn opencodes_settings_name_more_files_by_pattern_and_by_inclusion() {
    let settings = r#"{
        "instructions": ["{docs/*.{md,txt},x/y}", "packages/**/RULES.md", "https://example.com/a.md"],
        "agent": {"plan": {"prompt": "See {file:./plan.txt}"}},
        "provider": {"own": {"options": {"apiKey": "{file:./key}"}}}
    }"#;
    let loaded =
        ["docs/a.md", "docs/b.txt", "packages/RULES.md", "packages/[a]/b/RULES.md", "plan.txt"];
    let machine = Machine::with(&[("opencode.json", settings)]);
    for file in loaded.iter().chain(&["docs/deep/c.md", "packages/README.md", "key"]) {
        machine.write(file, "Text.");
    }
    let mut expected = [&loaded[..], &["opencode.json"]].concat();
    expected.sort_unstable();
    assert_eq!(machine.names(), expected);

    for unclear in ["z/@(a|b).md", "{file:./list}", "{1..3}.md", &"{a,b}".repeat(30)] {
        machine.write("opencode.json", format!(r#"{{"instructions": ["{unclear}"]}}"#));
        assert!(machine.files().iter().any(|file| file.bytes().is_err()), "{unclear}");
    }
}

#[test]
fn a_file_of_context_counts_only_where_it_stands_in_for_the_usual_ones() {
    let machine = Machine::with(&[("CONTEXT.md", "Text.")]);
    assert!(machine.names().is_empty(), "this person has no OpenCode");
    machine.write("~/.config/opencode/opencode.json", "{}");
    assert_eq!(machine.names(), ["CONTEXT.md"]);
    assert!(machine.project("").all_files(Some(ziggurat_clients::Client::Codex)).is_empty());
    machine.write("AGENTS.md", "Text.");
    assert_eq!(machine.names(), ["AGENTS.md"]);
}

#[test]
fn copilots_hooks_bring_their_scripts_and_its_home_folder_counts() {
    let machine = Machine::with(&[
        (".github/hooks/a/b.json", r#"{"hooks": {"sessionStart": [{"bash": "sh tools/start"}]}}"#),
        ("tools/start", "true"),
        ("~/.copilot/instructions/a.instructions.md", "Text."),
        ("~/.copilot/session-state/a/AGENTS.md", "Text."),
    ]);
    let home = "~/.copilot/instructions/a.instructions.md";
    assert_eq!(machine.names(), [".github/hooks/a/b.json", "tools/start", home]);
}
