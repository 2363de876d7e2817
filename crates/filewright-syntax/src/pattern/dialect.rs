//! One of our languages, as ast-grep wants to see it.

use std::{borrow::Cow, time::Instant};

use ast_grep_core::{
    AstGrep, Pattern, PatternError,
    matcher::PatternBuilder,
    tree_sitter::{LanguageExt, StrDoc},
};
use tree_sitter::Tree;

use crate::{language::Language, tree};

/// ast-grep recurses through a pattern.
const DEEPEST_PATTERN: usize = 100;

pub(super) type Document = StrDoc<Dialect>;

#[derive(Clone)]
pub(super) struct Dialect {
    pub language: Language,
    pub grammar: tree_sitter::Language,
}

impl Dialect {
    /// Gives `None` for a language that is not code.
    pub fn of(language: Language) -> Option<Self> {
        let grammar = tree::grammar_of_piece(language)?;
        Some(Self { language, grammar })
    }

    /// Gives `None` at the deadline, or if `text` is nested too deeply for a pattern.
    pub fn parse_pattern(&self, text: &str, deadline: Instant) -> Option<AstGrep<Document>> {
        let tree = tree::parse(text, self.language, &self.grammar, deadline)?;
        (!tree::is_deeper_than(&tree, DEEPEST_PATTERN)).then(|| self.document(text, tree))
    }

    pub fn document(&self, text: &str, tree: Tree) -> AstGrep<Document> {
        AstGrep::doc(StrDoc {
            tree,
            src: text.to_owned(),
            lang: self.clone(),
        })
    }
}

impl ast_grep_core::Language for Dialect {
    /// Stands for the `$` of a variable where a name cannot begin with that. These are the letters
    /// that ast-grep uses, so that a pattern is parsed as it is there.
    fn expando_char(&self) -> char {
        match self.language {
            Language::Bash
            | Language::Java
            | Language::JavaScript
            | Language::Lua
            | Language::Tsx
            | Language::TypeScript => '$',
            Language::C | Language::Cpp => '\u{10000}',
            _ => 'µ',
        }
    }

    fn pre_process_pattern<'q>(&self, source: &'q str) -> Cow<'q, str> {
        let mut result = String::new();
        let mut rest = source;

        while let Some(start) = rest.find('$') {
            result += &rest[..start];
            let word = rest[start..].trim_start_matches('$');
            let token = super::Token {
                dollars: rest.len() - start - word.len(),
                word,
            };
            let sign = if token.is_variable() {
                self.expando_char()
            } else {
                '$'
            };
            result.extend(std::iter::repeat_n(sign, token.dollars));
            rest = word;
        }

        Cow::Owned(result + rest)
    }

    fn kind_to_id(&self, kind: &str) -> u16 {
        self.grammar.id_for_node_kind(kind, true)
    }

    fn field_to_id(&self, field: &str) -> Option<u16> {
        self.grammar.field_id_for_name(field).map(u16::from)
    }

    fn build_pattern(&self, builder: &PatternBuilder) -> Result<Pattern, PatternError> {
        builder.build(|source| StrDoc::try_new(source, self.clone()))
    }
}

impl LanguageExt for Dialect {
    fn get_ts_language(&self) -> tree_sitter::Language {
        self.grammar.clone()
    }
}
