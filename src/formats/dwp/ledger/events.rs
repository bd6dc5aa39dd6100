//! Makes the facts of one event from its line and from the state of things just before it.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::contract::{Contracts, Indexed, program};
use super::facts::{
    Adaptation, BlockerChange, ContractTask, ControlPair, Delegation, Envelope, Event, GateRun,
    Leg, Spending,
};
use super::logs::{Logs, is_same_command};
use super::replay::{Replay, text, texts};
use crate::facts::Fact;
use crate::formats::dwp::pointer::Pointers;
use crate::formats::dwp::schemas;
use crate::formats::folder::Folder;
use crate::source::{Span, without_crlf};
use crate::syntax::time::parse_time;
use crate::text::sha256;

/// How many hex digits of a digest a note keeps.
const NOTED_DIGITS: usize = 16;

pub struct EventReader<'a> {
    contracts: &'a Contracts,
    pub pointers: Pointers<'a>,
    pub logs: Logs,
    pub envelopes: Vec<Rc<Envelope>>,
    by_envelope: HashMap<[Rc<str>; 3], Rc<Envelope>>,
    /// A long journal says the same few things many times.
    strings: HashSet<Rc<str>>,
    previous_seq: Option<i64>,
    adaptations: HashMap<String, usize>,
    retries: HashMap<String, usize>,
}

impl<'a> EventReader<'a> {
    pub fn new(contracts: &'a Contracts, pointers: Pointers<'a>, logs: Logs) -> Self {
        let (envelopes, by_envelope, strings, previous_seq, adaptations, retries) =
            Default::default();
        Self {
            contracts,
            pointers,
            logs,
            envelopes,
            by_envelope,
            strings,
            previous_seq,
            adaptations,
            retries,
        }
    }

    fn shared(&mut self, text: &str) -> Rc<str> {
        self.strings.get(text).cloned().unwrap_or_else(|| {
            let shared: Rc<str> = text.into();
            self.strings.insert(shared.clone());
            shared
        })
    }

    fn envelope(&mut self, line: &Value, span: &Span) -> Rc<Envelope> {
        let key = ["schema", "plan", "contract_id"].map(|key| self.shared(text(line, key)));
        let first_use = |[schema, plan, id]: &[Rc<str>; 3]| {
            let contract = Fact::from(
                self.contracts
                    .by_id
                    .get(id)
                    .map(|indexed| indexed.contract.clone()),
            );
            let envelope = Rc::new(Envelope {
                span: Some(span.clone()),
                generation: schemas::version_in_url(schema, "journal-event"),
                plan: plan.to_string(),
                contract_id: id.clone(),
                contract: contract
                    .or(|| self.contracts.revisions.then(|_| Fact::absent()).at(None)),
            });
            self.envelopes.push(envelope.clone());
            envelope
        };
        self.by_envelope
            .entry(key)
            .or_insert_with_key(first_use)
            .clone()
    }

