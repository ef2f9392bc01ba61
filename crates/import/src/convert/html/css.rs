//! Reads style sheets and `style` attributes, keeping what bears on whether text can be seen.

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, StyleSheetParser, ToCss, Token,
    parse_important,
};
use selectors::parser::{ParseRelative, SelectorList};

use super::style::property_name;

type Parsed<T> = Result<T, ParseError<()>>;

#[derive(Clone)]
pub(super) struct Declaration {
    pub property: &'static str,
    /// In lower case, with comments and escapes resolved, and a space for each comma or bracket.
    pub value: String,
    pub important: bool,
}

pub(super) struct Rule {
    pub selector: scraper::Selector,
    pub specificity: u32,
    pub declarations: Vec<Declaration>,
}

pub(super) fn rules(sheet: &str) -> Vec<Rule> {
    Sheet.rules(&mut Parser::new(sheet))
}

pub(super) fn declarations(style: &str) -> Vec<Declaration> {
    Block.declarations(&mut Parser::new(style))
}

/// Takes the reader to be at a wide screen with default settings.
pub(super) fn media_applies(queries: &str) -> bool {
    let elsewhere =
        ["print", "speech", "not screen", "max-", "prefers-", "forced-colors", "portrait"];
    let applies = |query: &str| {
        query.contains("not print") || !elsewhere.iter().any(|word| query.contains(word))
    };
    queries.to_ascii_lowercase().split(',').any(applies)
}

struct Sheet;

impl Sheet {
    fn rules(&mut self, input: &mut Parser) -> Vec<Rule> {
        StyleSheetParser::new(input, self).flatten().flatten().collect()
    }
}

impl<'i> QualifiedRuleParser<'i> for Sheet {
    type Prelude = Vec<(scraper::Selector, u32)>;
    type QualifiedRule = Vec<Rule>;
    type Error = ();

    /// A selector that is not understood, such as `a:hover`, leaves its neighbours in force.
    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Parsed<Self::Prelude> {
        Ok(input.parse_comma_separated_ignoring_errors(|input| {
            let list =
                SelectorList::parse(&scraper::selector::Parser, input, ParseRelative::No).ok();
            let ranked = list.and_then(|list| {
                let selector = scraper::Selector::parse(&list.to_css_string()).ok()?;
                Some((selector, list.slice().first()?.specificity()))
            });
            ranked.ok_or_else(ParseError::<()>::unexpected_token)
        }))
    }

    fn parse_block(
        &mut self,
        selectors: Self::Prelude,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Parsed<Vec<Rule>> {
        let declarations = Block.declarations(input);
        let rule = |(selector, specificity)| Rule {
            selector,
            specificity,
            declarations: declarations.clone(),
        };
        Ok(selectors.into_iter().filter(|_| !declarations.is_empty()).map(rule).collect())
    }
}

impl<'i> AtRuleParser<'i> for Sheet {
    type Prelude = ();
    type AtRule = Vec<Rule>;
    type Error = ();

    fn parse_prelude(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>) -> Parsed<()> {
        let start = input.position();
        while input.next().is_ok() {}
        match name.to_ascii_lowercase().as_str() {
            "media" if media_applies(input.slice_from(start)) => Ok(()),
            "layer" | "supports" => Ok(()),
            _ => Err(ParseError::unexpected_token()),
        }
    }

    fn parse_block(
        &mut self,
        (): (),
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Parsed<Vec<Rule>> {
        Ok(self.rules(input))
    }
}

struct Block;

impl Block {
    fn declarations(&mut self, input: &mut Parser) -> Vec<Declaration> {
        RuleBodyParser::new(input, self).flatten().collect()
    }
}

impl<'i> DeclarationParser<'i> for Block {
    type Declaration = Declaration;
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Parsed<Declaration> {
        let property = property_name(&name).ok_or_else(ParseError::unexpected_token)?;
        let mut words = Vec::new();
        let important = read_words(input, &mut words)?;
        Ok(Declaration { property, value: words.join(" ").to_ascii_lowercase(), important })
    }
}

/// Returns whether the value ended in `!important`.
fn read_words(input: &mut Parser, words: &mut Vec<String>) -> Parsed<bool> {
    while input.try_parse(parse_important).is_err() {
        match input.next().cloned() {
            Ok(Token::Function(name)) => {
                words.push(name.to_string());
                input.parse_nested_block(|input| read_words(input, words))?;
            }
            Ok(Token::Hash(digits) | Token::IDHash(digits)) => words.push(format!("#{digits}")),
            Ok(Token::UnquotedUrl(_)) => words.push("url".to_owned()),
            Ok(Token::Comma) => {}
            Ok(token) => words.push(token.to_css_string()),
            Err(_) => return Ok(false),
        }
    }
    Ok(true)
}

impl QualifiedRuleParser<'_> for Block {
    type Prelude = ();
    type QualifiedRule = Declaration;
    type Error = ();
}

impl AtRuleParser<'_> for Block {
    type Prelude = ();
    type AtRule = Declaration;
    type Error = ();
}

impl RuleBodyItemParser<'_, Declaration, ()> for Block {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        false
    }
}
