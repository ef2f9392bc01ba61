//! Searches Gold from plain Rust, with no async runtime and no server.
//!
//! `cargo run -p ziggurat-index --example search -- VAULT STATE_DIR CACHE_DIR QUERY`
//!
//! Give it the state folder that `ziggurat` uses, or it will not know of deleted revocations.
//! With no arguments it searches a scratch vault that the test kit signs.
#![allow(clippy::disallowed_methods, clippy::print_stdout, reason = "the caller does the I/O")]

use std::{env, error::Error, time::SystemTime};

use camino::Utf8Path;
use ziggurat_canon::hidden;
use ziggurat_index::{GoldReader, build};
use ziggurat_state::{Home, Site};
use ziggurat_vault::Root;

fn main() -> Result<(), Box<dyn Error>> {
    let found = match &*env::args().skip(1).collect::<Vec<_>>() {
        [] => in_a_scratch_vault("when to water")?,
        [vault, state, cache, query] => {
            let home = Home::new(state.as_ref(), cache.as_ref());
            search(Site::new(Root::open(vault.as_ref())?.reader(), home), query)?
        }
        _ => return Err("expected VAULT STATE_DIR CACHE_DIR QUERY".into()),
    };
    // Signed text can still be hostile to a terminal.
    found.iter().for_each(|page| println!("{}", hidden::reveal(page)));
    Ok(())
}

/// A program keeps one reader for its whole life, and shares it between threads.
fn search(site: Site, query: &str) -> Result<Vec<String>, ziggurat_index::Error> {
    let (reader, now) = (GoldReader::new(site), SystemTime::now().into());
    let hits = reader.search(query, 3, now)?.hits;
    let whole = |citation| {
        reader.read(citation, now).map(|page| format!("# {}\n{}", page.title(), page.body()))
    };
    hits.iter().map(|hit| whole(hit.citation_id)).collect()
}

fn in_a_scratch_vault(query: &str) -> Result<Vec<String>, Box<dyn Error>> {
    let vault = ziggurat_testkit::Vault::new();
    vault.signed_page("watering", "Water at sunrise.\n");
    vault.page("unsigned", "Water at noon.\n");

    let root = Root::open(vault.root.as_path().try_into()?)?;
    let outside = vault.outside("home");
    let outside: &Utf8Path = outside.as_path().try_into()?;
    let site = Site::new(root.reader(), Home::new(&outside.join("state"), &outside.join("cache")));
    build(&site, &root.index_writer(), SystemTime::now().into(), &|_, _| ())?;
    Ok(search(site, query)?)
}

#[test]
fn the_example_finds_the_signed_page_alone() {
    assert_eq!(in_a_scratch_vault("water").unwrap(), ["# watering\nWater at sunrise.\n"]);
}
