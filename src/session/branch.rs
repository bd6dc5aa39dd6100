//! Compares a plan with each version that it has had on the branch, and not only with the merge base.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use crate::engine::evaluate::{Active, Hit, Judgement, Surroundings, evaluate, is_needed};
use crate::evidence::changes::{Comparison, PastVersion};
use crate::evidence::history;
use crate::facts::{Facts, Problem};
use crate::finding::{Finding, Identity, Outcome, Severity, Verdict};
use crate::formats::history::Version;
use crate::formats::{self, Context, Location};
use crate::source::Tree;
use crate::source::git::{SHALLOW, Unfetched};

const SHORT_ID: usize = 7;

/// A version of the plan, read.
pub struct Earlier<'a> {
    pub facts: Rc<Facts>,
    pub version: Version<'a>,
}

pub struct Walk<'a> {
    context: Context<'a>,
    /// The rules that compare two versions.
    rules: Vec<Active>,
    /// Where each finding first showed between one version and the next.
    first_seen: HashMap<Identity, Sighting>,
    hits: Vec<Hit>,
    has_versions: bool,
}

struct Sighting {
    /// How many sound versions came before it.
    after: usize,
    /// `None` for the working tree.
    commit: Option<String>,
}

impl<'a> Walk<'a> {
    pub fn new(context: Context<'a>) -> Self {
        Self {
            context,
            rules: Vec::new(),
            first_seen: HashMap::new(),
            hits: Vec::new(),
            has_versions: false,
        }
    }

    pub fn run(
        &mut self,
        active: &[Active],
        comparison: &Comparison<'_>,
        base: Option<&Earlier<'_>>,
        facts: &mut Facts,
        now: &Version<'_>,
    ) {
        self.rules = rules_that_compare(active, facts, now);
        if self.rules.is_empty() {
            return;
        }
        if comparison.is_cut {
            report_gap(facts, "its history on the branch".to_owned(), SHALLOW);
        }
        let before = base.map(|base| base.version.location);
        let past = comparison.versions(before, now.location);
        self.has_versions = !past.is_empty();
        if !self.has_versions {
            return;
        }
        let (sound, unfetched) = self.step_through(&past, base);
        if let Some(last) = sound.last().or(base) {
            let hits = self.compare(last, facts, now);
            self.note(&hits, sound.len(), None);
        }

        let mut known = match base {
            Some(base) => self.changes_of_the_base(comparison, base),
            None => HashSet::new(),
        };
        for (position, earlier) in sound.iter().enumerate() {
            for hit in self.compare(earlier, facts, now) {
                // A version in which a fault already stood would call its repair the fault.
                let seen = self.first_seen.get(&hit.finding.identity);
                if seen.is_none_or(|seen| position < seen.after)
                    && known.insert(hit.finding.identity.clone())
                {
                    self.hits.push(hit);
                }
            }
        }
        if let Some(commit) = unfetched
            && !base.is_some_and(|base| lacks_content(&base.facts))
        {
            report_gap(
                facts,
                format!("its version in commit {commit}"),
                &Unfetched.to_string(),
            );
        }
    }

