ziggurat_canon::words! {
    /// A shell that Ziggurat prints commands for.
    #[non_exhaustive]
    pub enum Shell { Posix = "sh", PowerShell = "powershell" }
}

impl Shell {
    /// The usual shell of this system.
    pub const NATIVE: Self = if cfg!(windows) { Self::PowerShell } else { Self::Posix };

    /// Writes a text as one word, in which the shell expands nothing.
    pub fn quote(self, word: &str) -> String {
        match self {
            // No path or argument can hold a NUL, which is all that quoting refuses.
            Self::Posix => {
                shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
            }
            Self::PowerShell => {
                // PowerShell also ends a string at a typographic quote.
                let times = |it| if matches!(it, '\'' | '\u{2018}'..='\u{201B}') { 2 } else { 1 };
                let doubled = word.chars().flat_map(|it| std::iter::repeat_n(it, times(it)));
                format!("'{}'", doubled.collect::<String>())
            }
        }
    }
}
