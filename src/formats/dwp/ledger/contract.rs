//! The contract and its revisions.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::NEWEST;
use super::facts::{Contract, ContractTask, Criterion, Intent, Limit, PreviousRevision};
use crate::facts::{Cause, Fact};
use crate::formats::dwp::schemas;
use crate::formats::dwp::{Newer, classic};
use crate::formats::folder::Folder;
use crate::limits;
use crate::source::paths;
use crate::syntax::json::{Document, Node};
use crate::syntax::{canonical, json};
use crate::text::sha256;

const ORIGINAL: &str = "contract.json";

pub struct Contracts {
    pub original: Fact<Rc<Contract>>,
    pub revisions: Fact<Vec<Rc<Contract>>>,
    pub live: Fact<Rc<Indexed>>,
    pub by_id: HashMap<Rc<str>, Rc<Indexed>>,
    pub pending_ids: Vec<String>,
}

/// A contract with what a replay looks up in it.
pub struct Indexed {
    pub contract: Rc<Contract>,
    pub tasks: HashMap<String, Rc<ContractTask>>,
    /// By task, then criterion.
    pub intents: HashMap<String, HashMap<String, Rc<Intent>>>,
    /// The tasks that declare each criterion.
    pub owners: HashMap<String, Vec<Rc<str>>>,
    /// A fault in what decides completion.
    pub doubt: Option<Cause>,
}

pub fn is_revision_file(name: &str) -> bool {
    name.strip_prefix("contracts/").is_some_and(|name| {
        name.ends_with(".json") && !name.starts_with('.') && !name.contains('/')
    })
}

pub fn read_all(folder: &mut Folder<'_>) -> Result<Contracts, Newer> {
    let names: Vec<String> = folder
        .file_names()
        .filter(|name| name.starts_with("contracts/"))
        .map(str::to_owned)
        .collect();
    let mut files = names
        .iter()
        .filter(|name| is_revision_file(name))
        .map(|name| read(folder, name))
        .collect::<Result<Vec<_>, _>>()?;
    let has_chain = folder.has("contracts");
    let original = if files.is_empty() || folder.has(ORIGINAL) {
        read(folder, ORIGINAL)?
    } else {
        Fact::absent().at(folder.place(ORIGINAL))
    };
    let original = original.into_map(Rc::new);

    let doubt = files
        .iter()
        .find_map(|file| file.cause().or_else(|| file.get()?.revision.cause()))
        .cloned();
    let mut chain: Vec<Contract> = files.drain(..).filter_map(Fact::into_known).collect();
    chain.sort_by_key(|contract| contract.revision.get().copied());
    for index in 1..chain.len() {
        let Contract {
            span,
            path,
            revision,
            id,
            fingerprint,
            ..
        } = &chain[index - 1];
        let previous = PreviousRevision {
            span: span.clone(),
            path: path.clone(),
            revision: revision.clone(),
            id: id.clone(),
            fingerprint: fingerprint.clone(),
        };
        chain[index].previous = Some(previous);
        link_criteria(&chain[index - 1], &chain[index]);
    }
    let chain: Vec<Rc<Contract>> = chain.into_iter().map(Rc::new).collect();
    // Of two files with the highest revision, the first by name is live.
    let highest = chain
        .iter()
        .rev()
        .max_by_key(|contract| contract.revision.get().copied())
        .cloned();
    let live =
        Fact::unless(doubt.as_ref(), ()).then(|()| Fact::from(highest).or(|| original.clone()));

    let all = chain
        .iter()
        .chain(original.get().filter(|_| chain.is_empty()));
    let by_id: HashMap<_, _> = all
        .rev()
        .map(|contract| (contract.id.clone(), Rc::new(index(contract))))
        .collect();
    let is_pending = |name: &&String| name.ends_with(".json.pending");
    Ok(Contracts {
        live: live.then(|contract| by_id.get(&contract.id).cloned().into()),
        revisions: if has_chain {
            Fact::unless(doubt.as_ref(), chain).at(folder.place("contracts"))
        } else {
            original.map(|it| vec![it.clone()])
        },
        pending_ids: names
            .iter()
            .filter(is_pending)
            .filter_map(|name| id_of(folder.load_attachment(name).get()?.bytes()))
            .collect(),
        original,
        by_id,
    })
}

fn link_criteria(previous: &Contract, next: &Contract) {
    let before: HashMap<Option<&str>, &Rc<Criterion>> = previous
        .criteria
        .items()
        .iter()
        .map(|criterion| (criterion.id.text(), criterion))
        .collect();
    for criterion in next.criteria.items() {
        if let Some(earlier) = before.get(&criterion.id.text()) {
            criterion
                .accepted_before
                .get_or_init(|| earlier.accepts.clone());
        }
    }
}

