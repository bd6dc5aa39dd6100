//! Facts of Deep Work Plans from v6: a contract, a journal of events and a derived snapshot.

use std::cell::OnceCell;
use std::rc::Rc;

use jiff::Timestamp;

use crate::facts::claims::Pointer;
use crate::facts::reading::Reading;
use crate::facts::view::{Values, records};
use crate::facts::{Fact, STATUS};
use crate::formats::dwp::classic::facts::{Count, TaskRecord};
use crate::source::Source;

pub(super) const REVIEW_VERDICTS: &[&str] =
    &["clean", "critical", "missing", "error", "incomplete"];

const TRUST: Values = Values::OneOf(&["observed", "imported", "asserted"]);
const OUTCOMES: Values = Values::OneOf(&["PASS", "FAIL"]);
const DELEGATION_STATES: Values = Values::OneOf(&["launched", "completed", "failed", "cancelled"]);
const CAPABILITIES: Values = Values::OneOf(&[
    "gate_command_exec",
    "fs_write_plan_scope",
    "fs_write_repo_scope",
    "git_operations",
    "network_access",
    "host_adapter_metering",
    "agent_delegation",
    "context_export",
    "model_routing",
]);
const EVENT_KINDS: Values = Values::OneOf(&[
    "task_start",
    "approval",
    "gate_run",
    "observation",
    "adaptation",
    "amendment",
    "intervention",
    "resource_sample",
    "control_pair",
    "selection",
    "refusal",
    "view_render",
    "reconciliation",
    "journal_repair",
    "delegation",
    "blocker",
]);

