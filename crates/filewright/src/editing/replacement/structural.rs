//! The replacements that go by a file's structure: of a definition, and of a pattern's matches.

use std::ops::Range;

use filewright_syntax::Pattern;

use super::{Gathered, Occurrence, Replacement};
use crate::{
    editing::{
        Locator, Structure, definition::replace_definition, keys::require_key, locator::Hit,
    },
    error::{Code, Error, Result},
    outline::Definition,
    text::{Splice, clip},
};

impl Replacement<'_> {
    pub(super) fn gather_definitions(
        &self,
        symbol: &str,
        locator: &Locator,
        structure: &Structure,
        gathered: &mut Gathered,
    ) -> Result<()> {
        let definitions = structure.definitions(symbol)?;
        let places = definitions.iter().map(|it| it.bytes.clone());
        let count = self.count_to_replace("The symbol", places, locator)?;

        for definition in &definitions[..count] {
            if definition.declares_several {
                return Err(Error::argument(
                    "The symbol's statement declares other names too, which would be lost.",
                    "Give `find`, or a line range in place of `symbol`.",
                ));
            }
            // An element of a list may become a plain value, whatever it was.
            if !symbol.ends_with(']') {
                require_key(locator.text, definition, &self.replace)?;
            }
            let fitted = replace_definition(locator.text, definition, &self.replace, structure);
            gathered.matched = gathered.matched.or(fitted.matched);
            gathered.add(self, fitted.splice)?;
        }
        Ok(())
    }

    pub(super) fn gather_rewrites(
        &self,
        pattern: &Pattern,
        locator: &Locator,
        structure: &Structure,
        parts: &[Range<usize>],
        gathered: &mut Gathered,
    ) -> Result<()> {
        let rewrites = structure.rewrites(pattern, &self.replace, parts)?;
        if rewrites.is_empty() {
            let message = format!("The pattern matches nothing {}.", self.where_sought());
            return Err(Error::new(
                Code::NoMatches,
                message,
                "Try it with grep and syntax=true first.",
            ));
        }
        let places = rewrites.iter().map(|it| it.range.clone());
        let count = self.count_to_replace("The pattern", places, locator)?;

        for rewrite in rewrites.into_iter().take(count) {
            if let Some(token) = rewrite.unnamed {
                let start = locator.text[token.clone()].split_whitespace().next();
                let message = format!(
                    "The match in line {} holds `{}`, which the pattern does not name. It would be lost.",
                    locator.line_of(token.start),
                    clip(start.unwrap_or_default(), 60),
                );
                return Err(Error::argument(
                    message,
                    "Name it in `find`, or capture it with $$$REST. Or leave that place out, by a line range or `symbol`.",
                ));
            }
            gathered.add(
                self,
                Splice {
                    range: rewrite.range,
                    text: rewrite.text.into(),
                },
            )?;
        }
        Ok(())
    }

    /// How many of `places` are to be replaced, from the first on. There is at least one.
    fn count_to_replace(
        &self,
        what: &str,
        places: impl ExactSizeIterator<Item = Range<usize>>,
        locator: &Locator,
    ) -> Result<usize> {
        match self.occurrence {
            Occurrence::All => Ok(places.len()),
            Occurrence::Unique if places.len() > 1 => {
                let hits: Vec<_> = places.map(Hit::exact).collect();
                Err(locator.ambiguous(
                    what,
                    &hits,
                    "Be more specific, or use a line range or `occurrence`.",
                ))
            }
            _ => Ok(1),
        }
    }
}

/// Cuts `parts` down to the definitions, each with all of its lines if it has them to itself.
pub(super) fn within_definitions(
    parts: &[Range<usize>],
    definitions: &[Definition],
    text: &str,
) -> Vec<Range<usize>> {
    let mut common = Vec::new();

    for definition in definitions {
        let own = definition
            .own_lines(text)
            .unwrap_or(definition.bytes.clone());
        let cut = parts
            .iter()
            .map(|part| part.start.max(own.start)..part.end.min(own.end));
        common.extend(cut.filter(|part| !part.is_empty()));
    }

    common
}
