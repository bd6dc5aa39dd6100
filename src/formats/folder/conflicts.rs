//! Finds the markers that an unfinished merge leaves in a file.

use std::rc::Rc;

use crate::source::{Source, Span};

const OPENER: &str = "<<<<<<< ";
const DIVIDER: &str = "=======";
const CLOSER: &str = ">>>>>>> ";

/// The line that opens the first conflict. One that lies inside a code fence is an example.
pub fn find(source: &Rc<Source>) -> Option<Span> {
    if !source.text().contains(OPENER) {
        return None;
    }
    let mut is_fenced = false;
    let mut opener = None;
    let mut is_divided = false;
    for (line, span) in source.lines() {
        match opener {
            None if line.starts_with(OPENER) && !is_fenced => opener = Some(span),
            None => {
                is_fenced ^= ["```", "~~~"]
                    .iter()
                    .any(|fence| line.trim_start().starts_with(fence))
            }
            Some(_) if is_divided && line.starts_with(CLOSER) => return opener,
            Some(_) => is_divided |= line.trim_end() == DIVIDER,
        }
    }
    None
}
