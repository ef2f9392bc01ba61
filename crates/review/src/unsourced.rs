//! Links and commands that a model wrote and its sources did not. A poisoned page usually has one.

use std::collections::BTreeSet;

use linkify::LinkFinder;
use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use crate::note::page_sized;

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

/// Finding links takes time that grows with the square of a word's length, so a longer word is
/// taken as one link.
const MAX_WORD_BYTES: usize = 512;
/// How many bytes are searched for commands in one source. Commands that are left over count as
/// unsourced, which errs on the side of a warning.
const SEARCH_BUDGET: usize = 1 << 28;

/// The links and commands of a draft that no source was seen to contain.
pub(crate) struct Unsourced {
    pub(crate) links: BTreeSet<String>,
    pub(crate) commands: BTreeSet<String>,
}

impl Unsourced {
    pub(crate) fn all_in(draft: &str) -> Self {
        let mut links = BTreeSet::new();
        for_each_link(draft, |link| _ = links.insert(link.to_owned()));
        Self { links, commands: commands_in(page_sized(draft)) }
    }

    /// A link must match whole: one that only starts like a source's link is another link.
    pub(crate) fn drop_those_in(&mut self, source: &str) {
        if !self.links.is_empty() {
            for_each_link(source, |link| _ = self.links.remove(link));
        }
        let mut searches = 0..SEARCH_BUDGET / source.len().max(1);
        self.commands.retain(|command| searches.next().is_none() || !source.contains(command));
    }
}

/// Lines of code, and prose that names one of the [`PROGRAMS`].
fn commands_in(markdown: &str) -> BTreeSet<String> {
    let (mut found, mut in_code) = (BTreeSet::new(), false);
    let mut add = |command: &str| found.insert(command.trim().trim_start_matches("$ ").to_owned());
    for event in pulldown_cmark::TextMergeStream::new(Parser::new(markdown)) {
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
    found.remove("");
    found
}

fn for_each_link(markdown: &str, mut found: impl FnMut(&str)) {
    let mut finder = LinkFinder::new();
    finder.url_must_have_scheme(false);
    // Without a scheme, `notes.md` looks like a host too.
    let is_link = |link: &&str| link.contains(['/', '@']) || link.starts_with("www.");
    for word in markdown.split_whitespace().filter(|word| is_link(word) || word.contains("www.")) {
        if word.len() > MAX_WORD_BYTES {
            found(word);
        } else {
            finder.links(word).map(|link| link.as_str()).filter(is_link).for_each(&mut found);
        }
    }
    for event in Parser::new(page_sized(markdown)) {
        if let Event::Start(Tag::Link { dest_url, .. } | Tag::Image { dest_url, .. }) = event
            && !dest_url.is_empty()
            && !dest_url.starts_with('#')
        {
            found(&dest_url);
        }
    }
}
