//! The chain of a contract's revisions, and which of them is live.

use std::collections::HashMap;
use std::rc::Rc;

use super::contract;
use super::facts::{Contract, PreviousRevision};
use super::index::Indexed;
use crate::facts::{Cause, Fact};
use crate::formats::dwp::Newer;
use crate::formats::folder::Folder;

const ORIGINAL: &str = "contract.json";
const CHAIN: &str = "contracts";

pub struct Contracts {
    pub original: Fact<Rc<Contract>>,
    pub revisions: Fact<Vec<Rc<Contract>>>,
    pub live: Fact<Rc<Indexed>>,
    pub by_id: HashMap<Rc<str>, Rc<Indexed>>,
    pub pending_ids: Vec<String>,
}

pub fn read(folder: &mut Folder<'_>) -> Result<Contracts, Newer> {
    let mut files = Vec::new();
    for name in folder.names_where(is_revision_file) {
        files.push(contract::read(folder, &name)?);
    }
    let original = if files.is_empty() || folder.has(ORIGINAL) {
        contract::read(folder, ORIGINAL)?.into_map(Rc::new)
    } else {
        Fact::absent().at(folder.place(ORIGINAL))
    };

    let doubt = files.iter().find_map(why_unplaced).cloned();
    let chain = link(files.into_iter().filter_map(Fact::into_known).collect());
    let live = match (&doubt, highest(&chain)) {
        (Some(cause), _) => Fact::unknown(cause),
        (None, Some(highest)) => Fact::known(highest.clone()),
        (None, None) => original.clone(),
    };
    let by_id = match original.get() {
        Some(original) if chain.is_empty() => index_by_id(std::slice::from_ref(original)),
        _ => index_by_id(&chain),
    };
    let revisions = if folder.has(CHAIN) {
        Fact::unless(doubt.as_ref(), chain).at(folder.place(CHAIN))
    } else {
        original.map(|original| vec![original.clone()])
    };
    Ok(Contracts {
        live: live.then(|live| by_id.get(&live.id).cloned().into()),
        revisions,
        pending_ids: pending_ids(folder),
        original,
        by_id,
    })
}

fn name_in_chain(name: &str) -> Option<&str> {
    name.strip_prefix(CHAIN)?.strip_prefix('/')
}

fn is_revision_file(name: &str) -> bool {
    name_in_chain(name).is_some_and(|name| {
        name.ends_with(".json") && !name.starts_with('.') && !name.contains('/')
    })
}

fn is_pending_file(name: &str) -> bool {
    name_in_chain(name).is_some_and(|name| name.ends_with(".json.pending"))
}

/// Why a file's place in the chain is unknown.
fn why_unplaced(file: &Fact<Contract>) -> Option<&Cause> {
    match file.get() {
        Some(contract) => contract.revision.cause(),
        None => file.cause(),
    }
}

/// Puts the revisions in order, and tells each of the one before it.
fn link(mut contracts: Vec<Contract>) -> Vec<Rc<Contract>> {
    contracts.sort_by_key(|contract| contract.revision.get().copied());
    let mut chain: Vec<Rc<Contract>> = Vec::new();
    for mut contract in contracts {
        if let Some(previous) = chain.last() {
            contract.previous = Some(PreviousRevision {
                span: previous.span.clone(),
                path: previous.path.clone(),
                revision: previous.revision.clone(),
                id: previous.id.clone(),
                fingerprint: previous.fingerprint.clone(),
            });
            link_criteria(previous, &contract);
        }
        chain.push(Rc::new(contract));
    }
    chain
}

fn link_criteria(previous: &Contract, next: &Contract) {
    let mut accepted_before = HashMap::new();
    for criterion in previous.criteria.items() {
        accepted_before.insert(criterion.id.text(), &criterion.accepts);
    }
    for criterion in next.criteria.items() {
        if let Some(&accepts) = accepted_before.get(&criterion.id.text()) {
            criterion.accepted_before.get_or_init(|| accepts.clone());
        }
    }
}

/// Of two files with the highest revision, the first by name.
fn highest(chain: &[Rc<Contract>]) -> Option<&Rc<Contract>> {
    let revision = chain.last()?.revision.get();
    chain
        .iter()
        .find(|contract| contract.revision.get() == revision)
}

/// Of two files with one id, the first.
fn index_by_id(contracts: &[Rc<Contract>]) -> HashMap<Rc<str>, Rc<Indexed>> {
    let mut by_id = HashMap::new();
    for contract in contracts {
        by_id
            .entry(contract.id.clone())
            .or_insert_with(|| Rc::new(Indexed::new(contract)));
    }
    by_id
}

fn pending_ids(folder: &mut Folder<'_>) -> Vec<String> {
    let mut ids = Vec::new();
    for name in folder.names_where(is_pending_file) {
        if let Some(source) = folder.load_attachment(&name).get() {
            ids.extend(contract::id_of(source.bytes()));
        }
    }
    ids
}
