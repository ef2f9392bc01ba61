//! The text layer of a PDF.

mod layout;
mod prepare;

use std::panic::{AssertUnwindSafe, catch_unwind};

use pdf_extract::{Document, Error, decode_text_string, output_doc_page};

use self::layout::Layout;
use super::{Converted, Outcome};
use crate::skip::SkipReason;

/// Typesetters' ligatures, which a search for the plain word would miss.
const LIGATURES: [(char, &str); 5] =
    [('ﬀ', "ff"), ('ﬁ', "fi"), ('ﬂ', "fl"), ('ﬃ', "ffi"), ('ﬄ', "ffl")];

pub(super) fn convert(bytes: &[u8]) -> Outcome {
    // Loading tries the empty password, which opens a file that only restricts printing or copying.
    let mut pdf = Document::load_mem(bytes).map_err(|error| match error {
        Error::Decryption(_) | Error::InvalidPassword => SkipReason::EncryptedPdf,
        _ => SkipReason::DamagedPdf,
    })?;
    if pdf.is_encrypted() {
        return Err(SkipReason::EncryptedPdf);
    }
    prepare::prepare(&mut pdf);
    let pages: Vec<_> = pdf.get_pages().into_keys().map(|number| page_text(&pdf, number)).collect();
    let unread_pages = pages.iter().filter(|page| page.is_none()).count();
    if pages.iter().flatten().all(String::is_empty) {
        let is_sound = unread_pages == 0 && !pages.is_empty();
        return Err(if is_sound { SkipReason::ScannedPdf } else { SkipReason::DamagedPdf });
    }
    let sections = pages.into_iter().zip(1..).filter_map(|(page, number): (_, usize)| {
        let text = page.unwrap_or_else(|| "[This page could not be read.]".to_owned());
        (!text.is_empty()).then(|| format!("## Page {number}\n\n{text}\n"))
    });
    let text = sections.collect::<Vec<_>>().join("\n");
    Ok(Converted { title: title(&pdf).unwrap_or_default(), text, unread_pages })
}

/// The library panics on fonts that it does not know, which should cost only their page.
fn page_text(pdf: &Document, number: u32) -> Option<String> {
    let mut layout = Layout::default();
    let extract = || output_doc_page(pdf, &mut layout, number);
    catch_unwind(AssertUnwindSafe(extract)).ok()?.ok()?;
    Some(tidy(layout.text))
}

fn tidy(mut text: String) -> String {
    for (ligature, letters) in LIGATURES {
        text = text.replace(ligature, letters);
    }
    text.retain(|c| c.is_whitespace() || !c.is_control());
    let mut lines: Vec<_> =
        text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines.join("\n").trim().to_owned()
}

fn title(pdf: &Document) -> Option<String> {
    let info = pdf.trailer.get_deref(b"Info", pdf).ok()?.as_dict().ok()?;
    decode_text_string(info.get_deref(b"Title", pdf).ok()?).ok()
}
