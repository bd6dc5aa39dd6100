//! Finds each claim's runs in the transcripts.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use jiff::Timestamp;

use super::likeness::{Likeness, SAME, SIMILAR};
use super::settings::SETTINGS;
use super::wanted::WantedStep;
use super::window::{Timeline, Window};
use super::writer::WriterCall;
use crate::evidence::transcripts::{Edit, Form, Moment, Place, Project, Run, Transcripts};
use crate::facts::Plan;
use crate::facts::claims::{Claim, SeenEdit, SeenRun, SoughtStep};
use crate::facts::reading::{FAILED, PASSED};
use crate::limits;
use crate::source::secrets::masked;
use crate::source::{Source, Span};
use crate::syntax::runs::facts::Step;
use crate::syntax::runs::{Coverage, RunReader};
use crate::text::squeeze;

/// Says whether the transcripts have a run of any claim's command.
pub fn attach(
    plan: &Plan,
    name: &str,
    transcripts: &Transcripts,
    reader: &RunReader,
    project: &Project<'_>,
) -> bool {
    let mut search = Search {
        transcripts,
        reader,
        project,
        name,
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
                window.recorded = search.last_write_up();
                window.closes = window.recorded;
            }
            search.attach(claim, &window, &mut sought);
            was_seen |= claim.sought_steps().iter().any(|step| step.seen);
        }
    }
    was_seen
}

struct Search<'a> {
    transcripts: &'a Transcripts,
    reader: &'a RunReader,
    project: &'a Project<'a>,
    /// Of the plan's folder.
    name: &'a str,
    /// An agent runs the same commands again and again.
    parsed: HashMap<usize, Option<Vec<Step>>>,
}

