//! Makes the facts of one event from its line and from the state of things just before it.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::contract::program;
use super::dispatch::Dispatch;
use super::facts::{
    Adaptation, BlockerChange, ControlPair, Delegation, Envelope, Event, GateRun, Leg, Spending,
};
use super::index::Indexed;
use super::line::{number, optional_text, text, texts};
use super::logs::{Logs, is_same_command};
use super::replay::Replay;
use super::revisions::Contracts;
use crate::facts::Fact;
use crate::facts::claims::Pointer;
use crate::formats::dwp::schemas;
use crate::formats::folder::Folder;
use crate::source::{Span, without_crlf};
use crate::syntax::time::parse_time;
use crate::text::sha256;

/// How many hex digits of a digest a note keeps.
const NOTED_DIGITS: usize = 16;

pub struct EventReader<'a, 'f, 't> {
    contracts: &'a Contracts,
    pub folder: &'f mut Folder<'t>,
    pub logs: Logs<'a>,
    /// The events before the one that is being read.
    pub replay: Replay,
    /// In the order of their first use.
    pub envelopes: Vec<Rc<Envelope>>,
    /// By schema, plan and contract id.
    known_envelopes: HashMap<[Rc<str>; 3], Rc<Envelope>>,
    strings: Interner,
    previous_seq: Option<i64>,
    /// By task.
    adaptations: Tally,
    /// By criterion.
    retries: Tally,
    dispatch: Dispatch,
}

impl<'a, 'f, 't> EventReader<'a, 'f, 't> {
    pub fn new(contracts: &'a Contracts, logs: Logs<'a>, folder: &'f mut Folder<'t>) -> Self {
        Self {
            contracts,
            folder,
            logs,
            replay: Replay::default(),
            envelopes: Vec::new(),
            known_envelopes: HashMap::new(),
            strings: Interner::default(),
            previous_seq: None,
            adaptations: Tally::default(),
            retries: Tally::default(),
            dispatch: Dispatch::default(),
        }
    }

    pub fn read(&mut self, line: &Value, span: Span) -> Event {
        let mut event = self.common_fields(line, span);
        let contract = self.contract_of(&event.envelope);
        if event.task.is_none()
            && let Some(contract) = contract.get()
            && let Some(criterion) = line["criterion"].as_str()
        {
            event.task = contract.owner(criterion).cloned();
        }
        if let Some(path) = line["evidence_path"].as_str() {
            let pointer = Pointer {
                path: path.to_owned(),
                declared: true,
                ..Pointer::default()
            };
            event.evidence = Some(self.logs.pointers.resolve(self.folder, pointer));
            self.logs.note_cited(self.folder, path);
        }

        let task = event.task.as_deref().unwrap_or_default();
        let completion = &self.replay.completion;
        event.approved = self.replay.approved.contains(&event.envelope.contract_id);
        event.declared_task = contract.then(|contract| contract.tasks.get(task).cloned().into());
        event.task_started = completion.start(task).is_some();
        if matches!(&*event.kind, "delegation" | "blocker") {
            event.task_status = contract.then(|contract| completion.status_in(contract, task));
        }

        self.add_own_fields(&mut event, contract.into_known(), line);
        event
    }

    /// The fields that need nothing but the line.
    fn common_fields(&mut self, line: &Value, span: Span) -> Event {
        let seq = number(line, "seq");
        let actor = &line["actor"];
        Event {
            envelope: self.envelope(line, &span),
            span: Some(span),
            kind: self.strings.intern(text(line, "type")),
            seq,
            previous_seq: self.previous_seq.replace(seq),
            ts: parse_time(text(line, "ts")),
            actor: self.strings.intern(text(actor, "kind")),
            identity: self.strings.intern(text(actor, "identity")),
            authority: self.strings.optional(&line["authority"]),
            note: line["note"].as_str().map(Rc::from),
            question: line["question"].as_str().map(Rc::from),
            description: line["description"].as_str().map(Rc::from),
            trust: self.strings.optional(&line["trust"]),
            task: self.strings.optional(&line["task"]),
            ..Event::default()
        }
    }

    fn envelope(&mut self, line: &Value, span: &Span) -> Rc<Envelope> {
        let key = ["schema", "plan", "contract_id"].map(|key| self.strings.intern(text(line, key)));
        if let Some(known) = self.known_envelopes.get(&key) {
            return known.clone();
        }
        let [schema, plan, contract_id] = &key;
        let contract = match self.contracts.by_id.get(contract_id) {
            Some(indexed) => Fact::known(indexed.contract.clone()),
            // It may be a revision that could not be read.
            None => self.contracts.revisions.then(|_| Fact::absent()).at(None),
        };
        let envelope = Rc::new(Envelope {
            span: Some(span.clone()),
            generation: schemas::version_in_url(schema, "journal-event"),
            plan: plan.to_string(),
            contract_id: contract_id.clone(),
            contract,
        });
        self.envelopes.push(envelope.clone());
        self.known_envelopes.insert(key, envelope.clone());
        envelope
    }