    pub fn read(
        &mut self,
        folder: &mut Folder<'_>,
        replay: &Replay,
        line: &Value,
        span: Span,
    ) -> Event {
        let (envelope, contracts) = (self.envelope(line, &span), self.contracts);
        // An event of no known revision is reported as such, and otherwise read against the live one.
        let contract = Fact::from(contracts.by_id.get(&envelope.contract_id))
            .or(|| contracts.live.map(|live| live));
        let contract = contract
            .then(|contract| Fact::unless(contract.doubt.as_ref(), &***contract))
            .at(None);
        let (kind, seq) = (text(line, "type"), line["seq"].as_i64().unwrap_or(i64::MAX));
        let owner = || contract.get()?.owner(line["criterion"].as_str()?).cloned();
        let task = line["task"]
            .as_str()
            .map(|task| self.shared(task))
            .or_else(owner);
        let id = task.as_deref().unwrap_or_default();
        let mut event = Event {
            kind: self.shared(kind),
            seq,
            previous_seq: self.previous_seq.replace(seq),
            ts: parse_time(text(line, "ts")),
            approved: replay.approved.contains(&envelope.contract_id),
            actor: self.shared(text(&line["actor"], "kind")),
            identity: self.shared(text(&line["actor"], "identity")),
            authority: line["authority"]
                .as_str()
                .map(|authority| self.shared(authority)),
            note: line["note"].as_str().map(Rc::from),
            trust: line["trust"].as_str().map(|trust| self.shared(trust)),
            evidence: line["evidence_path"]
                .as_str()
                .map(|path| self.pointers.resolve(folder, path, true)),
            declared_task: contract.then(|contract| contract.tasks.get(id).cloned().into()),
            task_started: replay.completion.start(id).is_some(),
            task: task.clone(),
            span: Some(span),
            envelope,
            ..Event::default()
        };
        if matches!(kind, "delegation" | "blocker") {
            event.task_status = contract.then(|contract| replay.completion.status_in(contract, id));
        }
        if let Some(evidence) = &event.evidence {
            self.logs.note_cited(folder, &self.pointers, &evidence.path);
        }
        let contract = contract.get().copied();
        match kind {
            "task_start" => {
                let open = contract.and_then(|contract| open_prerequisites(contract, replay, id));
                event.open_prerequisites = open.as_ref().map(|tasks| ids(tasks.iter()));
                event.gated_prerequisites = open
                    .map(|tasks| ids(tasks.iter().filter(|task| !task.intents.items().is_empty())));
                event.spending = contract.map(|contract| Rc::new(spending(contract, replay)));
            }
            "gate_run" => event.run = Some(Rc::new(self.run(folder, contract, &event, line))),
            "control_pair" => {
                event.pair = Some(Rc::new(self.control_pair(folder, contract, replay, line)))
            }
            "amendment" => event.invalidates = Some(texts(line, "evidence_invalidated").count()),
            "delegation" => event.delegation = Some(Rc::new(delegation(replay, line))),
            "blocker" => {
                let active_task = replay.completion.blocked_task.as_deref().map(str::to_owned);
                event.blocker = Some(Rc::new(BlockerChange {
                    span: None,
                    action: text(line, "action").to_owned(),
                    active_task,
                }));
            }
            "adaptation" if text(line, "decision") == "authorized" => {
                event.adaptation = Some(Rc::new(self.adaptation(line)))
            }
            _ => {}
        }
        event
    }

    fn run(
        &mut self,
        folder: &mut Folder<'_>,
        contract: Option<&Indexed>,
        event: &Event,
        line: &Value,
    ) -> GateRun {
        let task = event.task.as_deref().unwrap_or_default();
        let criterion = text(line, "criterion");
        let command = text(line, "command");
        let evidence = line["evidence_path"].as_str();
        let live = self
            .contracts
            .live
            .then(|live| Fact::unless(live.doubt.as_ref(), live.intent(task, criterion).is_some()));
        let log = match evidence {
            Some(path) if text(line, "trust") == "observed" => {
                self.logs.load(folder, &self.pointers, path)
            }
            _ => Fact::absent(),
        };
        let logged_command = log.get().and_then(|log| log.command.text());
        GateRun {
            span: None,
            criterion: self.shared(criterion),
            command: self.shared(command),
            program: self.shared(program(command)),
            exit_code: line["exit_code"].as_i64().unwrap_or(i64::MAX),
            intent: contract
                .and_then(|contract| contract.intent(task, criterion))
                .cloned(),
            live: live.at(None),
            same_command: logged_command.map(|logged| is_same_command(logged, command)),
            cached_exit_code: self.logs.cached_exit_code(event.seq, evidence),
            digest_holds: self.digest_holds(folder, event),
            log,
        }
    }

    /// A sign-off's note ends with the start of its evidence's SHA-256. A checkout may have converted the line ends.
    fn digest_holds(&self, folder: &Folder<'_>, event: &Event) -> Option<bool> {
        let (_, after) = event.note.as_ref()?.rsplit_once("sha256:")?;
        let claimed = after.get(..NOTED_DIGITS)?;
        let evidence = event.evidence.as_ref()?;
        if !evidence.exists {
            return Some(false);
        }
        let bytes = self.pointers.bytes(folder, &evidence.path)?;
        Some(
            sha256(&bytes).starts_with(claimed)
                || sha256(without_crlf(&bytes)).starts_with(claimed),
        )
    }

