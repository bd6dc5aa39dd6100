//! What a task asks to be run, and how much of that its gates do.

use std::collections::HashSet;
use std::rc::Rc;

use super::ClaimReader;
use super::through_recipes::{Reach, reach};
use crate::facts::claims::{Claim, RecipeCheck};
use crate::facts::tasks::AskedStep;
use crate::facts::{Cause, Fact};
use crate::limits;
use crate::source::Span;
use crate::syntax::recipes::{Recipe, Recipes};
use crate::syntax::runs::facts::{INERT, Step, TESTS};
use crate::syntax::runs::{Coverage, RunReader, resembles};

/// A command that a task requires.
pub struct Wanted<'a> {
    pub command: &'a str,
    pub span: Option<Span>,
    /// The one gate that answers for it, if not all do. Any program is then a check.
    pub criterion: Option<&'a str>,
}

/// One step of such a command.
#[derive(Clone, Copy)]
pub struct Ask<'a> {
    pub wanted: &'a Wanted<'a>,
    pub step: &'a Step,
}

/// A gate with its command.
pub struct GateRun<'a> {
    pub gate: &'a Rc<Claim>,
    pub script: &'a str,
    /// `None` for a command that is too hard to read.
    parsed: Option<Rc<[Step]>>,
    /// For each step.
    recipes: Vec<Option<Rc<Recipe>>>,
}

impl<'a> GateRun<'a> {
    pub fn of(reader: &ClaimReader<'_>, gate: &'a Rc<Claim>, recipes: &Recipes<'_>) -> Self {
        let script = gate.script.text().unwrap_or_default();
        let parsed = reader.steps(script);
        Self {
            gate,
            script,
            recipes: parsed
                .iter()
                .flat_map(|steps| steps.iter())
                .map(|step| recipes.of(step))
                .collect(),
            parsed,
        }
    }

    pub fn steps(&self) -> &[Step] {
        self.parsed.as_deref().unwrap_or_default()
    }

    /// No step checks anything, and neither does the recipe of one that is named for tests.
    pub fn checks_nothing(&self) -> bool {
        self.steps()
            .iter()
            .zip(&self.recipes)
            .all(|(step, recipe)| {
                step.checks_nothing()
                    || (step.role == TESTS
                        && recipe
                            .as_ref()
                            .is_some_and(|recipe| recipe.checks_nothing()))
            })
    }

    pub fn recipe_checks(&self) -> Vec<RecipeCheck> {
        let leaves = self
            .recipes
            .iter()
            .flatten()
            .flat_map(|recipe| recipe.leaves());
        let check = |step: &Step| RecipeCheck {
            span: None,
            program: step.program.clone(),
            recipe_of: step.recipe_of.clone().unwrap_or_default(),
            runs_tests: step.role == TESTS,
            hidden_by: step.hidden_by.filter(|_| !step.status_shown),
        };
        leaves.filter(|step| step.is_check()).map(check).collect()
    }

    pub fn is_parsed(&self) -> bool {
        self.parsed.is_some()
    }

    fn command(&self) -> (&str, Option<&[Step]>) {
        (self.script, self.parsed.as_deref())
    }

    fn coverage_of(&self, step: &Step) -> Coverage {
        RunReader::coverage(step, [self.command()])
    }

    fn may_do(&self, step: &Step) -> bool {
        self.steps().iter().any(|ran| step.may_be_done_by(ran))
    }

    /// The task asks for steps, and this does no part of any.
    pub fn is_extra(&self, asks: &[Ask<'_>]) -> bool {
        let is_its_own = |ask: &Ask<'_>| {
            ask.wanted.criterion.is_some()
                || self.coverage_of(ask.step) != Coverage::None
                || self.may_do(ask.step)
        };
        (1..=limits::CLAIMS_COMPARED).contains(&asks.len()) && !asks.iter().any(is_its_own)
    }
}

impl Ask<'_> {
    /// A contract may also describe a check in words, which name no file and no flag.
    pub fn is_a_command(&self) -> bool {
        let step = self.step;
        if self.wanted.criterion.is_none() {
            // A lone word such as `export.py` is a file that the Validation speaks of.
            let is_file =
                !self.wanted.command.contains(' ') && !self.wanted.command.starts_with("./");
            let is_named_as_a_check = step.is_check() && (step.runner.is_some() || !is_file);
            return is_named_as_a_check
                || (step.starts_a_program() && !step.checks_nothing() && !is_file);
        }
        let mut parts = step.text.split(['.', '/']).skip(1);
        let names_a_file = parts.any(|part| part.starts_with(char::is_lowercase));
        let is_program =
            step.text.starts_with(char::is_lowercase) && (names_a_file || step.text.contains(" -"));
        step.is_check() || (step.role != INERT && is_program)
    }
}

