use std::cell::RefCell;
use std::ops::ControlFlow;

use ziggurat_search::{Error, Index, Vectors};

use crate::model::Model;
use crate::support::{Cache, Pages, ids, padding};

fn pages(count: usize) -> Pages {
    Pages::new(&Vec::from_iter((0..count).map(|n| format!("A secret car, number {n}."))))
}

#[test]
fn only_a_changed_passage_is_embedded_again() {
    let page = |middle: &str| {
        ["One", middle, "Three", "Four"]
            .map(|heading| format!("# {heading}\n{}", padding(700)))
            .concat()
    };
    let (pages, cache, model) =
        (Pages::new(&[page("Two"), page("Two, edited")]), Cache::new(), Model::new());
    model.sync(&cache, &pages, &ids([0])).unwrap();
    assert_eq!(model.texts().len(), 4);
    model.sync(&cache, &pages, &ids([1])).unwrap();
    assert!(matches!(&model.texts()[..], [text] if text.starts_with("# Two, edited")));
}

#[test]
fn a_cache_that_is_up_to_date_is_only_read() {
    let (pages, cache, model) = (pages(40), Cache::new(), Model::new());
    let reports = RefCell::new(Vec::new());
    let progress = |done, total| reports.borrow_mut().push((done, total));
    Vectors::sync(&cache.dir, &pages.ids(), &|id| pages.fetch(id), &model, &|done, total| {
        progress(done, total);
        std::ops::ControlFlow::Continue(())
    })
    .unwrap();
    assert_eq!(reports.take(), [(0, 40), (16, 40), (32, 40), (40, 40)]);
    let (files, _, _) = (cache.files(), pages.fetches(), model.texts());
    Index::discard(&cache.dir).unwrap();
    assert_eq!(model.sync(&cache, &pages, &pages.ids()).unwrap().len(), 40);
    assert_eq!((cache.files(), pages.fetches(), model.texts().len()), (files, 0, 0));
    assert!(!String::from_utf8_lossy(&cache.bytes()).contains("secret"));
}

#[test]
fn work_done_before_a_failure_is_kept() {
    let (pages, cache, model) = (pages(400), Cache::new(), Model::new());
    let failing = Model { fails_after: 288, ..Model::new() };
    assert!(matches!(failing.sync(&cache, &pages, &pages.ids()), Err(Error::Embedder(_))));
    assert_eq!(Vectors::open(&cache.dir, model.name, &pages.ids()).unwrap().len(), 288);
    assert_eq!(model.sync(&cache, &pages, &pages.ids()).unwrap().len(), 400);
    assert_eq!((model.texts().len(), cache.files().len()), (112, 1));
}

#[test]
fn unused_vectors_are_pruned() {
    let (pages, cache, model) = (pages(40), Cache::new(), Model::new());
    model.sync(&cache, &pages, &pages.ids()).unwrap();
    let full = cache.bytes().len();
    model.sync(&cache, &pages, &ids(0..4)).unwrap();
    assert!(cache.bytes().len() < full / 5);
    assert_eq!(Vectors::open(&cache.dir, model.name, &pages.ids()).unwrap().len(), 4);
}

#[test]
fn vectors_of_another_model_are_not_used() {
    let (pages, cache) = (pages(3), Cache::new());
    Model::new().sync(&cache, &pages, &ids(0..2)).unwrap();
    assert!(Vectors::open(&cache.dir, "other", &pages.ids()).unwrap().is_empty());
    let wider =
        Model { distort: |vectors| vectors.iter_mut().for_each(|it| it.push(1.0)), ..Model::new() };
    assert_eq!(wider.sync(&cache, &pages, &pages.ids()).unwrap().len(), 3);
    assert!(wider.texts().iter().any(|text| text.contains("number 0")));
}

#[test]
fn a_model_that_keeps_changing_its_length_is_an_error() {
    use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
    static LENGTH: AtomicUsize = AtomicUsize::new(5);
    let (pages, cache) = (pages(40), Cache::new());
    Model::new().sync(&cache, &pages, &ids([0])).unwrap();
    let distort =
        |vectors: &mut Vec<Vec<f32>>| vectors.fill(vec![1.0; LENGTH.fetch_add(1, Relaxed)]);
    let outcome = Model { distort, ..Model::new() }.sync(&cache, &pages, &pages.ids());
    assert!(matches!(outcome, Err(Error::BadVector(_))));
}

#[test]
fn nonsense_is_refused_and_not_cached() {
    let nonsense: [fn(&mut Vec<Vec<f32>>); 4] = [
        |vectors| vectors.truncate(1),
        |vectors| vectors[1].push(1.0),
        |vectors| vectors[1].fill(0.0),
        |vectors| vectors[1][0] = f32::NAN,
    ];
    for distort in nonsense {
        let cache = Cache::new();
        let outcome = Model { distort, ..Model::new() }.sync(&cache, &pages(2), &ids(0..2));
        assert!(matches!(outcome, Err(Error::BadVector(_))));
        assert!(cache.files().is_empty());
    }
}

#[test]
fn a_damaged_cache_is_empty_and_is_embedded_again() {
    let (pages, cache, model) = (pages(3), Cache::new(), Model::new());
    model.sync(&cache, &pages, &pages.ids()).unwrap();
    cache.damage(|bytes| bytes[100] ^= 1);
    assert!(Vectors::open(&cache.dir, model.name, &pages.ids()).unwrap().is_empty());
    assert_eq!(model.sync(&cache, &pages, &pages.ids()).unwrap().len(), 3);
    assert_eq!(cache.files().len(), 1);
}

#[test]
fn embedding_that_is_stopped_goes_on_where_it_was() {
    let (pages, cache, model) = (pages(40), Cache::new(), Model::new());
    let stop = |done, _| if done < 32 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    let fetch = |id: &_| pages.fetch(id);
    let stopped = Vectors::sync(&cache.dir, &pages.ids(), &fetch, &model, &stop);
    assert!(matches!(stopped, Err(Error::Stopped)));
    let partial = Vectors::open(&cache.dir, model.name, &pages.ids()).unwrap();
    assert_eq!((partial.len(), partial.is_behind(&cache.dir)), (32, false));
    model.sync(&cache, &pages, &pages.ids()).unwrap();
    assert_eq!((model.texts().len(), partial.is_behind(&cache.dir)), (40, true));
}
