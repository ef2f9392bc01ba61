//! Where Claude Code and Gemini CLI keep their memory, among transcripts, plugins and settings.

use std::path::Path;

/// Each memory file or folder. `*` is the folder of one project or subagent.
const PLACES: [&[&str]; 7] = [
    &[".claude", "CLAUDE.md"],
    &[".claude", "projects", "*", "memory"],
    &[".claude", "agent-memory", "*"],
    &[".claude", "agent-memory-local", "*"],
    &[".gemini", "GEMINI.md"],
    &[".gemini", "memory"],
    &[".gemini", "tmp", "*", "memory"],
];

/// Whether `path` lies in a folder on the way to a client's memory, but leads somewhere else.
pub(crate) fn leads_elsewhere(path: &Path) -> bool {
    let ends_with = |path: &Path, place: &[&str]| {
        let mut names = path.iter().rev();
        place.iter().rev().all(|&part| names.next().is_some_and(|it| part == "*" || it == part))
    };
    let ways = || PLACES.iter().flat_map(|place| (1..place.len()).map(move |end| (place, end)));
    let Some(folder) = path.parent() else { return false };
    ways().any(|(place, end)| ends_with(folder, &place[..end]))
        && !ways().any(|(place, end)| ends_with(path, &place[..=end]))
}

/// The project or subagent whose memory holds this file.
pub(crate) fn owner_of(path: &Path) -> Option<&str> {
    let names: Vec<_> = path.iter().filter_map(|name| name.to_str()).collect();
    PLACES.iter().find_map(|place| {
        let matches = |run: &&[&str]| place.iter().zip(*run).all(|(a, b)| *a == "*" || a == b);
        let run = names.windows(place.len()).find(matches)?;
        Some(run[place.iter().position(|part| *part == "*")?])
    })
}
