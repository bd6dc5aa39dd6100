//! Tries the findings' fixes on unsaved copies, and keeps those that leave each plan no worse.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::{Request, Session};
use crate::finding::{Edit, Finding, Identity, PlanReport, Report, Severity, edited};
use crate::limits;

/// One fix can make another possible. Rules whose fixes undo each other would go on for ever.
const ROUNDS: usize = 50;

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

/// What has been learnt of one plan's fixes.
#[derive(Default)]
struct Attempts {
    /// Together they made it worse.
    one_at_a_time: bool,
    refused: HashSet<Identity>,
}

/// Fixes that have been made in one plan, and not yet judged.
struct Trial {
    plan: PathBuf,
    fixed: Vec<Identity>,
    errors_before: HashMap<String, usize>,
    undo: Vec<(PathBuf, Vec<u8>)>,
}

struct Fixer<'a> {
    session: Session,
    request: &'a Request,
    files: BTreeMap<PathBuf, FixedFile>,
    attempts: HashMap<PathBuf, Attempts>,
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
    let mut report = fixer.check()?;
    for _ in 0..ROUNDS {
        let trials: Vec<Trial> = report
            .plans
            .iter()
            .filter_map(|plan| fixer.start_trial(plan))
            .collect();
        if trials.is_empty() {
            let files = fixer
                .files
                .into_values()
                .filter(|file| file.before != file.after);
            return Ok(Fixed {
                before,
                after: report,
                files: files.collect(),
            });
        }
        report = fixer.check()?;
        if !fixer.keep_or_undo(trials, &report) {
            report = fixer.check()?;
        }
    }
    bail!("the fixes did not come to an end in {ROUNDS} rounds, so nothing was changed")
}

impl Fixer<'_> {
    /// Every file that a fix names is held in memory first, so that its edits fit the bytes that they are made in.
    fn check(&mut self) -> Result<Report> {
        loop {
            let report = self.session.check(self.request)?;
            let held = self.files.len();
            for edit in report
                .findings()
                .filter_map(Finding::offered_fix)
                .flat_map(|fix| &fix.edits)
            {
                if !self.files.contains_key(&edit.path) {
                    let before = self
                        .session
                        .tree()
                        .read(&edit.path, limits::FILE_BYTES)?
                        .bytes;
                    let path = edit.path.clone();
                    self.files.insert(
                        path.clone(),
                        FixedFile {
                            path: path.clone(),
                            after: Vec::new(),
                            before: before.clone(),
                        },
                    );
                    self.set(path, before);
                }
            }
            if self.files.len() == held {
                return Ok(report);
            }
        }
    }

    /// Gives the bytes that the file had.
    fn set(&mut self, path: PathBuf, bytes: Vec<u8>) -> Option<Vec<u8>> {
        let replaced = std::mem::replace(&mut self.files.get_mut(&path)?.after, bytes.clone());
        self.session.set_unsaved(path, Some(bytes));
        Some(replaced)
    }

    fn start_trial(&mut self, plan: &PlanReport) -> Option<Trial> {
        let attempts = self.attempts.entry(plan.folder.clone()).or_default();
        let mut fixed = Vec::new();
        let mut edits: BTreeMap<&PathBuf, Vec<&Edit>> = BTreeMap::new();
        for finding in &plan.results.findings {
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
            if attempts.one_at_a_time {
                break;
            }
        }
        let mut undo = Vec::new();
        for (path, edits) in edits {
            let bytes = edited(&self.files.get(path)?.after, edits);
            undo.push((path.clone(), self.set(path.clone(), bytes)?));
        }
        (!fixed.is_empty()).then(|| Trial {
            plan: plan.folder.clone(),
            fixed,
            errors_before: errors_by_rule(plan),
            undo,
        })
    }

    /// Tells whether every trial was kept.
    fn keep_or_undo(&mut self, trials: Vec<Trial>, report: &Report) -> bool {
        let plans: HashMap<&PathBuf, &PlanReport> = report
            .plans
            .iter()
            .map(|plan| (&plan.folder, plan))
            .collect();
        let mut all_kept = true;
        for trial in trials {
            // With `--base`, a plan that is mended back to what it was is no longer in the report.
            if plans
                .get(&trial.plan)
                .is_none_or(|plan| trial.did_well(plan))
            {
                continue;
            }
            all_kept = false;
            for (path, bytes) in trial.undo {
                self.set(path, bytes);
            }
            let attempts = self.attempts.entry(trial.plan).or_default();
            match <[Identity; 1]>::try_from(trial.fixed) {
                Ok(only) => attempts.refused.extend(only),
                Err(_) => attempts.one_at_a_time = true,
            }
        }
        all_kept
    }
}

impl Trial {
    /// It added no error, and a second run would not make the same fixes again.
    fn did_well(&self, plan: &PlanReport) -> bool {
        let is_no_more =
            |(rule, count): (&String, &usize)| self.errors_before.get(rule) >= Some(count);
        let comes_again = |finding: &Finding| {
            finding.offered_fix().is_some() && self.fixed.contains(&finding.identity)
        };
        errors_by_rule(plan).iter().all(is_no_more)
            && !plan.results.findings.iter().any(comes_again)
    }
}

fn errors_by_rule(plan: &PlanReport) -> HashMap<String, usize> {
    let mut counts = HashMap::new();
    for finding in &plan.results.findings {
        if finding.severity == Severity::Error {
            *counts.entry(finding.rule.id.clone()).or_default() += 1;
        }
    }
    counts
}
