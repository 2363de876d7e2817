//! What a query asks for: its words, the names and paths in it, and how much each of them weighs.

mod english;
mod reader;
mod report;
mod spelling;

use self::reader::QueryReader;
pub(crate) use self::spelling::{is_misspelling, respell};
use crate::{
    role::Role,
    words::{Term, is_ideograph, words},
};

/// A longer query is a report, even on one line.
const MOST_WORDS_OF_QUESTION: usize = 30;

/// A question, a name or a bug report.
#[derive(Clone)]
pub struct Query {
    pub(crate) kind: QueryKind,
    pub(crate) words: Vec<Word>,
    pub(crate) pairs: Vec<Pair>,
    pub(crate) names: Vec<Name>,
    /// What may be a path or a module, such as `shop/basket.py` or `shop.basket.total`, in the query's order.
    pub(crate) references: Vec<String>,
    /// The words of each line of a report that may be an error message.
    pub(crate) messages: Vec<Vec<Term>>,
    /// The kinds of file that it asks for, such as tests.
    pub(crate) roles: Vec<Role>,
    pub(crate) wants_prose: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum QueryKind {
    /// One identifier or path.
    Name,
    Question,
    /// Its first line is its title.
    Report,
}

#[derive(Clone)]
pub(crate) struct Word {
    /// In lower case.
    pub text: String,
    pub term: Term,
    pub weight: f32,
    /// The query does not have it, but a word that it may stand for.
    pub is_guess: bool,
    /// It is in the first line of a report.
    pub is_in_title: bool,
}

/// Two words in a row.
#[derive(Clone)]
pub(crate) struct Pair {
    pub first: Term,
    pub second: Term,
    pub weight: f32,
    /// The two are parts of one name, such as `retry_delay` or `--dry-run`.
    pub is_in_identifier: bool,
}

/// What some definition may be called.
#[derive(Clone)]
pub(crate) struct Name {
    pub text: String,
    pub term: Term,
    /// The `Basket` of `Basket.total`.
    pub owner: Option<String>,
    pub weight: f32,
    /// It is written as only code would be. Any other name may be a plain word.
    pub is_code: bool,
}

impl Query {
    /// `None` if `text` has no letter or digit.
    pub fn new(text: &str) -> Option<Self> {
        let text = text.trim();
        if !text.contains(char::is_alphanumeric) {
            return None;
        }

        let kind = match text.split_whitespace().count() {
            1 if !text.contains(is_ideograph) => QueryKind::Name,
            count if count > MOST_WORDS_OF_QUESTION || text.lines().count() > 2 => {
                QueryKind::Report
            }
            _ => QueryKind::Question,
        };
        let (title, body) = match text.split_once('\n') {
            Some(parts) if kind == QueryKind::Report => parts,
            _ => (text, ""),
        };

        let mut reader = QueryReader::new(kind, words(text).all(english::is_filler));
        reader.read_title(title);
        reader.read_body(body);
        let mut query = reader.finish();

        // A report tells of failing tests and wrong docs, but is about the code behind them.
        if kind != QueryKind::Report {
            let all = query
                .words
                .iter()
                .filter(|word| !word.is_guess)
                .map(|word| &*word.text);
            query.roles = all.clone().filter_map(Role::asked_for_by).collect();
            query.wants_prose = all.into_iter().any(english::asks_for_prose);
        }
        Some(query)
    }

    /// Whether it has more than single letters and digits, which can only be found as the names of definitions.
    pub fn has_words(&self) -> bool {
        !self.words.is_empty()
    }
}
