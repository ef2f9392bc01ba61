//! The commands of a signing line, in each shell.

use camino::Utf8Path;
use ziggurat_cmdline::Shell;
use ziggurat_receipt::NAMESPACE;

/// Writes commands for one shell.
#[derive(Clone, Copy)]
pub(crate) struct Writer(pub(crate) Shell);

impl Writer {
    /// Signs with a private key file, and keeps `ssh-keygen` away from the SSH agent. A desktop's
    /// agent would unlock the key and keep it unlocked, for any process to sign with.
    pub(crate) fn sign_with_file(self, key: &Utf8Path, receipt: &Utf8Path) -> String {
        let sign = self.ssh_keygen("-f", key, receipt);
        match self.0 {
            Shell::Posix => format!("env SSH_AUTH_SOCK= {sign}"),
            _ => format!(
                "& {{ $agent = $env:SSH_AUTH_SOCK; try {{ $env:SSH_AUTH_SOCK = 'none'; {sign}; \
                 if ($LASTEXITCODE) {{ throw 'not signed' }} }} \
                 finally {{ $env:SSH_AUTH_SOCK = $agent }} }}"
            ),
        }
    }

    /// Signs through the SSH agent. Without `-U`, a key that the agent lacks is reported as a
    /// damaged private key.
    pub(crate) fn sign_with_agent(self, public_key: &Utf8Path, receipt: &Utf8Path) -> String {
        self.ssh_keygen("-U -f", public_key, receipt)
    }

    /// `key` is already a word of the shell.
    pub(crate) fn sign_with_openssl(self, key: &str, receipt: &Utf8Path) -> String {
        let signature = self.0.quote(&format!("{receipt}.sig"));
        let receipt = self.quote(receipt);
        format!("openssl pkeyutl -sign -rawin -inkey {key} -in {receipt} -out {signature}")
    }

    pub(crate) fn make_folders(self, folders: &[&Utf8Path]) -> String {
        match self.0 {
            Shell::Posix => format!("mkdir -p {}", self.words(folders)),
            _ => format!("New-Item -Force -ItemType Directory -Path {}", self.words(folders)),
        }
    }

    /// `to` is a folder that ends in a separator.
    pub(crate) fn move_files(self, files: &[&Utf8Path], to: &Utf8Path) -> String {
        let (files, to) = (self.words(files), self.quote(to));
        match self.0 {
            Shell::Posix => format!("mv -f {files} {to}"),
            _ => format!("Move-Item -Force -LiteralPath {files} -Destination {to}"),
        }
    }

    /// Moves the files in `list`, where a NUL ends each name.
    pub(crate) fn move_listed(self, list: &Utf8Path, to: &Utf8Path) -> String {
        let to = self.quote(to);
        match self.0 {
            Shell::Posix => {
                format!("xargs -0 sh -c 'mv -f \"$@\" \"$0\"' {to} < {}", self.quote(list))
            }
            _ => format!("Move-Item -Force -LiteralPath {} -Destination {to}", self.listed(list)),
        }
    }

    /// Lets others read all that is in a folder, as far as the umask does, as Git would at a
    /// checkout. Only a POSIX shell is asked to.
    pub(crate) fn publish(self, folder: &Utf8Path) -> Option<String> {
        (self.0 == Shell::Posix).then(|| format!("chmod -R +r {}", self.quote(folder)))
    }

    /// Copies all that is in the folder `from`.
    pub(crate) fn copy_contents(self, from: &Utf8Path, to: &Utf8Path) -> String {
        let to = self.quote(to);
        match self.0 {
            Shell::Posix => format!("cp -R {} {to}", self.quote(&from.join("."))),
            _ => format!(
                "Get-ChildItem -Force -LiteralPath {} | Copy-Item -Recurse -Force -Destination {to}",
                self.quote(from)
            ),
        }
    }

    /// Removes those of the files that are there.
    pub(crate) fn remove_files(self, files: &[&Utf8Path]) -> String {
        match self.0 {
            Shell::Posix => format!("rm -f {}", self.words(files)),
            _ => remove_items(&self.words(files), ""),
        }
    }

    /// The same for the files in `list`, where a NUL ends each name.
    pub(crate) fn remove_listed(self, list: &Utf8Path) -> String {
        match self.0 {
            Shell::Posix => format!("xargs -0 rm -f < {}", self.quote(list)),
            _ => remove_items(&self.listed(list), ""),
        }
    }

    /// The same for folders, with all that they hold.
    pub(crate) fn remove_folders(self, folders: &[&Utf8Path]) -> String {
        match self.0 {
            Shell::Posix => format!("rm -rf {}", self.words(folders)),
            _ => remove_items(&self.words(folders), " -Recurse"),
        }
    }

    pub(crate) fn quote(self, path: &Utf8Path) -> String {
        self.0.quote(path.as_str())
    }

    fn ssh_keygen(self, key_flags: &str, key: &Utf8Path, receipt: &Utf8Path) -> String {
        let (key, receipt) = (self.quote(key), self.quote(receipt));
        format!("ssh-keygen -Y sign -n {NAMESPACE} {key_flags} {key} {receipt}")
    }

    /// PowerShell's expression for the names in a list.
    fn listed(self, list: &Utf8Path) -> String {
        format!("((Get-Content -Raw -LiteralPath {}) -split \"`0\" -ne '')", self.quote(list))
    }

    fn words(self, paths: &[&Utf8Path]) -> String {
        let between = if self.0 == Shell::Posix { " " } else { "," };
        paths.iter().map(|path| self.quote(path)).collect::<Vec<_>>().join(between)
    }
}

/// PowerShell takes a missing file for an error, so those are left out first.
fn remove_items(paths: &str, flags: &str) -> String {
    format!(
        "{paths} | Where-Object {{ Test-Path -LiteralPath $_ }} | \
         ForEach-Object {{ Remove-Item -Force{flags} -LiteralPath $_ }}"
    )
}
