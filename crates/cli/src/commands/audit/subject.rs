#[derive(clap::Args)]
pub(crate) struct Subject {
    /// A path in the vault
    pub(super) path: String,
}
