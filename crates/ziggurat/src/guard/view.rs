use ziggurat_inspect::{Concealed, DiffLine, concealed, diff, masked, warnings};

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
    /// What deserves a second look, a sentence each.
    pub warnings: Vec<String>,
}

impl FileView {
    pub(crate) fn new(text: Option<&str>, signed: Option<&str>) -> Self {
        let Some(text) = text else {
            let warning = "It is not text, so it cannot be shown. Open it before you sign it.";
            return Self { warnings: vec![warning.into()], ..Self::default() };
        };
        let shown = masked(text).into_owned();
        Self {
            concealed: concealed(&shown),
            diff: signed.map(|signed| diff(&masked(signed), &shown)),
            warnings: warnings(text).into_iter().map(|warning| warning.message).collect(),
            text: Some(shown),
        }
    }
}
