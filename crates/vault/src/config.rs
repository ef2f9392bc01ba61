use std::num::NonZeroUsize;

use serde::{Deserialize, de::DeserializeOwned};
use ziggurat_canon::{
    Limit, ParseError, Pii, Sensitivity, Sha256, text,
    yaml::{self, Number, SchemaVersion},
};
use ziggurat_cmdline::{Advice, Diagnostic, Step};
use ziggurat_receipt::{Policy, PolicyError};

use crate::{Cause, FileError, VaultReader, layout};

const DEFAULT_QUEUE_LIMIT: usize = 20;
const DOMAIN: &str = "config/domain.yaml";
const PRIVACY: &str = "config/privacy.yaml";

/// Everything under `config/` but the trust policy. None of it is an admission rule.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Config {
    /// The size of one page of the review queue.
    pub review_queue_limit: usize,
    /// The vocabulary of page types.
    pub page_types: Vec<String>,
    /// The local model servers.
    pub adapters: Adapters,
}

/// The contents of `config/adapters.yaml`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Adapters {
    /// The chat-completions URL that `refine` asks.
    pub model_endpoint: Option<String>,
    /// The model to name there.
    pub model_name: Option<String>,
    /// The embeddings URL that turns on search by meaning.
    pub embedding_endpoint: Option<String>,
    /// The model to name there.
    pub embedding_model: Option<String>,
}

/// Why the configuration cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message states its case")]
pub enum ConfigError {
    #[error(transparent)]
    File(#[from] FileError),
    #[error("{path}: {source}")]
    Invalid { path: &'static str, source: ParseError },
    #[error("{path}: {0}", path = layout::TRUST)]
    Policy(#[from] PolicyError),
    #[error("{path} is not the pinned trust policy, and no signed change leads to it", path = layout::TRUST)]
    PinMismatch,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct General {
    #[serde(rename = "schema_version")]
    _schema_version: SchemaVersion,
    lifecycle: Option<Lifecycle>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Lifecycle {
    review_queue_limit: Number<NonZeroUsize>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct DomainFile {
    domain: Domain,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Domain {
    page_types: Vec<String>,
    #[serde(rename = "tags")]
    _tags: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PrivacyFile {
    privacy: Privacy,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Privacy {
    default_sensitivity: Sensitivity,
    default_pii: Pii,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct AdaptersFile {
    adapters: Option<Adapters>,
}

impl VaultReader {
    /// Reads the configuration. A file that is missing gives its defaults.
    ///
    /// # Errors
    ///
    /// Fails if a file cannot be read or parsed.
    pub fn config(&self) -> Result<Config, ConfigError> {
        Config::read(&|path| self.config_file(path))
    }

    /// Reads the trust policy.
    ///
    /// # Errors
    ///
    /// Fails if it does not parse, or if there are `pins` and its fingerprint is none of them.
    pub fn policy(&self, pins: &[Sha256]) -> Result<Policy, ConfigError> {
        let policy = Policy::parse(&self.config_file(layout::TRUST)?)?;
        let pinned = pins.is_empty() || pins.contains(&policy.fingerprint());
        if pinned { Ok(policy) } else { Err(ConfigError::PinMismatch) }
    }

    fn config_file(&self, path: &str) -> Result<Vec<u8>, FileError> {
        let parsed = path.parse().map_err(|_| FileError::new(path, Cause::BadName))?;
        Ok(self.read(&parsed, Limit::CONFIG)?.bytes)
    }
}

impl ConfigError {
    /// The line with the problem, if it is on one.
    pub fn line(&self) -> Option<usize> {
        match self {
            Self::Invalid { source, .. } | Self::Policy(PolicyError::Parse(source)) => {
                source.line()
            }
            _ => None,
        }
    }

    /// The file with the problem.
    pub fn path(&self) -> &str {
        match self {
            Self::File(error) => &error.path,
            Self::Invalid { path, .. } => path,
            Self::Policy(_) | Self::PinMismatch => layout::TRUST,
        }
    }
}

impl Diagnostic for ConfigError {
    fn advice(&self) -> Advice {
        match self {
            Self::File(error) if error.is_missing() => {
                Advice::new("config.unreadable", "restore it, or create it anew").then(Step::Init)
            }
            Self::File(error) => Advice::new("config.unreadable", error.advice().hint),
            Self::Invalid { .. } => {
                Advice::new("config.invalid", "fix the file, or delete it and create it anew")
                    .then(Step::Init)
            }
            Self::Policy(error) => error.advice(),
            Self::PinMismatch => {
                let hint = "if the vault is shared by hand, pull it; otherwise see what changed";
                Advice::new("trust.pin-mismatch", hint).then(Step::ShowPolicy)
            }
        }
    }
}

/// Gives the bytes of the file at a path.
type Files<'a> = &'a dyn Fn(&str) -> Result<Vec<u8>, FileError>;

fn section<T: DeserializeOwned>(
    files: Files<'_>,
    path: &'static str,
) -> Result<Option<T>, ConfigError> {
    match files(path) {
        Err(error) if error.is_missing() => Ok(None),
        bytes => (text::decode(&bytes?).and_then(|text| yaml::parse(&text, Limit::CONFIG)))
            .map_err(|source| ConfigError::Invalid { path, source }),
    }
}

impl Config {
    /// The files that it is read from.
    pub const FILES: [&str; 4] = [layout::ADAPTERS, DOMAIN, PRIVACY, layout::MARKER];

    /// Whether these bytes would do as the file at `path`.
    pub fn accepts(path: &str, bytes: &[u8]) -> bool {
        let missing = || FileError::new(path, Cause::Missing);
        Self::read(&|asked| (asked == path).then(|| bytes.into()).ok_or_else(missing)).is_ok()
    }

    fn read(files: Files<'_>) -> Result<Self, ConfigError> {
        if let Some(PrivacyFile { privacy }) = section(files, PRIVACY)?
            && (privacy.default_sensitivity, privacy.default_pii)
                != (Sensitivity::Restricted, Pii::Unknown)
        {
            let rule =
                "the defaults must stay `restricted` and `unknown`; label each capture instead";
            return Err(ConfigError::Invalid { path: PRIVACY, source: ParseError::schema(rule) });
        }
        let lifecycle = section::<General>(files, layout::MARKER)?.and_then(|file| file.lifecycle);
        let domain = section::<DomainFile>(files, DOMAIN)?.map(|file| file.domain);
        let adapters = section::<AdaptersFile>(files, layout::ADAPTERS)?;
        Ok(Self {
            review_queue_limit: lifecycle
                .map_or(DEFAULT_QUEUE_LIMIT, |it| it.review_queue_limit.0.get()),
            page_types: domain.unwrap_or_default().page_types,
            adapters: adapters.and_then(|file| file.adapters).unwrap_or_default(),
        })
    }

    /// The type that a page made from a note gets.
    pub fn default_page_type(&self) -> String {
        self.page_types.first().cloned().unwrap_or("concept".into())
    }
}
