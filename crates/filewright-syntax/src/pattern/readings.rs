//! What a pattern can mean in one language.
//!
//! ast-grep parses a pattern as if it were a whole file. There, `$A.Body` is a type in Go, `f($A)` a declaration in C and
//! `private int $N;` a local variable in Java, so each would miss the code that it shows. A pattern is therefore also
//! parsed where such code really stands.

use std::time::Instant;

use ast_grep_core::{Language as _, Pattern, matcher::PatternNode};

use super::{dialect::Dialect, statement_lists, tokens, unnamed::capture_wildcards};
use crate::language::Language;

/// Words that begin a member of a class, and never a statement.
const ACCESS_WORDS: [&str; 4] = ["public", "protected", "private", "internal"];

/// In a class, `catch (e) { … }` would be read as a method.
const BLOCK_WORDS: [&str; 13] = [
    "catch", "do", "else", "elseif", "finally", "for", "foreach", "if", "lock", "switch", "try",
    "using", "while",
];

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
        for pattern in &mut patterns {
            capture_wildcards(&mut pattern.node, &mut 0);
        }
        Some(Self {
            patterns,
            are_doubtful,
        })
    }
}

fn sound_readings(source: &str, dialect: &Dialect, deadline: Instant) -> Vec<Pattern> {
    let language = dialect.language;
    let read = |frame: Option<Frame>| frame?.read(source, dialect, deadline);
    let member = read(Frame::of_member(language));
    let must_be_member = begins_as_member(source, language);
    if must_be_member && member.is_none() && Frame::of_member(language).is_some() {
        return Vec::new();
    }

    let mut patterns = Vec::from_iter(read_alone(source, dialect, deadline));
    patterns.extend(read(Frame::of_expression(language)));
    patterns.extend(read(Frame::of_statement(language)));
    patterns.extend(patterns.iter().find_map(|it| as_type(it, dialect)));

    // Many statements could be members too, but `total = 0` is not meant to match a field. In C#, a method is
    // written as a local function is.
    let may_be_method = patterns.is_empty() || language == Language::CSharp;
    if must_be_member || may_be_method && ends_in_own_body(source) {
        patterns.extend(member);
    }

    patterns
}

/// A bare name with a capital may well be a type's, which many grammars tell from other names.
fn as_type(pattern: &Pattern, dialect: &Dialect) -> Option<Pattern> {
    let mut pattern = pattern.clone();
    let PatternNode::Terminal { text, kind_id, .. } = &mut pattern.node else {
        return None;
    };
    *kind_id = dialect.kind_to_id("type_identifier");
    (*kind_id != 0 && text.starts_with(char::is_uppercase)).then_some(pattern)
}

/// This is ast-grep's own reading.
fn read_alone(source: &str, dialect: &Dialect, deadline: Instant) -> Option<Pattern> {
    // ast-grep has no bounds on depth or time, so the text must first pass ours.
    let code = dialect.pre_process_pattern(source);
    dialect.parse_pattern(&code, deadline)?;
    let pattern = Pattern::try_new(source, dialect.clone()).ok()?;

    // Of `!$A` in C#, it keeps only the `!`.
    let is_cut = matches!(&pattern.node, PatternNode::Terminal { text, .. } if text != code.trim());
    (!is_cut && !has_error(&pattern.node)).then_some(pattern)
}

/// The code before and after a pattern.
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
        Language::CSharp => first == "static" || first.starts_with('['),
        Language::Java => first == "static" || first.starts_with('@'),
        _ => false,
    };
    is_own_mark || ACCESS_WORDS.contains(&first)
}

fn ends_in_own_body(source: &str) -> bool {
    let first = tokens(source).next();
    source.trim_end().ends_with('}') && first.is_some_and(|it| !BLOCK_WORDS.contains(&it.word))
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
