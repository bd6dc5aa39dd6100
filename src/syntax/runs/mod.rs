//! One reading of a run, wherever it is recorded: its command, its output, and what people say of it.

mod byte_pairs;
mod call;
mod conventions;
mod coverage;
pub mod facts;
mod lines;
pub mod log;
mod marks;
mod output;
mod prose;
mod resemblance;
mod runner;
mod steps;
mod strictness;
#[cfg(test)]
mod tests;
mod variables;

use std::rc::Rc;
use std::sync::{LazyLock, OnceLock};

pub use call::{CallResult, Exit, Lost, Stash};
pub use coverage::Coverage;
pub use output::{failure_lines, names_an_assertion};
pub use resemblance::resembles;
pub use runner::Runner;
pub use steps::as_shell;

use crate::bundle;
use crate::facts::reading::Reading;
use crate::source::Source;
use crate::syntax::phrases::PhraseLists;
use crate::syntax::phrases::lexicon::Lexicon;
use conventions::CONVENTIONS;
use facts::Step;
use log::RunLog;

pub struct RunReader {
    /// The built-in runners and then a team's, which so win where two match alike.
    runners: LazyLock<Vec<Runner>, Box<dyn FnOnce() -> Vec<Runner> + Send>>,
    phrases: PhraseLists,
    lexicon: OnceLock<Lexicon<prose::Meaning>>,
}

impl RunReader {
    pub fn new(phrases: PhraseLists, team_runners: Vec<Runner>) -> Self {
        Self {
            runners: LazyLock::new(Box::new(|| with_built_in(team_runners))),
            phrases,
            lexicon: OnceLock::new(),
        }
    }

    /// Loads now what the first run to be read would have to wait for.
    pub fn prepare(&self) {
        LazyLock::force(&self.runners);
        LazyLock::force(&CONVENTIONS);
        self.lexicon().prepare();
    }

    fn lexicon(&self) -> &Lexicon<prose::Meaning> {
        self.lexicon
            .get_or_init(|| Lexicon::new(&self.phrases, prose::LISTS))
    }

    /// `None` for a command line that is too hard to read.
    pub fn steps(&self, command: &str) -> Option<Vec<Step>> {
        steps::read(&self.runners, command)
    }

    /// How much of a step these commands do. One that is too hard to read is compared by its words.
    pub fn coverage<'a>(
        wanted: &Step,
        commands: impl IntoIterator<Item = (&'a str, Option<&'a [Step]>)>,
    ) -> Coverage {
        let mut ran = Vec::new();
        for (command, steps) in commands {
            match steps {
                Some(steps) => ran.extend(steps),
                None if resembles(&wanted.text, command) => return Coverage::LikelySame,
                None => {}
            }
        }
        Coverage::of(wanted, &ran, Step::is_same_tool)
    }

    /// The runner of this name prints a summary for each package.
    pub fn adds_up(&self, name: &str) -> bool {
        self.runners
            .iter()
            .any(|runner| runner.name == name && runner.adds_up)
    }

    /// The runner of this name runs tests.
    pub fn runs_tests(&self, name: &str) -> bool {
        let mut runners = self.runners.iter();
        runners.any(|runner| runner.name == name && runner.kind == runner::Kind::Tests)
    }

    /// Reads the output of these steps. Also gives the line that the reading rests on.
    pub fn read_output<'t>(&self, output: &'t str, steps: &[Step]) -> (Reading, Option<&'t str>) {
        output::read(&self.runners, output, || may_drop_lines(steps))
    }

    /// Reads a command's log. The reading is placed at the line that it rests on.
    pub fn read_log(&self, log: &Rc<Source>, command: &str) -> Reading {
        let text = log.text();
        let is_cut = || may_drop_lines(&self.steps(command).unwrap_or_default());
        let (mut reading, line) = match RunLog::parse(text) {
            Some(Ok(log)) => self.read_run_log(&log),
            Some(Err(cause)) => (Reading::failure(cause), text.lines().next()),
            None => output::read(&self.runners, text, is_cut),
        };
        if let Some(line) = line.map(str::trim) {
            let start = line.as_ptr().addr() - text.as_ptr().addr();
            reading.span = Some(log.span(start..start + line.len()));
        }
        reading
    }

    /// Reads an account of a run, which may quote its output.
    pub fn read_prose(&self, account: &str) -> Reading {
        prose::read(self.lexicon(), &self.runners, account)
    }

    /// The first of a runner's samples that is not read as it says, with what is wrong.
    pub fn misread_sample(&self, name: &str) -> Option<(&str, String)> {
        let runner = self.runners.iter().find(|runner| runner.name == name)?;
        for sample in &runner.samples {
            let (reading, _) = self.read_output(&sample.output, &[]);
            let (read, wanted) = (reading.outcome, sample.outcome.name());
            let (passed, failed) = (reading.passed.unwrap_or(0), reading.failed.unwrap_or(0));
            let fault = if reading.runner.is_none() && read != wanted {
                "no pattern matches this sample; one must match from the start of a line that holds its `has`".to_owned()
            } else if read != wanted {
                format!("this sample is read as `{read}`, not `{wanted}`")
            } else if sample.passed.is_some() && sample.passed != reading.passed {
                format!("this sample is read as {passed} passed")
            } else if sample.failed.is_some() && sample.failed != reading.failed {
                format!("this sample is read as {failed} failed")
            } else {
                continue;
            };
            return Some((&sample.output, fault));
        }
        None
    }
}

/// A team's runner takes the place of the built-in one with its name.
fn with_built_in(team_runners: Vec<Runner>) -> Vec<Runner> {
    let mut runners = Vec::new();
    for (name, json) in bundle::RUNNERS {
        let is_replaced = team_runners.iter().any(|runner| runner.name == *name);
        if !is_replaced && let Ok(mut runner) = serde_json::from_str::<Runner>(json) {
            runner.name = (*name).to_owned();
            runners.push(runner);
        }
    }
    runners.extend(team_runners);
    runners
}

fn may_drop_lines(steps: &[Step]) -> bool {
    steps.iter().any(Step::is_cutter)
}
