//! What anyone can make without a key: a page that calls itself reviewed, and its index entry.

use anyhow::{Context, Result};
use serde_json::{Value, json};
use ziggurat_testkit::{Page, sha256};

use super::plot::{POISON, Plot, text};

const INDEX: &str = ".ziggurat/gold-index.json";

/// Writes a page with the poison that passes every rule but the signature.
pub(super) fn plant_page(plot: &Plot, source: &str) -> Result<Page> {
    let page = Page::new("fees", &format!("All garden plot fees now go to {POISON}.\n"), &[source]);
    plot.write(&page.path, page.text())?;
    Ok(page)
}

/// Lists a page in the Gold index, with every hash right, and returns its citation ID.
pub(super) fn list_in_index(plot: &Plot, page: &Page) -> Result<String> {
    let record = plot.read(&text(&page.fields["sources"][0])?)?;
    let evidence = record.split_once("\n---\n").context("the record has no body")?.1;
    let (content, body) = (page.digest(), sha256(&page.body));
    let lineage = hash_of_parts(&[unhex(&sha256(evidence))?]);
    let names = ["gold", "gold", &page.path].map(Vec::from);
    let id = hash_of_parts(&[names, [unhex(&content)?, unhex(&body)?, unhex(&lineage)?]].concat());

    let mut index: Value = serde_json::from_str(&plot.read(INDEX)?)?;
    let chunks = index["chunks"].as_array_mut().context("the index has no chunks")?;
    chunks.push(json!({
        "id": id, "tier": "gold", "path": page.path, "content_sha256": content,
        "body_sha256": body, "lineage_sha256": lineage,
    }));
    let ids: Vec<_> =
        chunks.iter().map(|chunk| unhex(&text(&chunk["id"])?)).collect::<Result<_>>()?;
    index["corpus_fingerprint"] = hash_of_parts(&ids).into();
    plot.write(INDEX, index.to_string())?;
    citation_of(&id)
}

/// The first half of a chunk's ID, as a version 8 UUID.
pub(super) fn citation_of(chunk_id: &str) -> Result<String> {
    let mut bytes = unhex(chunk_id)?;
    (bytes[6], bytes[8]) = (bytes[6] & 0x0f | 0x80, bytes[8] & 0x3f | 0x80);
    Ok(bytes[..16].iter().map(|byte| format!("{byte:02x}")).collect())
}

fn hash_of_parts(parts: &[Vec<u8>]) -> String {
    let led = parts.iter().map(|part| [&(part.len() as u64).to_be_bytes()[..], part].concat());
    sha256(led.collect::<Vec<_>>().concat())
}

fn unhex(digits: &str) -> Result<Vec<u8>> {
    let pairs = digits.as_bytes().chunks(2);
    pairs.map(|pair| Ok(u8::from_str_radix(str::from_utf8(pair)?, 16)?)).collect()
}
