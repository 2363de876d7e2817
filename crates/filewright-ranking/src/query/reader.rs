//! Collects the words, pairs, names and references of a query.

use std::{collections::HashMap, hash::Hash};

use super::{MOST_WORDS_OF_QUESTION, Name, Pair, Query, QueryKind, Word, english, report};
use crate::words::{Term, is_identifier_char, is_ideograph, stem_of, words};

/// Of each kind of item, a query keeps the heaviest. These bound the time that a pasted log can take.
const MOST_WORDS: usize = 160;
const MOST_PAIRS: usize = 200;
const MOST_NAMES: usize = 120;
const MOST_REFERENCES: usize = 60;
const MOST_MESSAGES: usize = 8;
const MOST_WORDS_OF_MESSAGE: usize = 40;
/// Longer runs of characters without a space are data.
const LONGEST_REFERENCE: usize = 300;

/// These weigh so much of a word in a question or a title.
const VAGUE_SHARE: f32 = 0.4;
const OTHER_FORM_SHARE: f32 = 0.3;
const CHATTER_SHARE: f32 = 0.2;
const JOINED_SHARE: f32 = 0.5;
/// The factor for plain words that look more like a name than others, by a capital or by being joined.
const LIKELY_NAME_FACTOR: f32 = 2.0;
/// Each repeat of an item adds less than the one before, and no weight gets to this.
const HEAVIEST: f32 = 2.5;

pub(super) struct QueryReader {
    kind: QueryKind,
    /// The query has no other words.
    keeps_fillers: bool,
    words: Tally<Term, Word>,
    pairs: Tally<(Term, Term), Pair>,
    names: Tally<Term, Name>,
    references: Vec<String>,
    messages: Vec<Vec<Term>>,
}

impl QueryReader {
    pub fn new(kind: QueryKind, has_only_fillers: bool) -> Self {
        Self {
            kind,
            keeps_fillers: has_only_fillers || kind == QueryKind::Name,
            words: Tally::default(),
            pairs: Tally::default(),
            names: Tally::default(),
            references: Vec::new(),
            messages: Vec::new(),
        }
    }

    /// `title` is all of a query that is not a report.
    pub fn read_title(&mut self, title: &str) {
        self.read(title, 1.0);
        if self.kind == QueryKind::Report {
            self.add_message(title);
            for word in &mut self.words.items {
                word.is_in_title = true;
            }
        }
        self.add_guesses(title);
    }

    pub fn read_body(&mut self, body: &str) {
        for line in report::lines(body) {
            self.read(line.text, line.weight);
            self.add_message(line.text);
        }
    }

    fn add_message(&mut self, line: &str) {
        if self.messages.len() < MOST_MESSAGES && report::is_message(line) {
            let message = words(line)
                .take(MOST_WORDS_OF_MESSAGE)
                .map(Term::of_word)
                .collect();
            if !self.messages.contains(&message) {
                self.messages.push(message);
            }
        }
    }

    /// How much `word` weighs beside one that names a subject.
    fn share_of(&self, word: &str) -> f32 {
        match self.kind {
            QueryKind::Report if english::is_vague(word) || english::is_chatter(word) => {
                CHATTER_SHARE
            }
            QueryKind::Question if english::is_vague(word) => VAGUE_SHARE,
            _ => 1.0,
        }
    }

    fn read(&mut self, line: &str, weight: f32) {
        let mut previous = None;
        for identifier in line.split(|it| !is_identifier_char(it) && it != '-') {
            for (number, word) in words(identifier).enumerate() {
                if self.keeps_fillers || !english::is_filler(word) {
                    self.add_word(word, weight * self.share_of(word), false);
                }
                let term = Term::of_word(word);
                if let Some(first) = previous.replace(term) {
                    // Scripts without spaces make one run of a whole sentence.
                    let is_in_identifier = number > 0 && !word.starts_with(is_ideograph);
                    self.add_pair(first, term, weight, is_in_identifier);
                }
            }
        }

        let is_in_reference = |it: char| is_identifier_char(it) || "./\\:#-$(`".contains(it);
        for token in line
            .split(|it| !is_in_reference(it))
            .flat_map(|it| it.split_inclusive('('))
        {
            if token.len() <= LONGEST_REFERENCE {
                self.read_token(token, weight);
            }
        }
    }

