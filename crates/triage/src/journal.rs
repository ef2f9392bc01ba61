//! The answers on disk: one numbered file for each action, so that undoing one removes a file.

use serde::{Deserialize, Serialize};
use ziggurat_canon::{Version, json};
use ziggurat_state::{StateError, TriageFolder};

use crate::answers::Answer;

const ENDING: &str = ".json";

#[derive(Debug)]
pub(crate) struct Journal<'a> {
    folder: &'a TriageFolder,
    actions: Vec<(u64, Action)>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Action {
    schema_version: Version<1>,
    answers: Vec<Answer>,
}

impl<'a> Journal<'a> {
    /// A file that does not parse is passed over, so its items are asked again.
    pub(crate) fn load(folder: &'a TriageFolder) -> Result<Self, StateError> {
        let read = |name: &String| {
            Some((name.strip_suffix(ENDING)?.parse().ok()?, json::parse(&folder.read(name)?).ok()?))
        };
        Ok(Self { folder, actions: folder.names(ENDING)?.iter().filter_map(read).collect() })
    }

    /// Every answer, oldest first.
    pub(crate) fn answers(&self) -> impl Iterator<Item = &Answer> {
        self.actions.iter().flat_map(|(_, action)| &action.answers)
    }

    pub(crate) fn push(&mut self, answers: Vec<Answer>) -> Result<(), StateError> {
        let number = self.actions.last().map_or(1, |(last, _)| last.saturating_add(1));
        let action = Action { schema_version: Version, answers };
        self.folder.write(&file_name(number), json::compact(&action).as_bytes())?;
        self.actions.push((number, action));
        Ok(())
    }

    /// Removes the last action, and returns its answers.
    pub(crate) fn pop(&mut self) -> Result<Option<Vec<Answer>>, StateError> {
        let Some((number, _)) = self.actions.last() else { return Ok(None) };
        self.folder.remove(&file_name(*number))?;
        Ok(self.actions.pop().map(|(_, action)| action.answers))
    }

    /// Forgets the answers that are no longer wanted, such as those that were signed.
    pub(crate) fn retain(&mut self, is_wanted: impl Fn(&Answer) -> bool) -> Result<(), StateError> {
        for (number, action) in &mut self.actions {
            let before = action.answers.len();
            action.answers.retain(&is_wanted);
            match action.answers.len() {
                0 => self.folder.remove(&file_name(*number))?,
                left if left == before => {}
                _ => self.folder.write(&file_name(*number), json::compact(action).as_bytes())?,
            }
        }
        self.actions.retain(|(_, action)| !action.answers.is_empty());
        Ok(())
    }
}

fn file_name(number: u64) -> String {
    format!("{number:010}{ENDING}")
}
