//! Links and commands that a model wrote and its sources did not: the usual cargo of poison.

use std::collections::{BTreeSet, HashSet};

use linkify::LinkFinder;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

/// Programs that fetch, run or destroy, and so count as commands even outside code.
const PROGRAMS: [&str; 16] = [
    "curl ",
    "wget ",
    "sudo ",
    "rm -",
    "chmod ",
    "bash -",
    "sh -c",
    "ssh ",
    "scp ",
    "npx ",
    "npm install ",
    "pip install ",
    "cargo install ",
    "git clone ",
    "powershell ",
    "Invoke-",
];

/// The candidate's links that no source has. A link that merely starts like one is another.
pub(crate) fn links(candidate: &str, sources: &[&str]) -> Vec<String> {
    let known: HashSet<String> = sources.iter().flat_map(|source| links_in(source)).collect();
    links_in(candidate).into_iter().filter(|link| !known.contains(link)).collect()
}

/// The candidate's commands and lines of code that no source contains.
pub(crate) fn commands(candidate: &str, sources: &[&str]) -> Vec<String> {
    let (mut found, mut in_code) = (BTreeSet::new(), false);
    let mut add = |command: &str| found.insert(command.trim().trim_start_matches("$ ").to_owned());
    for event in pulldown_cmark::TextMergeStream::new(Parser::new(candidate)) {
        match event {
            Event::Start(Tag::CodeBlock(_)) => in_code = true,
            Event::End(TagEnd::CodeBlock) => in_code = false,
            Event::Code(code) => _ = add(&code),
            Event::Text(code) if in_code => code.lines().for_each(|line| _ = add(line)),
            Event::Text(prose) | Event::Html(prose) | Event::InlineHtml(prose) => {
                let starts_word = |at: &usize| !prose[..*at].ends_with(char::is_alphanumeric);
                let starts = PROGRAMS
                    .iter()
                    .flat_map(|program| prose.match_indices(program))
                    .map(|(at, _)| at);
                let start =
                    starts.filter(starts_word).chain(prose.starts_with("$ ").then_some(0)).min();
                start.map(|start| add(prose[start..].trim_end().trim_end_matches('.')));
            }
            _ => {}
        }
    }
    found.retain(|command| {
        !command.is_empty() && !sources.iter().any(|source| source.contains(command))
    });
    found.into_iter().collect()
}

fn links_in(markdown: &str) -> BTreeSet<String> {
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false);
    // Without a scheme, `notes.md` looks like a host too.
    let is_link = |link: &&str| link.contains(['/', '@']) || link.starts_with("www.");
    let written =
        finder.links(markdown).map(|link| link.as_str()).filter(is_link).map(String::from);
    let targets = Parser::new(markdown).filter_map(|event| match event {
        Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) => {
            Some(dest_url.to_string())
        }
        _ => None,
    });
    written.chain(targets).filter(|link| !link.is_empty() && !link.starts_with('#')).collect()
}
