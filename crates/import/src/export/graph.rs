//! The MCP memory server's graph: one record for each entity, with its relations.

use std::collections::{HashMap, HashSet};

use serde::Deserialize;

use super::item::{Json, label};
use crate::document::{Record, first_title};
use crate::limits::GRAPH_LIMIT;
use crate::skip::SkipReason;

#[derive(Deserialize)]
#[serde(untagged, rename_all_fields = "camelCase")]
enum Line {
    Relation { from: String, to: String, relation_type: String },
    Entity { name: String, entity_type: Option<String>, observations: Option<Vec<String>> },
}

#[derive(Default)]
struct Entity {
    name: String,
    kind: Option<String>,
    observations: Vec<String>,
    relations: Vec<String>,
}

#[derive(Default)]
pub(super) struct Graph {
    entities: Vec<Entity>,
    places: HashMap<String, usize>,
    /// From, type and to. They wait for the end, since one may come before its entities.
    relations: Vec<[String; 3]>,
    size: u64,
}

impl Graph {
    pub(super) fn is_full(&self) -> bool {
        self.size > GRAPH_LIMIT
    }

    pub(super) fn add(&mut self, json: &Json) -> Result<(), SkipReason> {
        self.size += json.text.len() as u64;
        if self.is_full() {
            return Err(SkipReason::GraphTooLarge);
        }
        match json.parse()? {
            Line::Relation { from, to, relation_type } => {
                self.relations.push([from, relation_type, to])
            }
            // Joined files may name an entity twice.
            Line::Entity { name, entity_type, observations } => {
                let place = *self.places.entry(name.clone()).or_insert_with(|| {
                    self.entities.push(Entity { name, ..Entity::default() });
                    self.entities.len() - 1
                });
                let entity = &mut self.entities[place];
                entity.kind = entity.kind.take().or(entity_type);
                entity.observations.extend(observations.unwrap_or_default());
            }
        }
        Ok(())
    }

    pub(super) fn records(mut self) -> impl Iterator<Item = Result<Record, SkipReason>> {
        let mut dangling = Vec::new();
        for [from, kind, to] in &self.relations {
            let ends = [from, to].map(|name| self.places.get(name));
            if ends == [None, None] {
                dangling.push(SkipReason::DanglingRelation);
            }
            for &place in ends.into_iter().flatten() {
                self.entities[place].relations.push(format!("{from} {kind} {to}"));
            }
        }
        let records = self.entities.into_iter().map(|entity| Ok(entity.into_record()));
        records.chain(dangling.into_iter().map(Err))
    }
}

impl Entity {
    fn into_record(self) -> Record {
        let title = first_title([self.name.as_str()]);
        let mut text = format!("# {title}\n");
        if let Some(kind) = self.kind.filter(|kind| !kind.trim().is_empty()) {
            text.extend(["\nType: ", kind.trim(), "\n"]);
        }
        for (heading, facts) in [("Observations", self.observations), ("Relations", self.relations)]
        {
            let mut seen = HashSet::new();
            let facts = facts
                .iter()
                .map(|fact| fact.trim())
                .filter(|fact| !fact.is_empty() && seen.insert(*fact));
            let list: String =
                facts.map(|fact| format!("- {}\n", fact.replace('\n', "\n  "))).collect();
            if !list.is_empty() {
                text.extend(["\n## ", heading, "\n\n", &list]);
            }
        }
        let origin = format!("MCP memory (memory.jsonl), entity {}", label(&self.name));
        Record { origin, name: title.clone(), title, text }
    }
}
