//! The state that a journal builds up, event by event.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::Value;

use super::completion::Completion;
use super::facts::{Blocker, Event, REVIEW_VERDICTS};
use super::line::{text, texts};
use crate::facts::Fact;
use crate::syntax::labels::leading_number;

/// A contract's id is a SHA-256 digest in hex.
const ID_DIGITS: usize = 64;

#[derive(Default)]
pub struct Replay {
    pub completion: Completion,
    /// The ids of the contracts that have been approved.
    pub approved: HashSet<Rc<str>>,
    /// Invalidations that take effect once the revision with this id is approved.
    awaiting_approval: HashMap<String, Vec<Invalidation>>,
    pub blocker: Option<Rc<Blocker>>,
    pub delegations: HashMap<String, Delegated>,
    /// The evaluations of each invariant.
    pub invariants: HashMap<String, Vec<Evaluation>>,
    /// Every `task_start`.
    pub starts: Vec<Rc<Event>>,
    /// The fingerprint of each task's latest start.
    pub fingerprints: HashMap<Rc<str>, Value>,
    /// The control pairs of each criterion.
    pub pairs: HashMap<String, Vec<Rc<Event>>>,
    /// The verdict of each review.
    pub reviews: Vec<Fact<String>>,
    /// The latest observed sample of each limit.
    pub samples: HashMap<String, f64>,
    /// The sum of the authorized impacts in each unit.
    pub impacts: HashMap<String, f64>,
    /// The digest of every view that was ever rendered.
    pub view_digests: HashSet<String>,
    pub amendments: Vec<Authorized>,
    pub reconciliations: Vec<Authorized>,
}

struct Invalidation {
    criterion: String,
    seq: i64,
}

pub struct Delegated {
    pub task: Rc<str>,
    pub state: String,
    /// The event that gave it that state.
    pub event: Rc<Event>,
}

/// An observation of the form `INV-…: pass` or `INV-…: fail`.
pub struct Evaluation {
    pub passed: bool,
    pub event: Rc<Event>,
}

/// An amendment or a reconciliation, with those of its words that can name a criterion or a file.
pub struct Authorized {
    pub words: String,
    pub event: Rc<Event>,
}

impl Authorized {
    fn new(event: &Rc<Event>, line: &Value, keys: [&str; 2]) -> Self {
        Self {
            words: keys.map(|key| text(line, key)).join(" "),
            event: event.clone(),
        }
    }
}

impl Replay {
    /// `line` is the JSON that `event` was read from.
    pub fn apply(&mut self, event: &Rc<Event>, line: &Value) {
        match &*event.kind {
            "task_start" => self.start(event, line),
            "gate_run" => self.completion.add_run(task_of(event), event),
            "approval" => self.approve(&event.envelope.contract_id),
            "amendment" => self.amend(event, line),
            "reconciliation" => self.reconcile(event, line),
            "observation" => self.observe(event, line),
            "control_pair" => self.add_pair(event, line),
            "resource_sample" => self.add_sample(line),
            "adaptation" => self.add_impact(line),
            "view_render" => self.add_view_digests(line),
            "delegation" => self.delegate(event, line),
            "blocker" if text(line, "action") == "raised" => self.raise_blocker(event, line),
            "blocker" => self.resolve_blocker(event),
            _ => {}
        }
    }

    fn start(&mut self, event: &Rc<Event>, line: &Value) {
        let task = task_of(event);
        self.completion.add_start(task.clone(), event.seq);
        self.starts.push(event.clone());
        if let Some(fingerprint) = line.get("fingerprint") {
            self.fingerprints.insert(task, fingerprint.clone());
        } else {
            self.fingerprints.remove(&task);
        }
    }

    fn approve(&mut self, contract_id: &Rc<str>) {
        self.approved.insert(contract_id.clone());
        let waiting = self.awaiting_approval.remove(&**contract_id);
        for Invalidation { criterion, seq } in waiting.unwrap_or_default() {
            self.completion.invalidate(&criterion, seq);
        }
    }

    fn amend(&mut self, event: &Rc<Event>, line: &Value) {
        let unapproved = amended_to(text(line, "note")).filter(|id| !self.approved.contains(*id));
        for criterion in texts(line, "evidence_invalidated") {
            if let Some(id) = unapproved {
                let waiting = self.awaiting_approval.entry(id.to_owned()).or_default();
                waiting.push(Invalidation {
                    criterion: criterion.to_owned(),
                    seq: event.seq,
                });
            } else {
                self.completion.invalidate(criterion, event.seq);
            }
        }
        let amendment = Authorized::new(event, line, ["original_criterion", "revised_criterion"]);
        self.amendments.push(amendment);
    }

