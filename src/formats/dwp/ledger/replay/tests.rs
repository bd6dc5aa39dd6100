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
