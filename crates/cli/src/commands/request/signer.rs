//! Which key will sign, and where the person's own tool finds it. Only public halves are read.

use camino::{Utf8Path, Utf8PathBuf};
use ziggurat_canon::{Limit, Shell, hidden};
use ziggurat_receipt::{KeyForm, Policy, PublicKey, TrustedKey, v2::Receipt};
use ziggurat_request::{SigningLine, SigningTool, choose_key};

use super::Args;
use crate::{
    context::Context,
    failure::{Failure, Result},
    host,
};

pub(super) struct Signer<'p> {
    pub(super) key: &'p TrustedKey,
    tool: SigningTool,
}

impl<'p> Signer<'p> {
    pub(super) fn choose(
        context: &Context,
        args: &Args,
        policy: &'p Policy,
        reviewer: Option<&str>,
    ) -> Result<Self> {
        let is_file = |typed: &&String| {
            policy.keys().iter().all(|key| key.key_id != **typed) && Utf8Path::new(typed).is_file()
        };
        let typed_file = args.key.as_ref().filter(is_file);
        let key_id = args.key.as_ref().filter(|_| typed_file.is_none());
        let file = typed_file
            .map(Utf8Path::new)
            .or(args.key_file.as_deref())
            .map(host::resolve)
            .transpose()?;
        if file.as_ref().is_some_and(|file| file.starts_with(context.root.path())) {
            let message =
                "the key lies inside the vault, where any agent with file tools can read it";
            return Err(Failure::new(
                "request.key-in-vault",
                message,
                "make a new key elsewhere, and retire this one",
            ));
        }

        let public = file.as_deref().and_then(public_half);
        let fits = |key: &TrustedKey| {
            key_id.is_none_or(|id| key.key_id == *id)
                && public.as_ref().is_none_or(|it| it.bytes() == key.public_key.bytes())
        };
        let key = choose_key(policy, reviewer.unwrap_or_default(), fits, context.now)?;
        let tool = match (public.as_ref().unwrap_or(&key.public_key).form(), file) {
            (KeyForm::Pem, file) => SigningTool::Openssl(file),
            (_, file) => (file.or_else(|| in_ssh_folder(&key.public_key))).map_or_else(
                || SigningTool::SshAgent(key.public_key.to_openssh() + "\n"),
                SigningTool::SshKeygen,
            ),
        };
        Ok(Self { key, tool })
    }

    /// Saves the receipt, and returns its path with the line that signs it.
    pub(super) fn line(
        &self,
        context: &Context,
        args: &Args,
        receipt: &Receipt,
        drafts: Vec<Utf8PathBuf>,
    ) -> Result<(Utf8PathBuf, String)> {
        // The build must use this memory and this pin, even if they were set for this command alone.
        let folders = host::folders()?
            .into_iter()
            .filter(|(name, _)| args.shell == Shell::Posix && host::variable(name).is_some());
        let mut build: Vec<String> =
            folders.map(|(name, folder)| format!("{name}={folder}")).collect();
        if !build.is_empty() {
            build.insert(0, "env".into());
        }
        build.extend([
            host::program()?.into(),
            "build".into(),
            "--root".into(),
            context.root.path().to_string(),
        ]);
        build.extend(
            context.site.pins().iter().flat_map(|pin| ["--trust-pin".into(), pin.to_string()]),
        );

        let (file, line) =
            SigningLine { shell: args.shell, tool: self.tool.clone(), drafts, build }
                .save(&context.site, receipt)?;
        if !context.terminal.json && hidden::reveal(&line).replace('\n', "") != line {
            let message = "a path in the line has a line break or an invisible character, so it cannot be shown";
            return Err(Failure::new(
                "request.unprintable",
                message,
                "rename that folder, or take `command` from --json",
            ));
        }
        Ok((file, line))
    }
}

fn public_half(file: &Utf8Path) -> Option<PublicKey> {
    let beside = [format!("{file}.pub").into(), file.with_extension("pub.pem")];
    let names = if file.extension() == Some("pub") { &[file.into()][..] } else { &beside };
    let read = |name: &Utf8PathBuf| {
        PublicKey::parse(&host::read_text(name, Limit::KEY_MATERIAL).ok()?).ok()
    };
    names.iter().find_map(read)
}

fn in_ssh_folder(key: &PublicKey) -> Option<Utf8PathBuf> {
    let files = host::files_in(&host::ssh_folder()?)
        .ok()?
        .into_iter()
        .filter(|file| file.extension() == Some("pub"));
    let mut matching = files.filter(|file| public_half(file).is_some_and(|public| public == *key));
    matching.next().map(|public| public.with_extension("")).filter(|private| private.is_file())
}