    fn reconcile(&mut self, event: &Rc<Event>, line: &Value) {
        let reconciliation = Authorized::new(event, line, ["trigger", "editor"]);
        self.reconciliations.push(reconciliation);
    }

    fn observe(&mut self, event: &Rc<Event>, line: &Value) {
        let Some((subject, rest)) = text(line, "statement").trim().split_once(": ") else {
            return;
        };
        let verdict = rest.split(':').next().unwrap_or_default().trim();
        let passed = rest == "pass";
        if subject == "REVIEW" && REVIEW_VERDICTS.contains(&verdict) {
            let review = Fact::known(verdict.to_owned()).at(event.span.clone());
            self.reviews.push(review);
        } else if subject.starts_with("INV-") && (passed || verdict == "fail") {
            let evaluations = self.invariants.entry(subject.to_owned()).or_default();
            evaluations.push(Evaluation {
                passed,
                event: event.clone(),
            });
        }
    }

    fn add_pair(&mut self, event: &Rc<Event>, line: &Value) {
        let criterion = text(line, "criterion").to_owned();
        self.pairs.entry(criterion).or_default().push(event.clone());
    }

    fn add_sample(&mut self, line: &Value) {
        if text(line, "trust") == "observed" {
            let limit = text(line, "limit_id").to_owned();
            let value = line["value"].as_f64().unwrap_or_default();
            self.samples.insert(limit, value);
        }
    }

    fn add_impact(&mut self, line: &Value) {
        let impact = &line["resource_impact"];
        if text(line, "decision") == "authorized"
            && let Some(declared) = impact["declared"].as_f64()
        {
            let unit = text(impact, "unit").to_owned();
            *self.impacts.entry(unit).or_default() += declared;
        }
    }

    fn add_view_digests(&mut self, line: &Value) {
        let Some(digests) = line["digests"].as_object() else {
            return;
        };
        for digest in digests.values().filter_map(Value::as_str) {
            self.view_digests.insert(digest.to_owned());
        }
    }

    fn delegate(&mut self, event: &Rc<Event>, line: &Value) {
        let id = text(line, "delegation_id").to_owned();
        let delegated = Delegated {
            task: task_of(event),
            state: text(line, "state").to_owned(),
            event: event.clone(),
        };
        self.delegations.insert(id, delegated);
    }

    fn raise_blocker(&mut self, event: &Event, line: &Value) {
        self.blocker = Some(Rc::new(Blocker {
            span: event.span.clone(),
            task: text(line, "task").to_owned(),
            class: text(line, "class").to_owned(),
            reason: text(line, "reason").to_owned(),
            needs: text(line, "needs").to_owned(),
        }));
        self.completion.blocked_task.clone_from(&event.task);
    }

    fn resolve_blocker(&mut self, event: &Event) {
        if self.completion.blocked_task == event.task {
            self.blocker = None;
            self.completion.blocked_task = None;
        }
    }
}

fn task_of(event: &Event) -> Rc<str> {
    event.task.clone().unwrap_or_default()
}

