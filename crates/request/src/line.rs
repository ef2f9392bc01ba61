use camino::{Utf8Path, Utf8PathBuf};
use uuid::Uuid;
use ziggurat_canon::{Shell, json, slug};
use ziggurat_receipt::{NAMESPACE, v2::Receipt};
use ziggurat_state::{Site, StateError};
use ziggurat_vault::layout;

use crate::RequestError;

/// More drafts than this go into a list, as a terminal takes only so long a line.
const MAX_NAMED_DRAFTS: usize = 8;
/// Where the line looks for an OpenSSL key whose file Ziggurat was not told.
const KEY_VARIABLE: &str = "ZIGGURAT_KEY_FILE";

/// The person's own program, and where it finds their key. Ziggurat runs neither.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum SigningTool {
    /// `ssh-keygen`, with this key file.
    SshKeygen(Utf8PathBuf),
    /// `ssh-keygen`, with the agent that holds the private half of this public key.
    SshAgent(String),
    /// `openssl`, with this key file, or else the one that `ZIGGURAT_KEY_FILE` names.
    Openssl(Option<Utf8PathBuf>),
}

/// The line that signs a receipt, moves it and its drafts into the vault, and builds.
#[derive(Clone, Debug)]
pub struct SigningLine {
    /// The shell to quote for.
    pub shell: Shell,
    /// What signs.
    pub tool: SigningTool,
    /// Files to move into `knowledge/`.
    pub drafts: Vec<Utf8PathBuf>,
    /// The program and arguments that build this vault.
    pub build: Vec<String>,
}

impl SigningLine {
    /// Saves the receipt outside the vault under a fresh name. Returns its path, and the line.
    pub fn save(
        &self,
        site: &Site,
        receipt: &Receipt,
    ) -> Result<(Utf8PathBuf, String), RequestError> {
        // The shell follows links, which would carry the files out of the vault.
        site.vault().list(layout::DECISIONS)?;
        if !self.drafts.is_empty() {
            site.vault().list(layout::KNOWLEDGE)?;
        }
        // ssh-keygen keeps an old `.sig` that is in its way, so no name is ever used twice.
        let (date, reviewer) = (receipt.decided_at.date(), slug(&receipt.reviewer_id));
        let stem = format!("{date}-{reviewer}-{:.12}", Uuid::new_v4().simple().to_string());
        let file = site.keep_request(&format!("{stem}.json"), json::pretty(receipt).as_bytes())?;
        let signature = Utf8PathBuf::from(format!("{file}.sig"));
        let mut aids = Vec::new();
        let mut keep_aid = |ending: &str, text: &str| -> Result<String, StateError> {
            aids.push(site.keep_request(&format!("{stem}.{ending}"), text.as_bytes())?);
            Ok(self.words(aids.last(), ""))
        };

        let (quoted, ssh) = (self.quote(&file), format!("ssh-keygen -Y sign -n {NAMESPACE} -f"));
        let mut steps = vec![match &self.tool {
            SigningTool::SshKeygen(key) => format!("{ssh} {} {quoted}", self.quote(key)),
            SigningTool::SshAgent(public) => format!("{ssh} {} {quoted}", keep_aid("pub", public)?),
            SigningTool::Openssl(key) => {
                let key = key.as_ref().map_or_else(|| self.key_variable(), |key| self.quote(key));
                format!(
                    "openssl pkeyutl -sign -rawin -inkey {key} -in {quoted} -out {}",
                    self.quote(&signature)
                )
            }
        }];

        let [knowledge, decisions] =
            [layout::KNOWLEDGE, layout::DECISIONS].map(|it| site.vault().path().join(it));
        // Git drops empty folders.
        let absent = [(layout::KNOWLEDGE, &knowledge), (layout::DECISIONS, &decisions)].into_iter();
        steps.extend(
            absent
                .filter(|(it, _)| site.vault().modified(it).is_none())
                .map(|(_, it)| self.make_folder(it)),
        );
        if self.shell == Shell::Posix && self.drafts.len() > MAX_NAMED_DRAFTS {
            let list = keep_aid(
                "drafts",
                &self.drafts.iter().map(|it| format!("{it}\0")).collect::<String>(),
            )?;
            steps.push(format!(
                "xargs -0 sh -c 'mv -f \"$@\" \"$0\"' {} < {list}",
                self.quote(&knowledge.join(""))
            ));
        } else if !self.drafts.is_empty() {
            steps.push(self.move_into(&self.drafts, &knowledge));
        }
        steps.push(self.move_into(&[signature, file.clone()], &decisions));
        steps.extend((!aids.is_empty()).then(|| self.remove(&aids)));

        let build =
            self.build.iter().map(|word| self.shell.quote(word)).collect::<Vec<_>>().join(" ");
        steps.push(if self.shell == Shell::Posix { build } else { format!("& {build}") });
        Ok((file, steps.join(" && ")))
    }

    fn key_variable(&self) -> String {
        match self.shell {
            Shell::Posix => format!("\"${{{KEY_VARIABLE}:?set it to your private key}}\""),
            _ => format!("$env:{KEY_VARIABLE}"),
        }
    }

    fn make_folder(&self, folder: &Utf8Path) -> String {
        match self.shell {
            Shell::Posix => format!("mkdir -p {}", self.quote(folder)),
            _ => format!("New-Item -Force -ItemType Directory {}", self.quote(folder)),
        }
    }

    fn move_into(&self, files: &[Utf8PathBuf], folder: &Utf8Path) -> String {
        let folder = self.quote(&folder.join(""));
        match self.shell {
            Shell::Posix => format!("mv -f {} {folder}", self.words(files, " ")),
            _ => format!(
                "Move-Item -Force -LiteralPath {} -Destination {folder}",
                self.words(files, ",")
            ),
        }
    }

    fn remove(&self, files: &[Utf8PathBuf]) -> String {
        match self.shell {
            Shell::Posix => format!("rm -f {}", self.words(files, " ")),
            _ => format!("Remove-Item -LiteralPath {}", self.words(files, ",")),
        }
    }

    fn words<'a>(&self, paths: impl IntoIterator<Item = &'a Utf8PathBuf>, between: &str) -> String {
        paths.into_iter().map(|path| self.quote(path)).collect::<Vec<_>>().join(between)
    }

    fn quote(&self, path: &Utf8Path) -> String {
        self.shell.quote(path.as_str())
    }
}
