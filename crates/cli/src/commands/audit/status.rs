use ziggurat::connect::User;

use crate::{
    context::Context,
    failure::{Outcome, Result},
    render,
    terminal::{COMMAND, FAINT},
};

const EXAMPLES: usize = 3;

pub(crate) fn status(context: &Context) -> Result {
    let status = context.vault.status()?;
    let clients = User::current().map(|user| context.vault.connections(&user)).unwrap_or_default();
    let mut result = serde_json::json!(status);
    result["clients"] = serde_json::json!(clients);
    context.terminal.result(&result, |out| {
        let (pages, records) =
            (render::count(status.pages, "page"), render::count(status.records, "record"));
        out.line(format_args!("Serving {} of {pages}, with {records} of evidence.", status.served));
        for item in &status.attention {
            render::heading(out, format_args!("{}: {}", item.description, item.count));
            for (path, detail) in item.paths.iter().zip(&item.details).take(EXAMPLES) {
                match detail {
                    Some(detail) => out.line(format_args!("  {path}: {detail}")),
                    None => out.line(format_args!("  {path}")),
                }
            }
            if item.count > EXAMPLES {
                out.styled(&[(FAINT, &format_args!("  and {} more", item.count - EXAMPLES))]);
            }
            out.styled(&[(FAINT, &"  next: "), (COMMAND, &item.next)]);
            item.otherwise.iter().for_each(|it| out.styled(&[(FAINT, &"  or:   "), (COMMAND, it)]));
        }
        let are_clients_well = !super::clients::print(out, &clients);
        if are_clients_well && status.attention.is_empty() && status.upgrade.is_none() {
            out.line("Nothing needs attention.");
        }
        if let Some(upgrade) = &status.upgrade {
            out.line("");
            out.line("This vault has no history, so a renewal can undo a colleague's revocation.");
            out.line("It is still served, but nothing new can be signed until it is upgraded.");
            out.styled(&[(FAINT, &"  to upgrade: "), (COMMAND, upgrade)]);
        }
    });
    Ok(Outcome::Success)
}
