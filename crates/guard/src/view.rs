use std::collections::HashMap;

use ziggurat_inspect::{
    Concealed, DiffLine, concealed_in_file, diff, file_warnings, lines_with_masks, masked,
    masked_lines,
};

/// What a person should see of a file before they trust it. Secrets are masked.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FileView {
    /// `None` for a picture, a font or the like.
    pub text: Option<String>,
    /// The places in the text that a rendered view would hide.
    pub concealed: Vec<Concealed>,
    /// The changes since the signed version, if this machine has seen one.
    pub diff: Option<Vec<DiffLine>>,
    /// The lines that have something masked, as they really are, each with its number. Show them
    /// only to a person who is about to sign.
    pub lines_with_masks: Vec<(usize, String)>,
    /// What deserves a second look, a sentence each.
    pub warnings: Vec<String>,
}

impl FileView {
    pub(crate) fn new(path: &str, text: Option<&str>, signed: Option<&str>) -> Self {
        let Some(text) = text else {
            let warning = "It is not text, so it cannot be shown. Open it before you sign it.";
            return Self { warnings: vec![warning.into()], ..Self::default() };
        };
        Self {
            concealed: concealed_in_file(path, text),
            diff: signed.map(|signed| masked_diff(signed, text)),
            lines_with_masks: lines_with_masks(text),
            warnings: file_warnings(path, text).into_iter().map(|it| it.message).collect(),
            text: Some(masked(text).into_owned()),
        }
    }
}

/// The real texts are compared, so that a change inside a masked value still shows as a change.
fn masked_diff(old: &str, new: &str) -> Vec<DiffLine> {
    // Each text is masked whole, as the lines of a private key are known by the one above them.
    let mut shown = HashMap::new();
    for lines in [old, new].map(|text| text.split_terminator('\n')) {
        shown.extend(lines.clone().zip(masked_lines(lines)).filter(|(real, it)| real != it));
    }
    let mut lines = diff(old, new);
    for line in &mut lines {
        if let Some(masked) = shown.get(&*line.text) {
            line.text.clone_from(masked);
        }
    }
    lines
}
