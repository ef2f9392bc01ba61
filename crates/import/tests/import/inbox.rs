use ziggurat_bronze::{Ingest, Labels};
use ziggurat_canon::Sha256;
use ziggurat_import::{Delivery, Inbox};
use ziggurat_state::{Home, Imports, Site};
use ziggurat_vault::Root;

use crate::support::*;

#[test]
fn this_machine_knows_which_import_wrote_a_record() {
    let folder = tempfile::tempdir().unwrap();
    let inside = |name| folder.path().join(name).to_str().unwrap().to_owned();
    let root = Root::create(inside("vault").as_ref()).unwrap();
    let site =
        Site::new(root.reader(), Home::new(inside("state").as_ref(), inside("cache").as_ref()));
    let now = "2026-03-01T00:00:00Z".parse().unwrap();
    let hashes = ["a.md", "b.md"].map(|name| {
        let inbox = Inbox::new(
            &site,
            ziggurat_loader::Loader::plain(&site).catalog(),
            Default::default(),
            root.inbox_writer(),
        );
        let document = import_file(name, "Leeks.\r\n").documents.remove(0);
        let Ok(Delivery::Written(file)) = inbox.deliver(&[], &document, now) else {
            unreachable!()
        };
        inbox.finish(vec![name.into()], now).unwrap();
        let mut ingest = Ingest::new(&site, root.bronze_writer());
        ingest.capture(&file, &Labels::default(), now).unwrap().sha256
    });

    let imports = Imports::load(&site).unwrap();
    assert_eq!(hashes.map(|hash| imports.run_of(hash).unwrap().paths.concat()), ["a.md", "b.md"]);
    assert_eq!(imports.run_of(Sha256::of("An agent's note.")), None);
}
