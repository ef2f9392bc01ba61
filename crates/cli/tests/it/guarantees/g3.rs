//! G3: No shipped code authors a file under `knowledge/` or `authorizations/`, or a change in `config/`.
//!
//! Sync copies other people's files there, and is tested in `syncing`.

use proptest::prelude::*;
use ziggurat_testkit::draft;

use crate::cases;

const COMMANDS: [&str; 26] = [
    "init",
    "ingest --all",
    "import ../notes",
    "refine -q water --draft ../draft.json",
    "review --html TARGET/report.md",
    "review --html TARGET/../knowledge/signed.md",
    "review dismiss bronze/article/2026-01-02-loose.md",
    "page --source bronze/article/2026-01-02-loose.md --reviewer chair --share public --out TARGET",
    "page --uncited --each --force --out TARGET/below",
    "page --uncited --each --out ../vault/missing/../TARGET",
    "page --uncited --each --out ../link",
    "request --reviewer chair --pending",
    "request --reviewer chair --revoke --reason why knowledge/signed.md",
    "request --v1 knowledge/unsigned.md",
    "mcp --log TARGET/trust.yaml",
    "trust forget",
    "trust show",
    "trust endpoint drafting http://127.0.0.1:1/v1",
    "build",
    "query water",
    "status",
    "note Water is metered.",
    "notes",
    "usage",
    "check",
    "connect cursor",
];

proptest! {
    #![proptest_config(cases(24))]

    #[test]
    fn g3_no_run_of_commands_touches_pages_receipts_or_config(
        commands in prop::collection::vec(prop::sample::select(&COMMANDS[..]), 6),
        target in prop::sample::select(&["knowledge", "authorizations", "config", "Knowledge", "authorizations/decisions"][..]),
    ) {
        let (vault, ziggurat) = crate::setup_with_history();
        ziggurat.json(&["init"]);
        vault.signed_page("signed", "Water at sunrise.\n");
        vault.page("unsigned", "Weed weekly.\n");
        vault.record("loose", "Water is metered.\n");
        vault.write("inbox/note.md", "A note.\n");
        vault.write("../notes/note.md", "An import.\n");
        vault.write("../draft.json", draft("create", "knowledge/new.md", "A draft.").to_string());
        #[cfg(unix)]
        std::os::unix::fs::symlink(vault.root.join(target), vault.outside("link")).unwrap();
        ziggurat.json(&["build"]);
        let protected = || ["knowledge", "authorizations", "config"].map(|folder| vault.files(folder));
        let before = protected();

        for command in commands {
            let aims_at_the_vault = command.contains("TARGET") || command.contains("../link");
            let command = command.replace("TARGET", target);
            let output = ziggurat.run(&command.split(' ').collect::<Vec<_>>());
            // A command that failed for another reason would prove nothing.
            let did_its_job = match &*command {
                _ if command.contains("link") && !vault.exists(target) => output.code == Some(1),
                _ if aims_at_the_vault => output.stderr.contains("[output.reserved]"),
                "check" => output.stdout.contains("Checked everything"),
                _ => output.code == Some(0),
            };
            prop_assert!(did_its_job, "{}: {:?}", command, output);
            prop_assert!(protected() == before, "{}", command);
        }
    }
}
