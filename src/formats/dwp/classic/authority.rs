//! Who decided on an amendment, and what it changes.

use std::collections::HashMap;
use std::rc::Rc;

use super::facts::Amendment;
use crate::facts::Fact;
use crate::formats::claims::Change;
use crate::syntax::phrases::PhraseLists;

const PERSON: &str = "person";
const AGENT: &str = "agent";
const EVIDENCE: &str = "evidence";
const NOBODY: &str = "nobody";

/// What a task's amendments change. It also tells each who decided on it, and whether it is repeated.
pub fn changes<'a>(phrases: &PhraseLists, amendments: &'a [Rc<Amendment>]) -> Vec<Change<'a>> {
    let mut changes = Vec::new();
    let mut last_decisions = HashMap::new();
    for amendment in amendments {
        let change = amendment.as_change(phrases);
        if let Some(original) = amendment.original.text()
            && change.as_ref().is_some_and(|change| change.is_by_a_person)
        {
            let last = last_decisions.entry(original).or_insert(None);
            *last = amendment.number.max(*last);
        }
        changes.extend(change);
    }
    for amendment in amendments {
        let original = amendment.original.text();
        let last = original.and_then(|original| *last_decisions.get(original)?);
        amendment
            .repeated
            .get_or_init(|| amendment.number.is_some() && last > amendment.number);
    }
    changes
}

impl Amendment {
    /// `None` if it has no authority to change anything.
    fn as_change(&self, phrases: &PhraseLists) -> Option<Change<'_>> {
        let authority = self.authority.text().unwrap_or_default();
        let decided_by = *self.decided_by.get_or_init(|| decider(phrases, authority));
        let lines = [
            &self.original,
            &self.observed,
            &self.revised,
            &self.reason,
            &self.invalidated,
            &self.disposition,
        ];
        let words: Vec<&str> = lines.into_iter().filter_map(Fact::text).collect();
        matches!(decided_by, PERSON | EVIDENCE).then(|| Change {
            original: self.original.text().unwrap_or_default(),
            words: words.join("\n"),
            is_by_a_person: decided_by == PERSON,
        })
    }

    pub fn file_names(&self) -> Vec<String> {
        let lines = [&self.observed, &self.reason, &self.authority];
        let is_in_a_path = |letter: char| letter.is_alphanumeric() || "./_-".contains(letter);
        let words = lines
            .into_iter()
            .filter_map(Fact::text)
            .flat_map(|line| line.split(|letter| !is_in_a_path(letter)));
        let names = words.map(|word| word.trim_end_matches('.'));
        let is_a_name =
            |word: &&str| word.contains(['.', '/']) && word.contains(char::is_alphabetic);
        names.filter(is_a_name).map(str::to_owned).collect()
    }
}

fn decider(phrases: &PhraseLists, authority: &str) -> &'static str {
    let mentions = |list| phrases.mentions(list, authority);
    // A name or a handle, in any script.
    let may_be_a_name = !authority.contains(' ')
        || !authority.is_ascii()
        || authority.contains(|letter: char| letter.is_uppercase() || letter == '@');
    if phrases.opens("evidence", authority) {
        EVIDENCE
    } else if mentions("person-absent") {
        AGENT
    } else if mentions("authorized") || mentions("relayed") || phrases.opens("person", authority) {
        PERSON
    } else if mentions("agent") || mentions("own-judgement") {
        AGENT
    } else if mentions("person") {
        PERSON
    } else if mentions("agent-product") {
        AGENT
    } else if mentions("evidence") {
        EVIDENCE
    } else if may_be_a_name && !authority.is_empty() && !phrases.says("nothing", authority) {
        PERSON
    } else {
        NOBODY
    }
}
