use serde_json::json;
use ziggurat::{
    Vault,
    recall::{Conversation, Notice, Recall, Request, Workplace, projects_of},
    sync::Occasion,
};

use super::team::sync_soon;
use crate::{
    context::Context,
    failure::{Outcome, Result},
    options::Global,
    terminal::Terminal,
};

#[derive(clap::Args)]
pub(crate) struct Args {
    /// What the person said [default: what a conversation starts with]
    prompt: Vec<String>,
    /// Give this project's pages beside the shared ones [default: the project of this folder]
    #[arg(long, env = "ZIGGURAT_PROJECT", hide_env_values = true, value_name = "NAME")]
    project: Option<String>,
    /// The most characters [default: 6,000, or 1,800 with a prompt]
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
}

pub(crate) fn run(global: &Global, terminal: &Terminal, args: Args) -> Result {
    let vault = Context::find(global, terminal)?.vault;
    sync_soon(&vault, Occasion::Start);
    let project = args.project.filter(|name| !name.is_empty());
    let folder_projects = projects_of(".".as_ref());
    let prompt = (!args.prompt.is_empty()).then(|| args.prompt.join(" "));
    let mut request = Request::default();
    (request.prompt, request.project) = (prompt.as_deref(), project.as_deref());
    (request.folder_projects, request.budget) = (&folder_projects, args.budget);
    let workplace = Workplace::around(".".as_ref());
    request.workplace = workplace.as_ref();

    match vault.recall(&request, &mut Conversation::default()) {
        Ok(recall) => print(terminal, &vault, &recall),
        Err(error) => {
            // A script passes this on, so that the agent does not take silence for "nothing known".
            print(terminal, &vault, &Recall::of_notice(Notice::Unavailable { code: error.code() }));
            return Err(error.into());
        }
    }
    Ok(Outcome::Success)
}

fn print(terminal: &Terminal, vault: &Vault, recall: &Recall) {
    let Recall { text, pages, omitted, .. } = recall;
    let notices: Vec<_> =
        recall.notices.iter().map(|notice| notice.describe(&vault.command_line())).collect();
    let result = json!({"text": text, "pages": pages, "omitted": omitted, "notices": notices});
    terminal.result(&result, |_| terminal.file(text));
    notices.iter().for_each(|notice| terminal.warn(notice));
}
