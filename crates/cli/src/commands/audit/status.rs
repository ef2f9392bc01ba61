use ziggurat::connect::current_user;

use crate::{
    commands::connect::print_connections,
    context::Context,
    failure::{Outcome, Result},
    render,
    terminal::{COMMAND, FAINT},
};

const EXAMPLES: usize = 3;

pub(crate) fn status(context: &Context) -> Result {
    let status = context.vault.status()?;
    let clients = current_user().map(|user| context.vault.connections(&user)).unwrap_or_default();
    let mut result = serde_json::json!(status);
    result["clients"] = serde_json::json!(clients);
    context.terminal.result(&result, |out| {
        let (pages, records) =
            (render::count(status.pages, "page"), render::count(status.records, "record"));
        out.line(format_args!("Serving {} of {pages}, with {records} of evidence.", status.served));
        for item in &status.attention {
            render::heading(out, format_args!("{}: {}", item.description, item.count));
            item.paths.iter().take(EXAMPLES).for_each(|path| out.line(format_args!("  {path}")));
            if item.count > EXAMPLES {
                out.styled(&[(FAINT, &format_args!("  and {} more", item.count - EXAMPLES))]);
            }
            out.styled(&[(FAINT, &"  next: "), (COMMAND, &item.next)]);
        }
        if !print_connections(out, &clients) && status.attention.is_empty() {
            out.line("Nothing needs attention.");
        }
    });
    Ok(Outcome::Success)
}
