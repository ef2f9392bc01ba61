//! The local model servers that this machine lets a vault use.
//!
//! Such a server hears prompts or private records, and no signature covers the file in which a
//! vault names one. So that file only suggests a server.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use ziggurat_canon::Version;
use ziggurat_cmdline::Step;
use ziggurat_vault::{Adapters, Stamp};

use crate::{Site, StateError, home, json_file};

const FILE: &str = "endpoints.json";

ziggurat_canon::words! {
    /// What a model server is used for: search by meaning, or drafting pages.
    pub enum Purpose { Embedding = "embedding", Drafting = "drafting" }
}

/// A model on a local server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Endpoint {
    /// Where the server listens.
    pub url: String,
    /// The model to ask for. It is accepted with the URL, as a server may relay some to a cloud.
    pub model: Option<String>,
}

/// Which server to use for one purpose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum EndpointChoice {
    /// Neither the vault nor this machine names one.
    None,
    /// This one, which this machine has accepted.
    Use(Endpoint),
    /// The vault suggests this one. Nothing may be sent to it.
    Unaccepted(Endpoint),
}

/// What this machine has accepted for one vault.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Endpoints {
    schema_version: Version<1>,
    /// Each is used for as long as the vault suggests it.
    suggested: BTreeMap<Purpose, Endpoint>,
    /// Each is used whatever the vault suggests.
    own: BTreeMap<Purpose, Endpoint>,
}

impl Purpose {
    /// What a server for this purpose gets to read.
    pub fn what_is_sent(self) -> &'static str {
        match self {
            Self::Embedding => "every prompt, query and page",
            Self::Drafting => "the records that a draft is made from",
        }
    }
}

impl Endpoint {
    /// The server that a vault's settings suggest.
    pub(crate) fn suggested(adapters: &Adapters, purpose: Purpose) -> Option<Self> {
        let (url, model) = match purpose {
            Purpose::Embedding => (&adapters.embedding_endpoint, &adapters.embedding_model),
            Purpose::Drafting => (&adapters.model_endpoint, &adapters.model_name),
        };
        Some(Self { url: url.clone()?, model: model.clone() })
    }

    /// The step that accepts exactly this server, whatever the vault suggests by then.
    pub fn step_to_accept(&self, purpose: Purpose) -> Step {
        let Self { url, model } = self.clone();
        Step::UseEndpoint { purpose: purpose.as_str(), url, model }
    }
}

impl Endpoints {
    /// Reads what this machine has accepted.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unusable, or the file is damaged.
    pub fn load(site: &Site) -> Result<Self, StateError> {
        Ok(json_file::read(site, &site.own_path(FILE)?)?.unwrap_or_else(Self::none))
    }

    /// Changes when [`load`](Self::load) would give something else.
    pub fn stamp(site: &Site) -> Option<Stamp> {
        let folder = site.own_path("").ok().and_then(|path| home::open(&path).ok()?);
        let file = folder.and_then(|folder| folder.metadata(FILE).ok());
        file.map_or(Some(Stamp::MISSING), |file| Stamp::of(&file))
    }

    /// The server to use in a vault with these settings.
    pub fn choose(&self, adapters: &Adapters, purpose: Purpose) -> EndpointChoice {
        match (self.own.get(&purpose), Endpoint::suggested(adapters, purpose)) {
            (Some(own), _) => EndpointChoice::Use(own.clone()),
            (None, None) => EndpointChoice::None,
            (None, Some(it)) if self.suggested.get(&purpose) == Some(&it) => {
                EndpointChoice::Use(it)
            }
            (None, Some(it)) => EndpointChoice::Unaccepted(it),
        }
    }

    /// Uses this server from now on or, given none, forgets the one that was accepted.
    ///
    /// # Errors
    ///
    /// Fails if the state folder is unusable, or the file is damaged.
    pub fn set(
        site: &Site,
        adapters: &Adapters,
        purpose: Purpose,
        endpoint: Option<Endpoint>,
    ) -> Result<(), StateError> {
        let mut all = Self::load(site)?;
        all.own.remove(&purpose);
        all.suggested.remove(&purpose);
        let is_suggested = endpoint == Endpoint::suggested(adapters, purpose);
        let kind = if is_suggested { &mut all.suggested } else { &mut all.own };
        kind.extend(endpoint.map(|it| (purpose, it)));
        json_file::write(site, &site.own_path(FILE)?, &all)
    }

    /// For the first use of a vault, which takes its keys and its servers as they are.
    pub(crate) fn accept_suggested(site: &Site) -> Result<(), StateError> {
        let adapters = site.vault().config().map(|it| it.adapters).unwrap_or_default();
        let known = Self::load(site)?;
        Purpose::ALL.iter().try_for_each(|&purpose| match known.choose(&adapters, purpose) {
            EndpointChoice::Unaccepted(it) => Self::set(site, &adapters, purpose, Some(it)),
            _ => Ok(()),
        })
    }

    fn none() -> Self {
        Self { schema_version: Version, suggested: BTreeMap::new(), own: BTreeMap::new() }
    }
}
