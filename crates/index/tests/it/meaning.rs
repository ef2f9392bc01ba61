//! Search by meaning may reorder verified hits, and its absence is always said.

use std::{io::Write, net::TcpStream, ops::ControlFlow, sync::mpsc, thread};

use serde_json::{Value, json};
use ziggurat_index::{GoldReader, Profile, Reader};
use ziggurat_state::{Endpoint, Endpoints, Purpose};
use ziggurat_testkit::{ScriptedModel, settle};
use ziggurat_vault::Adapters;

use crate::support::*;

/// An answer in which all the texts of a request mean the same.
fn same_vectors(request: &Value) -> Value {
    json!({"data": vec![json!({"embedding": [1.0, 0.0]}); request["input"].as_array().unwrap().len()]})
}

fn reply(stream: &mut TcpStream, status: u16, body: &Value) -> std::io::Result<()> {
    let length = body.to_string().len();
    write!(
        stream,
        "HTTP/1.1 {status} X\r\nconnection: close\r\ncontent-length: {length}\r\n\r\n{body}"
    )
}

fn garden_with(server: &ScriptedModel) -> Garden {
    let garden = Garden::new();
    let endpoint = Endpoint { url: server.url.clone(), model: None };
    Endpoints::set(&garden.site(), &Adapters::default(), Purpose::Embedding, Some(endpoint))
        .unwrap();
    garden
}

#[test]
fn every_profile_is_searched_by_meaning_and_still_serves_only_what_verifies() {
    let garden = garden_with(&ScriptedModel::json(same_vectors));
    let [edited, _] = ["beans", "leeks"].map(|name| garden.signed(name));
    assert_eq!(garden.build().notice, None);
    garden.tamper(&edited.path, "sunrise", "sundown");
    for profile in [Profile::Gold, Profile::Review] {
        let answer = Reader::new(garden.site(), profile)
            .find(&ziggurat_index::Search::new("irrigation"), now());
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

#[test]
fn a_passage_that_the_server_refuses_is_embedded_in_pieces_and_stops_no_other() {
    for message in ["input is too large to process", "the runner has crashed"] {
        let garden = garden_with(&ScriptedModel::raw(move |request, stream| {
            let is_dense = |text: &Value| text.as_str().unwrap().matches('|').count() > 100;
            match request["input"].as_array().unwrap().iter().any(is_dense) {
                true => reply(stream, 500, &json!({"error": {"message": message}})),
                false => reply(stream, 200, &same_vectors(request)),
            }
        }));
        garden.put_signed(&garden.draft("table").with_body(&"|1|2|3|\n".repeat(120)));
        (0..20).for_each(|number| drop(garden.signed(&format!("bed-{number}"))));
        assert_eq!(garden.build().notice, None);
        let answer = GoldReader::new(garden.site()).search("irrigation", 30, now()).unwrap();
        assert_eq!((answer.hits.len(), answer.notice), (21, None));
    }
}

#[test]
fn pages_are_served_while_the_server_hangs_and_by_meaning_once_it_has_answered() {
    let ((asked, is_asked), (release, released)) = (mpsc::channel(), mpsc::channel::<()>());
    let garden = garden_with(&ScriptedModel::json(move |request| {
        let _ = (asked.send(()), released.recv());
        same_vectors(request)
    }));
    garden.signed("beans");
    let reader = GoldReader::new(garden.site());
    thread::scope(|scope| {
        scope.spawn(|| garden.build());
        is_asked.recv().unwrap();
        settle();
        let answer = reader.search("water", 10, now());
        drop(release);
        assert!(answer.as_ref().unwrap().notice.as_ref().unwrap().contains("nothing is embedded"));
        assert_eq!(titles(answer), ["beans"]);
    });
    assert_eq!(titles(reader.search("irrigation", 10, now())), ["beans"]);
}

#[test]
fn a_partly_embedded_vault_says_how_much_is_covered() {
    let garden = garden_with(&ScriptedModel::json(same_vectors));
    (0..20).for_each(|number| drop(garden.signed(&format!("bed-{number}"))));
    ziggurat_index::build_indexes(&garden.site(), &garden.opened().index_writer(), now()).unwrap();
    let reader = GoldReader::new(garden.site());
    let one_batch =
        |done, _| if done == 0 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    assert!(reader.embed(now(), &one_batch).is_some());

    let answer = reader.search("water", 30, now()).unwrap();
    assert_eq!(answer.hits.len(), 20);
    assert!(answer.notice.unwrap().contains("only 16 of 20 pages"));
    assert_eq!(reader.embed(now(), &|_, _| ControlFlow::Continue(())), None);
    assert_eq!(reader.search("water", 30, now()).unwrap().notice, None);
}

#[test]
fn a_query_that_the_server_is_too_slow_for_stays_open_so_that_its_model_loads() {
    let (loading, is_loading) = mpsc::channel();
    let garden = garden_with(&ScriptedModel::raw(move |request, stream| {
        match request["input"][0] == "water" {
            true => loading.send(stream.try_clone()?).map_err(std::io::Error::other),
            false => reply(stream, 200, &same_vectors(request)),
        }
    }));
    garden.signed("beans");
    garden.build();
    let reader = GoldReader::new(garden.site());
    let answer = reader.search("water", 10, now()).unwrap();
    assert!(answer.hits[0].notice.as_ref().unwrap().contains("did not answer in time"));

    let stream = is_loading.recv().unwrap();
    reader.let_model_load(&|| {
        stream.set_nonblocking(true).unwrap();
        assert!(stream.peek(&mut [0]).is_err(), "the client has not hung up");
        reply(&mut stream.try_clone().unwrap(), 200, &same_vectors(&json!({"input": [""]})))
            .unwrap();
    });
    assert_eq!(titles(reader.search("irrigation", 10, now())), ["beans"]);
}