    fn control_pair(
        &mut self,
        folder: &mut Folder<'_>,
        contract: Option<&Indexed>,
        replay: &Replay,
        line: &Value,
    ) -> ControlPair {
        let mut legs = Vec::new();
        for (name, leg) in [("old", &line["old_leg"]), ("new", &line["new_leg"])] {
            let path = leg["log"].as_str();
            let log = path
                .map(|path| self.logs.load(folder, &self.pointers, path))
                .unwrap_or_default();
            if let Some(outcome) = leg["outcome"].as_str() {
                legs.push(Leg {
                    span: None,
                    name,
                    outcome: outcome.to_owned(),
                    path: path.map(str::to_owned),
                    log,
                });
            }
        }
        ControlPair {
            span: None,
            criterion: text(line, "criterion").to_owned(),
            verdict: text(line, "verdict").to_owned(),
            dirty: !text(&line["starting_fingerprint"], "dirty").is_empty(),
            old: line["old_leg"]["outcome"].as_str().map(str::to_owned),
            new: text(&line["new_leg"], "outcome").to_owned(),
            legs,
            same_fingerprint: contract
                .and_then(|contract| same_fingerprint(contract, replay, line)),
        }
    }

    fn adaptation(&mut self, line: &Value) -> Adaptation {
        let (task, adaptations) = count_each(&mut self.adaptations, texts(line, "affected_tasks"));
        let retried = texts(line, "affected_criteria").filter(|_| text(line, "kind") == "retry");
        let (criterion, retries) = count_each(&mut self.retries, retried);
        Adaptation {
            span: None,
            task,
            adaptations,
            criterion,
            retries,
        }
    }
}

/// Counts each name once more, and gives the one with the highest count.
fn count_each<'v>(
    counts: &mut HashMap<String, usize>,
    names: impl Iterator<Item = &'v str>,
) -> (Option<String>, usize) {
    let counted = names
        .collect::<std::collections::BTreeSet<_>>()
        .into_iter()
        .map(|name| {
            let count = counts.entry(name.to_owned()).or_default();
            *count += 1;
            (Some(name.to_owned()), *count)
        });
    counted.max_by_key(|(_, count)| *count).unwrap_or_default()
}

fn open_prerequisites(
    contract: &Indexed,
    replay: &Replay,
    task: &str,
) -> Option<Vec<Rc<ContractTask>>> {
    let prerequisites = contract.tasks.get(task)?.prerequisites.items().iter();
    let declared = prerequisites.filter_map(|id| contract.tasks.get(id.text()?));
    Some(
        declared
            .filter(|task| replay.completion.status(task) != "completed")
            .cloned()
            .collect(),
    )
}

fn ids<'t>(tasks: impl Iterator<Item = &'t Rc<ContractTask>>) -> Rc<Vec<String>> {
    Rc::new(tasks.filter_map(|task| task.id.get().cloned()).collect())
}

fn spending(contract: &Indexed, replay: &Replay) -> Vec<Spending> {
    let mut spending = Vec::new();
    for limit in contract.contract.limits.items() {
        let sample = limit.id.text().and_then(|id| replay.samples.get(id));
        let impacts = limit.unit.text().and_then(|unit| replay.impacts.get(unit));
        if sample.is_some() || impacts.is_some() {
            let spent = sample.unwrap_or(&0.0) + impacts.unwrap_or(&0.0);
            spending.push(Spending {
                span: None,
                limit: limit.clone(),
                spent,
            });
        }
    }
    spending
}

/// A pair names no task, so it may be that of any task with an intent for its criterion.
fn same_fingerprint(contract: &Indexed, replay: &Replay, pair: &Value) -> Option<bool> {
    let tasks = contract.owners.get(text(pair, "criterion"))?;
    let mut fingerprints = tasks
        .iter()
        .filter_map(|task| replay.fingerprints.get(task))
        .peekable();
    fingerprints.peek()?;
    Some(fingerprints.any(|fingerprint| *fingerprint == pair["starting_fingerprint"]))
}

fn delegation(replay: &Replay, line: &Value) -> Delegation {
    let previous = replay.delegations.get(text(line, "delegation_id"));
    Delegation {
        span: None,
        id: text(line, "delegation_id").to_owned(),
        state: text(line, "state").to_owned(),
        worktree: line["worktree"].as_str().map(str::to_owned),
        previous_state: previous.map(|it| it.state.clone()),
        previous_task: previous.map(|it| it.task.to_string()),
    }
}
