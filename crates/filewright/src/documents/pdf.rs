//! The text of a PDF, page by page.

use std::{collections::BTreeMap, fmt::Write};

use pdf_inspector::{PdfError, TextItem, extractor, types::ItemType};
use rayon::prelude::*;
use unicode_normalization::UnicodeNormalization;

use super::{encrypted, unreadable};
use crate::error::{Error, Result};

pub(super) fn text(bytes: &[u8]) -> Result<String> {
    let explain =
        |error| -> Error { if matches!(error, PdfError::Encrypted) { encrypted() } else { unreadable(error) } };
    let (items, page_count) = rayon::join(
        || extractor::extract_text_with_positions_mem(bytes),
        || pdf_inspector::classify_pdf_mem(bytes).map(|classified| classified.page_count),
    );
    let mut pages: BTreeMap<u32, Vec<TextItem>> =
        (1..=page_count.map_err(explain)?).map(|page| (page, Vec::new())).collect();
    for item in items
        .map_err(explain)?
        .into_iter()
        .filter(|item| !matches!(item.item_type, ItemType::Image | ItemType::Link(_)))
    {
        pages.entry(item.page).or_default().push(item);
    }
    let pages: Vec<_> = pages.into_par_iter().map(|(number, items)| (number, page_text(items))).collect();
    if pages.iter().all(|(_, text)| text.is_empty()) {
        return Err(unreadable("it holds only pictures, and they would need OCR"));
    }
    let mut text = String::new();
    for (number, page) in pages {
        _ = writeln!(text, "# Page {number}");
        text += if page.is_empty() { "[No text: this page is scanned, a picture or blank.]\n" } else { &page };
    }
    Ok(text)
}

fn page_text(items: Vec<TextItem>) -> String {
    let mut text = String::new();
    for line in extractor::group_into_lines_preserving_all_text(items).iter().map(|line| line.text()) {
        if !line.trim().is_empty() {
            // Ligatures such as `ﬁ` would defeat a search.
            for c in line.trim_end().chars().filter(|c| *c != '\0') {
                if ('\u{FB00}'..='\u{FB06}').contains(&c) { text.extend(c.nfkc()) } else { text.push(c) }
            }
            text.push('\n');
        }
    }
    text
}
