//! HTML and PDF, whose parsers are too large to be trusted with a stranger's file.

mod child;
mod html;
mod pdf;
mod serve;

use std::thread::{self, JoinHandle};

use serde::{Deserialize, Serialize};

pub(crate) use self::child::Child;
pub use self::serve::serve_conversion;
use crate::limits::{MIB, PDF_LIMIT, TEXT_LIMIT};
use crate::skip::SkipReason;

/// Both converters recurse as deep as their input nests.
const STACK: usize = 64 * MIB as usize;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Html,
    Pdf,
}

impl Format {
    fn name(self) -> &'static str {
        match self {
            Self::Html => "html",
            Self::Pdf => "pdf",
        }
    }

    pub(crate) fn limit(self) -> u64 {
        match self {
            Self::Html => TEXT_LIMIT,
            Self::Pdf => PDF_LIMIT,
        }
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Converted {
    /// Empty if the file states none.
    pub title: String,
    pub text: String,
    pub unread_pages: usize,
}

/// Also what a child sends back, as JSON.
type Outcome = Result<Converted, SkipReason>;

#[derive(Debug, Clone)]
pub(crate) enum Converter {
    InProcess,
    Isolated(Child),
}

impl Converter {
    pub(crate) fn convert(&self, format: Format, bytes: Vec<u8>) -> Outcome {
        match self {
            Self::InProcess => finish(start(format, bytes)?),
            Self::Isolated(child) => child.convert(format, bytes),
        }
    }
}

fn start(format: Format, bytes: Vec<u8>) -> Result<JoinHandle<Outcome>, SkipReason> {
    let convert = move || match format {
        Format::Html => html::convert(&bytes),
        Format::Pdf => pdf::convert(&bytes),
    };
    thread::Builder::new().stack_size(STACK).spawn(convert).map_err(unavailable)
}

fn finish(conversion: JoinHandle<Outcome>) -> Outcome {
    conversion.join().unwrap_or(Err(SkipReason::ConverterCrashed))
}

fn unavailable(error: std::io::Error) -> SkipReason {
    SkipReason::ConverterUnavailable { cause: error.kind().to_string() }
}
