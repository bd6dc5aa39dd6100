//! What is decided about a claim in the same way for every format.

mod amendments;
mod asks;
mod doubts;
mod retries;
mod subject;
mod superseding;
mod through_recipes;
pub mod trouble;

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use amendments::Change;
pub use asks::Wanted;
pub use doubts::doubts_in_words;
pub use superseding::mark_superseded;
pub use through_recipes::reach;

use super::Context;
use crate::facts::Fact;
use crate::facts::claims::{Claim, Pointer};
use crate::facts::reading::{FAILED, PASSED, Reading, UNKNOWN};
use crate::facts::tasks::PlanTask;
use crate::syntax::phrases::PhraseLists;
use crate::syntax::recipes::Recipes;
use crate::syntax::runs::facts::{CHECKS, INERT, Step};
use crate::syntax::runs::{Coverage, RunReader, as_shell};
use crate::text::squeeze;
use amendments::Amended;
use asks::{Ask, GateRun};

/// In a line with no code, a command ends at one of these.
const AFTER_A_COMMAND: [&str; 9] = ["→", "->", "=>", "—", " - ", ": ", ",", ";", "("];

/// Reads one plan's claims.
pub struct ClaimReader<'a> {
    pub runs: &'a RunReader,
    pub phrases: &'a PhraseLists,
    context: Context<'a>,
    root: PathBuf,
    /// As they are now.
    recipes: Recipes<'a>,
    /// A plan names the same commands again and again. One that is too hard to read has no steps.
    parsed: RefCell<HashMap<String, Option<Rc<[Step]>>>>,
}

impl<'a> ClaimReader<'a> {
    pub fn new(context: &Context<'a>, root: &Path) -> Self {
        Self {
            context: *context,
            root: root.to_owned(),
            recipes: context.recipes(root, None),
            runs: context.runs,
            phrases: context.phrases,
            parsed: RefCell::default(),
        }
    }

    pub fn steps(&self, command: &str) -> Option<Rc<[Step]>> {
        let mut parsed = self.parsed.borrow_mut();
        let steps = parsed.entry(command.to_owned());
        steps
            .or_insert_with(|| self.runs.steps(&as_shell(command)).map(Rc::from))
            .clone()
    }

    /// The checks that a statement names: in its code spans, or else in its first words.
    pub fn command_in(&self, code: &[String], words: &str) -> Option<String> {
        let has_step = |command: &str, test: fn(&Step) -> bool| {
            self.steps(command)
                .is_some_and(|steps| steps.iter().any(test))
        };
        // A lone word such as `test_export.py` is a file that the statement speaks of.
        let is_command = |code: &&str| {
            code.contains(' ') || code.starts_with("./") || !code.contains(['.', '/', '_'])
        };
        let mut checks: Vec<&str> = code.iter().map(String::as_str).filter(is_command).collect();
        checks.retain(|command| has_step(command, Step::is_check));
        if !checks.is_empty() {
            return Some(checks.join(" && "));
        }
        let end = AFTER_A_COMMAND
            .iter()
            .filter_map(|mark| words.find(mark))
            .min();
        let opening = words[..end.unwrap_or(words.len())].trim();
        let is_known_check = |step: &Step| step.is_check() && step.runner.is_some();
        let may_be_command = opening.starts_with(char::is_lowercase)
            && !self.phrases.mentions("run-passed", opening);
        (may_be_command && has_step(opening, is_known_check)).then(|| opening.to_owned())
    }

    /// It is known to lint or build and to do nothing else, by its command or else by its name.
    pub fn only_lints(&self, claim: &Claim) -> bool {
        match claim.script.text().and_then(|script| self.steps(script)) {
            Some(steps) => steps.iter().all(|step| matches!(step.role, INERT | CHECKS)),
            None => claim
                .name
                .iter()
                .any(|name| self.phrases.says("linter", name)),
        }
    }

    /// The later claim's command runs all the checks of the earlier one's again, and no less strictly.
    pub fn repeats(&self, earlier: &Claim, later: &Claim) -> bool {
        let steps = |claim: &Claim| self.steps(claim.script.text()?);
        let (Some(earlier), Some(later)) = (steps(earlier), steps(later)) else {
            return false;
        };
        let later: Vec<&Step> = later.iter().collect();
        let mut checks = earlier.iter().filter(|step| step.is_check()).peekable();
        checks.peek().is_some() && checks.all(|step| is_repeated(step, &later))
    }

    /// Fills in all that follows from the claim's own record, which must say whether it is superseded.
    pub fn complete(&self, mut claim: Claim) -> Rc<Claim> {
        claim.command = claim.script.map(|script| squeeze(script));
        claim.invalidated = claim
            .evidence
            .map(|words| self.phrases.opens("invalidated", words));
        claim.vouches = claim
            .passes
            .and(&claim.superseded.not())
            .and(&claim.invalidated.not());
        claim.logs = claim.pointers.map(|pointers| self.logs_among(pointers));
        let logs = claim.logs.items().iter().map(|log| &log.reading);
        let outcome =
            |reading: &Fact<Rc<Reading>>| reading.get().map_or(UNKNOWN, |reading| reading.outcome);
        let is_its_own = |log: &Fact<Rc<Reading>>| {
            !log.get()
                .is_some_and(|log| self.is_of_another_command(&claim, log))
        };
        claim.logged = logs
            .clone()
            .any(|log| outcome(log) == PASSED && is_its_own(log));
        let has_failed = claim.observed_for.is_some() && !claim.passes.holds();
        let read = logs
            .chain([&claim.reading])
            .map(outcome)
            .find(|outcome| *outcome != UNKNOWN);
        claim.outcome = read
            .unwrap_or(if has_failed { FAILED } else { UNKNOWN })
            .into();
        Rc::new(claim)
    }

