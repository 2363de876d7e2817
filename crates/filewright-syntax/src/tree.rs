//! Syntax trees of source code: the grammars, parsing within a deadline, and walking.

use std::{ops::ControlFlow, time::Instant};

use tree_sitter::{Node, ParseOptions, Parser, Tree, TreeCursor};

use crate::{hazards::is_hazardous, language::Language, masks};

/// Gives `None` for a language that is not code.
pub(crate) fn grammar(language: Language) -> Option<tree_sitter::Language> {
    let grammar = match language {
        Language::Bash => tree_sitter_bash::LANGUAGE,
        Language::C => tree_sitter_c::LANGUAGE,
        Language::Cpp => tree_sitter_cpp::LANGUAGE,
        Language::CSharp => tree_sitter_c_sharp::LANGUAGE,
        Language::Go => tree_sitter_go::LANGUAGE,
        Language::Java => tree_sitter_java::LANGUAGE,
        Language::JavaScript => tree_sitter_javascript::LANGUAGE,
        Language::Kotlin => tree_sitter_kotlin_sg::LANGUAGE,
        Language::Lua => tree_sitter_lua::LANGUAGE,
        Language::Php => tree_sitter_php::LANGUAGE_PHP,
        Language::Python => tree_sitter_python::LANGUAGE,
        Language::Ruby => tree_sitter_ruby::LANGUAGE,
        Language::Rust => tree_sitter_rust::LANGUAGE,
        Language::Swift => tree_sitter_swift::LANGUAGE,
        Language::Tsx => tree_sitter_typescript::LANGUAGE_TSX,
        Language::TypeScript => tree_sitter_typescript::LANGUAGE_TYPESCRIPT,
        Language::Json | Language::Markdown | Language::Toml | Language::Yaml => return None,
    };

    Some(grammar.into())
}

/// The grammar for a piece of code, which in PHP has no opening tag.
pub(crate) fn grammar_of_piece(language: Language) -> Option<tree_sitter::Language> {
    match language {
        Language::Php => Some(tree_sitter_php::LANGUAGE_PHP_ONLY.into()),
        _ => grammar(language),
    }
}

/// Gives `None` if the parser is still at work at the deadline, or could not bear the text.
pub(crate) fn parse(
    text: &str,
    language: Language,
    grammar: &tree_sitter::Language,
    deadline: Instant,
) -> Option<Tree> {
    if is_hazardous(text, language) {
        return None;
    }

    let mut parser = Parser::new();
    parser.set_language(grammar).ok()?;

    let mut check_time = |_: &_| {
        if Instant::now() < deadline {
            ControlFlow::Continue(())
        } else {
            ControlFlow::Break(())
        }
    };
    let options = ParseOptions::new().progress_callback(&mut check_time);

    let text = masks::as_words(text);
    let mut text_from = |offset, _| text.as_bytes().get(offset..).unwrap_or_default();
    parser.parse_with_options(&mut text_from, None, Some(options))
}

/// Visits nodes in the order in which they begin, without recursion.
pub(crate) struct Walk<'t> {
    cursor: TreeCursor<'t>,
    /// The nodes that hold the current one, outermost first. A node is slow to find its own parent.
    pub ancestors: Vec<Node<'t>>,
}

impl<'t> Walk<'t> {
    pub fn new(tree: &'t Tree) -> Self {
        Self {
            cursor: tree.walk(),
            ancestors: Vec::new(),
        }
    }

    pub fn node(&self) -> Node<'t> {
        self.cursor.node()
    }

    /// Moves to the next node, which lies inside this one only if `may_enter`. Returns false at the
    /// end of the tree.
    pub fn advance(&mut self, may_enter: bool) -> bool {
        let node = self.node();
        if may_enter && self.cursor.goto_first_child() {
            self.ancestors.push(node);
            return true;
        }

        while !self.cursor.goto_next_sibling() {
            if !self.cursor.goto_parent() {
                return false;
            }
            self.ancestors.pop();
        }
        true
    }
}

pub(crate) fn text_of<'t>(node: Node, text: &'t str) -> &'t str {
    text.get(node.byte_range()).unwrap_or_default()
}

/// Whether a node has more than `limit` ancestors.
pub(crate) fn is_deeper_than(tree: &Tree, limit: usize) -> bool {
    let mut walk = Walk::new(tree);

    while walk.ancestors.len() <= limit {
        let could_reach = walk.ancestors.len() + walk.node().descendant_count() > limit;
        if !walk.advance(could_reach) {
            return false;
        }
    }

    true
}
