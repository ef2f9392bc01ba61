//! A path that parses stays inside its folder, and any text has a slug that names a page.
#![no_main]

use std::path::{Component, Path};

use ziggurat_canon::{BronzePath, InboxPath, PagePath, VaultPath, slug};

fn stays_below(folder: &str, path: &VaultPath) -> bool {
    let path = Path::new(path.as_str());
    path.starts_with(folder) && path.components().all(|part| matches!(part, Component::Normal(_)))
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    assert!(text.parse::<VaultPath>().iter().all(|path| stays_below("", path)));
    assert!(text.parse::<BronzePath>().iter().all(|path| stays_below("bronze", path)));
    assert!(text.parse::<InboxPath>().iter().all(|path| stays_below("inbox", path)));
    if let Ok(page) = text.parse::<PagePath>() {
        assert!(
            stays_below("knowledge", &page) && stays_below("authorizations", &page.receipt_v1())
        );
    }
    assert!(format!("knowledge/{}.md", slug(text)).parse::<PagePath>().is_ok());
});
