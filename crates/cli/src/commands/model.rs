use camino::{Utf8Path, Utf8PathBuf};
use serde_json::json;
use ziggurat::{
    Shell, Step, files,
    model::{DOWNLOADS, MODEL_VARIABLE, NAME},
};

use crate::{
    failure::{Outcome, Result},
    options::Global,
    terminal::Terminal,
};

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Add all-MiniLM-L6-v2 from a folder, or print the line that downloads and adds it
    Add {
        /// A folder with tokenizer.json and onnx/model_quantized.onnx, as on the model hub
        #[arg(value_name = "DIR")]
        folder: Option<Utf8PathBuf>,
    },
    /// Say which model this machine uses, and check its files
    Show,
    /// Remove the model that was added, so that search goes by words
    Remove,
}

pub(crate) fn run(global: &Global, terminal: &Terminal, command: &Command) -> Result {
    let folders = &global.builder().folders()?;
    match command {
        Command::Add { folder: None } => {
            let line = download_line(&folders.model_store().download_folder())?;
            terminal
                .note(format_args!("this line downloads {NAME} (24 MB), checks it and adds it:"));
            terminal.result(&json!({"model": NAME, "command": line}), |out| out.line(&line));
        }
        Command::Add { folder: Some(source) } => {
            let folder = folders.model_store().add(source)?;
            terminal.result(&json!({"model": NAME, "path": folder}), |out| {
                out.line(format_args!("Added {NAME} to {folder}."));
            });
            if std::env::var_os(MODEL_VARIABLE).is_some_and(|value| !value.is_empty()) {
                terminal.warn(format_args!("search uses the folder in {MODEL_VARIABLE} instead"));
            }
            terminal.suggest(&Step::Build);
        }
        Command::Show => {
            let folder = folders.model_store().in_use()?;
            let result = json!({"model": folder.as_ref().map(|_| NAME), "path": folder});
            terminal.result(&result, |out| match &folder {
                Some(folder) => out.line(format_args!("Search uses {NAME} from {folder}.")),
                None => out.line("This machine has no embedded model."),
            });
            if folder.is_none() {
                terminal.suggest(&Step::AddModel);
            }
        }
        Command::Remove => {
            let removed = folders.model_store().remove()?;
            terminal.result(&json!({"removed": removed}), |out| {
                out.line(if removed { "Removed the model." } else { "No model was added." });
            });
        }
    }
    Ok(Outcome::Success)
}

/// Ziggurat itself reaches no further than loopback, so `curl` does the download.
fn download_line(folder: &Utf8Path) -> Result<String> {
    let quote = |word: &str| Shell::NATIVE.quote(word);
    let files: String = (DOWNLOADS.iter())
        .map(|file| {
            format!(" -o {} {}", quote(folder.join(file.path).as_str()), quote(&file.url()))
        })
        .collect();
    let add = format!(
        "{} model add {}",
        quote(files::current_program()?.as_str()),
        quote(folder.as_str())
    );
    Ok(match Shell::NATIVE {
        Shell::Posix => format!("curl -fL --fail-early --create-dirs{files} && {add}"),
        _ => format!("curl.exe -fL --fail-early --create-dirs{files}; if ($?) {{ & {add} }}"),
    })
}
