//! Facts of a security review.

use std::rc::Rc;

use super::view::records;

records! {
    /// `analysis_results/SECURITY_REVIEW.md`.
    Review {
        /// Its prose, without markup, code blocks and comments.
        text: String,
        /// It has content besides a title.
        filled: bool,
        /// Its headings, list items, table rows and paragraphs: whatever could be one finding.
        passages: Vec<Passage>,
    }

    /// A part of a review. Lines such as `Severity: …` and `Status: …` belong to the passage above them.
    Passage {
        /// `heading`, `item`, `row` or `paragraph`.
        kind: &'static str,
        /// Its words. A table row reads `Header: cell; Header: cell`.
        text: String,
        /// For a heading, all that stands under it. Otherwise the same as `text`.
        body: String,
        /// The heading that it stands under.
        heading: Rc<str>,
        /// How many passages stand between it and that heading.
        position: usize,
    }
}
