use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use ziggurat_canon::{Timestamp, json};
use ziggurat_index::{GoldReader, MAX_SEARCH_BYTES, Search};
use ziggurat_search::metrics::{ndcg_at, recall_at, reciprocal_rank};

use crate::Error;

const CUTOFF: usize = 10;
const DEPTH: usize = 100;

/// Queries, each with the grades of the pages that answer it, in BEIR's layout.
#[derive(Clone, Debug)]
pub struct Judgements(Vec<(String, BTreeMap<String, i32>)>);

/// Means over the judged queries, as `trec_eval` defines them.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Scores {
    /// How many queries were run.
    pub queries: usize,
    /// nDCG of the first 10 hits.
    pub ndcg_at_10: f64,
    /// Recall of the first 10 hits.
    pub recall_at_10: f64,
    /// Recall of the first 100 hits.
    pub recall_at_100: f64,
    /// Mean reciprocal rank within the first 100 hits.
    pub mrr: f64,
    /// Says so if search by meaning is on, but did not cover every page for every query.
    pub notice: Option<String>,
}

#[derive(Deserialize)]
struct Query {
    #[serde(rename = "_id")]
    id: Id,
    text: String,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`_id` is a string or a whole number")]
enum Id {
    Text(String),
    Number(u64),
}

impl Judgements {
    /// Reads `queries.jsonl` and a `qrels.tsv` whose corpus IDs are page names or paths.
    ///
    /// # Errors
    ///
    /// If a line cannot be read, or if no query has a relevant page.
    pub fn parse(queries: &str, qrels: &str) -> Result<Self, Error> {
        let mut texts = HashMap::new();
        for (line, number) in filled_lines(queries) {
            let failed = |cause: &str| Error::Judgements {
                file: "queries",
                line: number,
                cause: cause.into(),
            };
            let Query { id, text } =
                json::parse_str(line).map_err(|error| failed(error.message()))?;
            texts.insert(
                match id {
                    Id::Text(id) => id,
                    Id::Number(id) => id.to_string(),
                },
                text,
            );
        }

        let mut grades: BTreeMap<&str, BTreeMap<String, i32>> = BTreeMap::new();
        for (index, (line, number)) in filled_lines(qrels).enumerate() {
            let failed = |cause: &str| Error::Judgements {
                file: "qrels",
                line: number,
                cause: cause.into(),
            };
            let fields: Vec<&str> =
                line.split_whitespace().map(|field| field.trim_matches('"')).collect();
            // TREC's layout has one more column, which means nothing.
            let ([query, page, grade] | [query, _, page, grade]) = fields[..] else {
                return Err(failed("expected a query ID, a page and a grade, with tabs between"));
            };
            match grade.parse() {
                Ok(_) if !texts.contains_key(query) => {
                    return Err(failed("the queries file has no such ID"));
                }
                Ok(grade) => _ = grades.entry(query).or_default().insert(page_name(page), grade),
                Err(_) if index == 0 && !texts.contains_key(query) => {}
                Err(_) => return Err(failed("the grade is not a whole number")),
            }
        }
        grades.retain(|_, pages| pages.values().any(|grade| *grade > 0));
        let judged: Vec<_> =
            grades.into_iter().filter_map(|(id, pages)| Some((texts.remove(id)?, pages))).collect();
        if judged.is_empty() { Err(Error::NothingJudged) } else { Ok(Self(judged)) }
    }
}

/// Runs each judged query through the reader that agents are served by.
///
/// # Errors
///
/// If a search fails.
pub fn score(
    reader: &GoldReader,
    Judgements(judged): &Judgements,
    now: Timestamp,
) -> Result<Scores, Error> {
    let mut scores = Scores { queries: judged.len(), ..Scores::default() };
    let share = 1.0 / judged.len() as f64;
    for (query, grades) in judged {
        let query = &query[..query.floor_char_boundary(MAX_SEARCH_BYTES)];
        let answer = reader.find(&Search::new(query).limit(DEPTH), now)?;
        let ranked: Vec<&str> = answer.hits.iter().map(|hit| hit.path.stem()).collect();
        scores.ndcg_at_10 += share * ndcg_at(CUTOFF, &ranked, grades);
        scores.recall_at_10 += share * recall_at(CUTOFF, &ranked, grades);
        scores.recall_at_100 += share * recall_at(DEPTH, &ranked, grades);
        scores.mrr += share * reciprocal_rank(&ranked, grades);
        scores.notice = scores.notice.or(answer.notice);
    }
    Ok(scores)
}

fn filled_lines(text: &str) -> impl Iterator<Item = (&str, usize)> {
    text.lines().zip(1..).filter(|(line, _)| !line.trim().is_empty())
}

fn page_name(id: &str) -> String {
    let name = id.strip_prefix("knowledge/").unwrap_or(id);
    name.strip_suffix(".md").unwrap_or(name).to_lowercase()
}
