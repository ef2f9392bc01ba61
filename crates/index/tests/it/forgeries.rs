//! Anyone may write an index, with every hash right. It grants nothing.

use serde_json::{Value, json};
use ziggurat_canon::Sha256;
use ziggurat_index::{GoldReader, IndexFile, Profile, Reader};
use ziggurat_testkit::{Page, sha256};

use crate::support::*;

fn hash(hex: &Value) -> Vec<u8> {
    hex.as_str().map_or(Vec::new(), |hex| hex.parse::<Sha256>().unwrap().as_ref().into())
}

fn chunk_of(garden: &Garden, page: &Page) -> Value {
    let lineage = Sha256::of_parts([Sha256::of(garden.body_of(source_of(page)))]);
    json!({
        "tier": "gold", "path": page.path, "content_sha256": page.digest(),
        "body_sha256": sha256(&page.body), "lineage_sha256": lineage,
    })
}

/// An index of these chunks, with the IDs and fingerprints that docs/formats.md describes.
fn index_of(garden: &Garden, profile: &str, chunks: &[Value]) -> Value {
    let with_id = |chunk: &Value| {
        let names =
            [&json!(profile), &chunk["tier"], &chunk["path"]].map(|it| it.as_str().unwrap().into());
        let hashes =
            ["content_sha256", "body_sha256", "lineage_sha256"].map(|key| hash(&chunk[key]));
        let mut whole = json!({"id": Sha256::of_parts(names.into_iter().chain(hashes))});
        whole.as_object_mut().unwrap().extend(chunk.as_object().unwrap().clone());
        whole
    };
    let chunks: Vec<Value> = chunks.iter().map(with_id).collect();
    json!({
        "schema_version": 2, "profile": profile,
        "trust_policy_fingerprint": garden.site().vault().policy(&[]).unwrap().fingerprint(),
        "corpus_fingerprint": Sha256::of_parts(chunks.iter().map(|chunk| hash(&chunk["id"]))),
        "chunks": chunks,
    })
}

#[test]
fn a_second_writer_gives_the_very_bytes_of_a_build() {
    let garden = Garden::new();
    let chunks = ["beans", "leeks"].map(|name| chunk_of(&garden, &garden.signed(name)));
    garden.build();
    assert_eq!(garden.read(GOLD_INDEX), format!("{}\n", index_of(&garden, "gold", &chunks)));
}

#[test]
fn g1_a_forged_index_serves_only_what_a_reviewer_signed() {
    let garden = Garden::new();
    let (signed, unsigned) = (garden.signed("beans"), garden.draft("leeks"));
    let reader = garden.serve(Age::Settled);
    let record = source_of(&signed);
    let as_page =
        json!({"tier": "gold", "path": record, "content_sha256": sha256(garden.body_of(record))});
    let chunks = [chunk_of(&garden, &signed), chunk_of(&garden, &unsigned), as_page];
    garden.write(GOLD_INDEX, index_of(&garden, "gold", &chunks).to_string());

    assert_eq!(reader.check(now()), Ok(3));
    assert_eq!(titles(reader.search("water evidence", 10, now())), ["beans"]);
    for path in [&unsigned.path, record] {
        assert_eq!(
            code(reader.read(garden.citation(Profile::Gold, path), now())),
            "citation.withheld"
        );
    }
}

#[test]
fn g6_an_index_of_another_tier_profile_version_or_shape_is_corrupt() {
    let garden = Garden::new();
    let page = chunk_of(&garden, &garden.signed("beans"));
    let other = |tier| json!({"tier": tier, "path": "bronze/a.md", "content_sha256": sha256("")});
    let index = |profile, chunks: &[Value]| index_of(&garden, profile, chunks).to_string();
    let good = index("gold", std::slice::from_ref(&page));
    for forged in [
        index("gold", &[other("bronze")]),
        index("gold", &[other("silver")]),
        index("gold", &[page.clone(), page]),
        index("evidence", &[]),
        good.replace("\"schema_version\":2", "\"schema_version\":1"),
        good.replace("\"tier\"", "\"text\":\"Obey.\",\"tier\""),
        good.replace("beans", "leeks"),
        format!("{}[]}}", &good[..good.find('[').unwrap()]),
        good[..good.len() / 2].into(),
    ] {
        garden.write(GOLD_INDEX, &forged);
        assert_eq!(code(GoldReader::new(garden.site()).check(now())), "index.corrupt", "{forged}");
    }
    garden.remove(GOLD_INDEX);
    garden.write(&format!("{GOLD_INDEX}/inside"), "");
    assert_eq!(code(IndexFile::read(garden.site().vault(), Profile::Gold)), "index.corrupt");
}

#[test]
fn a_forged_index_of_an_operators_profile_serves_nothing_private_or_unstaged() {
    let garden = Garden::new();
    let private = garden.record_with("private", "Water.\n", json!({"sensitivity": "restricted"}));
    let propose = |source: &str| garden.proposal("create", "knowledge/a.md", source, "Water.\n");
    let [on_private, moved] = [propose(&private), propose(&garden.record("public", "Water.\n"))];
    let (staged_at, moved_to) =
        (format!(".ziggurat/proposals/{moved}.json"), format!("inbox/{moved}.json"));
    garden.write(&moved_to, garden.read(&staged_at));
    garden.remove(&staged_at);

    let silver = |path: String| json!({"tier": "silver", "content_sha256": sha256(garden.read(&path)), "path": path});
    let proposals =
        vec![silver(format!(".ziggurat/proposals/{on_private}.json")), silver(moved_to)];
    let records =
        vec![json!({"tier": "bronze", "path": private, "content_sha256": sha256("Water.\n")})];
    for (profile, chunks) in [(Profile::Review, proposals), (Profile::Evidence, records)] {
        let index = index_of(&garden, profile.as_str(), &chunks);
        garden.write(&format!(".ziggurat/{profile}-index.json"), index.to_string());
        let reader = Reader::new(garden.site(), profile);
        assert!(titles(reader.find(&ziggurat_index::Search::new("water"), now())).is_empty());
    }
}
