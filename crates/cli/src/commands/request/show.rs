//! What `request` shows of a page, and how it prints its line.

use serde_json::Value;
use ziggurat::{
    request::{Candidate, Request},
    text::hidden,
};

use crate::{
    failure::{Failure, Outcome, Result},
    render,
    terminal::{PLAIN, STRONG, Stream, Terminal, WARN},
};

/// Shows the exact text that was hashed, then what it changes.
pub(super) fn candidate(to: Stream, candidate: &Candidate) {
    to.line("");
    let standing = format!("({})", candidate.standing);
    to.styled(&[(STRONG, candidate.path()), (PLAIN, &" "), (WARN, &standing)]);
    render::listing(to, &candidate.text().signed_text(), &candidate.concealed);
    for (title, diff) in [
        ("Against the last verified text", &candidate.diff),
        ("Against the file that it replaces", &candidate.replaced),
    ] {
        if let Some(diff) = diff {
            to.styled(&[(STRONG, &title)]);
            render::diff(to, diff);
        }
    }
    render::warnings(to, &candidate.warnings);
}

/// Prints the line under a heading or, for `--json`, with the fields of `details`.
pub(crate) fn line(
    terminal: &Terminal,
    heading: &str,
    request: &Request,
    details: Value,
) -> Result {
    let Request { file, command, .. } = request;
    if terminal.json {
        let mut result = serde_json::json!({"file": file, "command": command});
        details.as_object().into_iter().flatten().for_each(|(key, it)| result[key] = it.clone());
        terminal.json_result(&result);
    } else if hidden::reveal(command).replace('\n', "") == *command {
        render::heading(terminal.err, heading);
        terminal.out.line(command);
    } else {
        return Err(Failure::new(
            "request.unprintable",
            "a path in the line has a line break or an invisible character, so it cannot be shown",
            "rename that folder, or take `command` from --json",
        ));
    }
    Ok(Outcome::Success)
}
