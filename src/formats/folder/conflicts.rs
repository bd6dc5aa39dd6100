//! Finds the markers that an unfinished merge leaves in a file.

use std::rc::Rc;

use crate::source::{Source, Span};

const OPENER: &str = "<<<<<<< ";
const FENCES: [&str; 2] = ["```", "~~~"];
const DIVIDER: &str = "=======";
const CLOSER: &str = ">>>>>>> ";

/// The line that opens the first conflict. One that lies inside a code fence is an example.
pub fn find(source: &Rc<Source>) -> Option<Span> {
    if !source.text().contains(OPENER) {
        return None;
    }
    let mut fence = None;
    let mut opener = None;
    let mut is_divided = false;
    for (line, span) in source.lines() {
        match opener {
            None if line.starts_with(OPENER) && fence.is_none() => opener = Some(span),
            None => {
                let line = line.trim_start();
                fence = match fence {
                    Some(open) => (!line.starts_with(open)).then_some(open),
                    None => FENCES.into_iter().find(|marks| line.starts_with(marks)),
                };
            }
            Some(_) if is_divided && line.starts_with(CLOSER) => return opener,
            Some(_) => is_divided |= line.trim_end() == DIVIDER,
        }
    }
    None
}