    /// It failed, and not for want of a program or of any test.
    pub fn is_a_failing_run(&self, gate: &Claim) -> bool {
        (gate.passes.not().holds() || gate.outcome.get() == FAILED)
            && !retries::tested_nothing(self, gate)
    }

    /// The log is one of `plancheck run`, and its command does no step of the claim's in full.
    fn is_of_another_command(&self, claim: &Claim, log: &Reading) -> bool {
        let (Some(logged), Some(script)) = (&log.command, claim.script.text()) else {
            return false;
        };
        let (ran, wanted) = (
            self.runs.steps(logged),
            self.steps(script).unwrap_or_default(),
        );
        let is_done = |step: &Step| {
            RunReader::coverage(step, [(logged.as_str(), ran.as_deref())]) > Coverage::Narrower
        };
        let mut steps = wanted.iter().filter(|step| step.role != INERT).peekable();
        steps.peek().is_some() && !steps.any(is_done)
    }

    /// Gives a task a claim in words, which is held to account once it is `due`.
    pub fn add_statement(&self, task: &mut PlanTask, mut claim: Claim, due: &Fact<bool>) {
        claim.due = due.clone();
        task.claims.push(Fact::known(self.complete(claim)));
    }

    fn logs_among(&self, pointers: &[Rc<Pointer>]) -> Vec<Rc<Pointer>> {
        let is_of_this_run = |pointer: &&Rc<Pointer>| {
            let words = pointer.path.replace(['-', '_', '.', '/'], " ");
            (pointer.declared && pointers.len() == 1)
                || !self.phrases.mentions("earlier-log", &words)
        };
        pointers.iter().filter(is_of_this_run).cloned().collect()
    }

    /// Gives a task its gates, and holds them against each other and against what it asks for.
    pub fn add_gates(
        &self,
        task: &mut PlanTask,
        gates: &Fact<Vec<Rc<Claim>>>,
        wanted: &Fact<Vec<Wanted<'_>>>,
        changes: &[Change<'_>],
    ) {
        task.gates = gates.items().to_vec();
        task.failed_runs.extend(
            task.gates
                .iter()
                .filter(|gate| self.is_a_failing_run(gate))
                .cloned(),
        );
        task.claims
            .extend(task.gates.iter().cloned().map(Fact::known));
        task.claims.extend(gates.cause().map(Fact::unknown));
        let doubt = gates
            .cause()
            .or(task.gates.iter().find_map(|gate| gate.script.cause()));
        // A recipe may have changed since, so it is read as it was when the work was done.
        let at_its_commit = task
            .commit
            .as_ref()
            .map(|commit| self.context.recipes(&self.root, Some(&commit.id)));
        let recipes = at_its_commit.as_ref().unwrap_or(&self.recipes);
        let runs: Vec<_> = task
            .gates
            .iter()
            .map(|gate| GateRun::of(self, gate, recipes))
            .collect();
        let parse = |wanted: &Wanted<'_>| self.steps(wanted.command).unwrap_or_default();
        let parsed: Vec<_> = wanted.items().iter().map(parse).collect();
        let mut asks = Vec::new();
        for (wanted, steps) in wanted.items().iter().zip(&parsed) {
            asks.extend(
                steps
                    .iter()
                    .map(|step| Ask { wanted, step })
                    .filter(Ask::is_a_command),
            );
        }

        let ran = runs
            .iter()
            .flat_map(GateRun::steps)
            .filter(|step| step.role != INERT);
        let steps: Vec<&Step> = asks.iter().map(|ask| ask.step).chain(ran).collect();
        let by_a_person = changes.iter().filter(|change| change.is_by_a_person);
        let excused = Amended::of(self.phrases, by_a_person, &steps);
        for run in &runs {
            let mut own = run.steps().iter().filter(|step| step.role != INERT);
            run.gate
                .excused
                .get_or_init(|| own.any(|step| excused.covers(step)));
            run.gate.recipe_checks.get_or_init(|| run.recipe_checks());
            run.gate.extra.get_or_init(|| run.is_extra(&asks));
        }
        let amended = Amended::of(self.phrases, changes.iter(), &steps);
        asks.retain(|ask| !amended.covers(ask.step));
        doubts::weigh(self, &runs, &asks, task.started_at);
        task.asks = wanted.map(|_| asks::read(&asks, &runs, recipes, doubt));
    }
}

/// The later steps surely run all of it again, and no less strictly.
fn is_repeated(step: &Step, later: &[&Step]) -> bool {
    let is_as_strict =
        |wanted: &Step, ran: &Step| wanted.is_same_tool(ran) && !ran.may_ask_less_than(wanted);
    Coverage::of(step, later, is_as_strict) >= Coverage::Wider
}
