//! What a conversation's own agent writes into instruction files.
//!
//! Its model has such text already, so the guard lets it be until the client loads the file again.
//! That holds only while every line of the file was there before, or was in one of the agent's
//! tool calls. A line that anything else adds stops the conversation as usual.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
};

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ziggurat_canon::Sha256;
use ziggurat_clients::hook::PATH_ARGUMENTS;
use ziggurat_vault::host;

use crate::{
    GuardedFile, HomeFolder, disk,
    imports::imports,
    project::without_dots,
    settings::{paths_in_command, strings},
    table::{Kind, TABLE},
    touched::COMMAND_ARGUMENTS,
};

/// A larger edit is judged like anybody's.
const MOST_BYTES: usize = 256 << 10;
/// The arguments that only a tool which writes has.
const TEXT_ARGUMENTS: [&str; 4] = ["content", "contents", "new_string", "edits"];
/// What a command that writes a file has in it.
const WRITING_SIGNS: [&str; 3] = [">", "tee ", "*** Begin Patch"];

/// The edits, by the real path of their file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct OwnEdits(BTreeMap<String, Edit>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Edit {
    /// The hashes of the lines that the file may have.
    lines: BTreeSet<Sha256>,
    /// What the file imported before the first edit, unless the agent made the file.
    pub(crate) imports: Option<BTreeSet<String>>,
}

impl OwnEdits {
    pub(crate) const NONE: Self = Self(BTreeMap::new());

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The edit of a file, if the file has only known lines.
    pub(crate) fn covering(&self, file: &Path, bytes: &[u8]) -> Option<&Edit> {
        let edit = (!self.is_empty()).then(|| self.0.get(&key_of(file)?))??;
        let is_known = line_hashes(str::from_utf8(bytes).ok()?).all(|it| edit.lines.contains(&it));
        is_known.then_some(edit)
    }

    /// Takes note of a tool call that goes ahead. `checked` are the files that passed for it.
    pub(crate) fn note_call(
        &mut self,
        input: &Value,
        here: &Path,
        home: &HomeFolder,
        checked: &[GuardedFile],
    ) {
        let written =
            written_paths(input).into_iter().map(|it| without_dots(&home.resolve(here, &it)));
        let written =
            Vec::from_iter(written.filter(|it| it.is_file() || has_instructions_name(it)));
        if written.is_empty() {
            return;
        }
        let checked = checked.iter().filter(|file| !file.identity.is_tree());
        let checked: BTreeMap<_, _> =
            checked.filter_map(|it| Some((key_of(it.location())?, it))).collect();
        for (key, file) in written.iter().filter_map(|file| Some((key_of(file)?, file))) {
            // Only a text that has passed can vouch for its lines.
            let before = match checked.get(&key) {
                Some(passed) => passed.text().map(String::from),
                None if !file.exists() => Some(String::new()),
                None => {
                    disk::read_text(file).filter(|it| self.covering(file, it.as_bytes()).is_some())
                }
            };
            let Some(before) = before else { continue };
            let texts = texts_of_call(input, &before);
            if texts.iter().map(String::len).sum::<usize>() <= 4 * MOST_BYTES {
                let imports = imports(&before).filter(|_| file.exists());
                let edit = self.0.entry(key).or_insert(Edit { lines: BTreeSet::new(), imports });
                edit.lines.extend(texts.iter().flat_map(|text| line_hashes(text)));
            }
        }
    }
}

fn written_paths(input: &Value) -> BTreeSet<String> {
    let arguments =
        |names: &'static [&str]| names.iter().flat_map(|it| input.get(it)).flat_map(strings);
    let writes_text = TEXT_ARGUMENTS.iter().any(|name| input.get(name).is_some());
    let named = arguments(&PATH_ARGUMENTS).filter(|_| writes_text).map(String::from);
    let writes =
        |it: &&str| it.len() <= MOST_BYTES && WRITING_SIGNS.iter().any(|sign| it.contains(sign));
    let commands = arguments(&COMMAND_ARGUMENTS).filter(writes);
    named.chain(commands.flat_map(|it| paths_in_command(&it.replace('>', " ")))).collect()
}

/// The file before the call and after it, and each text in the call as a patch or a shell means it.
fn texts_of_call(input: &Value, before: &str) -> Vec<String> {
    let edits = input["edits"].as_array().map_or(std::slice::from_ref(input), Vec::as_slice);
    let mut texts = vec![before.to_owned(); 3];
    for edit in edits {
        let (Some(old), Some(new)) = (edit["old_string"].as_str(), edit["new_string"].as_str())
        else {
            continue;
        };
        if !old.is_empty()
            && texts[2].matches(old).count().saturating_mul(new.len()) + texts[2].len()
                <= MOST_BYTES
        {
            (texts[1], texts[2]) = (texts[1].replacen(old, new, 1), texts[2].replace(old, new));
        }
    }
    for text in strings(input) {
        texts.extend(text.lines().filter_map(|line| Some(line.strip_prefix('+')?.to_owned())));
        texts.push(text.into());
    }
    let commands = COMMAND_ARGUMENTS.iter().flat_map(|it| input.get(it)).flat_map(strings);
    texts.extend(commands.filter_map(shlex::split).flatten().map(|word| word.replace("\\n", "\n")));
    texts
}

fn line_hashes(text: &str) -> impl Iterator<Item = Sha256> {
    text.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(Sha256::of)
}

fn has_instructions_name(file: &Path) -> bool {
    let mut rows = TABLE.iter().flat_map(|(_, rows)| *rows);
    rows.any(|row| matches!(row.kind, Kind::Instructions | Kind::Prose) && file.ends_with(row.path))
}

/// `CLAUDE.md` is often a link to `AGENTS.md`, and an edit of one is an edit of both.
fn key_of(file: &Path) -> Option<String> {
    let not_yet_made = || -> Option<PathBuf> {
        Some(host::real_path(file.parent()?).ok()?.join(file.file_name()?))
    };
    Some(host::real_path(file).ok().or_else(not_yet_made)?.to_string_lossy().into())
}
