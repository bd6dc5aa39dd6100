//! Says in plain words why a text is not JSON.

use crate::limits;

pub struct Diagnosis {
    /// The kind of problem.
    pub kind: &'static str,
    pub detail: String,
    pub offset: usize,
}

impl Diagnosis {
    pub fn syntax(detail: impl Into<String>, offset: usize) -> Self {
        Self {
            kind: "syntax",
            detail: detail.into(),
            offset,
        }
    }

    pub fn past_limit(detail: String, offset: usize) -> Self {
        Self {
            kind: "unreadable",
            detail,
            offset,
        }
    }

    pub fn of(text: &str, error: &serde_json::Error) -> Self {
        if let Some(marker) = conflict_marker(text) {
            return Self::syntax("it holds merge-conflict markers", marker);
        }
        if text.trim().is_empty() {
            return Self::syntax("it is empty", 0);
        }
        if error.is_eof() {
            let last = text.trim_end().len().saturating_sub(1);
            return Self::syntax("it is cut short", last);
        }
        let offset = offset_of(text, error);
        let message = error.to_string();
        let message = message.split(" at line ").next().unwrap_or_default();
        if message.starts_with("recursion limit") {
            let limit = limits::JSON_DEPTH;
            let detail = format!("it reaches the limit of {limit} levels of nesting");
            return Self::past_limit(detail, offset);
        }
        Self::syntax(format!("it is not JSON: {message}"), offset)
    }
}

fn conflict_marker(text: &str) -> Option<usize> {
    text.match_indices("<<<<<<<")
        .map(|(offset, _)| offset)
        .find(|&offset| offset == 0 || text[..offset].ends_with('\n'))
}

fn offset_of(text: &str, error: &serde_json::Error) -> usize {
    let lines_before = text
        .split_inclusive('\n')
        .take(error.line().saturating_sub(1));
    let line_start: usize = lines_before.map(str::len).sum();
    line_start + error.column().saturating_sub(1)
}
