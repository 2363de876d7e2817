//! Structural search and rewrite, by ast-grep's own library.
//!
//! A [`Pattern`] is code with variables in it: `$A` stands for one node, and `$$$A` for any number.
//! It means something else in each language, so `matcher` compiles it for each on first use.

#[cfg(feature = "grammars")]
mod dialect;
#[cfg_attr(not(feature = "grammars"), path = "no_matcher.rs")]
mod matcher;
#[cfg(feature = "grammars")]
mod readings;
#[cfg(feature = "grammars")]
mod statement_lists;
#[cfg(feature = "grammars")]
mod unnamed;

use std::{cmp::Reverse, fmt, ops::Range, time::Instant};

use matcher::Matchers;

use crate::language::Language;

const LONGEST_PATTERN: usize = 16 << 10;

/// An ast-grep pattern, such as `log($A, $$$REST)`.
pub struct Pattern {
    source: String,
    words: Vec<String>,
    matchers: Matchers,
}

/// What takes the place of a match.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rewrite {
    /// The bytes to replace.
    pub range: Range<usize>,
    /// The template, with its variables filled in.
    pub text: String,
    /// A token in `range` that the pattern neither shows nor captures, such as `async`. The rewrite would lose it.
    pub unnamed: Option<Range<usize>>,
}

/// Why a pattern could not be run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PatternError {
    /// The pattern or the template is wrong in any language.
    Invalid(String),
    /// The pattern is no code of this language.
    NotInLanguage {
        /// The language of the file.
        language: Language,
        /// What is wrong.
        reason: String,
    },
    /// The work was not done at the deadline, or the code is nested too deeply for it to be done.
    TimedOut,
}

impl Pattern {
    /// Whether a language takes the pattern shows only when it is used.
    pub fn new(source: &str) -> Result<Self, PatternError> {
        if source.trim().is_empty() || source.len() > LONGEST_PATTERN {
            let message = "A pattern must be a piece of code of at most 16 KiB.";
            return Err(PatternError::Invalid(message.into()));
        }

        let literal = tokens(source).filter(|token| !token.is_variable() && !token.word.is_empty());
        let mut words: Vec<_> = literal.map(|token| token.word.to_owned()).collect();
        words.sort_by_key(|word| (Reverse(word.len()), word.clone()));
        words.dedup();

        Ok(Self {
            source: source.to_owned(),
            words,
            matchers: Matchers::new(source)?,
        })
    }

    /// Words that every text with a match holds, longest first.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// The bytes of every match, in the order in which they begin. One may lie within another.
    pub fn find(
        &self,
        text: &str,
        language: Language,
        deadline: Instant,
    ) -> Result<Vec<Range<usize>>, PatternError> {
        self.matchers
            .get(language)?
            .find(text, &self.words, deadline)
    }

    /// Fills in `template` for each match that lies within `scope` and within no other match.
    pub fn rewrite(
        &self,
        text: &str,
        scope: &[Range<usize>],
        language: Language,
        template: &str,
        deadline: Instant,
    ) -> Result<Vec<Rewrite>, PatternError> {
        self.check_template(template)?;
        self.matchers
            .get(language)?
            .rewrite(text, &self.words, scope, template, deadline)
    }

    /// ast-grep would write nothing for a variable that the pattern lacks, and so drop code.
    fn check_template(&self, template: &str) -> Result<(), PatternError> {
        for used in tokens(template).filter(Token::is_variable) {
            let is_same = |it: Token| {
                it.is_variable() && it.word == used.word && it.is_list() == used.is_list()
            };
            let is_captured =
                used.word.starts_with(char::is_uppercase) && tokens(&self.source).any(is_same);
            if !is_captured {
                let variable = "$".repeat(used.dollars) + used.word;
                return Err(PatternError::Invalid(format!(
                    "The replacement uses `{variable}`, which the pattern does not capture."
                )));
            }
        }

        Ok(())
    }
}

/// A word, or dollar signs, or both.
#[derive(Clone, Copy)]
struct Token<'s> {
    dollars: usize,
    word: &'s str,
}

impl Token<'_> {
    fn is_variable(&self) -> bool {
        let is_name = self
            .word
            .starts_with(|it: char| it.is_ascii_uppercase() || it == '_');
        self.dollars > 0 && is_name || self.is_list()
    }

    fn is_list(&self) -> bool {
        self.dollars == 3
    }
}

fn tokens(source: &str) -> impl Iterator<Item = Token<'_>> {
    let is_of_word = |it: char| it.is_alphanumeric() || it == '_';
    let mut rest = source;

    std::iter::from_fn(move || {
        let token = &rest[rest.find(|it| it == '$' || is_of_word(it))?..];
        let name = token.trim_start_matches('$');
        rest = name.trim_start_matches(is_of_word);
        Some(Token {
            dollars: token.len() - name.len(),
            word: &name[..name.len() - rest.len()],
        })
    })
}

impl fmt::Debug for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_tuple("Pattern")
            .field(&self.source)
            .finish()
    }
}

impl fmt::Display for PatternError {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Invalid(message) => formatter.write_str(message),
            Self::NotInLanguage { language, reason } => {
                write!(
                    formatter,
                    "The pattern cannot be used on {language}: {reason}."
                )
            }
            Self::TimedOut => {
                formatter.write_str("The code is too large or too deeply nested to match in time.")
            }
        }
    }
}

impl std::error::Error for PatternError {}
