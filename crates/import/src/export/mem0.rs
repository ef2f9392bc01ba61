//! One row of a mem0 or OpenMemory export.

use serde::Deserialize;
use serde_json::Value;

use super::item::{Json, date, digest, is_set, label, scalar};
use crate::document::{Record, first_title, one_line, opening};
use crate::skip::SkipReason;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Row {
    id: Value,
    memory: Option<String>,
    content: Option<String>,
    state: Option<String>,
    deleted_at: Value,
    is_deleted: Value,
    created_at: Value,
    expiration_date: Value,
    user_id: Value,
    agent_id: Value,
    run_id: Value,
    categories: Value,
}

pub(super) fn record(json: &Json) -> Result<Record, SkipReason> {
    let row: Row = json.parse()?;
    if row.is_deleted() {
        return Err(SkipReason::DeletedMemory);
    }
    let texts = [&row.memory, &row.content].into_iter().flatten();
    let memory = texts
        .map(|text| text.trim())
        .find(|text| !text.is_empty())
        .ok_or(SkipReason::EmptyMemory)?;
    let details = row.details();
    let text =
        if details.is_empty() { format!("{memory}\n") } else { format!("{memory}\n\n{details}") };
    let id = scalar(&row.id).map_or_else(|| digest(&text), |id| label(&id));
    let title = first_title([opening(memory)]);
    Ok(Record { origin: format!("mem0 export, memory {id}"), name: title.clone(), title, text })
}

pub(super) fn has_more_pages(wrapper: &Json) -> bool {
    #[derive(Deserialize)]
    struct Page {
        next: Value,
    }
    wrapper.parse().is_ok_and(|page: Page| scalar(&page.next).is_some())
}

impl Row {
    fn is_deleted(&self) -> bool {
        self.state.as_deref().is_some_and(|state| state.eq_ignore_ascii_case("deleted"))
            || scalar(&self.deleted_at).is_some()
            || is_set(&self.is_deleted)
    }

    /// A memory such as "Prefers tea" means little without whose it is and from when.
    fn details(&self) -> String {
        let categories: Vec<_> =
            self.categories.as_array().into_iter().flatten().filter_map(scalar).collect();
        let details = [
            ("User", scalar(&self.user_id)),
            ("Agent", scalar(&self.agent_id)),
            ("Run", scalar(&self.run_id)),
            ("Categories", (!categories.is_empty()).then(|| categories.join(", "))),
            ("Created", date(&self.created_at)),
            ("Expires", date(&self.expiration_date)),
        ];
        details
            .into_iter()
            .filter_map(|(name, value)| Some(format!("- {name}: {}\n", one_line(&value?))))
            .collect()
    }
}
