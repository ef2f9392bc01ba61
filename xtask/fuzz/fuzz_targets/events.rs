//! An event of any client, with the transcript that it names, is read or refused, and so is a
//! command for Anthropic's memory tool. The first line is the event, and the rest its transcript.
#![no_main]

use std::fs;

use ziggurat_clients::{Client, hook::Event};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let (event, transcript) = text.split_once('\n').unwrap_or((text, ""));
    let _ = ziggurat_memory_tool::Command::parse(event);
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(file.path(), transcript).unwrap();
    let Ok(serde_json::Value::Object(mut event)) = serde_json::from_str(event) else { return };
    // So that no input makes it read a file of this machine.
    event.insert("transcript_path".into(), file.path().to_str().into());
    let event = serde_json::to_vec(&event).unwrap();
    for event in Client::ALL.iter().flat_map(|client| Event::parse(*client, &event)) {
        let _ = (event.named_files(), event.command_output(), event.previous_prompt());
        assert!(event.lost(vec!["mark".into()]).len() <= 1);
    }
});
