//! Tries the findings' fixes on unsaved copies, and keeps those that leave each plan no worse.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{Request, Session};
use crate::finding::{Edit, Finding, Identity, Report, Results, Severity, Subject, edited};
use crate::limits;

/// One fix can make another possible. Rules whose fixes undo each other would go on for ever.
const ROUNDS: usize = 100;

pub struct Fixed {
    pub before: Report,
    pub after: Report,
    pub files: Vec<FixedFile>,
}

pub struct FixedFile {
    pub path: PathBuf,
    pub before: Vec<u8>,
    pub after: Vec<u8>,
}

/// A plan's folder. The repository has none.
type Key = Option<PathBuf>;

/// What has been learnt of one plan's fixes.
#[derive(Default)]
struct Attempts {
    /// How many to try together. It is halved when they make the plan worse, which finds the one at fault.
    at_most: Option<usize>,
    refused: HashSet<Identity>,
}

/// Fixes that have been made in one plan, and not yet judged.
struct Trial {
    plan: Key,
    fixed: Vec<Identity>,
    errors_before: HashMap<String, usize>,
    undo: Vec<(PathBuf, Vec<u8>)>,
}

struct Fixer<'a> {
    session: Session,
    request: &'a Request,
    files: BTreeMap<PathBuf, FixedFile>,
    attempts: HashMap<Key, Attempts>,
}

pub fn fix(request: &Request) -> Result<Fixed> {
    if request.options.staged {
        bail!("`fix` works on the working tree, and cannot be given --staged");
    }
    let mut fixer = Fixer {
        session: Session::default(),
        request,
        files: BTreeMap::new(),
        attempts: HashMap::new(),
    };
    let before = fixer.check()?;
    let mut trials = fixer.start_trials(&before);
    // A round in which every trial is undone narrows the next ones, and so needs no limit.
    let mut rounds_kept = 0;
    while !trials.is_empty() {
        if rounds_kept == ROUNDS {
            bail!("the fixes did not come to an end in {ROUNDS} rounds, so nothing was changed");
        }
        let tried = trials.len();
        let mut report = fixer.check()?;
        let undone = fixer.keep_or_undo(trials, &report);
        if undone > 0 {
            report = fixer.check()?;
        }
        rounds_kept += usize::from(undone < tried);
        trials = fixer.start_trials(&report);
    }
    let after = fixer.check()?;
    let files = fixer.files.into_values();
    Ok(Fixed {
        before,
        after,
        files: files.filter(|file| file.before != file.after).collect(),
    })
}

fn fixable(report: &Report) -> impl Iterator<Item = (Key, &Results)> {
    report.subjects().filter_map(|subject| match subject {
        Subject::Plan(plan) => Some((Some(plan.folder.clone()), &plan.results)),
        Subject::Repository(repository) => Some((None, &repository.results)),
        Subject::Run(_) => None,
    })
}

impl Fixer<'_> {
    /// Every file that a fix names is held in memory first, so that its edits fit the bytes that they are made in.
    fn check(&mut self) -> Result<Report> {
        loop {
            let report = self.session.check(self.request)?;
            let held = self.files.len();
            for fix in report.findings().filter_map(Finding::offered_fix) {
                for edit in &fix.edits {
                    self.hold(&edit.path)?;
                }
            }
            if self.files.len() == held {
                return Ok(report);
            }
        }
    }

    fn hold(&mut self, path: &Path) -> Result<()> {
        if self.files.contains_key(path) {
            return Ok(());
        }
        let bytes = self.session.tree().read(path, limits::FILE_BYTES)?.bytes;
        let file = FixedFile {
            path: path.to_owned(),
            before: bytes.clone(),
            after: bytes.clone(),
        };
        self.files.insert(path.to_owned(), file);
        self.session.set_unsaved(path.to_owned(), Some(bytes));
        Ok(())
    }

    /// Gives the bytes that the file had.
    fn set(&mut self, path: PathBuf, bytes: Vec<u8>) -> Option<Vec<u8>> {
        let replaced = std::mem::replace(&mut self.files.get_mut(&path)?.after, bytes.clone());
        self.session.set_unsaved(path, Some(bytes));
        Some(replaced)
    }

    fn start_trials(&mut self, report: &Report) -> Vec<Trial> {
        fixable(report)
            .filter_map(|(plan, results)| self.start_trial(plan, results))
            .collect()
    }

    fn start_trial(&mut self, plan: Key, results: &Results) -> Option<Trial> {
        let attempts = self.attempts.entry(plan.clone()).or_default();
        let mut fixed = Vec::new();
        let mut edits: BTreeMap<&PathBuf, Vec<&Edit>> = BTreeMap::new();
        for finding in &results.findings {
            let Some(fix) = finding.offered_fix() else {
                continue;
            };
            let is_taken = |edit: &Edit| {
                edits
                    .get(&edit.path)
                    .is_some_and(|taken| taken.iter().any(|other| other.overlaps(edit)))
            };
            if attempts.refused.contains(&finding.identity) || fix.edits.iter().any(is_taken) {
                continue;
            }
            for edit in &fix.edits {
                edits.entry(&edit.path).or_default().push(edit);
            }
            fixed.push(finding.identity.clone());
            if attempts.at_most == Some(fixed.len()) {
                break;
            }
        }
        let mut undo = Vec::new();
        for (path, edits) in edits {
            let bytes = edited(&self.files.get(path)?.after, edits);
            undo.push((path.clone(), self.set(path.clone(), bytes)?));
        }
        (!fixed.is_empty()).then(|| Trial {
            plan,
            fixed,
            errors_before: errors_by_rule(results),
            undo,
        })
    }

    /// Gives the number of trials that were undone.
    fn keep_or_undo(&mut self, trials: Vec<Trial>, report: &Report) -> usize {
        let results: HashMap<Key, &Results> = fixable(report).collect();
        let mut undone = 0;
        for trial in trials {
            // With `--base`, a plan that is mended back to what it was is no longer in the report.
            let is_kept = results
                .get(&trial.plan)
                .is_none_or(|results| trial.did_well(results));
            let attempts = self.attempts.entry(trial.plan).or_default();
            let count = trial.fixed.len();
            if is_kept {
                attempts.at_most = attempts.at_most.map(|_| count * 2);
                continue;
            }
            if count == 1 {
                attempts.refused.extend(trial.fixed);
            } else {
                attempts.at_most = Some(count / 2);
            }
            for (path, bytes) in trial.undo {
                self.set(path, bytes);
            }
            undone += 1;
        }
        undone
    }
}

impl Trial {
    /// It added no error, and a second run would not make the same fixes again.
    fn did_well(&self, results: &Results) -> bool {
        let is_no_more =
            |(rule, count): (&String, &usize)| self.errors_before.get(rule) >= Some(count);
        let comes_again = |finding: &Finding| {
            finding.offered_fix().is_some() && self.fixed.contains(&finding.identity)
        };
        errors_by_rule(results).iter().all(is_no_more) && !results.findings.iter().any(comes_again)
    }
}

fn errors_by_rule(results: &Results) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for finding in &results.findings {
        if finding.severity == Severity::Error {
            *counts.entry(finding.rule.id.clone()).or_default() += 1;
        }
    }
    counts
}
