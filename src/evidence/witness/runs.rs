//! Finds each claim's runs in the transcripts.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use jiff::Timestamp;

use super::likeness::{Likeness, SAME, SIMILAR, WantedStep};
use super::settings::SETTINGS;
use super::window::{Timeline, Window};
use crate::evidence::transcripts::{Edit, Moment, Run, Transcripts, as_text};
use crate::facts::Plan;
use crate::facts::claims::{Claim, SeenEdit, SeenRun, SoughtStep};
use crate::facts::reading::{FAILED, PASSED};
use crate::limits;
use crate::source::secrets::masked;
use crate::source::{Source, Span};
use crate::syntax::runs::facts::{INERT, Step};
use crate::syntax::runs::{Coverage, RunReader};
use crate::text::squeeze;

/// Says whether the transcripts have a run of any claim's command.
pub fn attach(plan: &Plan, transcripts: &Transcripts, reader: &RunReader, root: &Path) -> bool {
    let mut search = Search {
        transcripts,
        reader,
        root: as_text(root),
        parsed: HashMap::new(),
    };
    let tasks = plan.tasks.items();
    let timeline = Timeline::of(tasks);
    let is_finished = tasks.iter().all(|task| task.is_done());
    let mut was_seen = false;
    for task in tasks.iter().chain([&plan.whole]) {
        let mut sought = Vec::new();
        let in_words = task.known_claims().rev().filter(|claim| !claim.is_gate());
        for claim in task.gates.iter().map(AsRef::as_ref).chain(in_words) {
            if !claim.vouches.holds() {
                continue;
            }
            let last_run = claim.last_run.get().copied();
            let mut window = timeline.window(task.started_at, task.completed_at, last_run);
            if window.recorded == Timestamp::MAX && !is_finished {
                window.recorded = last_write_up(transcripts);
                window.closes = window.recorded;
            }
            search.attach(claim, &window, &mut sought);
            was_seen |= claim.sought_steps().iter().any(|step| step.seen);
        }
    }
    was_seen
}

/// While work goes on, a claim with no time is no later than the last edit of a plan. Later runs are the next task's.
fn last_write_up(transcripts: &Transcripts) -> Timestamp {
    if transcripts.edits.is_empty() {
        return Timestamp::MAX;
    }
    let mut edits = transcripts.edits.iter();
    let last = edits.rfind(|edit| is_in(edit, |path| SETTINGS.is_of_a_plan(path)));
    last.map_or(Timestamp::MIN, |edit| edit.made.at)
}

fn is_in(edit: &Edit, test: impl Fn(&str) -> bool) -> bool {
    edit.made.origin.inside_project(&edit.path).any(test)
}

struct Search<'a> {
    transcripts: &'a Transcripts,
    reader: &'a RunReader,
    root: String,
    /// An agent runs the same commands again and again.
    parsed: HashMap<&'a str, Option<Vec<Step>>>,
}