    /// An event of no known revision is reported as such, and otherwise read against the live one.
    fn contract_of(&self, envelope: &Envelope) -> Fact<&'a Indexed> {
        let unless_in_doubt =
            |contract: &'a Rc<Indexed>| Fact::unless(contract.doubt.as_ref(), &**contract);
        match self.contracts.by_id.get(&envelope.contract_id) {
            Some(own) => unless_in_doubt(own),
            None => self.contracts.live.then(unless_in_doubt).at(None),
        }
    }

    /// Adds the fields that only one type of event has.
    fn add_own_fields(&mut self, event: &mut Event, contract: Option<&Indexed>, line: &Value) {
        let replay = &self.replay;
        match text(line, "type") {
            "task_start" => {
                if let Some(contract) = contract {
                    add_gated_prerequisites(event, contract, replay);
                    event.spending = Some(Rc::new(spending(contract, replay)));
                    let hindrances =
                        self.dispatch
                            .start(contract, &replay.completion, text(line, "task"));
                    event.hindrances = Some(Rc::new(hindrances));
                }
            }
            "gate_run" => event.run = Some(Rc::new(self.run(contract, event, line))),
            "control_pair" => {
                event.pair = Some(Rc::new(self.control_pair(contract, line)));
            }
            "amendment" => {
                event.invalidates = Some(texts(line, "evidence_invalidated").count());
                self.dispatch.amend();
            }
            "observation" => {
                event.resettles = self.dispatch.observe(text(line, "statement")).map(Rc::from)
            }
            "delegation" => event.delegation = Some(Rc::new(delegation(replay, line))),
            "blocker" => event.blocker = Some(Rc::new(blocker_change(replay, line))),
            "adaptation" if text(line, "decision") == "authorized" => {
                event.adaptation = Some(Rc::new(self.adaptation(line)));
            }
            _ => {}
        }
    }

    fn run(&mut self, contract: Option<&Indexed>, event: &Event, line: &Value) -> GateRun {
        let task = event.task.as_deref().unwrap_or_default();
        let criterion = text(line, "criterion");
        let command = text(line, "command");
        let evidence = line["evidence_path"].as_str();
        let intent = contract.and_then(|contract| contract.intent(task, criterion));
        let is_live = self.contracts.live.then(|live| {
            let has_intent = live.intent(task, criterion).is_some();
            Fact::unless(live.doubt.as_ref(), has_intent)
        });
        let log = match evidence {
            Some(path) if text(line, "trust") == "observed" => self.logs.load(self.folder, path),
            _ => Fact::absent(),
        };
        let logged_command = log.get().and_then(|log| log.command.text());
        GateRun {
            span: None,
            criterion: self.strings.intern(criterion),
            command: self.strings.intern(command),
            program: self.strings.intern(program(command)),
            exit_code: number(line, "exit_code"),
            intent: intent.cloned(),
            live: is_live.at(None),
            same_command: logged_command.map(|logged| is_same_command(logged, command)),
            cached_exit_code: self.logs.cached_exit_code(event.seq, evidence),
            digest_holds: self.digest_holds(event),
            log,
        }
    }

    /// A sign-off's note ends with the start of its evidence's SHA-256. A checkout may have converted the line ends.
    fn digest_holds(&self, event: &Event) -> Option<bool> {
        let (_, after) = event.note.as_ref()?.rsplit_once("sha256:")?;
        let claimed = after.get(..NOTED_DIGITS)?;
        let evidence = event.evidence.as_ref()?;
        if !evidence.exists {
            return Some(false);
        }
        let bytes = self.logs.pointers.bytes(self.folder, &evidence.path)?;
        let has_digest = |bytes: &[u8]| sha256(bytes).starts_with(claimed);
        Some(has_digest(&bytes) || has_digest(&without_crlf(&bytes)))
    }

    fn control_pair(&mut self, contract: Option<&Indexed>, line: &Value) -> ControlPair {
        let old_leg = self.leg("old", &line["old_leg"]);
        let new_leg = self.leg("new", &line["new_leg"]);
        let same_fingerprint =
            contract.and_then(|contract| same_fingerprint(contract, &self.replay, line));
        ControlPair {
            span: None,
            criterion: text(line, "criterion").to_owned(),
            verdict: text(line, "verdict").to_owned(),
            dirty: !text(&line["starting_fingerprint"], "dirty").is_empty(),
            old: optional_text(&line["old_leg"], "outcome"),
            new: text(&line["new_leg"], "outcome").to_owned(),
            legs: old_leg.into_iter().chain(new_leg).collect(),
            same_fingerprint,
        }
    }

    /// `None` for a leg that did not run. Its log counts as cited all the same.
    fn leg(&mut self, name: &'static str, leg: &Value) -> Option<Leg> {
        let path = optional_text(leg, "log");
        let log = match &path {
            Some(path) => self.logs.load(self.folder, path),
            None => Fact::absent(),
        };
        Some(Leg {
            span: None,
            name,
            outcome: optional_text(leg, "outcome")?,
            path,
            log,
        })
    }

    fn adaptation(&mut self, line: &Value) -> Adaptation {
        let mut adaptation = Adaptation {
            trigger: line["trigger_observation"].as_i64(),
            ..Adaptation::default()
        };
        if let Some((task, count)) = self.adaptations.add(texts(line, "affected_tasks")) {
            adaptation.task = Some(task.to_owned());
            adaptation.adaptations = count;
        }
        if text(line, "kind") == "retry"
            && let Some((criterion, count)) = self.retries.add(texts(line, "affected_criteria"))
        {
            adaptation.criterion = Some(criterion.to_owned());
            adaptation.retries = count;
            adaptation.previous_retry = line["seq"]
                .as_i64()
                .and_then(|seq| self.dispatch.retry(criterion, seq));
        }
        adaptation
    }
}

