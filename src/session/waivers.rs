//! Applies a configuration's waivers, and finds those that are of no use.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::Timestamp;

use super::config::Waiver;

use crate::engine::evaluate::{Active, Suppression};
use crate::facts::Problem;
use crate::finding::Finding;
use crate::source::stored::StoredFile;
use crate::source::{Source, paths};

struct Tracked {
    waiver: Waiver,
    /// Its plan, read as a path.
    path: PathBuf,
    /// Its plan was checked.
    met: AtomicBool,
    used: AtomicBool,
}

pub struct Waivers {
    all: Vec<Tracked>,
    stored: StoredFile,
    at_base: bool,
}

impl Tracked {
    fn is_expired(&self, now: Timestamp) -> bool {
        self.waiver
            .expires
            .as_ref()
            .is_some_and(|expiry| now > expiry.last_moment)
    }
}

impl Waivers {
    pub fn new(waivers: Vec<Waiver>, stored: StoredFile, at_base: bool) -> Self {
        let path = |waiver: &Waiver| paths::tidy(&stored.path.with_file_name(&waiver.plan.0));
        let all = waivers
            .into_iter()
            .map(|waiver| Tracked {
                path: path(&waiver),
                waiver,
                met: false.into(),
                used: false.into(),
            })
            .collect();
        Self {
            all,
            stored,
            at_base,
        }
    }

    /// The excuses for one plan, which a waiver names by its folder's name or by its path.
    pub fn for_plan(
        &self,
        folder: &Path,
        now: Timestamp,
    ) -> impl Fn(&Finding) -> Option<Suppression> {
        let name = paths::file_name(folder);
        let names_plan = |tracked: &&Tracked| {
            tracked.waiver.plan.0 == name || tracked.path.as_os_str() == folder
        };
        let own: Vec<&Tracked> = self.all.iter().filter(names_plan).collect();
        own.iter()
            .for_each(|tracked| tracked.met.store(true, Ordering::Relaxed));
        move |finding| {
            let Tracked { waiver, used, .. } = own.iter().find(|tracked| {
                let same_task = tracked
                    .waiver
                    .task
                    .as_ref()
                    .is_none_or(|task| finding.task == Some(task.to_string()));
                *tracked.waiver.rule.get_ref() == finding.rule.id
                    && same_task
                    && !tracked.is_expired(now)
            })?;
            used.store(true, Ordering::Relaxed);
            Some(Suppression::Waived {
                reason: waiver.reason.0.clone(),
                authority: waiver.authority.0.clone(),
            })
        }
    }

    /// A waiver is judged if its plan was checked, or if the run saw every plan that it could name.
    pub fn problems(
        &self,
        active: &[Active],
        saw_every_plan: bool,
        saw_repository: bool,
        now: Timestamp,
    ) -> Vec<Problem> {
        let source = Rc::new(Source::new(
            self.stored.path.clone(),
            self.stored.text.clone().into_bytes(),
            self.at_base,
        ));
        let judged = self.all.iter().filter(|tracked| {
            saw_every_plan
                || (saw_repository && tracked.is_expired(now))
                || tracked.met.load(Ordering::Relaxed)
        });
        let problem = |tracked: &Tracked| {
            let Waiver {
                rule,
                plan,
                expires,
                ..
            } = &tracked.waiver;
            let own = active
                .iter()
                .find(|active| active.rule.id == *rule.get_ref())
                .map(|active| &active.rule.file);
            // A rule that only some runs use may well have use for the waiver in those.
            let was_run = own.is_some_and(|own| {
                own.needs.is_none() && (saw_repository || *own.applies != ["repo"])
            });
            let problem = match expires.as_ref().filter(|_| tracked.is_expired(now)) {
                Some(expiry) => Problem::new(
                    "waiver-expired",
                    format!(
                        "the waiver of {rule} for {} expired on {}",
                        plan.0, expiry.written
                    ),
                ),
                None if tracked.used.load(Ordering::Relaxed) || !was_run => return None,
                None => Problem::new(
                    "waiver-unused",
                    format!("the waiver of {rule} for {} matches no finding", plan.0),
                ),
            };
            Some(Problem {
                span: Some(source.span_of_saved(rule.span())),
                ..problem
            })
        };
        judged.filter_map(problem).collect()
    }
}
