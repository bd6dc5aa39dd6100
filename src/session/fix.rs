//! Tries the findings' fixes on unsaved copies, and keeps those that leave each plan no worse.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::{Request, Session};
use crate::finding::{Edit, Finding, Identity, Report, Results, Severity, Subject, edited};
use crate::limits;
use crate::source::checksum;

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
    /// Of `after`.
    checksum: u64,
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
    let before = fixer.session.check(request)?;
    let mut after = before.clone();
    let mut trials = fixer.start_trials(&after)?;
    // A round in which every trial is undone narrows the next ones, and so needs no limit.
    let mut rounds_kept = 0;
    while !trials.is_empty() {
        if rounds_kept == ROUNDS {
            bail!("the fixes did not come to an end in {ROUNDS} rounds, so nothing was changed");
        }
        let tried = trials.len();
        fixer.renew(&mut after, &trials)?;
        let undone = fixer.keep_or_undo(trials, &after);
        fixer.renew(&mut after, &undone)?;
        rounds_kept += usize::from(undone.len() < tried);
        trials = fixer.start_trials(&after)?;
    }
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
    /// Brings a report up to date with what these trials have changed.
    fn renew(&self, report: &mut Report, trials: &[Trial]) -> Result<()> {
        if trials.is_empty() {
            return Ok(());
        }
        let folders: Option<HashSet<&Path>> = trials.iter().map(Trial::own_folder).collect();
        match folders.filter(|_| !may_change_as_a_whole(report)) {
            Some(folders) => self.session.check_again(self.request, &folders, report)?,
            None => *report = self.session.check(self.request)?,
        }
        Ok(())
    }

    /// Takes a file into memory. Tells whether it still has the bytes that an edit was made for.
    fn hold(&mut self, edit: &Edit) -> Result<bool> {
        let path = &edit.path;
        if !self.files.contains_key(path) {
            let bytes = self.session.tree().read(path, limits::FILE_BYTES)?.bytes;
            let file = FixedFile {
                path: path.clone(),
                before: bytes.clone(),
                after: Vec::new(),
                checksum: 0,
            };
            self.files.insert(path.clone(), file);
            self.set(path.clone(), bytes);
        }
        Ok(self.files[path].checksum == edit.checksum)
    }

    /// Gives the bytes that the file had.
    fn set(&mut self, path: PathBuf, bytes: Vec<u8>) -> Option<Vec<u8>> {
        let file = self.files.get_mut(&path)?;
        file.checksum = checksum(&bytes);
        let replaced = std::mem::replace(&mut file.after, bytes.clone());
        self.session.set_unsaved(path, Some(bytes));
        Some(replaced)
    }

    fn start_trials(&mut self, report: &Report) -> Result<Vec<Trial>> {
        for fix in report.findings().filter_map(Finding::offered_fix) {
            for edit in &fix.edits {
                if !self.hold(edit)? {
                    let name = self.request.shown(&edit.path);
                    bail!("{name} changed while it was read, so nothing was fixed; try again");
                }
            }
        }
        let trials = fixable(report).filter_map(|(plan, results)| self.start_trial(plan, results));
        Ok(trials.collect())
    }

    fn start_trial(&mut self, plan: Key, results: &Results) -> Option<Trial> {
        let attempts = self.attempts.entry(plan.clone()).or_default();
        let mut fixed = Vec::new();
        let mut edits: BTreeMap<&PathBuf, Vec<&Edit>> = BTreeMap::new();
        for finding in &results.findings {
            let Some(fix) = finding.offered_fix() else {
                continue;
            };
            // Those that are taken are in order and apart, so only its neighbours can overlap an edit.
            let is_taken = |edit: &Edit| {
                edits.get(&edit.path).is_some_and(|taken| {
                    let next = position_of(edit, taken);
                    let mut neighbours = taken[next.saturating_sub(1)..].iter().take(2);
                    neighbours.any(|other| other.overlaps(edit))
                })
            };
            if attempts.refused.contains(&finding.identity) || fix.edits.iter().any(is_taken) {
                continue;
            }
            for edit in &fix.edits {
                let taken = edits.entry(&edit.path).or_default();
                taken.insert(position_of(edit, taken), edit);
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

    /// Gives the trials that were undone.
    fn keep_or_undo(&mut self, trials: Vec<Trial>, report: &Report) -> Vec<Trial> {
        let results: HashMap<Key, &Results> = fixable(report).collect();
        let mut undone = Vec::new();
        for trial in trials {
            // With `--base`, a plan that is mended back to what it was is no longer in the report.
            let is_kept = results
                .get(&trial.plan)
                .is_none_or(|results| trial.did_well(results));
            let attempts = self.attempts.entry(trial.plan.clone()).or_default();
            let count = trial.fixed.len();
            if is_kept {
                attempts.at_most = attempts.at_most.map(|_| count * 2);
                continue;
            }
            if count == 1 {
                attempts.refused.extend(trial.fixed.iter().cloned());
            } else {
                attempts.at_most = Some(count / 2);
            }
            for (path, bytes) in &trial.undo {
                self.set(path.clone(), bytes.clone());
            }
            undone.push(trial);
        }
        undone
    }
}

impl Trial {
    /// The plan's folder, if nothing else can be affected.
    fn own_folder(&self) -> Option<&Path> {
        let folder = self.plan.as_deref()?;
        let stays_inside = self.undo.iter().all(|(path, _)| path.starts_with(folder));
        stays_inside.then_some(folder)
    }

    /// It added no error, and a second run would not make the same fixes again.
    fn did_well(&self, results: &Results) -> bool {
        let is_no_more =
            |(rule, count): (&String, &usize)| self.errors_before.get(rule) >= Some(count);
        let fixed: HashSet<&Identity> = self.fixed.iter().collect();
        let comes_again = |finding: &Finding| {
            finding.offered_fix().is_some() && fixed.contains(&finding.identity)
        };
        errors_by_rule(results).iter().all(is_no_more) && !results.findings.iter().any(comes_again)
    }
}

/// Whether a waiver is of use shows only in a check of all the plans.
fn may_change_as_a_whole(report: &Report) -> bool {
    let has_waived = |subject: Subject<'_>| !subject.results().waived.is_empty();
    !report.run.findings.is_empty() || report.subjects().any(has_waived)
}

fn position_of(edit: &Edit, sorted: &[&Edit]) -> usize {
    let bounds = |edit: &Edit| (edit.bytes.start, edit.bytes.end);
    sorted.partition_point(|other| bounds(other) < bounds(edit))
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
