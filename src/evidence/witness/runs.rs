//! Finds each gate's runs in the transcripts.

use std::collections::HashMap;
use std::path::Path;
use std::rc::Rc;

use super::likeness::{Likeness, SAME, SIMILAR, WantedStep};
use super::settings::SETTINGS;
use super::window::{Timeline, Window};
use crate::evidence::transcripts::{Edit, Moment, Run, Transcripts, as_text};
use crate::facts::tasks::{PlanGate, PlanTask, SeenEdit, SeenRun, SoughtStep};
use crate::source::secrets::masked;
use crate::source::{Source, Span};
use crate::syntax::runs::RunReader;
use crate::syntax::runs::facts::{FAILED, INERT, PASSED, Step};
use crate::text::squeeze;

pub fn attach(tasks: &mut [PlanTask], transcripts: &Transcripts, reader: &RunReader, root: &Path) {
    let mut search = Search {
        transcripts,
        reader,
        root: as_text(root),
        parsed: HashMap::new(),
    };
    let timeline = Timeline::of(tasks);
    for task in tasks {
        for gate in task.gates.iter_mut().filter(|gate| gate.vouches) {
            let window = timeline.window(task.started_at, task.completed_at, gate.last_run);
            search.attach(gate, &window);
        }
    }
}

struct Search<'a> {
    transcripts: &'a Transcripts,
    reader: &'a RunReader,
    root: String,
    /// An agent runs the same commands again and again.
    parsed: HashMap<&'a str, Option<Vec<Step>>>,
}

impl Search<'_> {
    fn attach(&mut self, gate: &mut PlanGate, window: &Window) {
        let Some(command) = gate.command.text() else {
            return;
        };
        let all_steps = self.reader.steps(command).unwrap_or_default();
        let mut wanted: Vec<Option<&Step>> = all_steps
            .iter()
            .filter(|step| step.is_check())
            .map(Some)
            .collect();
        if wanted.is_empty() {
            wanted.extend(
                all_steps
                    .iter()
                    .filter(|step| step.role != INERT && !step.piped_into)
                    .map(Some),
            );
        }
        if all_steps.is_empty() {
            wanted.push(None);
        }
        let root = self.root.clone();
        for step in wanted {
            let wanted_step = WantedStep {
                command,
                all_steps: &all_steps,
                step,
                criterion: gate.observed_for.as_deref(),
                root: &root,
            };
            gate.steps.push(self.seek(&wanted_step, window));
        }
        let spans = &self.transcripts.spans;
        gate.covered = gate
            .last_run
            .is_some_and(|time| spans.iter().any(|span| span.contains(&time)));
        let mut recorded_runs = gate
            .steps
            .iter()
            .filter_map(|step| step.recorded_run.as_ref());
        if recorded_runs.any(|run| run.outcome == FAILED) {
            gate.outcome = FAILED;
        } else if gate.is_witnessed() {
            gate.outcome = PASSED;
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
        step.later_edits = self.later_edits(&step, window);
        step
    }

    fn later_edits(&self, step: &SoughtStep, window: &Window) -> Vec<SeenEdit> {
        if step
            .recorded_run
            .as_ref()
            .is_none_or(|run| run.outcome != PASSED)
        {
            return Vec::new();
        }
        // A later run of anything like it may have tested the edits.
        let Some(last) = step.runs.iter().rfind(|run| run.within_task) else {
            return Vec::new();
        };
        let since = self.transcripts.runs[last.position].started;
        let after = self
            .transcripts
            .edits
            .iter()
            .filter(|edit| edit.made.at > since && edit.made.at <= window.ended);
        let is_in = |edit: &Edit, test: &dyn Fn(&str) -> bool| {
            edit.made.origin.inside_project(&edit.path).any(test)
        };
        // Once the agent turns to its plan, the next edits are most likely the next task's.
        after
            .take_while(|edit| !is_in(edit, &|path| SETTINGS.is_in_a_plan_folder(path)))
            .filter(|edit| is_in(edit, &|path| SETTINGS.is_source(path)))
            .map(|edit| SeenEdit {
                span: Some(place(&edit.made, "an edit of a source file")),
                at: edit.made.at,
            })
            .collect()
    }
}

/// The last run up to the gate's time. If that did not pass, the time may be a little early for a run that did.
fn recorded_run(runs: &[Rc<SeenRun>], window: &Window) -> Option<Rc<SeenRun>> {
    // A wider run may fail in a part that is not the gate's.
    let speaks = |run: &&Rc<SeenRun>| {
        run.relation == SAME || (run.relation != SIMILAR && run.outcome == PASSED)
    };
    let last = runs
        .iter()
        .filter(speaks)
        .rfind(|run| run.at <= window.recorded);
    if last.is_some_and(|run| run.outcome == PASSED) {
        return last.cloned();
    }
    let mut soon_after = runs
        .iter()
        .filter(speaks)
        .filter(|run| run.at > window.recorded && run.at <= window.closes);
    let pass = soon_after.clone().find(|run| run.outcome == PASSED);
    pass.or(last).or(soon_after.next_back()).cloned()
}

fn seen_run(position: usize, run: &Run, likeness: Likeness, window: &Window) -> SeenRun {
    let summary = run
        .result
        .summary
        .as_deref()
        .map(|summary| masked(summary).into_owned());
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
    Source::stand_in(
        moment.origin.file.clone(),
        moment.line.clone(),
        &squeeze(words),
    )
}
