//! Holds claims against the logs of `plancheck run` that a user names.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use super::sources::SourceFiles;
use crate::evidence::transcripts::under;
use crate::facts::Plan;
use crate::facts::claims::Reproduction;
use crate::facts::reading::{FAILED, PASSED, UNKNOWN};
use crate::formats::claims::reach;
use crate::formats::{self, Location};
use crate::limits;
use crate::source::git::{Index, Repository};
use crate::source::{HiddenLine, Kind, Source, Tree, decode, io_cause, paths};
use crate::syntax::recipes::Recipes;
use crate::syntax::runs::facts::{INERT, Step};
use crate::syntax::runs::log::RunLog;
use crate::syntax::runs::{CallResult, Coverage, Exit, Lost, RunReader};
use crate::syntax::shell::join_folders;

/// The logs for one repository.
#[derive(Default)]
pub struct RunLogs {
    /// Those that count, in the order in which they started.
    runs: Vec<LoggedRun>,
    /// The paths that could not be used, each with the cause.
    pub faults: Vec<(PathBuf, String)>,
    /// The logs that do not count, each with the reason.
    pub passed_over: Vec<(PathBuf, &'static str)>,
}

struct LoggedRun {
    file: PathBuf,
    command: String,
    folder: String,
    started: Timestamp,
    result: CallResult,
    words: String,
}

struct Loader<'a> {
    tree: &'a dyn Tree,
    reader: &'a RunReader,
    git: Option<(&'a Repository, Index, SourceFiles)>,
    logs: RunLogs,
}

impl RunLogs {
    pub fn load(
        tree: &dyn Tree,
        reader: &RunReader,
        paths: &[PathBuf],
        repository: Option<&Repository>,
    ) -> Self {
        let git = repository.and_then(|repository| {
            let index = repository.index(None).ok()?;
            let sources = SourceFiles::of_working_tree(tree, repository, &index);
            Some((repository, index, sources))
        });
        let logs = Self::default();
        let mut loader = Loader {
            tree,
            reader,
            git,
            logs,
        };
        for path in paths {
            match loader.add(path, 0) {
                Ok(true) => {}
                Ok(false) => loader.logs.faults.push((
                    path.clone(),
                    "it holds no log of `plancheck run`".to_owned(),
                )),
                Err(cause) => loader.logs.faults.push((path.clone(), cause)),
            }
        }
        loader.logs.runs.sort_by_key(|run| run.started);
        loader.logs
    }

    /// `top` is that of the plan's repository.
    pub fn attach(
        &self,
        plan: &Plan,
        location: &Location,
        top: &Path,
        reader: &RunReader,
        recipes: &Recipes<'_>,
    ) {
        let package = join_folders("", &paths::relative(&location.root, top));
        let steps: Vec<Vec<Step>> = self
            .runs
            .iter()
            .map(|run| run.steps_in(&package, reader))
            .collect();
        let tasks = plan.tasks.items().iter().chain([&plan.whole]);
        // A plan's tasks mostly have the same few commands.
        let mut by_script = HashMap::new();
        for claim in tasks.flat_map(|task| task.known_claims()) {
            let Some(script) = claim.script.text().filter(|_| claim.vouches.holds()) else {
                continue;
            };
            let reproduce = || Some(self.reproduce(&reader.steps(script)?, &steps, recipes));
            if let Some(result) = *by_script.entry(script).or_insert_with(reproduce) {
                claim.reproduction.get_or_init(|| match result {
                    Ok(outcome) => Reproduction {
                        outcome,
                        ..Reproduction::default()
                    },
                    Err(run) => run.failure(),
                });
            }
        }
    }

    /// The outcome, or else the run that failed.
    fn reproduce(
        &self,
        wanted: &[Step],
        steps: &[Vec<Step>],
        recipes: &Recipes<'_>,
    ) -> Result<&'static str, &LoggedRun> {
        let mut outcomes = Vec::new();
        for step in Step::at_stake_in(wanted) {
            // A job that is run again speaks with its last try.
            let mut runs = self.runs.iter().zip(steps).rev();
            match runs
                .find_map(|(run, ran)| Some((run, run.outcome_for(step, wanted, ran, recipes)?)))
            {
                Some((run, FAILED)) => return Err(run),
                found => outcomes.push(found.is_some()),
            }
        }
        let has_passed = !outcomes.is_empty() && !outcomes.contains(&false);
        Ok(if has_passed { PASSED } else { UNKNOWN })
    }
}

impl LoggedRun {
    /// With their folders from the package. One that ran outside it gets a folder that no gate has.
    fn steps_in(&self, package: &str, reader: &RunReader) -> Vec<Step> {
        let mut steps = reader.steps(&self.command).unwrap_or_default();
        for step in &mut steps {
            let folder = join_folders(&self.folder, &step.folder);
            step.folder =
                under(package, &folder).map_or_else(|| format!("/{folder}"), str::to_owned);
        }
        steps
    }