impl Search<'_> {
    /// `sought` holds the steps of the task's claims so far. Words that repeat one of those add nothing.
    fn attach(&mut self, claim: &Claim, window: &Window, sought: &mut Vec<Step>) {
        let Some(command) = claim.script.text() else {
            return;
        };
        let all_steps = self.reader.steps(command).unwrap_or_default();
        let checks = all_steps.iter().filter(|step| step.is_check());
        let mut wanted: Vec<Option<&Step>> = checks.map(Some).collect();
        if wanted.is_empty() {
            let can_fail = |step: &&Step| step.role != INERT && !step.piped_into;
            wanted.extend(all_steps.iter().filter(can_fail).map(Some));
        }
        if all_steps.is_empty() {
            wanted.push(None);
        }
        let is_repeat = |step: &Step| {
            let mut latest = sought.iter().rev().take(limits::CLAIMS_COMPARED);
            latest.any(|other| {
                other.folder == step.folder && step.coverage_by(other) == Coverage::Same
            })
        };
        wanted.retain(|step| claim.is_gate() || !step.is_some_and(is_repeat));
        let root = self.root.clone();
        let mut steps = Vec::new();
        for step in wanted {
            let wanted_step = WantedStep {
                command,
                all_steps: &all_steps,
                step,
                criterion: claim.observed_for.as_deref(),
                root: &root,
            };
            steps.push(self.seek(&wanted_step, window));
        }
        sought.extend(all_steps);
        claim.steps.get_or_init(|| steps);
        let spans = &self.transcripts.spans;
        let is_spanned = |time| spans.iter().any(|span| span.contains(time));
        let is_covered = claim.last_run.get().is_some_and(is_spanned);
        claim.covered.get_or_init(|| is_covered);
        let steps = claim.sought_steps();
        let mut recorded_runs = steps.iter().flat_map(|step| &step.recorded_run);
        if recorded_runs.any(|run| run.outcome == FAILED) {
            claim.outcome.set(FAILED);
        } else if claim.is_witnessed() {
            claim.outcome.set(PASSED);
        }
    }

    fn seek(&mut self, wanted_step: &WantedStep<'_>, window: &Window) -> SoughtStep {
        let mut step = SoughtStep {
            text: wanted_step.text().to_owned(),
            ..SoughtStep::default()
        };
        for (position, run) in self.transcripts.runs.iter().enumerate() {
            if !wanted_step.may_be_in(run) {
                continue;
            }
            let steps = self
                .parsed
                .entry(&run.command)
                .or_insert_with(|| self.reader.steps(&run.command));
            let Some(likeness) = wanted_step.likeness(run, steps.as_deref()) else {
                continue;
            };
            step.seen = true;
            if run.ended.at >= window.opens {
                step.runs
                    .push(Rc::new(seen_run(position, run, likeness, window)));
            }
        }
        step.recorded_run = recorded_run(&step.runs, window);
        // The call of a journal's writer is not the run itself.
        step.contradicted = wanted_step.criterion.is_none() && is_contradicted(&step);
        step.later_edits = self.later_edits(&step, window);
        step
    }

    fn later_edits(&self, step: &SoughtStep, window: &Window) -> Vec<SeenEdit> {
        if !step.has_passed() {
            return Vec::new();
        }
        // A later run of anything like it may have tested the edits.
        let Some(last) = step.runs.iter().rfind(|run| run.within_task) else {
            return Vec::new();
        };
        let since = self.transcripts.runs[last.position].started;
        let is_after = |edit: &&Edit| edit.made.at > since && edit.made.at <= window.ended;
        let after = self.transcripts.edits.iter().filter(is_after);
        // Once the agent turns to its plan, the next edits are most likely the next task's.
        after
            .take_while(|edit| !is_in(edit, |path| SETTINGS.is_of_a_plan(path)))
            .filter(|edit| is_in(edit, |path| SETTINGS.is_source(path)))
            .map(|edit| SeenEdit {
                span: Some(place(&edit.made, "an edit of a source file")),
                at: edit.made.at,
            })
            .collect()
    }
}

/// Agents often rerun only the test that they mended, so any run like it that did not fail clears a failure.
fn is_contradicted(step: &SoughtStep) -> bool {
    step.recorded_run.as_ref().is_some_and(|recorded| {
        let mut later = step
            .runs
            .iter()
            .filter(|run| run.position > recorded.position);
        recorded.outcome == FAILED && !later.any(|run| run.within_task && run.outcome != FAILED)
    })
}

/// The last run up to the claim's time. If that did not pass, the time may be a little early for a run that did.
fn recorded_run(runs: &[Rc<SeenRun>], window: &Window) -> Option<Rc<SeenRun>> {
    // A wider run may fail in a part that is not the gate's.
    let speaks = |run: &&Rc<SeenRun>| {
        run.relation == SAME || (run.relation != SIMILAR && run.outcome == PASSED)
    };
    let speaking = runs.iter().filter(speaks);
    let last = speaking.clone().rfind(|run| run.at <= window.recorded);
    if last.is_some_and(|run| run.outcome == PASSED) {
        return last.cloned();
    }
    let mut soon_after = speaking.filter(|run| run.at > window.recorded && run.at <= window.closes);
    let pass = soon_after.clone().find(|run| run.outcome == PASSED);
    pass.or(last).or(soon_after.next_back()).cloned()
}

fn seen_run(position: usize, run: &Run, likeness: Likeness, window: &Window) -> SeenRun {
    let summary = run.result.summary.as_deref();
    let summary = summary.map(|summary| masked(summary).into_owned());
    let command = masked(&likeness.command).into_owned();
    let mut words = command.clone();
    if let Some(code) = run.exit_code {
        words += &format!(" → exit {code}");
    }
    if let Some(summary) = &summary {
        words += &format!(": {summary}");
    }
    SeenRun {
        span: Some(place(&run.ended, &words)),
        command,
        relation: likeness.relation,
        position,
        at: run.ended.at,
        within_task: run.ended.at <= window.closes,
        outcome: likeness.outcome,
        exit_code: run.exit_code,
        summary,
    }
}

/// A transcript's own line is never shown.
fn place(moment: &Moment, words: &str) -> Span {
    let file = moment.origin.file.clone();
    Source::stand_in(file, moment.line.clone(), &squeeze(words))
}
