//! What the tasks of a plan from v6 claim: in the runs of the journal, and in their logs.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use super::facts::{Event, IntentState, Ledger, LedgerTask};
use crate::facts::Fact;
use crate::facts::claims::{Claim, JOURNAL, Pointer};
use crate::facts::tasks::{AskedStep, PlanTask};
use crate::formats::Context;
use crate::formats::claims::{ClaimReader, Wanted};
use crate::formats::dwp::classic::{add_log_claims, changes, is_work, paths_in};
use crate::limits;
use crate::syntax::vocabulary::Vocabulary;

pub fn of_tasks(context: &Context<'_>, root: &Path, ledger: &Ledger) -> Fact<Vec<PlanTask>> {
    let reader = ClaimReader::new(context, root);
    let mut failures: HashMap<&str, Vec<&Event>> = HashMap::new();
    for event in &ledger.journal.events {
        if let Some(task) = event
            .task
            .as_deref()
            .filter(|_| event.run.iter().any(|run| run.exit_code != 0))
        {
            failures.entry(task).or_default().push(event);
        }
    }
    let of_task = |task: &Rc<LedgerTask>| {
        let mut shared = of_task(&reader, ledger, task);
        if shared.is_done() {
            let latest = failures
                .get(task.id.as_str())
                .into_iter()
                .flatten()
                .rev()
                .take(limits::CLAIMS_COMPARED);
            let runs = latest.filter_map(|event| failing_run(&reader, event));
            shared.failed_runs = runs.filter(|run| reader.is_a_failing_run(run)).collect();
            add_surface(context.vocabulary, task, &mut shared);
        }
        shared
    };
    ledger
        .tasks
        .map(|tasks| tasks.iter().map(of_task).collect())
}

fn of_task(reader: &ClaimReader<'_>, ledger: &Ledger, task: &LedgerTask) -> PlanTask {
    let events = &ledger.journal.events;
    let start = task
        .started_seq
        .and_then(|seq| events.binary_search_by_key(&seq, |event| event.seq).ok());
    let completed = task.status.map(|status| *status == "completed");
    let gates = task.intents.map(|intents| {
        let intents = intents.iter().enumerate();
        let gates = intents
            .filter_map(|(position, intent)| of_intent(reader, intent, position, &completed));
        gates.collect::<Vec<_>>()
    });
    let times = gates.items().iter().filter_map(|gate| gate.last_run.get());
    let mut shared = PlanTask {
        span: task.span.clone(),
        id: task.id.clone(),
        name: format!("task {}", task.id),
        title: task.declared.title.text().unwrap_or_default().to_owned(),
        status: task.status.get().map(|status| (*status).to_owned()),
        started_at: start.and_then(|position| events[position].ts),
        completed_at: times.max().copied().filter(|_| completed.holds()),
        ..PlanTask::default()
    };
    let wanted = task
        .intents
        .map(|intents| intents.iter().filter_map(as_wanted).collect());
    // The contract is amended in the journal, so only a person's word in the log counts beside it.
    let mut changes = changes(reader, &task.record);
    changes.retain(|change| change.is_by_a_person);
    reader.add_gates(&mut shared, &gates, &wanted, &changes);
    // A contract may describe its checks in words, so only what is asked for is surely a command.
    let command = |step: &AskedStep| Fact::known(step.text.clone()).at(step.span.clone());
    shared.commands = shared.asks.map(|asks| asks.iter().map(command).collect());
    // The log is brought up to date after the last gate has passed, and before the box is ticked.
    let is_written_up = task.ticked.clone().or(|| Fact::known(true));
    let due = completed.and(&is_written_up);
    add_log_claims(reader, &mut shared, &task.record, &due);
    shared
}

fn failing_run(reader: &ClaimReader<'_>, event: &Event) -> Option<Rc<Claim>> {
    let run = event.run.as_ref()?;
    let source = run
        .log
        .get()
        .and_then(|log| log.span.as_ref())
        .map(|span| &span.source);
    let log = source.map(|source| Pointer {
        declared: true,
        text: Fact::known(source.clone()),
        reading: Fact::known(Rc::new(reader.runs.read_log(source, &run.command))),
        ..Pointer::default()
    });
    Some(reader.complete(Claim {
        span: event.span.clone(),
        source: JOURNAL,
        script: Fact::known(run.command.to_string()),
        passes: Fact::known(false),
        exit_code: Fact::known(run.exit_code),
        last_run: event.ts.into(),
        pointers: Fact::known(Vec::from_iter(log.map(Rc::new))),
        ..Claim::default()
    }))
}

fn add_surface(vocabulary: &Vocabulary, task: &LedgerTask, shared: &mut PlanTask) {
    let criteria = task
        .declared
        .intents
        .items()
        .iter()
        .filter_map(|intent| intent.criterion.get());
    shared.criteria = criteria
        .filter_map(|criterion| criterion.statement.text())
        .collect::<Vec<_>>()
        .join("\n");
    if is_work(vocabulary, &shared.title) {
        for entry in task.declared.touched_surface.items() {
            let paths = paths_in(entry.text().unwrap_or_default());
            shared
                .surface
                .extend(paths.map(|path| Fact::known(path.to_owned()).at(entry.span.clone())));
        }
    }
}

/// A sign-off has no command to compare.
fn as_wanted(intent: &IntentState) -> Option<Wanted<'_>> {
    let run = intent.satisfied_by.as_ref()?;
    (run.trust.as_deref() != Some("asserted")).then_some(Wanted {
        command: intent.check.text()?,
        span: intent.check.span.clone(),
        criterion: Some(&intent.criterion),
    })
}

/// The run that satisfies the intent, or else its latest.
fn of_intent(
    reader: &ClaimReader<'_>,
    intent: &IntentState,
    position: usize,
    due: &Fact<bool>,
) -> Option<Rc<Claim>> {
    let event = intent.satisfied_by.as_ref().or(intent.last_run.as_ref())?;
    let run = event.run.as_ref()?;
    let trust = event.trust.as_deref();
    let reading = intent
        .log
        .map(|log| Rc::new(reader.runs.read_log(log, &run.command)));
    let reading = intent.reading.get_or_init(|| reading);
    // What a person signs off on is a note, and no log.
    let log = event
        .evidence
        .as_ref()
        .filter(|_| trust != Some("asserted"));
    let log = log.map(|evidence| Pointer {
        path: evidence.path.clone(),
        ignored: evidence.ignored.clone(),
        text: intent.log.clone(),
        reading: reading.clone(),
        span: None,
        of_other_sources: Default::default(),
        ..**evidence
    });
    let claim = Claim {
        span: event.span.clone(),
        source: JOURNAL,
        position,
        name: Some(intent.criterion.clone()),
        script: Fact::known(run.command.to_string()),
        passes: Fact::known(run.exit_code == 0),
        exit_code: Fact::known(run.exit_code),
        last_run: event.ts.into(),
        due: due.clone(),
        // A pass that the contract does not accept counts for nothing.
        superseded: Fact::known(run.exit_code == 0 && intent.satisfied_by.is_none()),
        pointers: Fact::known(Vec::from_iter(log.map(Rc::new))),
        observed_for: (trust == Some("observed")).then(|| intent.criterion.clone()),
        ..Claim::default()
    };
    Some(reader.complete(claim))
}