/// `doubt` is why the gates' commands are not all known.
pub fn read(
    asks: &[Ask<'_>],
    runs: &[GateRun<'_>],
    recipes: &Recipes<'_>,
    doubt: Option<&Cause>,
) -> Vec<AskedStep> {
    let vouches =
        |run: &&GateRun<'_>| !run.gate.vouches.not().holds() && !run.script.trim().is_empty();
    let runs: Vec<&GateRun<'_>> = runs.iter().filter(vouches).collect();
    // Most steps are run word for word, and so need no comparing.
    let steps_run = runs.iter().flat_map(|run| {
        let plain = run.steps().iter().filter(|step| step.variables.is_empty());
        plain.map(|step| (run.gate.name.as_deref(), &step.folder, &step.text))
    });
    let steps_run: HashSet<_> = steps_run.collect();
    let texts_asked: HashSet<&str> = asks.iter().map(|ask| ask.step.text.as_str()).collect();

    let mut all = Vec::new();
    for Ask { wanted, step } in asks {
        let mut asked = AskedStep {
            span: wanted.span.clone(),
            text: step.text.clone(),
            folder: step.folder.clone(),
            runs_tests: step.role == TESTS && step.is_check(),
            is_check: step.is_check() || wanted.criterion.is_some(),
            ..AskedStep::default()
        };
        if step.variables.is_empty()
            && steps_run.contains(&(wanted.criterion, &step.folder, &step.text))
        {
            asked.coverage = Fact::known(Coverage::Same.name());
        } else if let Some(cause) = doubt {
            asked.coverage = Fact::unknown(cause);
        } else {
            let mut own = runs.clone();
            own.retain(|run| run.gate.name.as_deref() == wanted.criterion);
            compare(&mut asked, step, &own, &texts_asked);
            let ran: Vec<&Step> = own.iter().flat_map(|run| run.steps()).collect();
            if let Some(first) = own
                .first()
                .filter(|_| own.iter().all(|run| run.is_parsed()))
                && let Some(reach) = reach(recipes, step, &ran, Step::is_same_tool)
            {
                correct(&mut asked, &reach, first.gate);
            }
        }
        all.push(asked);
    }
    all
}

fn compare(asked: &mut AskedStep, step: &Step, runs: &[&GateRun<'_>], texts_asked: &HashSet<&str>) {
    let Some(first) = runs.first() else {
        return;
    };
    let with_step =
        |test: &dyn Fn(&Step) -> bool| runs.iter().find(|run| run.steps().iter().any(test));
    let dry_run =
        with_step(&|ran| ran.is_dry_run() && !step.is_dry_run() && step.is_same_tool(ran));
    let is_told_in_words = || {
        !step.is_check()
            && runs.iter().any(|run| {
                run.script.contains(' ')
                    && run
                        .steps()
                        .iter()
                        .all(|ran| ran.runner.is_none() && ran.filters.is_empty())
                    && resembles(&step.text, run.script)
            })
    };
    let mut coverage = RunReader::coverage(step, runs.iter().map(|run| run.command()));
    if coverage == Coverage::None && dry_run.is_some() {
        coverage = Coverage::Narrower;
        asked.dry_run = true;
    } else if coverage == Coverage::None && is_told_in_words() {
        coverage = Coverage::LikelySame;
    }
    asked.coverage = Fact::known(coverage.name());
    if coverage > Coverage::Narrower {
        return;
    }

    // A gate that answers for another step is no stand-in for this one, unless this one runs all the others.
    let is_free = |ran: &Step| step.is_umbrella() || !texts_asked.contains(ran.text.as_str());
    let stand_in = with_step(&|ran| is_free(ran) && step.may_be_done_by(ran));
    let partial = runs
        .iter()
        .find(|run| run.coverage_of(step) == Coverage::Narrower);
    let all_ran: Vec<&Step> = runs.iter().flat_map(|run| run.steps()).collect();
    let mut alike = partial
        .iter()
        .flat_map(|run| run.steps())
        .filter(|ran| step.is_same_tool(ran));
    asked.dropped = alike
        .find_map(|ran| ran.dropped_from(step))
        .map(str::to_owned);
    asked.lacks_tests = asked.runs_tests && !step.has_its_tests_in(&all_ran);
    asked.stand_in = stand_in.is_some() || step.is_shared_among(&all_ran);
    let closest = stand_in.or(partial).or(dry_run).unwrap_or(first);
    asked.closest = Some(Rc::clone(closest.gate));
}

/// Puts what the recipes show in the place of what the names suggested.
fn correct(asked: &mut AskedStep, reach: &Reach, first_gate: &Rc<Claim>) {
    if reach.coverage > Coverage::Narrower {
        asked.coverage = Fact::known(reach.coverage.name());
        (asked.closest, asked.dropped) = (None, None);
        (asked.stand_in, asked.lacks_tests, asked.dry_run) = (false, false, false);
        return;
    }
    let seemed_done = asked.closest.is_none() || asked.stand_in;
    if !seemed_done && asked.coverage.get() == Some(&Coverage::Narrower.name()) {
        return;
    }
    let has_its_tests = asked.runs_tests && reach.of_tests > Coverage::Narrower;
    asked.coverage = Fact::known(reach.coverage.name());
    asked.stand_in = seemed_done && reach.is_open;
    asked.lacks_tests = asked.runs_tests && !has_its_tests && (seemed_done || asked.lacks_tests);
    asked.closest.get_or_insert_with(|| first_gate.clone());
}
