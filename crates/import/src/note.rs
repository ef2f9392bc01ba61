//! Finds the title of a note. Its frontmatter need not be valid YAML, so it is only skimmed.

/// The `title` property, or else a top heading that opens the note.
pub(crate) fn title(text: &str) -> Option<&str> {
    let (frontmatter, body) = split_frontmatter(text).unwrap_or(("", text));
    let logseq_properties = body.lines().take_while(|line| line.contains(":: "));
    let property = frontmatter.lines().chain(logseq_properties).find_map(title_property);
    property.or_else(|| heading(body))
}

fn split_frontmatter(text: &str) -> Option<(&str, &str)> {
    let mut lines = text.split_inclusive('\n');
    let start = lines.next().filter(|line| line.trim_end() == "---")?.len();
    let mut end = start;
    for line in lines {
        if line.trim_end() == "---" {
            return Some((&text[start..end], &text[end + line.len()..]));
        }
        end += line.len();
    }
    None
}

fn title_property(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    let value = value.trim_start_matches(':').trim();
    // `>` and `|` mean that the value is on the lines below.
    let is_title =
        unquoted(key.trim_end()).eq_ignore_ascii_case("title") && !value.starts_with(['>', '|']);
    Some(unquoted(value)).filter(|value| is_title && !value.is_empty())
}

fn unquoted(text: &str) -> &str {
    let inside = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    inside('"').or_else(|| inside('\'')).unwrap_or(text)
}

fn heading(body: &str) -> Option<&str> {
    let mut lines = body.trim_start().lines();
    let first = lines.next()?;
    let underlined = lines.next().is_some_and(|line| line.starts_with("==="));
    first.strip_prefix("# ").or(underlined.then_some(first))
}