    /// Compares each version with the last sound one. A version that brings an error is not sound, since its repair
    /// would read as a second fault. Gives the sound ones, and the first commit whose files the clone lacks.
    fn step_through<'v>(
        &mut self,
        past: &'v [PastVersion],
        base: Option<&Earlier<'v>>,
    ) -> (Vec<Earlier<'v>>, Option<&'v str>) {
        let mut sound: Vec<Earlier<'v>> = Vec::new();
        let mut unfetched = None;
        for past_version in past {
            let (mut facts, version) = self.read(past_version);
            if lacks_content(&facts) {
                unfetched.get_or_insert(&past_version.commit[..SHORT_ID]);
            }
            let hits = match sound.last().or(base) {
                Some(last) => self.compare(last, &mut facts, &version),
                None => Vec::new(),
            };
            self.note(&hits, sound.len(), Some(&past_version.commit));
            let is_error = |hit: &Hit| hit.finding.verdict() == Verdict::NotConformant;
            if !hits.iter().any(is_error) {
                sound.push(Earlier {
                    facts: Rc::new(facts),
                    version,
                });
            }
        }
        (sound, unfetched)
    }

    /// Adds what the walk found to the judgement against the merge base, and says where each change came.
    pub fn finish(mut self, judgement: &mut Judgement) {
        if !self.has_versions {
            return;
        }
        let known: HashSet<Identity> = judgement
            .hits
            .iter()
            .map(|hit| hit.finding.identity.clone())
            .collect();
        for hit in std::mem::take(&mut self.hits) {
            if !known.contains(&hit.finding.identity) {
                judgement.add_hit(hit);
            }
        }
        judgement
            .hits
            .retain_mut(|hit| self.keeps(&mut hit.finding));
    }

    fn keeps(&self, finding: &mut Finding) -> bool {
        let Some(rule) = self
            .rules
            .iter()
            .find(|active| active.rule.id == finding.rule.id)
        else {
            return true;
        };
        let Some(seen) = self.first_seen.get(&finding.identity) else {
            // A warning is about a step that was too large, and the branch took smaller ones.
            let is_warning =
                finding.severity == Severity::Warning && finding.outcome == Outcome::Violated;
            return !(is_warning && rule.rule.built_in);
        };
        match &seen.commit {
            Some(commit) => finding.message += &format!(" (since commit {})", &commit[..SHORT_ID]),
            None => finding.message += " (not yet committed)",
        }
        true
    }

    fn note(&mut self, hits: &[Hit], after: usize, commit: Option<&String>) {
        for hit in hits {
            let sighting = Sighting {
                after,
                commit: commit.cloned(),
            };
            self.first_seen
                .entry(hit.finding.identity.clone())
                .or_insert(sighting);
        }
    }

    /// What the base itself has done to the plan since the branch left it.
    fn changes_of_the_base(
        &self,
        comparison: &Comparison<'_>,
        base: &Earlier<'_>,
    ) -> HashSet<Identity> {
        let mut identities = HashSet::new();
        for fork in comparison.versions_at_forks(base.version.location) {
            let (facts, version) = self.read(&fork);
            let mut base_facts = self.read_at(base.version.tree, base.version.location);
            let hits = self.compare(
                &Earlier {
                    facts: Rc::new(facts),
                    version,
                },
                &mut base_facts,
                &base.version,
            );
            identities.extend(hits.into_iter().map(|hit| hit.finding.identity));
        }
        identities
    }

    fn read<'v>(&self, past: &'v PastVersion) -> (Facts, Version<'v>) {
        (
            self.read_at(&past.tree, &past.location),
            Version {
                tree: &past.tree,
                location: &past.location,
            },
        )
    }

    fn read_at(&self, tree: &dyn Tree, location: &Location) -> Facts {
        formats::read_plan(
            &Context {
                tree,
                candidate: None,
                ..self.context
            },
            location,
        )
    }

    fn compare(&self, earlier: &Earlier<'_>, facts: &mut Facts, now: &Version<'_>) -> Vec<Hit> {
        history::attach(facts, Some(now), earlier.facts.clone(), &earlier.version);
        let hits = evaluate(&self.rules, facts, surroundings(now)).hits;
        history::detach(facts);
        hits
    }
}

/// Those whose `needs` hold only in a run that has a base.
fn rules_that_compare(active: &[Active], facts: &mut Facts, now: &Version<'_>) -> Vec<Active> {
    facts.run.compared = false;
    let mut rules = active.to_vec();
    rules.retain(|active| !is_needed(active, facts, surroundings(now)));
    facts.run.compared = true;
    rules.retain(|active| is_needed(active, facts, surroundings(now)));
    rules
}

fn surroundings<'v>(version: &Version<'v>) -> Surroundings<'v> {
    Surroundings {
        tree: version.tree,
        folder: &version.location.folder,
        root: &version.location.root,
    }
}

fn report_gap(facts: &mut Facts, what: String, cause: &str) {
    facts.problems.push(Rc::new(Problem {
        path: what,
        not_fetched: true,
        ..Problem::new("unreadable", cause)
    }));
}

fn lacks_content(facts: &Facts) -> bool {
    facts.problems.iter().any(|problem| problem.not_fetched)
}