impl Search<'_> {
    /// While work goes on, a claim with no time is no later than the last edit of a plan. Later runs are the next task's.
    fn last_write_up(&self) -> Timestamp {
        if self.transcripts.edits.is_empty() {
            return Timestamp::MAX;
        }
        let mut edits = self.transcripts.edits.iter();
        let last = edits.rfind(|edit| self.is_in(edit, |place| SETTINGS.is_of_a_plan(place.path)));
        last.map_or(Timestamp::MIN, |edit| edit.made.at)
    }

    fn is_in(&self, edit: &Edit, test: impl Fn(Place<'_>) -> bool) -> bool {
        self.project.places(&edit.made.origin, &edit.path).any(test)
    }

    /// `sought` holds the steps of the task's claims so far. Words that repeat one of those add nothing.
    fn attach(&mut self, claim: &Claim, window: &Window, sought: &mut Vec<Step>) {
        let Some(command) = claim.script.text() else {
            return;
        };
        let all_steps = self.reader.steps(command).unwrap_or_default();
        let mut wanted: Vec<Option<&Step>> = Step::at_stake_in(&all_steps)
            .into_iter()
            .map(Some)
            .collect();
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
        let log = claim.pointers.get().and_then(|pointers| pointers.first());
        let mut steps = Vec::new();
        for step in wanted {
            let wanted_step = WantedStep {
                command,
                all_steps: &all_steps,
                step,
                writer: claim.observed_for.as_deref().map(|criterion| WriterCall {
                    plan: self.name,
                    criterion,
                    log: log.map(|log| log.path.as_str()),
                }),
                project: self.project,
            };
            steps.push(self.seek(&wanted_step, window));
        }
        sought.extend(all_steps);
        claim.steps.get_or_init(|| steps);
        let spans = &self.transcripts.spans;
        let is_spanned = |time| {
            spans
                .iter()
                .any(|(origin, span)| span.contains(time) && self.project.is_subject_of(origin))
        };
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
            is_minor: wanted_step.step.is_some_and(|step| !step.is_check())
                && wanted_step.all_steps.iter().any(Step::is_check),
            ..SoughtStep::default()
        };
        let runs = &self.transcripts.runs;
        let first = runs.partition_point(|run| run.ended.at < window.opens);
        let middle = runs
            .partition_point(|run| run.ended.at <= window.recorded)
            .max(first);
        let before = (first..middle)
            .rev()
            .filter_map(|position| Some((position, self.likeness(wanted_step, &runs[position])?)));
        let mut like: Vec<(usize, Likeness)> = before.take(limits::RUNS_COMPARED).collect();
        like.reverse();
        for (position, run) in runs.iter().enumerate().skip(middle) {
            let likeness = self.likeness(wanted_step, run);
            let is_late = run.ended.at > window.closes;
            like.extend(likeness.map(|likeness| (position, likeness)));
            // After the task, it only matters whether a failure is followed by a run that did not fail.
            let has_failed_last = like.last().is_some_and(|(_, last)| last.outcome == FAILED);
            if (is_late && !has_failed_last) || like.len() >= 2 * limits::RUNS_COMPARED {
                break;
            }
        }
        step.seen = !like.is_empty() || self.has_ever_run(wanted_step);
        let checkout = keep_to_one_checkout(&mut like);
        let mut up_to_the_claim = like.iter().filter(|(position, like)| {
            *position < middle && like.is_in_place && like.checkout == checkout
        });
        let last_failure = up_to_the_claim
            .next_back()
            .filter(|(_, last)| last.outcome == FAILED)
            .map(|(position, _)| *position);
        let seen = like
            .into_iter()
            .map(|(position, likeness)| seen_run(position, &runs[position], likeness, window));
        step.runs = seen.map(Rc::new).collect();
        step.recorded_run = recorded_run(&step.runs, window);
        step.is_overtaken = step
            .recorded_run
            .as_ref()
            .is_some_and(|run| last_failure > Some(run.position));
        step.contradicted = is_contradicted(&step);
        step.later_edits = self.later_edits(&step, &checkout, window);
        step
    }

    fn likeness(&mut self, wanted_step: &WantedStep<'_>, run: &Run) -> Option<Likeness> {
        if !wanted_step.may_be_in(run) {
            return None;
        }
        let is_shell = matches!(run.form, Form::Checks | Form::Other);
        let parse = || is_shell.then(|| self.reader.steps(&run.command)).flatten();
        let steps = self.parsed.entry(run.command_number).or_insert_with(parse);
        wanted_step.likeness(run, steps.as_deref())
    }

    fn has_ever_run(&mut self, wanted_step: &WantedStep<'_>) -> bool {
        let Transcripts {
            runs, by_command, ..
        } = self.transcripts;
        let mut ends = by_command
            .iter()
            .flat_map(|positions| [positions.first(), positions.last()])
            .flatten();
        ends.any(|position| {
            runs[*position].form != Form::Lost
                && self.likeness(wanted_step, &runs[*position]).is_some()
        })
    }

    fn later_edits(&self, step: &SoughtStep, checkout: &str, window: &Window) -> Vec<SeenEdit> {
        if !step.has_passed() {
            return Vec::new();
        }
        // A later run of anything like it may have tested the edits.
        let Some(last) = step.runs.iter().rfind(|run| run.within_task) else {
            return Vec::new();
        };
        let since = self.transcripts.runs[last.position].started;
        let edits = &self.transcripts.edits;
        let after = edits[edits.partition_point(|edit| edit.made.at <= since)..].iter();
        let after = after.take_while(|edit| edit.made.at <= window.ended);
        // Once the agent turns to its plan, the next edits are most likely the next task's.
        after
            .take_while(|edit| !self.is_in(edit, |place| SETTINGS.is_of_a_plan(place.path)))
            .filter(|edit| {
                self.is_in(edit, |place| {
                    place.checkout == checkout && SETTINGS.is_source(place.path)
                })
            })
            .map(|edit| SeenEdit {
                span: Some(place(&edit.made, "an edit of a source file")),
                at: edit.made.at,
            })
            .collect()
    }
}

/// Agents work side by side in worktrees, on different code. So the runs of one checkout speak for a claim: the one
/// that is being checked, or else the only other that has any. Gives that checkout.
fn keep_to_one_checkout(like: &mut [(usize, Likeness)]) -> String {
    let speaking = like.iter().filter(|(_, like)| like.relation != SIMILAR);
    let checkouts: BTreeSet<&str> = speaking.map(|(_, like)| like.checkout.as_str()).collect();
    let only = checkouts.first().filter(|_| checkouts.len() == 1);
    let chosen = only.copied().unwrap_or_default().to_owned();
    for (_, like) in like.iter_mut().filter(|(_, like)| like.checkout != chosen) {
        like.relation = SIMILAR;
    }
    chosen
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
    let summary = likeness
        .summary
        .map(|summary| masked(&summary).into_owned());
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
        damaged: run.is_damaged,
        tests: likeness.tests,
        failure_lines: run.failure_lines.clone(),
    }
}

/// A transcript's own line is never shown.
fn place(moment: &Moment, words: &str) -> Span {
    let file = moment.origin.file.clone();
    Source::stand_in(file, moment.line.clone(), &squeeze(words))
}
