//! Search by meaning may reorder verified hits, and its absence is always said.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use serde_json::{Deserializer, Value, json};
use ziggurat_index::{Profile, Reader};

use crate::support::*;

/// Starts a server for which all texts mean the same, and gives its URL.
fn indifferent_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}/v1/embeddings", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let mut request = BufReader::new(&stream);
            (&mut request).lines().find(|line| line.as_ref().unwrap().is_empty());
            let asked: Value =
                Deserializer::from_reader(request).into_iter().next().unwrap().unwrap();
            let texts = 0..asked["input"].as_array().unwrap().len();
            let data: Vec<_> =
                texts.map(|index| json!({"index": index, "embedding": [1.0, 0.0]})).collect();
            let body = json!({"data": data}).to_string();
            let head =
                format!("HTTP/1.1 200 OK\r\nconnection: close\r\ncontent-length: {}", body.len());
            stream.write_all(format!("{head}\r\n\r\n{body}").as_bytes()).unwrap();
        }
    });
    url
}

#[test]
fn every_profile_is_searched_by_meaning_and_still_serves_only_what_verifies() {
    let garden = Garden::new();
    let adapters = json!({"adapters": {"embedding_endpoint": indifferent_server()}});
    garden.write("config/adapters.yaml", adapters.to_string());
    let [edited, _] = ["beans", "leeks"].map(|name| garden.signed(name));
    assert_eq!(garden.build().notice, None);
    garden.tamper(&edited.path, "sunrise", "sundown");
    for profile in [Profile::Gold, Profile::Review] {
        let answer = Reader::new(garden.site(), profile).search("irrigation", 10, now());
        assert_eq!(titles(answer), ["leeks"], "{profile}");
    }
}

#[test]
fn without_a_usable_server_search_goes_on_by_words_and_each_hit_says_so() {
    let garden = Garden::new();
    garden.write("config/adapters.yaml", "adapters: {embedding_endpoint: not a URL}");
    garden.signed("beans");
    let answer = garden.serve(Age::Fresh).search("water", 10, now()).unwrap();
    assert!(answer.notice.as_ref().unwrap().starts_with("search is by words alone"));
    assert_eq!(answer.hits[0].notice, answer.notice);
}
