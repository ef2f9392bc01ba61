//! With the real `git`, on a remote in a folder.
#![allow(clippy::disallowed_methods, clippy::unwrap_used)]

use std::{fs, process::Command, time::Duration};

use camino::Utf8PathBuf;
use ziggurat_canon::Limit;
use ziggurat_git::{Author, Error, Git, Oid, Program, Refs, Remote, Repository};

const MAIN: &str = "refs/heads/main";

fn remote(format: &str) -> (tempfile::TempDir, Utf8PathBuf, Git) {
    let scratch = tempfile::tempdir().unwrap();
    let folder = Utf8PathBuf::try_from(scratch.path().to_owned()).unwrap();
    let mut init = Command::new("git");
    init.args(["init", "-q", "--bare", "--object-format", format]).arg(folder.join("remote"));
    assert!(init.status().unwrap().success());
    let mut program = Program::find().unwrap();
    program.environment.insert("HOME".into(), folder.to_string());
    let git = Git::new(
        program,
        Remote::parse(folder.join("remote").as_str()).unwrap(),
        Duration::from_secs(600),
    );
    (scratch, folder, git)
}

fn commit(
    repository: &Repository<'_>,
    parent: Option<&Oid>,
    files: &[(&str, Option<&[u8]>)],
) -> Oid {
    let author = Author { name: "a <b>\ndata 0", at: "2026-01-02T03:04:05Z".parse().unwrap() };
    let changes = files.iter().map(|(path, bytes)| (path.parse().unwrap(), bytes.map(Vec::from)));
    repository.commit(parent, author, "Work", changes).unwrap()
}

#[test]
fn any_name_and_any_bytes_arrive_as_they_were_whatever_the_persons_settings() {
    let (_scratch, folder, git) = remote("sha1");
    let settings = "[core]\nautocrlf = true\n[commit]\ngpgSign = true\n[push]\ngpgSign = true\n";
    fs::write(folder.join(".gitconfig"), settings).unwrap();
    let files: [(&str, Option<&[u8]>); 3] = [
        ("\"odd\" -name", Some(b"a\r\nb\0\xff")),
        ("gone", Some(b"x")),
        ("é/done", Some(b"done\n")),
    ];
    let ours = git.repository(&folder.join("ours"), &Refs::default()).unwrap();
    let first = commit(&ours, None, &files);
    let second = commit(&ours, Some(&first), &[("gone", None)]);
    ours.push(&second, MAIN).unwrap();

    let refs = git.refs(&folder, &[MAIN]).unwrap();
    let theirs = git.repository(&folder.join("theirs"), &refs).unwrap();
    theirs.fetch(&[MAIN], Limit::MESSAGE).unwrap();
    assert_eq!(theirs.fetched(1).unwrap(), [refs.commits[MAIN].clone()]);
    assert!(theirs.has(&second) && !theirs.has(&first));
    let (listed, mut blobs) =
        (theirs.files(&second, Limit::MESSAGE).unwrap(), theirs.blobs().unwrap());
    let read = listed.iter().map(|it| (&*it.path, blobs.read(it, Limit::MESSAGE).unwrap()));
    assert_eq!(
        Vec::from_iter(read),
        [files[0], files[2]].map(|(path, it)| (path, it.map(Vec::from)))
    );
    assert_eq!(blobs.read(&listed[0], Limit::new(2, "a test")), Ok(None));
    assert!(matches!(theirs.files(&second, Limit::new(20, "a test")), Err(Error::TooLarge(_))));
}

#[test]
fn a_push_forces_only_when_told_to_and_a_kills_lock_stops_nothing() {
    let (_scratch, folder, git) = remote("sha1");
    let ours = git.repository(&folder.join("ours"), &Refs::default()).unwrap();
    ours.push(&commit(&ours, None, &[("a", Some(b"a"))]), MAIN).unwrap();
    fs::write(folder.join("ours/refs/heads/outgoing.lock"), "").unwrap();
    let ours = git.repository(&folder.join("ours"), &Refs::default()).unwrap();
    let other = commit(&ours, None, &[("b", Some(b"b"))]);
    assert!(matches!(ours.push(&other, MAIN), Err(Error::Refused(_))));
    ours.push_over(&other, MAIN).unwrap();
    assert_eq!(git.refs(&folder, &[MAIN]).unwrap().commits[MAIN], other);
}

#[test]
fn a_repository_takes_the_remotes_kind_of_hash() {
    let (_scratch, folder, git) = remote("sha256");
    let seed = "git -c user.name=a -c user.email=a commit-tree -m a $(git write-tree)";
    let script = format!("git update-ref {MAIN} $({seed})");
    assert!(
        Command::new("sh")
            .args(["-c", &script])
            .current_dir(folder.join("remote"))
            .status()
            .unwrap()
            .success()
    );
    let refs = git.refs(&folder, &[MAIN]).unwrap();
    let ours = git.repository(&folder.join("ours"), &refs).unwrap();
    ours.fetch(&[MAIN], Limit::MESSAGE).unwrap();
    ours.push(&commit(&ours, refs.commits.get(MAIN), &[("a", Some(b"a"))]), MAIN).unwrap();
}

#[test]
fn an_address_has_a_name_and_shows_no_password() {
    for (typed, shown, name) in [
        ("git@example.com:team/memory.git", "git@example.com:team/memory.git", "memory"),
        (" https://token@example.com/a/b/ ", "https://example.com/a/b/", "b"),
        ("https://me:p@ss@example.com/a@b", "https://example.com/a@b", "b"),
        ("ssh://git@[::1]:22/notes.git", "ssh://git@[::1]:22/notes.git", "notes"),
    ] {
        let remote = Remote::parse(typed).unwrap();
        assert_eq!((&*remote.to_string(), remote.name()), (shown, name));
    }
    assert!(Remote::parse("nearby.git").unwrap().folder().is_some());
    for typed in ["", "-x", "git@-oProxyCommand=x:y", "ext::sh", "ftp://example.com/a", "a\nb"] {
        assert!(matches!(Remote::parse(typed), Err(Error::BadRemote(_))), "{typed}");
    }
}