/// The id is computed from the file's own bytes, since the text that readers see has its credentials masked.
fn id_of(bytes: &[u8]) -> Option<String> {
    let text = crate::source::decode(bytes).text;
    serde_json::from_str::<serde_json::Value>(&text).ok()?;
    let tree = jsonc_parser::parse_to_ast(&text, &Default::default(), &Default::default())
        .ok()?
        .value?;
    Some(sha256(canonical::encode(&tree, &["contract_id"])))
}

fn read(folder: &mut Folder<'_>, path: &str) -> Result<Fact<Contract>, Newer> {
    let source = folder.require(path, "contract");
    let mut document = json::parse(&folder.problems, &source, path, "contract");
    Newer::check_schema(&document, &["plan-contract"], NEWEST)?;
    if let Some(document) = document.get_mut() {
        let declared = document.root().get("spec_version").text();
        let version = declared
            .text()
            .and_then(|text| classic::find_version(text, None));
        Newer::check(
            version.map(|it| it.series),
            NEWEST,
            "the declared standard",
            declared.span,
        )?;
        if document.value["tasks"]
            .as_array()
            .is_some_and(|tasks| tasks.len() > limits::TASKS)
        {
            let detail = format!("it has more tasks than the limit of {}", limits::TASKS);
            return Ok(Fact::unknown(&folder.report_on(
                path,
                "unreadable",
                "contract",
                detail,
            )));
        }
        document.validate(&folder.problems, &schemas::CONTRACT);
    }
    Ok(document.map(contract))
}

fn contract(document: &Document<'_>) -> Contract {
    let root = document.root();
    let (criteria, limits, tasks) = (
        root.get("acceptance").get("criteria"),
        root.get("resource_envelope").get("limits"),
        root.get("tasks"),
    );
    let ids = |list: Node<'_>| list.list(|item| item.get("id").text());
    let repeated_ids = [criteria, root.get("invariants"), limits, tasks]
        .into_iter()
        .flat_map(|list| {
            let mut seen = HashSet::new();
            ids(list)
                .into_known()
                .into_iter()
                .flatten()
                .filter(move |id| id.get().is_some_and(|id| !seen.insert(id.clone())))
        });
    let criteria = criteria.list(|it| {
        let control = it.get("control").get("kind").text();
        Rc::new(Criterion {
            span: it.get("id").span(),
            id: it.get("id").text(),
            accepts: it.get("accepted_evidence").list(Node::text),
            control,
            ..Criterion::default()
        })
    });
    let id = if document.source.is_as_saved() {
        document.fingerprint(&["contract_id"])
    } else {
        id_of(document.source.bytes()).unwrap_or_default()
    };
    Contract {
        span: root.span(),
        path: document.path.clone(),
        generation: root
            .get("schema")
            .text()
            .then(|_| schemas::version_of(document, "plan-contract").into()),
        plan: root.get("plan").text(),
        revision: root.get("revision").int(),
        id: id.into(),
        stamp: root.get("contract_id").text(),
        parent: root.get("parent_contract_id").text(),
        fingerprint: document.fingerprint(&["contract_id", "parent_contract_id", "revision"]),
        previous: None,
        repeated_ids: repeated_ids.collect(),
        invariants: ids(root.get("invariants")),
        allowed_commands: root
            .get("scope")
            .get("allowed_command_classes")
            .list(Node::text),
        granted: root.get("permissions").get("granted").list(Node::text),
        not_granted: root.get("permissions").get("not_granted").list(Node::text),
        limits: limits.list(|it| {
            Rc::new(Limit {
                span: it.span(),
                id: it.get("id").text(),
                limit: it.get("limit").float(),
                reserve: it.get("reserve").float(),
                unit: it.get("unit").text(),
                enforcement: it.get("enforcement").text(),
            })
        }),
        max_adaptations: root.get("scheduling").get("max_adaptations_per_task").int(),
        max_retries: root.get("scheduling").get("max_retries_per_gate").int(),
        tasks: contract_tasks(tasks, &criteria),
        criteria,
    }
}

