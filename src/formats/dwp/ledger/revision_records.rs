//! Pairs each revision of a contract with the events that record it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::facts::{Contract, Journal, RevisionRecord};
use super::replay::ID_DIGITS;

pub fn read(revisions: &[Rc<Contract>], journal: &Journal) -> Vec<RevisionRecord> {
    let mut approvals = HashMap::new();
    for event in &journal.approvals {
        approvals.insert(&event.envelope.contract_id, event);
    }
    let mut amended = HashSet::new();
    let mut amendments_by_named_id = HashMap::new();
    for event in &journal.amendments {
        amended.insert(&event.envelope.contract_id);
        let note = event.note.as_deref().unwrap_or_default();
        for word in note.split(|character: char| !character.is_ascii_hexdigit()) {
            if word.len() == ID_DIGITS {
                amendments_by_named_id.insert(word, event);
            }
        }
    }
    let mut records = Vec::new();
    for contract in revisions {
        let Some(previous) = &contract.previous else {
            continue;
        };
        records.push(RevisionRecord {
            span: contract.span.clone(),
            contract: contract.clone(),
            approval: approvals.get(&contract.id).copied().cloned(),
            amendment: amendments_by_named_id.get(&*contract.id).copied().cloned(),
            previous_was_amended: amended.contains(&previous.id),
        });
    }
    records
}
