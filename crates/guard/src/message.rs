//! What a person is told when their client holds or would load a file that is not signed.

use ziggurat_canon::text::first_chars;
use ziggurat_cmdline::{CommandLine, Step};

use crate::{FileStanding, FileVerdict, Report};

const MOST_FILES: usize = 8;
const LONGEST_NAME: usize = 200;

pub(crate) fn unsigned(report: &Report, commands: &CommandLine) -> Vec<String> {
    let unsigned: Vec<_> = report.unsigned().collect();
    let mut lines = vec!["these instruction files are not signed.".to_owned()];
    lines.extend(unsigned.iter().take(MOST_FILES).map(|verdict| describe(verdict)));
    if unsigned.len() > MOST_FILES {
        lines.push(format!("  and {} more", unsigned.len() - MOST_FILES));
    }
    if let Some(file) = unsigned.iter().find_map(|verdict| verdict.file.as_ref()) {
        let folder = || file.listed_from().display().to_string();
        for (purpose, step) in [
            ("See what changed", Step::CompareFiles { folder: folder() }),
            ("Ask a reviewer to sign", Step::SubmitFiles { folder: folder() }),
            ("Sign, if you are one", Step::SignFiles { folder: folder() }),
        ] {
            lines.push(format!("{purpose}: {}", commands.render(&step)));
        }
    }
    if unsigned.iter().any(|verdict| verdict.file.is_none()) {
        lines.push(
            "The client keeps what it has loaded, so quit it and start a new conversation. \
             A resumed or forked one may still hold the text."
                .into(),
        );
    }
    lines
}

fn describe(FileVerdict { path, status, detail, file, .. }: &FileVerdict) -> String {
    let remark = match (file, detail, status) {
        (None, ..) => ", as this conversation loaded it".into(),
        (_, Some(problem), _) => format!(": {problem}"),
        (.., FileStanding::Revoked) => ": change or remove it".into(),
        _ => String::new(),
    };
    format!("  {status}: {}{remark}", first_chars(path, LONGEST_NAME))
}
