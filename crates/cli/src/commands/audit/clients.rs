//! What `status` says of each connected client.

use ziggurat::connect::Connection;

use crate::{
    steps,
    terminal::{COMMAND, FAINT, Stream, WARN},
};

/// Prints a line for each client, and returns whether one needs attention.
pub(super) fn print(out: Stream, connections: &[Connection]) -> bool {
    let mut needs_attention = false;
    for connection @ Connection { client, parts, .. } in connections {
        let named = [
            (true, "search"),
            (parts.intake, "notes"),
            (parts.hooks, "hooks"),
            (parts.guard.is_some(), "guard"),
        ];
        let named: Vec<_> = named.iter().filter(|(has, _)| *has).map(|(_, name)| *name).collect();
        let connected = format!("{} is connected ({})", client.title(), named.join(", "));
        let Some((problem, step)) = connection.problem() else {
            out.line(format_args!("{connected}, and its pin holds."));
            continue;
        };
        out.styled(&[(WARN, &format_args!("{connected}, but {problem}."))]);
        step.iter()
            .for_each(|it| out.styled(&[(FAINT, &"  next: "), (COMMAND, &steps::render(it))]));
        needs_attention = true;
    }
    needs_attention
}
