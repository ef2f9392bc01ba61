//! Each piece of Rust in the manual stands here too, so it compiles.

use std::{error::Error, fs, net::SocketAddr};

use ziggurat::serve::{
    DEFAULT_CALLS_PER_SECOND,
    http::{Access, McpService},
};

#[rustfmt::skip]
#[expect(clippy::print_stdout, clippy::print_stderr, reason = "the examples print")]
#[expect(dead_code, unused_variables, reason = "it only has to compile")]
fn examples(error: &ziggurat::Error, address: SocketAddr, token: String) -> Result<(), Box<dyn Error>> {
    use ziggurat::{Trust, Vault};

    let vault = Vault::open("memory", Trust::remembered())?;
    for hit in vault.search("when to water")? {
        println!("{}", vault.read(&hit)?.body());
    }

    if let Some(step) = error.next_step() {
        eprintln!("{}: {}", error.hint(), vault.command_line().render(step));
    }

    let access = Access::new(address, Some(&token))?;
    let memory = McpService::new(vault.mcp_server(|_event| ()), access, DEFAULT_CALLS_PER_SECOND);
    let app = axum::Router::new().nest_service("/memory", memory);   // also /memory/healthz and /memory/metrics
    let app: axum::Router = app;

    // The names that the manual's sentences give.
    let trust = Trust::pinned("")?.with_floor(ziggurat::Sha256::of(""));
    let other = Vault::builder(Trust::unpinned()).open("memory")?;
    let (text, code) = (ziggurat::text::hidden::reveal(""), error.code());
    #[cfg(feature = "review")]
    let line = vault.request_admission(&ziggurat::request::Signing::by("chair"), &Default::default())?.save()?.command;
    Ok(())
}

#[test]
fn the_manual_shows_no_rust_that_is_not_compiled_here() {
    let top = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let words = |code: &str| Vec::from_iter(code.split_whitespace()).join(" ");
    let (compiled, mut found) = (words(include_str!("manual.rs")), 0);
    let pages = fs::read_dir(top.join("docs")).unwrap().map(|it| it.unwrap().path());
    for page in pages.chain([top.join("README.md")]).filter(|it| it.is_file()) {
        for rest in fs::read_to_string(&page).unwrap().split("```rust").skip(1) {
            let code = rest.split("```").next().unwrap();
            assert!(compiled.contains(&words(code)), "{}: {code}", page.display());
            found += 1;
        }
    }
    assert!(found >= 3);
}
