//! Every writing command, killed or out of room. The product has no hook for this.
//!
//! `ZIGGURAT_TEST_KILLS=1000` makes the random kills a long run.

#[cfg(target_os = "linux")]
mod full_disk;
mod scene;

use std::{fs, thread, time::Instant};

use ziggurat_state::SeenDecisions;
use ziggurat_testkit::{Output, Vault, revoke, seconds_ago};

use self::scene::{COMMANDS, Scene};
use super::support::{amount, open};

#[test]
fn a_kill_at_a_random_moment_loses_nothing() {
    let each = amount("ZIGGURAT_TEST_KILLS", 20).div_ceil(COMMANDS.len());
    for command in COMMANDS {
        let vault = Vault::new();
        let (mut whole_run, start) = (Scene::new(&vault, command).command(&[]), Instant::now());
        Output::of(&mut whole_run).ok();
        let mut span = start.elapsed();
        // Steps of the golden ratio spread evenly over the run, however many there are.
        let delays = (1..).map(|step| (f64::from(step) * 0.618_034).fract());
        let is_killed = |share: &f64| {
            let vault = Vault::new();
            let scene = Scene::new(&vault, command);
            let mut child = scene.command(&[]).spawn().unwrap();
            thread::sleep(span.mul_f64(*share));
            child.kill().unwrap();
            let code = child.wait().unwrap().code();
            assert!(matches!(code, None | Some(0)), "{command} ended with {code:?}");
            scene.recovers();
            // The machine's load changes, so the span follows the runs.
            span = span.mul_f64(if code.is_some() { 0.8 } else { 1.05 });
            code.is_none()
        };
        println!("{} kills: {command}", delays.filter(is_killed).take(each).count());
    }
}

#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs strace"]
fn a_kill_before_each_call_that_changes_a_file_loses_nothing() {
    // A new file is locked at once, so a kill before `flock` is one right after its creation.
    const CALLS: &str = "mkdir mkdirat flock write fsync linkat renameat renameat2 unlinkat";
    for command in COMMANDS {
        let is_killed = |call: &str, number: usize| {
            let vault = Vault::new();
            let scene = Scene::new(&vault, command);
            let inject = format!("--inject=?{call}:signal=KILL:when={number}");
            let output = Output::of(&mut scene.command(&["strace", "-fo", "/dev/null", &inject]));
            assert!(matches!(output.code, None | Some(0)), "{command}: {output:?}");
            scene.recovers();
            output.code.is_none()
        };
        let kills_at = |call| (1..).take_while(|number| is_killed(call, *number)).count();
        let kills: usize = CALLS.split(' ').map(kills_at).sum();
        println!("{kills} kills: {command}");
        assert!(kills >= 4, "{command} wrote no file");
    }
}

#[test]
fn a_note_whose_writer_died_between_naming_it_and_tidying_up_is_captured() {
    let (vault, ziggurat) = crate::setup();
    vault.write("inbox/import/a.md", "Text.\n");
    let [note, temporary] =
        ["inbox/import/a.md", "inbox/.ziggurat-tmp-0"].map(|it| vault.root.join(it));
    fs::hard_link(note, temporary).unwrap();
    assert_eq!(ziggurat.json(&["ingest", "--all"])[0]["status"], "created");
    assert!(vault.files("inbox").is_empty());
}

#[test]
fn a_running_process_notices_that_the_memory_which_it_began_was_forgotten() {
    let vault = Vault::new();
    let (site, id) = (open(&vault).1, vault.id.parse().ok());
    let file = vault.decide(&vault.chair, &seconds_ago(60), &[revoke("knowledge/a.md")]);
    let [receipt, signature] =
        [file.clone(), file + ".sig"].map(|file| fs::read(vault.root.join(file)).unwrap());
    let policy = site.vault().policy(&[]).unwrap();
    let verified = ziggurat_receipt::v2::verify(&receipt, &signature, &policy).unwrap();

    let mut memory = SeenDecisions::open(&site, id).unwrap();
    assert!(memory.record(&site, verified.revocations()).unwrap());
    SeenDecisions::forget_all(&site, id).unwrap();
    assert!(memory.refresh(&site).unwrap());
    assert_eq!(memory.decisions().count(), 0);
}