    /// `None` if it says nothing of the step. A wider run may fail in a part that is not the gate's.
    fn outcome_for(
        &self,
        wanted: &Step,
        gate: &[Step],
        ran: &[Step],
        recipes: &Recipes<'_>,
    ) -> Option<&'static str> {
        let with_outcome = |outcome: &str| {
            let ended = ran.iter().zip(&self.result.steps);
            let steps = ended.filter(|(step, result)| {
                result.outcome == outcome && step.negated == wanted.negated
            });
            steps.map(|(step, _)| step).collect::<Vec<_>>()
        };
        let is_same = |wanted: &Step, ran: &Step| {
            wanted.folder == ran.folder && wanted.coverage_by(ran) == Coverage::Same
        };
        let (success, failure) = if wanted.negated {
            (FAILED, PASSED)
        } else {
            (PASSED, FAILED)
        };
        // If every step that could have failed is the gate's, it does not matter which one did.
        let mut counted = ran
            .iter()
            .filter(|step| step.role != INERT && step.hidden_by.is_none());
        let is_all_the_gates = counted.all(|step| gate.iter().any(|own| is_same(own, step)));
        let has_failed_whole =
            self.result.failed && is_all_the_gates && ran.iter().any(|step| is_same(wanted, step));
        if has_failed_whole
            || with_outcome(failure)
                .iter()
                .any(|step| is_same(wanted, step))
        {
            return Some(FAILED);
        }
        let is_as_strict = |wanted: &Step, ran: &Step| {
            let surely_passed = ran.recipe_of.is_none()
                || (ran.hidden_by.is_none() && !ran.course.may_be_skipped());
            surely_passed
                && wanted.folder == ran.folder
                && wanted.is_same_program(ran)
                && !ran.may_ask_less_than(wanted)
        };
        let passed = with_outcome(success);
        let through_recipes =
            reach(recipes, wanted, &passed, is_as_strict).map(|reach| reach.coverage);
        let coverage =
            through_recipes.unwrap_or_else(|| Coverage::of(wanted, &passed, is_as_strict));
        (coverage >= Coverage::Wider).then_some(PASSED)
    }

    fn failure(&self) -> Reproduction {
        let line = HiddenLine {
            number: 1,
            bytes: 0..0,
        };
        Reproduction {
            span: Some(Source::stand_in(
                self.file.clone(),
                line,
                &format!("{} → {}", self.command, self.words),
            )),
            outcome: FAILED,
            words: Some(self.words.clone()),
        }
    }
}

impl Loader<'_> {
    /// Says whether there is a log at or under the path.
    fn add(&mut self, path: &Path, depth: usize) -> Result<bool, String> {
        if !self.tree.is_folder(path) {
            return self.add_file(path);
        }
        let mut entries = self.tree.list(path).map_err(|error| io_cause(&error))?;
        entries.retain(|(_, kind)| {
            *kind == Kind::File || (*kind == Kind::Folder && depth < limits::FOLDER_DEPTH)
        });
        entries.sort();
        let mut has_log = false;
        for child in entries.into_iter().map(|(name, _)| path.join(name)) {
            has_log |= self.add(&child, depth + 1).unwrap_or_else(|cause| {
                self.logs.faults.push((child, cause));
                true
            });
        }
        Ok(has_log)
    }

    fn add_file(&mut self, file: &Path) -> Result<bool, String> {
        let contents = self
            .tree
            .read(file, limits::FILE_BYTES)
            .map_err(|error| io_cause(&error))?;
        let text = decode(&contents.bytes).text;
        let Some(log) = RunLog::parse(&text).transpose()? else {
            return Ok(false);
        };
        match self.why_it_does_not_count(file, &log) {
            Some(reason) => self.logs.passed_over.push((file.to_owned(), reason)),
            None => self.add_run(file, log),
        }
        Ok(true)
    }

    fn why_it_does_not_count(&self, file: &Path, log: &RunLog<'_>) -> Option<&'static str> {
        let Some((repository, index, sources)) = &self.git else {
            return Some("there is no git repository to tell which code is being checked");
        };
        let real = |path: &Path| self.tree.resolve(path).unwrap_or_else(|_| path.to_owned());
        let file = real(file);
        let inside = file
            .strip_prefix(real(&repository.top))
            .map(|inside| repository.top.join(inside));
        // A submodule is tracked as its folder.
        if inside.is_ok_and(|file| {
            file.ancestors()
                .any(|part| index.tracked.contains_key(part))
        }) {
            return Some("git tracks it, so the branch may have brought it");
        }
        if formats::holding(self.tree, &file).is_some_and(|plan| plan.owns(&file)) {
            return Some("it is one of a plan's own records");
        }
        match sources.were_tested_by(log) {
            None => Some("it was made outside git, and so does not say which code it tested"),
            Some(false) => Some("it was made on other source files"),
            Some(true) if log.exit_code().is_none() => {
                Some("its command was cut off or could not start")
            }
            Some(true) => None,
        }
    }

    fn add_run(&mut self, file: &Path, log: RunLog<'_>) {
        let exit = Exit {
            code: log.exit_code(),
            output: log.output,
            lost: Lost::Nothing,
        };
        let steps = self.reader.steps(&log.start.command).unwrap_or_default();
        self.logs.runs.push(LoggedRun {
            file: file.to_owned(),
            result: self.reader.call_result(&steps, exit),
            words: self.reader.read_run_log(&log).0.words,
            folder: join_folders("", &log.start.folder),
            started: log.start.at,
            command: log.start.command,
        });
    }
}
