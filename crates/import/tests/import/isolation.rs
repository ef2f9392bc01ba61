use std::io::{ErrorKind, empty, sink};
use std::time::Duration;

use ziggurat_import::{Importer, SkipReason, serve_conversion};

use crate::support::*;

const PATIENT: Duration = Duration::from_secs(60);

#[test]
fn an_unknown_format_is_an_error() {
    assert_eq!(
        serve_conversion("docx", empty(), sink()).unwrap_err().kind(),
        ErrorKind::InvalidInput
    );
}

#[test]
fn a_missing_converter_is_reported() {
    let importer = Importer::isolated(fixture("no-such-program"), Vec::new(), PATIENT);
    let skips = import_with(&importer, &fixture("html")).skips;
    assert!(matches!(skips[..], [SkipReason::ConverterUnavailable { .. }]));
}

/// A shell stands in for the child. The format arrives as `$0`.
#[cfg(unix)]
fn shell(script: &str, timeout: Duration) -> Importer {
    Importer::isolated("sh".into(), vec!["-c".to_owned(), script.to_owned()], timeout)
}

#[cfg(unix)]
#[test]
fn what_the_child_serves_equals_a_conversion_in_process() {
    for (name, format) in
        [("html/rota.html", "html"), ("pdf/minutes.pdf", "pdf"), ("pdf/scanned.pdf", "pdf")]
    {
        let path = fixture(name);
        let mut answer = Vec::new();
        serve_conversion(format, std::fs::File::open(&path).unwrap(), &mut answer).unwrap();
        let served = folder(&[(format, answer)]);
        let script =
            format!("cmp -s - '{}' && cat '{}'/$0", path.display(), served.path().display());
        assert_eq!(import_with(&shell(&script, PATIENT), &path), import(&path));
    }
}

#[cfg(unix)]
#[test]
fn a_child_that_dies_babbles_or_hangs_costs_one_file() {
    // More than a pipe holds, so that a child that never reads would block its parent.
    let files = folder(&[("a.html", "a".repeat(1 << 20)), ("b.md", "b".to_owned())]);
    for (importer, reason) in [
        (shell("kill -9 $$", PATIENT), SkipReason::ConverterCrashed),
        (shell("exec yes", PATIENT), SkipReason::ConverterCrashed),
        (shell("exec sleep 600", Duration::from_millis(50)), SkipReason::ConverterTimedOut),
    ] {
        let imported = import_with(&importer, files.path());
        assert_eq!((imported.texts(), imported.failures()), (vec!["b"], vec![reason]));
    }
}
