//! Rewrites, in memory, the parts of a PDF that the text extractor would misread.

use std::collections::HashSet;

use pdf_extract::content::{Content, Operation};
use pdf_extract::{Document, Object, Stream};

pub(super) fn prepare(pdf: &mut Document) {
    let pages: HashSet<_> = pdf.page_iter().flat_map(|page| pdf.get_page_contents(page)).collect();
    for (id, object) in &mut pdf.objects {
        let Object::Stream(stream) = object else { continue };
        let subtype = stream.dict.get(b"Subtype").and_then(Object::as_name).unwrap_or_default();
        if subtype == b"Image" {
            // The extractor would run the pixels as drawing commands.
            stream.set_plain_content(Vec::new());
        } else if (subtype == b"Form" || pages.contains(id))
            && let Some(content) = without_shorthands(stream)
        {
            stream.set_plain_content(content);
        }
    }
}

/// `'` and `"` move to the next line and show a text. The extractor skips both, text and all.
fn without_shorthands(stream: &Stream) -> Option<Vec<u8>> {
    let bytes = stream.get_plain_content().ok()?;
    let operations = Content::decode_strict(&bytes).ok()?.operations;
    operations.iter().find(|operation| matches!(operation.operator.as_str(), "'" | "\""))?;
    // Inline images hold no text, and do not survive being written back.
    let kept = operations.into_iter().filter(|operation| operation.operator != "BI");
    Content { operations: kept.flat_map(spelt_out).collect::<Vec<_>>() }.encode().ok()
}

fn spelt_out(operation: Operation) -> Vec<Operation> {
    let with = |operator, operand: &Object| Operation::new(operator, vec![operand.clone()]);
    let next_line = || Operation::new("T*", Vec::new());
    match (operation.operator.as_str(), &operation.operands[..]) {
        ("'", [text]) => vec![next_line(), with("Tj", text)],
        ("\"", [word_gap, letter_gap, text]) => {
            vec![with("Tw", word_gap), with("Tc", letter_gap), next_line(), with("Tj", text)]
        }
        _ => vec![operation],
    }
}
