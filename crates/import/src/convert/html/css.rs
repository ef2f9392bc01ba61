//! Reads style sheets and `style` attributes, keeping what affects a text's visibility or meaning.

use std::collections::BTreeMap;
use std::rc::Rc;

use cssparser::{
    AtRuleParser, CowRcStr, DeclarationParser, ParseError, Parser, ParserState,
    QualifiedRuleParser, RuleBodyItemParser, RuleBodyParser, StyleSheetParser, ToCss, Token,
    parse_important,
};
use scraper::selector::Simple;
use selectors::parser::{ParseRelative, SelectorList};

use super::{media, properties};

type Parsed<T> = Result<T, ParseError<()>>;
pub(super) type Selector = selectors::parser::Selector<Simple>;

/// The selector library knows no states, but a saved page shows these in its attributes.
const STATES: [(&str, &str); 4] =
    [(":checked", "[checked]"), (":link", "[href]"), (":any-link", "[href]"), (":open", "[open]")];

#[derive(Clone)]
pub(super) struct Declaration {
    pub property: &'static str,
    /// In lower case, with comments and escapes resolved, and a space between any two tokens.
    pub value: Rc<str>,
    pub important: bool,
}

pub(super) struct Rule {
    pub selector: Selector,
    /// Whether it stands in a `@layer`, which makes it weaker than every rule outside one.
    pub layered: bool,
    pub declarations: Vec<Declaration>,
}

pub(super) fn rules(sheet: &str) -> Vec<Rule> {
    Sheet.rules(&mut Parser::new(sheet))
}

pub(super) fn declarations(style: &str) -> Vec<Declaration> {
    Block.declarations(&mut Parser::new(style))
}

struct Sheet;

/// What a selector styles.
enum Target {
    Element(Selector),
    /// The `::before` or `::after` of an element, which may paint behind its text.
    Decoration(Selector),
}

impl Target {
    fn parse(text: &str) -> Option<Self> {
        let text = STATES.iter().fold(text.trim().to_owned(), |text, (state, attribute)| {
            text.replace(state, attribute)
        });
        let host = text.strip_suffix(":before").or_else(|| text.strip_suffix(":after"));
        let mut input = Parser::new(host.map_or(&*text, |host| host.trim_end_matches(':')));
        let list = SelectorList::parse(&scraper::selector::Parser, &mut input, ParseRelative::No);
        let selector = list.ok()?.slice().first()?.clone();
        Some(if host.is_some() { Self::Decoration(selector) } else { Self::Element(selector) })
    }

    fn rule(self, declarations: &[Declaration]) -> Option<Rule> {
        let paints = |it: &Declaration| it.property.starts_with("background-");
        let (selector, declarations) = match self {
            Self::Element(selector) => (selector, declarations.to_vec()),
            Self::Decoration(selector) if declarations.iter().any(paints) => {
                (selector, self::declarations("background-image: url(unknown)"))
            }
            Self::Decoration(_) => return None,
        };
        (!declarations.is_empty()).then_some(Rule { selector, layered: false, declarations })
    }
}

impl Sheet {
    fn rules(&mut self, input: &mut Parser) -> Vec<Rule> {
        StyleSheetParser::new(input, self).flatten().flatten().collect()
    }
}

impl<'i> QualifiedRuleParser<'i> for Sheet {
    type Prelude = Vec<Target>;
    type QualifiedRule = Vec<Rule>;
    type Error = ();

    /// A selector that is not understood, such as `a:hover`, leaves its neighbours in force.
    fn parse_prelude(&mut self, input: &mut Parser<'i>) -> Parsed<Self::Prelude> {
        Ok(input.parse_comma_separated_ignoring_errors(|input| {
            Target::parse(rest_of(input)).ok_or_else(ParseError::<()>::unexpected_token)
        }))
    }

    fn parse_block(
        &mut self,
        targets: Self::Prelude,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Parsed<Vec<Rule>> {
        let declarations = Block.declarations(input);
        Ok(targets.into_iter().filter_map(|target| target.rule(&declarations)).collect())
    }
}

impl<'i> AtRuleParser<'i> for Sheet {
    /// Whether the rule is a `@layer`.
    type Prelude = bool;
    type AtRule = Vec<Rule>;
    type Error = ();

    fn parse_prelude(&mut self, name: CowRcStr<'i>, input: &mut Parser<'i>) -> Parsed<bool> {
        let condition = rest_of(input);
        match name.to_ascii_lowercase().as_str() {
            "media" if media::applies(condition) => Ok(false),
            "supports" if !condition.trim_start().starts_with("not") => Ok(false),
            "layer" => Ok(true),
            _ => Err(ParseError::unexpected_token()),
        }
    }

    fn parse_block(
        &mut self,
        is_layer: bool,
        _: &ParserState,
        input: &mut Parser<'i>,
    ) -> Parsed<Vec<Rule>> {
        let mut rules = self.rules(input);
        rules.iter_mut().for_each(|rule| rule.layered |= is_layer);
        Ok(rules)
    }
}

fn rest_of<'i>(input: &mut Parser<'i>) -> &'i str {
    let start = input.position();
    while input.next().is_ok() {}
    input.slice_from(start)
}

struct Block;

impl Block {
    /// Only the last declaration of each property and importance is kept.
    fn declarations(&mut self, input: &mut Parser) -> Vec<Declaration> {
        let all = RuleBodyParser::new(input, self).flatten().flatten();
        let last: BTreeMap<_, _> = all.map(|it| ((it.property, it.important), it)).collect();
        last.into_values().collect()
    }
}

impl<'i> DeclarationParser<'i> for Block {
    type Declaration = Vec<Declaration>;
    type Error = ();

    fn parse_value(
        &mut self,
        name: CowRcStr<'i>,
        input: &mut Parser<'i>,
        _: &ParserState,
    ) -> Parsed<Vec<Declaration>> {
        let mut words = Vec::new();
        let important = read_words(input, &mut words)?;
        words.iter_mut().for_each(|word| word.make_ascii_lowercase());
        let longhands = properties::longhands(&name.to_ascii_lowercase(), &words).into_iter();
        let declare = |(property, value): (_, String)| Declaration {
            property,
            value: value.into(),
            important,
        };
        Ok(longhands.map(declare).collect())
    }
}

/// A function and its arguments make one word. Returns whether the value ended in `!important`.
fn read_words(input: &mut Parser, words: &mut Vec<String>) -> Parsed<bool> {
    while input.try_parse(parse_important).is_err() {
        match input.next().cloned() {
            Ok(Token::Function(name)) => {
                let mut arguments = Vec::new();
                input.parse_nested_block(|input| read_words(input, &mut arguments))?;
                words.push(format!("{name}({})", arguments.join(" ")));
            }
            Ok(Token::Hash(digits) | Token::IDHash(digits)) => words.push(format!("#{digits}")),
            Ok(Token::UnquotedUrl(_)) => words.push("url()".to_owned()),
            Ok(Token::Comma) => {}
            Ok(token) => words.push(token.to_css_string()),
            Err(_) => return Ok(false),
        }
    }
    Ok(true)
}

impl QualifiedRuleParser<'_> for Block {
    type Prelude = ();
    type QualifiedRule = Vec<Declaration>;
    type Error = ();
}

impl AtRuleParser<'_> for Block {
    type Prelude = ();
    type AtRule = Vec<Declaration>;
    type Error = ();
}

impl RuleBodyItemParser<'_, Vec<Declaration>, ()> for Block {
    fn parse_declarations(&self) -> bool {
        true
    }

    fn parse_qualified(&self) -> bool {
        false
    }
}
