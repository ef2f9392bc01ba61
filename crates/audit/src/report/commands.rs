use std::collections::BTreeSet;

use maud::{Markup, html};
use ziggurat_canon::{Timestamp, hidden};
use ziggurat_cmdline::CommandLine;
use ziggurat_receipt::Policy;

use super::text::line;
use ziggurat_review::Offer;

/// Writes commands that work as they are copied. If it is not known who will read the report, a
/// command that names a reviewer is written once for each of them.
pub(super) struct Commands {
    for_anyone: CommandLine,
    reviewers: BTreeSet<String>,
}

impl Commands {
    pub(super) fn new(
        command_line: CommandLine,
        reader: Option<&str>,
        policy: &Policy,
        now: Timestamp,
    ) -> Self {
        let keys = policy.keys().iter().filter(|key| !key.is_retired(now));
        let mut reviewers: BTreeSet<_> = keys.map(|key| key.reviewer_id.clone()).collect();
        if let Some(reader) = reader.filter(|reader| reviewers.contains(*reader)) {
            reviewers = [reader.to_owned()].into();
        }
        Self { for_anyone: command_line.for_reviewer(None), reviewers }
    }

    pub(super) fn offers(&self, offers: &[Offer]) -> Markup {
        html! { @for offer in offers { (self.offer(offer)) } }
    }

    fn offer(&self, Offer { label, step, .. }: &Offer) -> Markup {
        let for_each = self.reviewers.iter().map(|reviewer| {
            (reviewer, self.for_anyone.clone().for_reviewer(Some(reviewer)).render(step))
        });
        let (mut commands, plain) = (for_each.collect::<Vec<_>>(), self.for_anyone.render(step));
        commands.retain(|(_, command)| *command != plain);
        match &commands[..] {
            [] => command(label, &plain),
            [(_, only)] => command(label, only),
            several => html! {
                @for (reviewer, text) in several { (command(&format!("{label} ({reviewer})"), text)) }
            },
        }
    }
}

pub(super) fn command(label: &str, command: &str) -> Markup {
    let command = hidden::reveal_line(command);
    html! {
        div.command {
            span { (line(label)) }
            code { @for word in command.split_inclusive(' ') { span { (word) } } }
        }
    }
}
