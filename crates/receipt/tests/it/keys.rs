use base64::{Engine, engine::general_purpose::STANDARD};
use serde_json::json;
use sha2::{Digest, Sha256};
use ziggurat_cmdline::Diagnostic;
use ziggurat_receipt::{KeyForm, Policy, PublicKey};
use ziggurat_testkit::Key;

use crate::support::*;

fn written(key: &Key) -> [String; 3] {
    let (pem, ssh, hardware) = (key.entry(), key.ssh_entry(), key.hardware_entry());
    [&pem["public_key_pem"], &ssh["ssh_public_key"], &hardware["ssh_public_key"]]
        .map(|text| text.as_str().unwrap().to_owned())
}

fn blob(line: &str) -> Vec<u8> {
    STANDARD.decode(line.split(' ').nth(1).unwrap()).unwrap()
}

fn ssh_line(point: &[u8]) -> String {
    format!("ssh-ed25519 {}", STANDARD.encode([b"\0\0\0\x0bssh-ed25519\0\0\0\x20", point].concat()))
}

fn pem(algorithm: u8, point: &[u8]) -> String {
    let prefix = [0x30, 0x2a, 0x30, 0x05, 0x06, 0x03, 0x2b, 0x65, algorithm, 0x03, 0x21, 0x00];
    let der = STANDARD.encode([&prefix, point].concat());
    format!("-----BEGIN PUBLIC KEY-----\n{der}\n-----END PUBLIC KEY-----\n")
}

#[test]
fn a_key_is_the_same_key_in_every_form() {
    let texts = written(&chair());
    let [pem, ssh, hardware] = texts.each_ref().map(|text| PublicKey::parse(text).unwrap());
    assert_eq!((pem.form(), ssh.form()), (&KeyForm::Pem, &KeyForm::Ssh));
    assert_eq!(*hardware.form(), KeyForm::Hardware { application: "ssh:".into() });
    for key in [&pem, &ssh, &hardware] {
        assert_eq!(key.bytes().as_ref(), &blob(&texts[1])[19..]);
    }
    assert_eq!([ssh.to_pem(), pem.to_openssh(), hardware.to_openssh()], texts);
}

#[test]
fn a_fingerprint_is_the_one_that_openssh_prints() {
    let [pem, line, _] = written(&chair());
    let hash = STANDARD.encode(Sha256::digest(blob(&line)));
    let expected = format!("SHA256:{}", hash.trim_end_matches('='));
    assert_eq!(PublicKey::parse(&pem).unwrap().fingerprint(), expected);
}

#[test]
fn a_key_may_be_indented_or_carry_a_comment() {
    let [pem, line, _] = written(&chair());
    let expected = PublicKey::parse(&pem).unwrap().bytes();
    for text in [pem.replace('\n', "\r\n\r\n    "), format!(" {line} chair@garden\n")] {
        assert_eq!(PublicKey::parse(&text).unwrap().bytes(), expected);
    }
}

#[test]
fn an_unusable_key_is_refused_with_its_code_and_never_echoed() {
    let [_, line, _] = written(&chair());
    let private = format!("-----BEGIN OPENSSH {0} KEY-----\nSECRET\n-----END", "PRIVATE");
    for (text, code) in [
        (private, "trust.private-key"),
        ("PuTTY-User-Key-File-3: SECRET".into(), "trust.private-key"),
        ("ssh-rsa SECRET".into(), "trust.key-algorithm"),
        ("ecdsa-sha2-nistp384 SECRET".into(), "trust.key-algorithm"),
        ("-----BEGIN RSA PUBLIC KEY-----\nSECRET".into(), "trust.key-algorithm"),
        (pem(0x6e, &blob(&line)[19..]), "trust.key-algorithm"),
        ("-----BEGIN PUBLIC KEY-----\nSECRET".into(), "trust.key-malformed"),
        ("ssh-ed25519 SECRET".into(), "trust.key-malformed"),
        (format!("{line} SECRET\n{line}"), "trust.key-malformed"),
        (String::new(), "trust.key-malformed"),
    ] {
        let error = PublicKey::parse(&text).unwrap_err();
        assert_eq!(error.code(), code, "{text}");
        assert!(!format!("{error} {}", error.advice().hint).contains("SECRET"));
    }
}

#[test]
fn a_small_order_key_is_refused_in_every_form() {
    let point = |first, middle, last| [&[first][..], &[middle; 30], &[last]].concat();
    // The points of order 1, 2 and 4, and the first again in a form that is not canonical.
    for point in [point(1, 0, 0), point(0xec, 0xff, 0x7f), point(0, 0, 0), point(0xee, 0xff, 0x7f)]
    {
        for text in [ssh_line(&point), pem(0x70, &point)] {
            let entry = with(chair().entry(), json!({"public_key_pem": text}));
            let error = Policy::parse(policy_text(&[entry], json!({})).as_bytes()).unwrap_err();
            assert_eq!(error.code(), "trust.weak-key", "{text}");
        }
    }
}
