//! Puts a page's glyphs together as words, lines and paragraphs, by where they are drawn.

use pdf_extract::{MediaBox, OutputDev, OutputError, Transform};

// Distances are in font sizes.
const WORD_GAP: f64 = 0.12;
const LINE_STEP: f64 = 0.6;
const PARAGRAPH_STEP: f64 = 1.5;

/// The library's own writer looks for gaps only between strings, and so runs words together
/// wherever a typesetter makes its spaces with letter spacing.
#[derive(Default)]
pub(super) struct Layout {
    pub text: String,
    /// Where the last glyph ended.
    pen: Option<(f64, f64)>,
}

impl OutputDev for Layout {
    fn output_character(
        &mut self,
        place: &Transform,
        width: f64,
        spacing: f64,
        font_size: f64,
        glyph: &str,
    ) -> Result<(), OutputError> {
        // Measuring along the baseline serves rotated text too.
        let (dx, dy) = (place.m11 * font_size, place.m12 * font_size);
        let (x, y) = (place.m31, place.m32);
        if let Some((pen_x, pen_y)) = self.pen {
            let square = dx * dx + dy * dy;
            let along = ((x - pen_x) * dx + (y - pen_y) * dy) / square;
            let across = ((y - pen_y) * dx - (x - pen_x) * dy).abs() / square;
            if across > PARAGRAPH_STEP {
                self.text.push_str("\n\n");
            } else if across > LINE_STEP && along < 0.0 {
                self.text.push('\n');
            } else if !(-1.5..=WORD_GAP).contains(&along) {
                self.text.push(' ');
            }
        }
        // Such typesetters also kern with a space that they shrink to nothing.
        let is_kern = glyph == " " && width > 0.0 && width + spacing / font_size < WORD_GAP;
        if !is_kern {
            self.text.push_str(glyph);
            self.pen = Some((x + width * dx, y + width * dy));
        }
        Ok(())
    }

    fn begin_page(
        &mut self,
        _: u32,
        _: &MediaBox,
        _: Option<(f64, f64, f64, f64)>,
    ) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_page(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn begin_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_word(&mut self) -> Result<(), OutputError> {
        Ok(())
    }

    fn end_line(&mut self) -> Result<(), OutputError> {
        Ok(())
    }
}
