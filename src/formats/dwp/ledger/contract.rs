//! Reads one file of a contract.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::facts::{Contract, ContractTask, Criterion, Intent, Limit};
use super::{NEWEST, generation_of, prerequisites};
use crate::facts::Fact;
use crate::formats::dwp::{Newer, classic, schemas};
use crate::formats::folder::Folder;
use crate::limits;
use crate::source::{decode, paths};
use crate::syntax::canonical;
use crate::syntax::json::{self, Document, Node};

const ROLE: &str = "contract";
/// The key in which a contract gives its own id, and which the id therefore leaves out.
const STAMP: &str = "contract_id";

pub fn read(folder: &mut Folder<'_>, path: &str) -> Result<Fact<Contract>, Newer> {
    let source = folder.require(path, ROLE);
    let mut document = json::parse(&folder.problems, &source, path, ROLE);
    Newer::check_schema(&document, &["plan-contract"], NEWEST)?;
    if let Some(document) = document.get() {
        Newer::check_standard(classic::spec_version(document).as_ref(), NEWEST)?;
        let task_count = document.value["tasks"].as_array().map_or(0, Vec::len);
        if task_count > limits::TASKS {
            let detail = format!("it has more tasks than the limit of {}", limits::TASKS);
            return Ok(folder.unreadable(path, ROLE, &detail));
        }
    }
    document.validate(&folder.problems, &schemas::CONTRACT);
    Ok(document.map(read_contract))
}

/// The id is computed from the file's own bytes, since the text that readers see has its credentials masked.
pub fn id_of(bytes: &[u8]) -> Option<String> {
    let text = decode(bytes).text;
    // The parser of the tree also accepts what is not JSON.
    serde_json::from_str::<serde_json::Value>(&text).ok()?;
    Some(canonical::digest(&json::parse_tree(&text)?, &[STAMP]))
}

/// A command's first word, after its last `/`.
pub fn program(command: &str) -> &str {
    paths::last_part(command.split_whitespace().next().unwrap_or_default())
}

fn read_contract(document: &Document<'_>) -> Contract {
    let root = document.root();
    let criterion_list = root.get("acceptance").get("criteria");
    let invariant_list = root.get("invariants");
    let limit_list = root.get("resource_envelope").get("limits");
    let task_list = root.get("tasks");
    let scope = root.get("scope");
    let permissions = root.get("permissions");
    let scheduling = root.get("scheduling");

    let criteria = criterion_list.list(read_criterion);
    let id = if document.source.is_as_saved() {
        canonical::digest(&document.tree, &[STAMP])
    } else {
        id_of(document.source.bytes()).unwrap_or_default()
    };
    Contract {
        span: root.span(),
        path: document.path.clone(),
        generation: generation_of(document, "plan-contract"),
        plan: root.get("plan").text(),
        revision: root.get("revision").int(),
        id: id.into(),
        stamp: root.get(STAMP).text(),
        parent: root.get("parent_contract_id").text(),
        fingerprint: canonical::digest(&document.tree, &[STAMP, "parent_contract_id", "revision"]),
        previous: None,
        repeated_ids: repeated_ids(&[criterion_list, invariant_list, limit_list, task_list]),
        invariants: ids(invariant_list),
        allowed_commands: scope.get("allowed_command_classes").list(Node::text),
        granted: permissions.get("granted").list(Node::text),
        not_granted: permissions.get("not_granted").list(Node::text),
        limits: limit_list.list(read_limit),
        max_adaptations: scheduling.get("max_adaptations_per_task").int(),
        max_retries: scheduling.get("max_retries_per_gate").int(),
        tasks: read_tasks(task_list, &criteria),
        criteria,
    }
}

fn ids(list: Node<'_>) -> Fact<Vec<Fact<String>>> {
    list.list(|item| item.get("id").text())
}

/// The ids that their own list has already used.
fn repeated_ids(lists: &[Node<'_>]) -> Vec<Fact<String>> {
    let mut repeated = Vec::new();
    for &list in lists {
        let ids = ids(list);
        let mut seen = HashSet::new();
        for id in ids.items() {
            if let Some(text) = id.text()
                && !seen.insert(text)
            {
                repeated.push(id.clone());
            }
        }
    }
    repeated
}

fn read_criterion(node: Node<'_>) -> Rc<Criterion> {
    Rc::new(Criterion {
        span: node.get("id").span(),
        id: node.get("id").text(),
        statement: node.get("statement").text(),
        accepts: node.get("accepted_evidence").list(Node::text),
        control: node.get("control").get("kind").text(),
        ..Criterion::default()
    })
}

fn read_limit(node: Node<'_>) -> Rc<Limit> {
    Rc::new(Limit {
        span: node.span(),
        id: node.get("id").text(),
        limit: node.get("limit").float(),
        reserve: node.get("reserve").float(),
        unit: node.get("unit").text(),
        enforcement: node.get("enforcement").text(),
    })
}

fn read_tasks(list: Node<'_>, criteria: &Fact<Vec<Rc<Criterion>>>) -> Fact<Vec<Rc<ContractTask>>> {
    let mut by_id = HashMap::new();
    // Why a criterion that is not found may exist all the same.
    let mut doubt = criteria.cause();
    for criterion in criteria.items() {
        by_id.insert(criterion.id.text(), criterion);
        doubt = doubt.or(criterion.id.cause());
    }
    let find = |id: &str| match by_id.get(&Some(id)) {
        Some(&criterion) => Fact::known(criterion.clone()),
        None => doubt.map_or_else(Fact::absent, Fact::unknown),
    };
    let tasks = list.list(|node| ContractTask {
        span: node.get("id").span(),
        id: node.get("id").text(),
        title: node.get("title").text(),
        prerequisites: node.get("prerequisites").list(Node::text),
        touched_surface: node.get("touched_surface").list(Node::text),
        parallel_safe: node.get("parallel_safe").bool(),
        intents: node
            .get("gate_intent")
            .list(|intent| read_intent(intent, find)),
        ..ContractTask::default()
    });
    tasks.into_map(|mut tasks| {
        prerequisites::link(&mut tasks);
        tasks.into_iter().map(Rc::new).collect()
    })
}

fn read_intent(node: Node<'_>, find: impl Fn(&str) -> Fact<Rc<Criterion>>) -> Rc<Intent> {
    let criterion_id = node.get("criterion").text();
    let check = node.get("check").text();
    Rc::new(Intent {
        span: node.span(),
        criterion: criterion_id.then(|id| find(id)),
        criterion_id,
        program: check.map(|check| program(check).to_owned()),
        check,
    })
}