/// The id in `amendment to revision N contract <id>`.
fn amended_to(note: &str) -> Option<&str> {
    let (_, revision) = note.split_once("amendment to revision ")?;
    let (_, rest) = leading_number(revision)?;
    let id = rest.strip_prefix(" contract ")?.get(..ID_DIGITS)?;
    let is_hex = id.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_hex.then_some(id)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::formats::dwp::ledger::facts::{ContractTask, Criterion, Envelope, GateRun, Intent};

    const TASK: &str = "T-build";
    const TESTS: &str = "AC-tests";
    const LINT: &str = "AC-lint";

    /// A journal that is replayed as it is written. Its first event has the `seq` 1.
    #[derive(Default)]
    struct Journal {
        replay: Replay,
        seq: i64,
    }

    impl Journal {
        fn with_started_task() -> Self {
            let mut journal = Self::default();
            journal.start();
            journal
        }

        fn append(&mut self, line: Value) {
            self.seq += 1;
            let mut event = Event {
                kind: text(&line, "type").into(),
                seq: self.seq,
                task: line["task"].as_str().map(Rc::from),
                trust: line["trust"].as_str().map(Rc::from),
                envelope: Rc::new(Envelope {
                    contract_id: text(&line, "contract_id").into(),
                    ..Envelope::default()
                }),
                ..Event::default()
            };
            if let Some(exit_code) = line["exit_code"].as_i64() {
                event.run = Some(Rc::new(GateRun {
                    criterion: text(&line, "criterion").into(),
                    exit_code,
                    ..GateRun::default()
                }));
            }
            self.replay.apply(&Rc::new(event), &line);
        }

        fn start(&mut self) {
            self.append(json!({"type": "task_start", "task": TASK}));
        }

        fn run(&mut self, criterion: &str, trust: &str, exit_code: i64) {
            self.append(json!({
                "type": "gate_run",
                "task": TASK,
                "criterion": criterion,
                "trust": trust,
                "exit_code": exit_code,
            }));
        }

        fn pass(&mut self, criterion: &str) {
            self.run(criterion, "observed", 0);
        }

        fn invalidate(&mut self, criterion: &str, note: &str) {
            self.append(json!({
                "type": "amendment",
                "evidence_invalidated": [criterion],
                "note": note,
            }));
        }

        fn approve(&mut self, contract_id: &str) {
            self.append(json!({"type": "approval", "contract_id": contract_id}));
        }

        fn blocker(&mut self, action: &str, task: &str) {
            self.append(json!({
                "type": "blocker",
                "action": action,
                "task": task,
                "reason": "no credentials",
            }));
        }

        fn observe(&mut self, statement: &str) {
            self.append(json!({"type": "observation", "statement": statement}));
        }

        /// The task's status, if it has an intent for each of these criteria.
        fn status(&self, criteria: &[&str]) -> &'static str {
            let intents = criteria.iter().map(|criterion| intent(criterion));
            self.replay.completion.status(&ContractTask {
                id: Fact::known(TASK.to_owned()),
                intents: Fact::known(intents.collect()),
                ..ContractTask::default()
            })
        }

        fn satisfying_seq(&self, criterion: &str) -> Option<i64> {
            let completion = &self.replay.completion;
            Some(completion.satisfying_run(TASK, &intent(criterion))?.seq)
        }

        fn last_seq(&self, criterion: &str) -> Option<i64> {
            Some(self.replay.completion.last_run(TASK, criterion)?.seq)
        }
    }

    /// An intent whose criterion accepts observed evidence alone.
    fn intent(id: &str) -> Rc<Intent> {
        let criterion = Criterion {
            accepts: Fact::known(vec![Fact::known("observed".to_owned())]),
            ..Criterion::default()
        };
        Rc::new(Intent {
            criterion_id: Fact::known(id.to_owned()),
            criterion: Fact::known(Rc::new(criterion)),
            ..Intent::default()
        })
    }

    fn revision_id() -> String {
        "b".repeat(ID_DIGITS)
    }

    fn revision_note() -> String {
        format!("amendment to revision 2 contract {}", revision_id())
    }

    #[test]
    fn a_task_is_pending_until_it_starts() {
        let mut journal = Journal::default();
        assert_eq!(journal.status(&[TESTS]), "pending");
        journal.start();
        assert_eq!(journal.status(&[TESTS]), "in_progress");
    }

    #[test]
    fn a_task_with_no_intents_is_completed_by_its_start() {
        assert_eq!(Journal::with_started_task().status(&[]), "completed");
    }

    #[test]
    fn a_task_is_completed_once_every_gate_has_passed() {
        let mut journal = Journal::with_started_task();
        journal.pass(TESTS);
        assert_eq!(journal.status(&[TESTS, LINT]), "in_progress");
        journal.pass(LINT);
        assert_eq!(journal.status(&[TESTS, LINT]), "completed");
    }

    #[test]
    fn a_failing_gate_satisfies_nothing() {
        let mut journal = Journal::with_started_task();
        journal.run(TESTS, "observed", 1);
        assert_eq!(journal.status(&[TESTS]), "in_progress");
        assert_eq!(journal.last_seq(TESTS), Some(2));
    }

    #[test]
    fn a_later_failure_is_the_last_run_but_leaves_the_pass_standing() {
        let mut journal = Journal::with_started_task();
        journal.pass(TESTS);
        journal.run(TESTS, "observed", 1);
        assert_eq!(journal.satisfying_seq(TESTS), Some(2));
        assert_eq!(journal.last_seq(TESTS), Some(3));
    }

    #[test]
    fn a_pass_of_another_trust_neither_satisfies_nor_hides_one_that_does() {
        let mut journal = Journal::with_started_task();
        journal.run(TESTS, "asserted", 0);
        assert_eq!(journal.satisfying_seq(TESTS), None);
        journal.pass(TESTS);
        journal.run(TESTS, "asserted", 0);
        assert_eq!(journal.satisfying_seq(TESTS), Some(3));
    }

    #[test]
    fn a_pass_before_the_latest_start_does_not_count() {
        let mut journal = Journal::default();
        journal.pass(TESTS);
        journal.start();
        assert_eq!(journal.status(&[TESTS]), "in_progress");
        journal.pass(TESTS);
        journal.start();
        assert_eq!(journal.status(&[TESTS]), "in_progress");
        assert_eq!(journal.last_seq(TESTS), None);
    }

    #[test]
    fn an_amendment_invalidates_only_the_criteria_that_it_lists() {
        let mut journal = Journal::with_started_task();
        journal.pass(TESTS);
        journal.pass(LINT);
        journal.invalidate(TESTS, "");
        assert_eq!(journal.satisfying_seq(TESTS), None);
        assert_eq!(journal.satisfying_seq(LINT), Some(3));
        journal.pass(TESTS);
        assert_eq!(journal.status(&[TESTS, LINT]), "completed");
    }

    #[test]
    fn an_amendment_to_a_revision_waits_for_its_approval() {
        let mut journal = Journal::with_started_task();
        journal.pass(TESTS);
        journal.invalidate(TESTS, &revision_note());
        journal.approve(&"a".repeat(ID_DIGITS));
        assert_eq!(journal.status(&[TESTS]), "completed");
        journal.approve(&revision_id());
        assert_eq!(journal.status(&[TESTS]), "in_progress");
    }

    #[test]
    fn a_pass_between_an_amendment_and_its_approval_counts() {
        let mut journal = Journal::with_started_task();
        journal.invalidate(TESTS, &revision_note());
        journal.pass(TESTS);
        journal.approve(&revision_id());
        assert_eq!(journal.status(&[TESTS]), "completed");
    }

    #[test]
    fn an_amendment_to_an_approved_revision_takes_effect_at_once() {
        let mut journal = Journal::with_started_task();
        journal.pass(TESTS);
        journal.approve(&revision_id());
        journal.invalidate(TESTS, &revision_note());
        assert_eq!(journal.status(&[TESTS]), "in_progress");
    }

    #[test]
    fn a_blocker_holds_until_it_is_resolved_for_its_own_task() {
        let mut journal = Journal::with_started_task();
        journal.pass(TESTS);
        journal.blocker("raised", TASK);
        journal.blocker("resolved", "T-other");
        assert_eq!(journal.status(&[TESTS]), "blocked");
        let blocker = journal.replay.blocker.as_ref().unwrap();
        assert_eq!(blocker.reason, "no credentials");

        journal.blocker("resolved", TASK);
        assert_eq!(journal.status(&[TESTS]), "completed");
        assert!(journal.replay.blocker.is_none());
    }

    #[test]
    fn a_new_blocker_takes_the_place_of_the_last() {
        let mut journal = Journal::with_started_task();
        journal.blocker("raised", TASK);
        journal.blocker("raised", "T-other");
        assert_eq!(journal.status(&[TESTS]), "in_progress");
    }

    #[test]
    fn only_a_plain_pass_or_a_failure_evaluates_an_invariant() {
        let mut journal = Journal::default();
        journal.observe("INV-api: pass");
        journal.observe("INV-api: pass: mostly");
        journal.observe("INV-api: fail: a route is gone");
        let evaluations = journal.replay.invariants["INV-api"].iter();
        let passes: Vec<bool> = evaluations.map(|evaluation| evaluation.passed).collect();
        assert_eq!(passes, [true, false]);
    }

    #[test]
    fn a_review_needs_a_known_verdict() {
        let mut journal = Journal::default();
        journal.observe("REVIEW: critical: two findings");
        journal.observe("REVIEW: looks fine");
        let verdicts: Vec<_> = journal.replay.reviews.iter().map(Fact::text).collect();
        assert_eq!(verdicts, [Some("critical")]);
    }
}
