//! A name always holds a whole file, and one holder has a lock at a time.
#![allow(clippy::unwrap_used, clippy::panic, reason = "a failure here fails a test")]
#![allow(clippy::disallowed_methods, reason = "tests open their own folder")]

use std::{collections::BTreeMap, io::ErrorKind, thread, time::Duration};

use cap_std::fs::Dir;
use proptest::{prelude::*, sample::select};
use ziggurat_atomic::{Staged, lock, sweep};
use ziggurat_testkit::seeded;

#[derive(Clone, Copy, Debug)]
enum Ending {
    Create,
    Replace,
    ReplaceDurably,
    Drop,
}

fn folder() -> (tempfile::TempDir, Dir) {
    let path = tempfile::tempdir().unwrap();
    let folder = Dir::open_ambient_dir(&path, cap_std::ambient_authority()).unwrap();
    (path, folder)
}

fn files(folder: &Dir) -> BTreeMap<String, Vec<u8>> {
    let names = folder.entries().unwrap().map(|it| it.unwrap().file_name().into_string().unwrap());
    names.map(|name| (name.clone(), folder.read(name).unwrap())).collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn a_folder_holds_just_what_was_given_a_name_and_creating_never_overwrites(
        writes in prop::collection::vec(("[ab]", any::<Vec<u8>>(), select(&[Ending::Create, Ending::Replace, Ending::ReplaceDurably, Ending::Drop][..])), 1..8),
    ) {
        let ((_path, folder), mut expected) = (folder(), BTreeMap::new());
        for (name, bytes, ending) in writes {
            let staged = Staged::write(&folder, &bytes).unwrap();
            // A sweep takes what a dead writer left, and leaves a living one's file.
            folder.write(".ziggurat-tmp-dead", "half").unwrap();
            sweep(&folder);
            prop_assert_eq!(folder.read(&name).ok(), expected.get(&name).cloned());
            match ending {
                Ending::Create => {
                    let refusal = staged.create(&folder, &name).err().map(|it| it.kind());
                    prop_assert_eq!(refusal, expected.get(&name).map(|_| ErrorKind::AlreadyExists));
                    expected.entry(name).or_insert(bytes);
                }
                Ending::Replace => _ = staged.replace(&name).map(|()| expected.insert(name, bytes)).unwrap(),
                Ending::ReplaceDurably => _ = staged.replace_durably(&name).map(|()| expected.insert(name, bytes)).unwrap(),
                Ending::Drop => drop(staged),
            }
            prop_assert_eq!(&files(&folder), &expected);
        }
    }

    #[test]
    fn no_change_under_a_lock_is_lost_and_no_reader_sees_half_a_file(writers in 2..5_usize) {
        let (_path, folder) = folder();
        folder.write("list", "").unwrap();
        let append = || {
            let _lock = lock(&folder, "lock", None).unwrap();
            let longer = [folder.read("list").unwrap(), vec![1; 10_000]].concat();
            Staged::write(&folder, &longer).unwrap().replace("list").unwrap();
        };
        thread::scope(|scope| {
            (0..writers).for_each(|_| _ = scope.spawn(append));
            (0..20).for_each(|_| assert_eq!(folder.read("list").unwrap().len() % 10_000, 0));
        });
        prop_assert_eq!(folder.read("list").unwrap().len(), writers * 10_000);
    }
}

#[test]
fn waiting_for_a_lock_gives_up_and_a_dropped_one_is_free() {
    let (_path, folder) = folder();
    let try_lock = || lock(&folder, "lock", Some(Duration::ZERO)).map_err(|it| it.kind());
    let held = try_lock().unwrap();
    assert_eq!(try_lock().err(), Some(ErrorKind::WouldBlock));
    drop(held);
    assert!(try_lock().is_ok());
}

#[cfg(unix)]
#[test]
fn only_a_folder_that_is_set_up_for_a_group_shares_a_file_with_it() {
    use std::{fs::Permissions, os::unix::fs::PermissionsExt};
    let (path, folder) = folder();
    let others =
        |staged: Staged<'_>| staged.file().metadata().unwrap().permissions().mode() & 0o077;
    for (mode, shared) in [(0o755, 0), (0o2700, 0), (0o2750, 0o040)] {
        std::fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
        let staged = [Staged::write(&folder, b""), Staged::write_private(&folder, b"")];
        assert_eq!(staged.map(|it| others(it.unwrap())), [shared, 0]);
    }
}