/// Keeps one copy of each text, since a long journal says the same few things many times.
#[derive(Default)]
struct Interner(HashSet<Rc<str>>);

impl Interner {
    fn intern(&mut self, text: &str) -> Rc<str> {
        if let Some(known) = self.0.get(text) {
            return known.clone();
        }
        let shared: Rc<str> = text.into();
        self.0.insert(shared.clone());
        shared
    }

    fn optional(&mut self, value: &Value) -> Option<Rc<str>> {
        value.as_str().map(|text| self.intern(text))
    }
}

#[derive(Default)]
struct Tally(HashMap<String, usize>);

impl Tally {
    /// Counts each name once more, and gives the one with the highest count.
    fn add<'v>(&mut self, names: impl Iterator<Item = &'v str>) -> Option<(&'v str, usize)> {
        let mut highest = None;
        for name in names.collect::<BTreeSet<_>>() {
            let count = self.0.entry(name.to_owned()).or_default();
            *count += 1;
            if highest.is_none_or(|(_, highest)| *count >= highest) {
                highest = Some((name, *count));
            }
        }
        highest
    }
}

fn add_gated_prerequisites(start: &mut Event, contract: &Indexed, replay: &Replay) {
    let Some(task) = start.declared_task.get() else {
        return;
    };
    let mut gated = Vec::new();
    for id in task.prerequisites.items().iter().filter_map(Fact::get) {
        if let Some(prerequisite) = contract.tasks.get(id)
            && replay.completion.status(prerequisite) != "completed"
            && !prerequisite.intents.items().is_empty()
        {
            gated.push(id.clone());
        }
    }
    start.gated_prerequisites = Some(Rc::new(gated));
}

fn spending(contract: &Indexed, replay: &Replay) -> Vec<Spending> {
    let mut spending = Vec::new();
    for limit in contract.contract.limits.items() {
        let sample = limit.id.text().and_then(|id| replay.samples.get(id));
        let impacts = limit.unit.text().and_then(|unit| replay.impacts.get(unit));
        if sample.is_some() || impacts.is_some() {
            spending.push(Spending {
                span: None,
                limit: limit.clone(),
                spent: sample.unwrap_or(&0.0) + impacts.unwrap_or(&0.0),
            });
        }
    }
    spending
}

/// A pair names no task, so it may be that of any task with an intent for its criterion.
fn same_fingerprint(contract: &Indexed, replay: &Replay, pair: &Value) -> Option<bool> {
    let fingerprints: Vec<&Value> = contract
        .owners(text(pair, "criterion"))
        .iter()
        .filter_map(|task| replay.fingerprints.get(task))
        .collect();
    if fingerprints.is_empty() {
        return None;
    }
    Some(fingerprints.contains(&&pair["starting_fingerprint"]))
}

fn delegation(replay: &Replay, line: &Value) -> Delegation {
    let id = text(line, "delegation_id");
    let previous = replay.delegations.get(id);
    let previous_fields = previous.and_then(|event| event.delegation.as_ref());
    Delegation {
        span: None,
        id: id.to_owned(),
        state: text(line, "state").to_owned(),
        worktree: optional_text(line, "worktree"),
        previous_state: previous_fields.map(|fields| fields.state.clone()),
        previous_task: previous.map(|event| event.task.as_deref().unwrap_or_default().to_owned()),
    }
}

fn blocker_change(replay: &Replay, line: &Value) -> BlockerChange {
    let blocked_task = replay.completion.blocked_task.as_deref();
    BlockerChange {
        span: None,
        action: text(line, "action").to_owned(),
        active_task: blocked_task.map(str::to_owned),
    }
}