records! {
    /// What a plan from v6 adds to the facts.
    LedgerPart {
        /// `ledger`: the contract, the journal and the snapshot.
        ledger: Fact<Ledger>,
    }

    /// The records of a v6, v7 or v8 plan.
    Ledger {
        /// `manifest.json`.
        manifest: Fact<LedgerManifest>,
        /// The live contract: the highest revision.
        contract: Fact<Rc<Contract>>,
        /// `contract.json`, which stays as first written.
        original: Fact<Rc<Contract>>,
        /// The files of `contracts/` by revision, or `contract.json` alone without that folder.
        revisions: Fact<Vec<Rc<Contract>>>,
        /// Each revision after the first, with the events that record it.
        revision_records: Fact<Vec<RevisionRecord>>,
        /// The ids of amendments that were begun and not finished.
        pending_ids: Vec<String>,
        /// The archived and live events.
        journal: Journal,
        /// The live contract's tasks, as the journal leaves them.
        tasks: Fact<Vec<Rc<LedgerTask>>>,
        /// The live contract's criteria, as the journal leaves them.
        criteria: Fact<Vec<CriterionState>>,
        /// The active blocker.
        blocker: Fact<Rc<Blocker>>,
        /// The verdict of each observation of the form `REVIEW: …`, in order.
        #[values(Values::OneOf(REVIEW_VERDICTS))]
        review_verdicts: Fact<Vec<Fact<String>>>,
        /// The live contract's invariants whose latest evaluation is a failure.
        failed_invariants: Fact<Vec<Invariant>>,
        /// The runs in `evidence.jsonl` and `gates/` whose log no event cites.
        stray_runs: Fact<Vec<StrayRun>>,
        /// The README's counts of the whole plan, such as `Plan Status: 2/7 completed`.
        counts: Fact<Vec<Count>>,
        /// The value of `Current task` under the title of `PROGRESS.md`.
        current_task: Fact<String>,
        /// `state.json`.
        snapshot: Fact<Snapshot>,
        /// The labels of the lines under the title of `PROGRESS.md`, in lower case.
        progress_labels: Fact<Vec<String>>,
        /// `.ledger.lock`, live or stale.
        lock: Option<Lock>,
    }

    /// What was seen of the journal's lock.
    Lock {
        /// Its `owner.json` could be read.
        owner_readable: bool,
        /// How long ago its owner took it, rounded up.
        age_seconds: Option<i64>,
        /// How long a writer may hold it.
        lifetime_seconds: i64,
        /// Its owner's process.
        pid: Option<i64>,
        /// That process ran on this machine, and has ended.
        process_ended: bool,
        /// Why its writer is taken to be gone: `no-owner`, `expired` or `ended`. Absent for a live lock.
        #[values(Values::OneOf(&["no-owner", "expired", "ended"]))]
        stale: Option<&'static str>,
    }

    /// The manifest of a v6, v7 or v8 plan.
    LedgerManifest {
        /// The version in its schema URL.
        generation: Fact<i64>,
        /// `plan`.
        plan: Fact<String>,
        /// `contract.id`.
        contract_id: Fact<String>,
    }

    /// One revision of the contract.
    Contract {
        /// Its file.
        path: String,
        /// The version in its schema URL.
        generation: Fact<i64>,
        /// `plan`.
        plan: Fact<String>,
        /// `revision`.
        revision: Fact<i64>,
        /// The id computed from its canonical bytes.
        id: Rc<str>,
        /// `contract_id`.
        stamp: Fact<String>,
        /// `parent_contract_id`.
        parent: Fact<String>,
        /// A digest of its content apart from its ids and `revision`.
        fingerprint: String,
        /// The revision before it in the chain.
        previous: Option<PreviousRevision>,
        /// Each criterion, invariant, limit or task id that it has already used.
        repeated_ids: Vec<Fact<String>>,
        /// `acceptance.criteria`.
        criteria: Fact<Vec<Rc<Criterion>>>,
        /// The ids of `invariants`.
        invariants: Fact<Vec<Fact<String>>>,
        /// `scope.allowed_command_classes`.
        allowed_commands: Fact<Vec<Fact<String>>>,
        /// `permissions.granted`.
        #[values(CAPABILITIES)]
        granted: Fact<Vec<Fact<String>>>,
        /// `permissions.not_granted`.
        #[values(CAPABILITIES)]
        not_granted: Fact<Vec<Fact<String>>>,
        /// `resource_envelope.limits`.
        limits: Fact<Vec<Rc<Limit>>>,
        /// `scheduling.max_adaptations_per_task`.
        max_adaptations: Fact<i64>,
        /// `scheduling.max_retries_per_gate`.
        max_retries: Fact<i64>,
        /// `tasks`.
        tasks: Fact<Vec<Rc<ContractTask>>>,
    }

    /// The revision that another follows.
    PreviousRevision {
        /// Its file.
        path: String,
        /// `revision`.
        revision: Fact<i64>,
        /// Its computed id.
        id: Rc<str>,
        /// A digest of its content apart from its ids and `revision`.
        fingerprint: String,
    }

    /// An acceptance criterion.
    Criterion {
        /// `id`.
        id: Fact<String>,
        /// `statement`.
        statement: Fact<String>,
        /// `accepted_evidence`.
        #[values(TRUST)]
        accepts: Fact<Vec<Fact<String>>>,
        /// Its `accepted_evidence` in the revision before. Absent if that one lacks it.
        #[values(TRUST)]
        accepted_before: OnceCell<Fact<Vec<Fact<String>>>>,
        /// `control.kind`.
        #[values(Values::OneOf(&["regression", "discrimination", "exempt"]))]
        control: Fact<String>,
    }

    /// A resource limit.
    Limit {
        /// `id`.
        id: Fact<String>,
        /// `limit`.
        limit: Fact<f64>,
        /// `reserve`.
        reserve: Fact<f64>,
        /// `unit`.
        unit: Fact<String>,
        /// `enforcement`.
        #[values(Values::OneOf(&["enforced", "advisory"]))]
        enforcement: Fact<String>,
    }

    /// How much of a limit had been used.
    Spending {
        /// The limit.
        limit: Rc<Limit>,
        /// Its latest observed sample, plus the impacts of the authorized adaptations in its unit.
        spent: f64,
    }

    /// A task as the contract declares it.
    ContractTask {
        /// `id`.
        id: Fact<String>,
        /// `title`.
        title: Fact<String>,
        /// `prerequisites`.
        prerequisites: Fact<Vec<Fact<String>>>,
        /// Those that the contract does not declare.
        unknown_prerequisites: Fact<Vec<Fact<String>>>,
        /// It lies on a cycle of prerequisites.
        in_cycle: bool,
        /// `touched_surface`.
        touched_surface: Fact<Vec<Fact<String>>>,
        /// `parallel_safe`.
        parallel_safe: Fact<bool>,
        /// `gate_intent`.
        intents: Fact<Vec<Rc<Intent>>>,
    }

    /// A check that a task must pass for a criterion.
    Intent {
        /// `criterion`.
        criterion_id: Fact<String>,
        /// The criterion of that id.
        criterion: Fact<Rc<Criterion>>,
        /// `check`.
        check: Fact<String>,
        /// The check's first word, after its last `/`.
        program: Fact<String>,
    }

    /// The history of a plan.
    Journal {
        /// The events up to the first bad line.
        events: Vec<Rc<Event>>,
        /// True, or unknown if a bad line hides the rest.
        complete: Fact<bool>,
        /// Each distinct schema, plan and contract id among the events, at its first use.
        envelopes: Vec<Rc<Envelope>>,
        /// The `approval` events.
        approvals: Vec<Rc<Event>>,
        /// The `amendment` events.
        amendments: Vec<Rc<Event>>,
    }

    /// What the journal has of one revision.
    RevisionRecord {
        /// The revision.
        contract: Rc<Contract>,
        /// Its last `approval`.
        approval: Option<Rc<Event>>,
        /// The last `amendment` whose note names its id.
        amendment: Option<Rc<Event>>,
        /// An `amendment` was recorded under the revision before it.
        previous_was_amended: bool,
    }

    /// The fields that say whose event it is.
    Envelope {
        /// The version in `schema`.
        generation: Option<i64>,
        /// `plan`.
        plan: String,
        /// `contract_id`.
        contract_id: Rc<str>,
        /// The revision with that id.
        contract: Fact<Rc<Contract>>,
    }

    /// One line of the journal, with the state of things just before it.
    Event {
        /// `type`.
        #[values(EVENT_KINDS)]
        kind: Rc<str>,
        /// `seq`.
        seq: i64,
        /// The `seq` of the event before it.
        previous_seq: Option<i64>,
        /// `ts`.
        ts: Option<Timestamp>,
        /// Its schema, plan and contract.
        envelope: Rc<Envelope>,
        /// An approval of its contract came before it.
        approved: bool,
        /// `actor.kind`.
        #[values(Values::OneOf(&["helper", "agent", "host_adapter", "human"]))]
        actor: Rc<str>,
        /// `actor.identity`.
        identity: Rc<str>,
        /// `authority`.
        authority: Option<Rc<str>>,
        /// `note`.
        note: Option<Rc<str>>,
        /// `trust`.
        #[values(TRUST)]
        trust: Option<Rc<str>>,
        /// `evidence_path`.
        evidence: Option<Rc<Pointer>>,
        /// `task`; for a control pair, the first task that declares its criterion.
        task: Option<Rc<str>>,
        /// That task in the event's contract.
        declared_task: Fact<Rc<ContractTask>>,
        /// For `delegation` and `blocker`: that task's status just before the event.
        #[values(STATUS)]
        task_status: Fact<&'static str>,
        /// That task had been started.
        task_started: bool,
        /// For `task_start`: the prerequisites that have a gate intent and were not completed.
        gated_prerequisites: Option<Rc<Vec<String>>>,
        /// For `task_start`: the limits of which something had been used.
        spending: Option<Rc<Vec<Spending>>>,
        /// For `task_start`.
        hindrances: Option<Rc<Hindrances>>,
        /// For `observation`: a reservation that it commits and that was released, or the reverse.
        resettles: Option<Rc<str>>,
        /// For `amendment`: how many criteria its `evidence_invalidated` lists.
        invalidates: Option<usize>,
        /// For `intervention`: `question`.
        question: Option<Rc<str>>,
        /// For `intervention`: `description`.
        description: Option<Rc<str>>,
        /// For `gate_run`.
        run: Option<Rc<GateRun>>,
        /// For `control_pair`.
        pair: Option<Rc<ControlPair>>,
        /// For `delegation`.
        delegation: Option<Rc<Delegation>>,
        /// For `blocker`.
        blocker: Option<Rc<BlockerChange>>,
        /// For an authorized `adaptation`.
        adaptation: Option<Rc<Adaptation>>,
    }

    /// The fields of a `gate_run`.
    GateRun {
        /// `criterion`.
        criterion: Rc<str>,
        /// `command`.
        command: Rc<str>,
        /// The command's first word, after its last `/`.
        program: Rc<str>,
        /// `exit_code`.
        exit_code: i64,
        /// The intent for this task and criterion in the event's contract.
        intent: Option<Rc<Intent>>,
        /// The live contract has an intent for this task and criterion.
        live: Fact<bool>,
        /// For an observed run: its log. Absent if that is missing or lies outside the plan.
        log: Fact<Rc<RunLog>>,
        /// That log opens with its command. Absent if it opens with none.
        same_command: Option<bool>,
        /// Its `exit_code` in `evidence.jsonl`.
        cached_exit_code: Fact<i64>,
        /// For a run whose note gives a digest: its evidence file is there and still has that digest.
        digest_holds: Option<bool>,
    }

    /// The log of a gate or of a control's leg.
    RunLog {
        /// Its file.
        path: String,
        /// The number that its name starts with.
        seq: Option<i64>,
        /// The command after the `$` that it opens with.
        command: Fact<String>,
        /// The code in its last line, if that is `--- exit N ---`.
        exit_code: Fact<i64>,
    }

    /// A run that left a log, or a line in `evidence.jsonl`.
    StrayRun {
        /// Its log.
        path: String,
        /// The task that it was for.
        task: Option<String>,
        /// Its `seq`.
        seq: Option<i64>,
        /// Its exit code.
        exit_code: Option<i64>,
        /// The type of the event that has that `seq`.
        #[values(EVENT_KINDS)]
        event_kind: Option<Rc<str>>,
    }

    /// One leg of a control pair.
    Leg {
        /// `old` or `new`.
        #[values(Values::OneOf(&["old", "new"]))]
        name: &'static str,
        /// `outcome`.
        #[values(OUTCOMES)]
        outcome: String,
        /// `log`.
        path: Option<String>,
        /// That log. Absent if it is missing or lies outside the plan.
        log: Fact<Rc<RunLog>>,
    }

    /// The fields of a `control_pair`.
    ControlPair {
        /// `criterion`.
        criterion: String,
        /// `verdict`.
        #[values(Values::OneOf(&["discriminating", "non_discriminating", "control_unavailable"]))]
        verdict: String,
        /// `starting_fingerprint.dirty` is not empty.
        dirty: bool,
        /// `old_leg.outcome`. Absent if that leg was unavailable.
        #[values(OUTCOMES)]
        old: Option<String>,
        /// `new_leg.outcome`.
        #[values(OUTCOMES)]
        new: String,
        /// The legs that ran.
        legs: Vec<Leg>,
        /// Its `starting_fingerprint` is the one that its task started with. Absent if the start gave none.
        same_fingerprint: Option<bool>,
    }

    /// The fields of a `delegation`.
    Delegation {
        /// `delegation_id`.
        id: String,
        /// `state`.
        #[values(DELEGATION_STATES)]
        state: String,
        /// `worktree`.
        worktree: Option<String>,
        /// The state that the last event with this id gave.
        #[values(DELEGATION_STATES)]
        previous_state: Option<String>,
        /// The task that it named.
        previous_task: Option<String>,
    }

    /// The fields of a `blocker` event.
    BlockerChange {
        /// `action`.
        #[values(Values::OneOf(&["raised", "resolved"]))]
        action: String,
        /// The task that was blocked just before it.
        active_task: Option<String>,
    }

    /// An authorized adaptation, counted with those before it.
    Adaptation {
        /// Among its `affected_tasks`, the one adapted most often.
        task: Option<String>,
        /// How often.
        adaptations: usize,
        /// For a retry: among its `affected_criteria`, the one retried most often.
        criterion: Option<String>,
        /// How often.
        retries: usize,
        /// For a retry: the `seq` of that criterion's retry before it.
        previous_retry: Option<i64>,
        /// `trigger_observation`.
        trigger: Option<i64>,
    }

    /// What stood against a task's start.
    Hindrances {
        /// The limits that were recorded as exhausted, and not as recovered.
        exhausted: Vec<String>,
        /// A task in progress whose `touched_surface` has one of the same paths.
        overlapping: Option<String>,
    }

    /// A blocker that was raised and not resolved.
    Blocker {
        /// `task`.
        task: String,
        /// `class`.
        #[values(Values::OneOf(&["C1", "C2", "C3", "C4", "C5", "C6", "C7"]))]
        class: String,
        /// `reason`.
        reason: String,
        /// `needs`.
        needs: String,
    }

    /// A task of the live contract, as the journal leaves it.
    LedgerTask {
        /// Its id.
        id: String,
        /// Its declaration.
        declared: Rc<ContractTask>,
        /// `pending`, `in_progress`, `blocked` or `completed`.
        #[values(STATUS)]
        status: Fact<&'static str>,
        /// The `seq` of its latest start.
        started_seq: Option<i64>,
        /// Its intents.
        intents: Fact<Vec<IntentState>>,
        /// The ids of its delegations that are still launched.
        open_delegations: Fact<Vec<Fact<String>>>,
        /// For a completed task: the events that ended one of its delegations after a dependent task started.
        late_delegations: Vec<Rc<Event>>,
        /// For a completed task: the invariants in force when it passed its gates. Each is as evaluated when the
        /// task could be closed, or as last evaluated at all if that was no pass.
        invariants: Vec<Invariant>,
        /// For a completed task: the first start, since it passed its gates, of a task that depends on it.
        dependent_start: Option<Rc<Event>>,
        /// Its checkbox in the README is ticked. Absent if it has none.
        ticked: Fact<bool>,
        /// Its task file, or its section of a Lite README.
        record: Fact<Rc<TaskRecord>>,
        /// Its rows in the files of `views/` that no `view_render` event has the digest of.
        edited_rows: Vec<ViewRow>,
    }

    /// A row of a table in a view.
    ViewRow {
        /// The view's file.
        path: String,
        /// Its `Status` cell.
        status: Option<String>,
        /// Its `Criterion` cell.
        criterion: Option<String>,
        /// Its `Satisfied` cell.
        satisfied: Option<String>,
        /// A reconciliation names the file.
        reconciled: bool,
    }

    /// An intent, as the journal leaves it.
    IntentState {
        /// The criterion's id.
        criterion: String,
        /// The intent's `check`.
        check: Fact<String>,
        /// The latest run that satisfies it.
        satisfied_by: Option<Rc<Event>>,
        /// Its latest run since the task started and the criterion was last invalidated.
        last_run: Option<Rc<Event>>,
        /// The satisfying run's log, if that lies in the plan. Of a very large one, only the end.
        log: Fact<Rc<Source>>,
        /// What it says of the run.
        reading: OnceCell<Fact<Rc<Reading>>>,
    }

    /// An invariant and one evaluation of it.
    Invariant {
        /// Its id.
        id: String,
        /// That evaluation was a pass.
        passed: Option<bool>,
        /// Its `seq`.
        seq: Option<i64>,
        /// The task that had started last when it was made.
        task: Option<Rc<str>>,
        /// It was made after the work had moved on to the next task.
        late: bool,
    }

    /// A criterion of the live contract, as the journal leaves it.
    CriterionState {
        /// Its declaration.
        declared: Rc<Criterion>,
        /// The first task with an intent for it.
        task: Fact<Rc<LedgerTask>>,
        /// It has an observed, discriminating pair since that task started and it was last invalidated.
        discriminated: Fact<bool>,
        /// The last reconciliation that names it has the authority of an amendment that names it.
        reconciled: Fact<bool>,
        /// The last reconciliation that names it.
        reconciliation: Option<Rc<Event>>,
        /// The first of the pairs that make it `discriminated`.
        discriminated_by: Option<Rc<Event>>,
        /// Its latest pair since that task started and it was last invalidated.
        last_pair: Option<Rc<Event>>,
    }

    /// `state.json` of a v6, v7 or v8 plan.
    Snapshot {
        /// The version in its schema URL.
        generation: Fact<i64>,
        /// `plan`.
        plan: Fact<String>,
        /// `contract_id`.
        contract_id: Fact<String>,
        /// The highest `seq` in `positions`.
        position: Fact<i64>,
        /// Each `seq` that it cites and the journal lacks.
        missing_seqs: Fact<Vec<Fact<i64>>>,
        /// `blocker.task`.
        blocked_task: Fact<String>,
        /// `tasks`.
        tasks: Fact<Vec<SnapshotTask>>,
        /// The live contract's tasks that it does not list.
        missing_tasks: Fact<Vec<String>>,
    }

    /// What a snapshot claims of a task, beside what the journal supports.
    SnapshotTask {
        /// `id`.
        id: Fact<String>,
        /// `status`.
        #[values(STATUS)]
        status: Fact<String>,
        /// The status by the journal up to the snapshot's position. Absent if its contract has no such task.
        #[values(STATUS)]
        supported_status: Fact<&'static str>,
        /// The status by the whole journal.
        #[values(STATUS)]
        current_status: Fact<&'static str>,
        /// `criteria`.
        criteria: Fact<Vec<SnapshotCriterion>>,
    }

    /// What a snapshot claims of a criterion, beside what the journal supports.
    SnapshotCriterion {
        /// `criterion`.
        id: Fact<String>,
        /// `satisfied`.
        satisfied: Fact<bool>,
        /// `trust`.
        #[values(TRUST)]
        trust: Fact<String>,
        /// The event that `via_seq` cites.
        cited: Fact<Rc<Event>>,
        /// The run that satisfies it by the journal up to the snapshot's position.
        supported_by: Fact<Rc<Event>>,
        /// The run that satisfies it by the whole journal.
        current: Fact<Rc<Event>>,
    }
}
