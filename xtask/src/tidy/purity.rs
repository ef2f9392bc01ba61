//! The crates that give the verdict can do no I/O. They may use only what is listed here.

const PURE: [&str; 3] = ["canon", "receipt", "gold"];

/// Parsers, hashes and signature checks.
#[rustfmt::skip]
const DEPENDENCIES: &[&str] = &[
    "ziggurat-canon", "ziggurat-receipt", "base64", "deunicode", "ed25519-dalek", "encoding_rs",
    "const-hex", "jiff", "memchr", "p256", "serde", "serde_json", "serde_yaml", "sha2", "ssh-key", "strsim",
    "thiserror", "unicode-properties", "uuid",
];

/// The modules of `std` that only compute. `time` is here for its types.
#[rustfmt::skip]
const STD_MODULES: &[&str] = &[
    "array", "borrow", "cell", "cmp", "collections", "convert", "error", "fmt", "hash", "iter",
    "marker", "mem", "num", "ops", "slice", "str", "sync", "time",
];

/// How those crates and modules, or a macro, could still reach a clock, a file or a terminal.
#[rustfmt::skip]
const CALLS: &[&str] = &[
    "::now", ".elapsed(", "new_v4", "TimeZone::get", "TimeZone::system", "TimeZone::try_system",
    "in_tz", "tz::db", "_openssh_file", "_pem_file", "_der_file", "read_file", "print!", "println!",
    "dbg!", "include!", "#[path", "extern ",
];

pub(super) fn may_depend_on(name: &str, dependency: &str) -> bool {
    !PURE.contains(&name) || DEPENDENCIES.contains(&dependency)
}

/// What a source file of a pure crate names that could do I/O.
pub(super) fn ways_out(path: &str, source: &str) -> Vec<String> {
    if !path.split('/').next().is_some_and(|name| PURE.contains(&name)) {
        return Vec::new();
    }
    let code =
        Vec::from_iter(source.lines().filter(|it| !it.trim_start().starts_with("//"))).join(" ");
    let is_in_word = |it: char| it.is_alphanumeric() || it == '_';
    let uses = code.match_indices("std").map(|(at, _)| (&code[..at], &code[at + 3..]));
    let uses = uses
        .filter(|(before, after)| !before.ends_with(is_in_word) && !after.starts_with(is_in_word));
    let modules =
        uses.flat_map(|(_, after)| first_names(after.strip_prefix("::").unwrap_or_default()));
    let modules = modules.filter(|it| !STD_MODULES.contains(&&**it)).map(|it| format!("std::{it}"));
    modules.chain(CALLS.iter().filter(|it| code.contains(**it)).map(|it| it.to_string())).collect()
}

/// The first name of a path, or of each path in `{…}`. A glob or an alias gives an empty one.
fn first_names(paths: &str) -> Vec<String> {
    let name = |it: &str| it.trim_start().chars().take_while(|it| it.is_alphanumeric()).collect();
    let Some(group) = paths.strip_prefix('{') else { return vec![name(paths)] };
    let (mut names, mut depth) = (vec![name(group)], 0);
    for (at, character) in group.char_indices() {
        match character {
            '{' => depth += 1,
            '}' if depth == 0 => break,
            '}' => depth -= 1,
            ',' if depth == 0 && !group[at + 1..].trim_start().starts_with('}') => {
                names.push(name(&group[at + 1..]))
            }
            _ => {}
        }
    }
    names
}

#[test]
fn each_way_to_a_file_a_clock_or_a_terminal_is_found() {
    let computes = "use std::{\n    collections::{BTreeMap, HashMap},\n    fmt,\n};\n// std::fs";
    assert_eq!(ways_out("gold/src/page.rs", computes), [""; 0]);
    for source in [
        "std::fs::read(path)",
        "use std::{fmt::{self, Write}, net::TcpStream};",
        "use std::*;",
        "use std as other;",
        "use std::{self as other};",
        "SystemTime::now()",
        "eprintln!()",
    ] {
        assert_eq!(ways_out("receipt/src/key.rs", source).len(), 1, "{source}");
        assert_eq!(ways_out("loader/src/gate.rs", source).len(), 0);
    }
}