    fn read_token(&mut self, token: &str, weight: f32) {
        let reference = token.trim_matches(|it| !is_identifier_char(it));
        if reference.contains(['/', '\\', '.', ':']) {
            self.references.push(reference.to_owned());
        }
        if reference.contains(['/', '\\']) {
            return;
        }

        let is_marked = self.kind == QueryKind::Name
            || token.contains(['`', '('])
            || reference.contains(['.', ':']);
        let mut parts = reference
            .split(['.', ':', '#', '`'])
            .filter(|it| !it.is_empty())
            .peekable();
        let mut owner = None;
        while let Some(part) = parts.next() {
            let is_code =
                is_marked || part.contains('_') || part.chars().skip(1).any(char::is_uppercase);
            let is_owner = parts.peek().is_some();
            let is_wanted = is_code || !english::is_filler(part);
            if is_wanted && !(is_owner && self.kind == QueryKind::Name) {
                let is_capitalized = !is_code && part.starts_with(char::is_uppercase);
                let factor = if is_capitalized {
                    LIKELY_NAME_FACTOR
                } else {
                    1.0
                };
                self.add_name(part, owner, weight * factor, is_code);
            }
            owner = Some(part);
        }
    }

    /// Code may join the words of a question, or shorten them.
    fn add_guesses(&mut self, title: &str) {
        let all: Vec<_> = words(title).take(MOST_WORDS_OF_QUESTION).collect();
        for word in &all {
            for other in english::other_forms(word) {
                self.add_word(other, OTHER_FORM_SHARE, true);
            }
        }

        for length in [2, 3] {
            for run in all
                .windows(length)
                .filter(|run| !english::is_filler(run[0]))
            {
                if length == 2 {
                    self.add_word(&run.concat(), JOINED_SHARE, true);
                    self.add_word(&(stem_of(run[0]) + run[1]), JOINED_SHARE, true);
                }
                if self.kind != QueryKind::Name {
                    self.add_name(&run.concat(), None, LIKELY_NAME_FACTOR, false);
                }
            }
        }
    }

    fn add_word(&mut self, text: &str, weight: f32, is_guess: bool) {
        let term = Term::of_word(text);
        let word = self.words.entry(term, || Word {
            text: text.to_lowercase(),
            term,
            weight: 0.0,
            is_guess,
            is_in_title: false,
        });
        word.weight = if is_guess {
            word.weight.max(weight)
        } else {
            word.weight + weight
        };
    }

    fn add_pair(&mut self, first: Term, second: Term, weight: f32, is_in_identifier: bool) {
        let pair = self.pairs.entry((first, second), || Pair {
            first,
            second,
            weight: 0.0,
            is_in_identifier,
        });
        pair.weight += weight;
        pair.is_in_identifier |= is_in_identifier;
    }

    fn add_name(&mut self, text: &str, owner: Option<&str>, weight: f32, is_code: bool) {
        let term = Term::of_name(text);
        let name = self.names.entry(term, || Name {
            text: text.to_owned(),
            term,
            owner: owner.map(str::to_owned),
            weight: 0.0,
            is_code,
        });
        // Once it is known for code, its uses as a plain word no longer count.
        if is_code || !name.is_code {
            name.weight += weight;
        }
        name.is_code |= is_code;
    }

    pub fn finish(mut self) -> Query {
        // The last frames of a traceback are nearest to the fault.
        let surplus = self.references.len().saturating_sub(MOST_REFERENCES);
        self.references.drain(..surplus);
        Query {
            kind: self.kind,
            words: self.words.heaviest(MOST_WORDS, |it| &mut it.weight),
            pairs: self.pairs.heaviest(MOST_PAIRS, |it| &mut it.weight),
            names: self.names.heaviest(MOST_NAMES, |it| &mut it.weight),
            references: self.references,
            messages: self.messages,
            roles: Vec::new(),
            wants_prose: false,
        }
    }
}

/// Items in the order in which they first came.
struct Tally<Key, Item> {
    positions: HashMap<Key, usize>,
    items: Vec<Item>,
}

impl<Key, Item> Default for Tally<Key, Item> {
    fn default() -> Self {
        Self {
            positions: HashMap::new(),
            items: Vec::new(),
        }
    }
}

impl<Key: Eq + Hash, Item> Tally<Key, Item> {
    fn entry(&mut self, key: Key, new: impl FnOnce() -> Item) -> &mut Item {
        let position = *self.positions.entry(key).or_insert(self.items.len());
        if position == self.items.len() {
            self.items.push(new());
        }
        &mut self.items[position]
    }

    /// The `most` heaviest items, with their weights brought under [`HEAVIEST`].
    fn heaviest(self, most: usize, weight_of: impl Fn(&mut Item) -> &mut f32) -> Vec<Item> {
        let mut weighed = Vec::new();
        for mut item in self.items {
            let weight = weight_of(&mut item);
            *weight = HEAVIEST * *weight / (HEAVIEST - 1.0 + *weight);
            weighed.push((*weight, item));
        }
        weighed.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        weighed
            .into_iter()
            .take(most)
            .map(|(_, item)| item)
            .collect()
    }
}
