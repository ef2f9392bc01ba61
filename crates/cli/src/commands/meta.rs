use std::io;

use crate::{
    failure::{Failure, Outcome, Result},
    terminal::Terminal,
};

#[derive(clap::Args)]
pub(crate) struct CompletionArgs {
    /// The shell
    shell: clap_complete::Shell,
}

pub(crate) fn completions(
    terminal: &Terminal,
    mut program: clap::Command,
    args: &CompletionArgs,
) -> Result {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut program, "ziggurat", &mut script);
    terminal.file(&String::from_utf8_lossy(&script));
    Ok(Outcome::Success)
}

/// One page, with every command's options.
pub(crate) fn man(terminal: &Terminal, program: clap::Command) -> Result {
    let mut command = program.disable_help_subcommand(true);
    command.build();
    let mut page = Vec::new();
    (clap_mangen::Man::new(command.clone())
        .render(&mut page)
        .and_then(|()| describe_commands(&command, &mut page)))
    .map_err(|error| Failure::new("output.failed", error, "use --help"))?;
    terminal.file(&String::from_utf8_lossy(&page));
    Ok(Outcome::Success)
}

fn describe_commands(parent: &clap::Command, page: &mut Vec<u8>) -> io::Result<()> {
    for command in parent.get_subcommands().filter(|command| !command.is_hide_set()) {
        let is_shared =
            |argument: &clap::Arg| argument.is_global_set() || argument.get_id() == "help";
        let own = command
            .clone()
            .mut_args(|argument| if is_shared(&argument) { argument.hide(true) } else { argument });
        let (man, mut sections) = (clap_mangen::Man::new(own), Vec::new());
        man.render_description_section(&mut sections)?;
        man.render_options_section(&mut sections)?;

        let heading =
            format!(".SH \"{}\"", command.get_bin_name().unwrap_or_default().to_uppercase());
        let sections = String::from_utf8_lossy(&sections);
        let lines = sections.lines().filter(|line| !line.starts_with(".SH"));
        page.extend(
            [&*heading]
                .into_iter()
                .chain(lines)
                .flat_map(|line| [line.as_bytes(), b"\n"])
                .flatten(),
        );
        describe_commands(command, page)?;
    }
    Ok(())
}
