//! The model servers that a vault suggests, and that nothing is sent to.

use ziggurat_state::{Endpoint, EndpointChoice, Endpoints, Purpose, Site, StateError};
use ziggurat_vault::layout;

use super::{Item, Topic};

pub(super) fn unaccepted(site: &Site) -> Result<Vec<(Purpose, Endpoint)>, StateError> {
    let adapters = site.vault().config().map(|config| config.adapters).unwrap_or_default();
    let accepted = Endpoints::load(site)?;
    let unaccepted = |&purpose: &Purpose| match accepted.choose(&adapters, purpose) {
        EndpointChoice::Unaccepted(endpoint) => Some((purpose, endpoint)),
        _ => None,
    };
    Ok(Purpose::ALL.iter().filter_map(unaccepted).collect())
}

pub(super) fn item((purpose, endpoint): &(Purpose, Endpoint)) -> Item {
    let detail = format!("{} would be sent {}", endpoint.url, purpose.what_is_sent());
    Item {
        topic: Topic::Endpoint,
        path: layout::ADAPTERS.into(),
        detail: Some(detail),
        step: Some(endpoint.step_to_accept(*purpose)),
    }
}
