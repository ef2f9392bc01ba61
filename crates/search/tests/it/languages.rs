use crate::support::{Pages, assert_first};

#[test]
fn accents_and_unicode_forms_are_folded() {
    for (one, other, near_miss) in [
        ("café", "CAFE", "cage"),
        ("cafe\u{301}", "café", "cage"),
        ("Straße", "strasse", "strafe"),
        ("Łódź", "lodz", "lodge"),
        ("İstanbul", "istanbul", "stanbul"),
        ("Việt", "viet", "vie"),
        ("ﬁnance", "finance", "nance"),
        ("ＯＰＳ－４２", "ops-42", "ops 42"),
        ("hy\u{AD}phen", "hyphen", "hy phen"),
        ("ｶﾞｽ", "ガス", "カス"),
        ("\u{1112}\u{1161}\u{11AB}글", "한글", "하늘"),
        ("שָׁלוֹם", "שלום", "חלום"),
    ] {
        assert_first(one, other, &[near_miss]);
        assert_first(other, one, &[near_miss]);
    }
}

#[test]
fn words_of_other_alphabets_match_in_their_forms() {
    assert_first("красная книга", "Нет красной книги.", &["Красная площадь.", "Книжный шкаф."]);
    assert_first("ΑΝΘΡΩΠΟΣ", "Οι άνθρωποι.", &["Ο άνθρακας."]);
    assert_first("كتاب", "قرأت الكِتاب", &["قرأت المقال"]);
    assert_first("किताब", "मेरी किताब", &["मेरा कुतुब"]);
}

#[test]
fn unspaced_text_is_found_by_its_words() {
    assert_first("東京都", "来週は東京都に行きます。", &["東京と京都。", "京都の東。"]);
    assert_first("机器学习", "我们每周讨论机器学习的进展。", &["学习使用机器。", "机场"]);
    assert_first("サーバー", "新しいサーバーを買った。", &["サーカスとバー。"]);
    assert_first("데이터베이스", "데이터베이스를 백업합니다.", &["데이터 분석", "베이스 기타"]);
    assert_first("ภาษาไทย", "ฉันเรียนภาษาไทยทุกวัน", &["ภาษาจีน", "อาหารไทย"]);
    assert_first("Rust", "我们用Rust写代码。", &["Trust"]);
}

#[test]
fn one_character_is_a_query() {
    let pages = Pages::new(&["我的狗很大。", "我家的小猫很可爱。", "집에서 쉽니다."]);
    assert_eq!(pages.found("猫"), [1]);
    assert_eq!(pages.found("猫在哪里"), [1]);
    assert_eq!(pages.found("집"), [2]);
}

#[test]
fn filler_of_other_languages_finds_nothing() {
    for (page, question) in [
        ("Die Rose ist in der Vase.", "Was ist die Hauptstadt der Schweiz?"),
        ("La rose est dans le vase de Marie.", "Quelle est la capitale de la Suisse ?"),
        ("La rosa es de Ana.", "¿Cuál es la capital de Suiza?"),
        ("Что это за роза в вазе?", "Что в столице?"),
        ("这是我的花，你的是什么？", "瑞士的首都是什么？"),
        ("これは私の花です。", "首都はどこですか"),
    ] {
        assert!(Pages::new(&[page]).found(question).is_empty(), "{question}");
    }
}

#[test]
fn english_words_that_are_filler_elsewhere_still_match() {
    let pages = Pages::new(&["The war.", "A hat."]);
    assert_eq!(pages.found("war hat").len(), 2);
    assert_eq!(pages.found("what is the hat of the war").len(), 2);
}
