//! What a pattern can mean in one language.
//!
//! ast-grep parses a pattern as if it were a whole file. There, `$A.Body` is a type in Go, `f($A)` a declaration in C and
//! `private int $N;` a local variable in Java, so each would miss the code that it shows. A pattern is therefore also
//! parsed where such code really stands.

use std::time::Instant;

use ast_grep_core::{Language as _, Pattern, matcher::PatternNode};

use super::{dialect::Dialect, statement_lists};
use crate::language::Language;

/// Words that begin a member of a class, and never a statement.
const ACCESS_WORDS: [&str; 4] = ["public", "protected", "private", "internal"];

pub(super) struct Readings {
    /// Code matches if it matches any of these.
    pub patterns: Vec<Pattern>,
    /// Whether the grammar found an error in every reading. Some such patterns match all the same.
    pub are_doubtful: bool,
}

impl Readings {
    /// Gives `None` if `source` is not one piece of code.
    pub fn new(source: &str, dialect: &Dialect, deadline: Instant) -> Option<Self> {
        let mut patterns = sound_readings(source, dialect, deadline);

        if dialect.language == Language::CSharp
            && let Some(spelling) = statement_lists::spell_as_calls(source)
        {
            for mut pattern in sound_readings(&spelling, dialect, deadline) {
                statement_lists::restore(&mut pattern.node);
                patterns.push(pattern);
            }
        }

        let are_doubtful = patterns.is_empty();
        if are_doubtful {
            patterns.push(Pattern::try_new(source, dialect.clone()).ok()?);
        }
        Some(Self {
            patterns,
            are_doubtful,
        })
    }
}

fn sound_readings(source: &str, dialect: &Dialect, deadline: Instant) -> Vec<Pattern> {
    let read = |frame: Option<Frame>| frame?.read(source, dialect, deadline);
    let mut patterns = Vec::new();

    patterns.extend(read_alone(source, dialect, deadline));
    patterns.extend(read(Frame::of_expression(dialect.language)));
    patterns.extend(read(Frame::of_statement(dialect.language)));
    // Many statements could be members too, but `total = 0` is not meant to match a field.
    if patterns.is_empty() || begins_as_member(source, dialect.language) {
        patterns.extend(read(Frame::of_member(dialect.language)));
    }

    patterns
}

/// This is ast-grep's own reading.
fn read_alone(source: &str, dialect: &Dialect, deadline: Instant) -> Option<Pattern> {
    // ast-grep has no bounds on depth or time, so the text must first pass ours.
    dialect.parse_pattern(&dialect.pre_process_pattern(source), deadline)?;
    let pattern = Pattern::try_new(source, dialect.clone()).ok()?;
    (!has_error(&pattern.node)).then_some(pattern)
}

/// The code before and after a pattern. A language has none where its grammar reads such a pattern rightly by itself.
struct Frame(&'static str, &'static str);

impl Frame {
    fn of_expression(language: Language) -> Option<Self> {
        match language {
            Language::C | Language::Cpp => Some(Self("void f() { _ = ", "; }")),
            Language::CSharp | Language::Java => Some(Self("class C { void f() { x = ", "; } }")),
            Language::Go => Some(Self("func f() { _ = ", "; }")),
            Language::Lua => Some(Self("x = ", "")),
            Language::Php => Some(Self("$x = ", ";")),
            _ => None,
        }
    }

    fn of_statement(language: Language) -> Option<Self> {
        matches!(language, Language::Go | Language::Swift).then_some(Self("func f() { ", "\n}\n"))
    }

    fn of_member(language: Language) -> Option<Self> {
        match language {
            Language::Cpp => Some(Self("class C { ", " };")),
            Language::CSharp
            | Language::Java
            | Language::JavaScript
            | Language::Php
            | Language::Tsx
            | Language::TypeScript => Some(Self("class C { ", " }")),
            _ => None,
        }
    }

    /// Gives `None` unless `source` is exactly one sound node within the frame.
    fn read(&self, source: &str, dialect: &Dialect, deadline: Instant) -> Option<Pattern> {
        let Self(opening, closing) = self;
        let code = dialect.pre_process_pattern(source.trim());
        let parsed = dialect.parse_pattern(&format!("{opening}{code}{closing}"), deadline)?;
        let root = parsed.root();

        // A pattern may leave out a semicolon, but no other token.
        let lacks_token = root.dfs().any(|it| it.is_missing() && it.kind() != ";");
        if lacks_token || has_error(&root.clone().into()) {
            return None;
        }

        // Like ast-grep, take the innermost of the nodes that span the pattern.
        let bytes = opening.len()..opening.len() + code.len();
        let node = root.dfs().filter(|it| it.range() == bytes).last()?;
        Some(node.into())
    }
}

fn begins_as_member(source: &str, language: Language) -> bool {
    let Some((first, _)) = source.trim().split_once(char::is_whitespace) else {
        return false;
    };
    let is_own_mark = match language {
        Language::CSharp => first == "static",
        Language::Java => first == "static" || first.starts_with('@'),
        _ => false,
    };
    is_own_mark || ACCESS_WORDS.contains(&first)
}

/// An error that is just a variable, such as `$$$BODY` for statements, does not count.
fn has_error(node: &PatternNode) -> bool {
    const ERROR_KIND: u16 = u16::MAX;

    match node {
        PatternNode::MetaVar { .. } => false,
        PatternNode::Terminal { kind_id, .. } => *kind_id == ERROR_KIND,
        PatternNode::Internal { kind_id, children } => {
            *kind_id == ERROR_KIND || children.iter().any(has_error)
        }
    }
}