fn contract_tasks(
    list: Node<'_>,
    criteria: &Fact<Vec<Rc<Criterion>>>,
) -> Fact<Vec<Rc<ContractTask>>> {
    let by_id: HashMap<&str, &Rc<Criterion>> = criteria
        .items()
        .iter()
        .filter_map(|it| Some((it.id.text()?, it)))
        .collect();
    let doubt = criteria
        .cause()
        .or_else(|| criteria.items().iter().find_map(|it| it.id.cause()));
    let intent = |it: Node<'_>| {
        let (criterion_id, check) = (it.get("criterion").text(), it.get("check").text());
        let criterion = criterion_id.then(|id| {
            Fact::from(by_id.get(id.as_str()).copied().cloned())
                .or(|| doubt.map_or_else(Fact::absent, Fact::unknown))
        });
        Rc::new(Intent {
            span: it.span(),
            program: check.map(|check| program(check).to_owned()),
            criterion_id,
            criterion,
            check,
        })
    };
    let mut tasks = list.list(|it| ContractTask {
        span: it.get("id").span(),
        id: it.get("id").text(),
        title: it.get("title").text(),
        prerequisites: it.get("prerequisites").list(Node::text),
        parallel_safe: it.get("parallel_safe").bool(),
        intents: it.get("gate_intent").list(intent),
        ..ContractTask::default()
    });
    tasks
        .get_mut()
        .into_iter()
        .for_each(|tasks| link_prerequisites(tasks));
    tasks.into_map(|tasks| tasks.into_iter().map(Rc::new).collect())
}

fn link_prerequisites(tasks: &mut [ContractTask]) {
    let positions: HashMap<String, usize> = tasks
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Some((it.id.get()?.clone(), index)))
        .collect();
    let doubt = tasks.iter().find_map(|task| task.id.cause()).cloned();
    let mut edges = Vec::new();
    for (index, task) in tasks.iter_mut().enumerate() {
        let position = |id: &Fact<String>| positions.get(id.text()?).copied();
        edges.extend(
            task.prerequisites
                .items()
                .iter()
                .filter_map(position)
                .map(|prerequisite| (index, prerequisite)),
        );
        let unknown = |ids: &Vec<Fact<String>>| {
            ids.iter()
                .filter(|id| id.get().is_some() && position(id).is_none())
                .cloned()
                .collect()
        };
        task.unknown_prerequisites = task
            .prerequisites
            .then(|ids| Fact::unless(doubt.as_ref(), unknown(ids)));
    }
    // What is left once tasks that wait on nothing, and tasks that nothing waits on, are peeled away.
    let (waiting, awaited) = (
        unpeeled(tasks.len(), edges.iter().copied()),
        unpeeled(tasks.len(), edges.iter().map(|(a, b)| (*b, *a))),
    );
    tasks
        .iter_mut()
        .enumerate()
        .for_each(|(index, task)| task.in_cycle = waiting[index] && awaited[index]);
}

fn unpeeled(count: usize, edges: impl Iterator<Item = (usize, usize)>) -> Vec<bool> {
    let (mut outgoing, mut incoming) = (vec![0_usize; count], vec![Vec::new(); count]);
    for (from, to) in edges {
        outgoing[from] += 1;
        incoming[to].push(from);
    }
    let mut free: Vec<usize> = (0..count).filter(|node| outgoing[*node] == 0).collect();
    while let Some(node) = free.pop() {
        for from in &incoming[node] {
            outgoing[*from] -= 1;
            free.extend((outgoing[*from] == 0).then_some(*from));
        }
    }
    outgoing.into_iter().map(|left| left > 0).collect()
}

/// A command's first word, after its last `/`.
pub fn program(command: &str) -> &str {
    paths::last_part(command.split_whitespace().next().unwrap_or_default())
}

fn index(contract: &Rc<Contract>) -> Indexed {
    let doubt = contract.tasks.cause().cloned();
    let mut indexed = Indexed {
        contract: contract.clone(),
        tasks: HashMap::new(),
        intents: HashMap::new(),
        owners: HashMap::new(),
        doubt,
    };
    for task in contract.tasks.items() {
        let of_intent = |intent: &Rc<Intent>| {
            let accepts = intent.criterion.then(|criterion| criterion.accepts.clone());
            accepts
                .cause()
                .or_else(|| accepts.items().iter().find_map(Fact::cause))
                .cloned()
        };
        let doubt = || {
            task.id
                .cause()
                .or(task.intents.cause())
                .cloned()
                .or_else(|| task.intents.items().iter().find_map(of_intent))
        };
        indexed.doubt = indexed.doubt.take().or_else(doubt);
        let Some(id) = task.id.get() else { continue };
        indexed
            .tasks
            .entry(id.clone())
            .or_insert_with(|| task.clone());
        for (criterion, intent) in task
            .intents
            .items()
            .iter()
            .filter_map(|intent| Some((intent.criterion_id.get()?, intent)))
        {
            indexed
                .intents
                .entry(id.clone())
                .or_default()
                .insert(criterion.clone(), intent.clone());
            indexed
                .owners
                .entry(criterion.clone())
                .or_default()
                .push(id.as_str().into());
        }
    }
    indexed
}

impl Indexed {
    /// The first task that declares a criterion.
    pub fn owner(&self, criterion: &str) -> Option<&Rc<str>> {
        self.owners.get(criterion)?.first()
    }

    pub fn intent(&self, task: &str, criterion: &str) -> Option<&Rc<Intent>> {
        self.intents.get(task)?.get(criterion)
    }
}
