//! Which rules a run uses.

/// A selector is a rule's id, or a folder above it.
pub fn covers(selector: &str, id: &str) -> bool {
    id.strip_prefix(selector.trim_end_matches('/'))
        .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

#[derive(Default)]
pub struct Selection {
    pub select: Vec<String>,
    pub ignore: Vec<String>,
}

impl Selection {
    /// The more specific selector wins, and `ignore` wins a tie.
    pub fn includes(&self, id: &str) -> bool {
        let specificity = |selectors: &[String]| {
            let covering = selectors.iter().filter(|selector| covers(selector, id));
            covering.map(String::len).max()
        };
        let selected = if self.select.is_empty() {
            Some(0)
        } else {
            specificity(&self.select)
        };
        selected > specificity(&self.ignore)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_more_specific_selector_wins() {
        let selection = Selection {
            select: vec!["gate/missing".into(), "log".into()],
            ignore: vec!["gate".into(), "log".into()],
        };
        assert!(selection.includes("gate/missing"));
        assert!(!selection.includes("gate/failing"));
        assert!(!selection.includes("log/unfilled"));
        assert!(!covers("gat", "gate/missing"));
    }
}
