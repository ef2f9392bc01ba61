//! The options that every command has.

use camino::Utf8PathBuf;
use ziggurat::{Builder, Sha256, Trust, Vault};

#[derive(clap::Args)]
#[command(next_help_heading = "Options of every command")]
pub(crate) struct Global {
    /// The vault [default: the nearest at or above the working folder]
    #[arg(long, global = true, env = "ZIGGURAT_ROOT", hide_env_values = true, value_name = "DIR")]
    pub(crate) root: Option<Utf8PathBuf>,
    /// Print results and errors as JSON
    #[arg(long, global = true)]
    pub(crate) json: bool,
    /// Accept only this trust policy and its signed successors; may be repeated
    #[arg(long, global = true, env = "ZIGGURAT_TRUST_PIN", hide_env_values = true)]
    #[arg(value_name = "HEX", value_delimiter = ',', value_parser = hash)]
    pub(crate) trust_pin: Vec<Sha256>,
    /// Refuse a vault that lacks the receipt with this hash; may be repeated
    #[arg(long, global = true, env = "ZIGGURAT_HISTORY_FLOOR", hide_env_values = true)]
    #[arg(value_name = "HASH", value_delimiter = ',', value_parser = hash)]
    pub(crate) history_floor: Vec<Sha256>,
}

impl Global {
    pub(crate) fn builder(&self) -> Builder {
        let pins = self.trust_pin.iter().copied();
        let trust = pins.fold(Trust::unpinned(), Trust::or_pinned_to);
        Vault::builder(self.history_floor.iter().copied().fold(trust, Trust::with_floor))
    }
}

pub(crate) fn hash(typed: &str) -> Result<Sha256, <Sha256 as std::str::FromStr>::Err> {
    typed.trim().to_ascii_lowercase().parse()
}

/// Parses one of a type's fixed words, and lists them in help and completions.
macro_rules! one_of {
    ($words:ty) => {
        clap::builder::TypedValueParser::try_map(
            clap::builder::PossibleValuesParser::new(
                <$words>::ALL.iter().map(|word| word.as_str()),
            ),
            |word| word.parse::<$words>(),
        )
    };
}
pub(crate) use one_of;
