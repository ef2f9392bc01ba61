//! Changes to a file's text.

use crate::error::Error;

#[derive(Debug)]
pub(crate) enum Edit {
    Replace {
        old: String,
        new: String,
    },
    /// Whole lines, after the line with this number. 0 is the top.
    Insert {
        after: usize,
        text: String,
    },
}

impl Edit {
    pub(crate) fn apply(&self, file: &str) -> Result<String, Error> {
        match self {
            Self::Replace { old, new } => match file.matches(old).count() {
                1 => Ok(file.replacen(old, new, 1)),
                count => Err(Error::Matches(count)),
            },
            Self::Insert { after, text } => {
                let lines = Vec::from_iter(file.split_inclusive('\n'));
                let (above, below) =
                    lines.split_at_checked(*after).ok_or(Error::Lines(lines.len()))?;
                let mut edited = String::new();
                for part in [&above.concat(), text] {
                    edited += part;
                    edited.extend((!edited.is_empty() && !edited.ends_with('\n')).then_some('\n'));
                }
                Ok(edited + &below.concat())
            }
        }
    }
}
