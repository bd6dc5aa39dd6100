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
use crate::limits;
use crate::source::Tree;
use crate::source::git::{SHALLOW, Unfetched};

const SHORT_ID: usize = 7;
/// Versions whose files come to this much are kept as they were read. Their facts take many times more.
const BYTES_KEPT: usize = 8 << 20;

/// A version of the plan, read.
pub struct Earlier<'a> {
    pub facts: Rc<Facts>,
    pub version: Version<'a>,
}

impl<'a> Earlier<'a> {
    pub fn new(facts: Facts, version: Version<'a>) -> Self {
        let facts = Rc::new(facts);
        Self { facts, version }
    }
}

pub struct Walk<'a> {
    context: Context<'a>,
    /// The rules that compare two versions.
    rules: Vec<Active>,
    /// Where each finding first showed between one version and the next.
    first_seen: HashMap<Identity, Sighting>,
    hits: Vec<Hit>,
}

struct Steps<'v> {
    /// Each with its facts, if there was room to keep them.
    sound: Vec<(Version<'v>, Option<Rc<Facts>>)>,
    /// The last of those, read.
    last: Option<Earlier<'v>>,
    /// The first commit whose files the clone lacks.
    unfetched: Option<&'v str>,
}

struct Sighting {
    /// How many sound versions came before it.
    after: usize,
    /// `None` for the working tree.
    commit: Option<String>,
}

impl<'a> Walk<'a> {
    /// `None` if no rule compares versions, or the branch has none of the plan.
    pub fn run(
        context: Context<'a>,
        active: &[Active],
        comparison: &Comparison<'_>,
        base: Option<&Earlier<'_>>,
        facts: &mut Facts,
        now: &Version<'_>,
    ) -> Option<Self> {
        let rules = rules_that_compare(active, facts, now);
        if rules.is_empty() {
            return None;
        }
        if comparison.is_cut {
            report_gap(facts, "its history on the branch".to_owned(), SHALLOW);
        }
        let before = base.map(|base| base.version.location);
        let names = Vec::from_iter([now.location].into_iter().chain(before).cloned());
        let with_asides = rules.iter().any(|active| !active.rule.built_in);
        let count = comparison.count_versions(&names, with_asides);
        let bytes = count.saturating_mul(facts.record_bytes) as u64;
        if bytes > limits::HISTORY_BYTES {
            facts.problems.push(Rc::new(Problem {
                path: format!("its history of {count} commits on the branch"),
                role: "history",
                ..Problem::new("unreadable", limits::too_large(limits::HISTORY_BYTES))
            }));
            return None;
        }
        let past = comparison.versions(names, with_asides);
        if past.is_empty() {
            return None;
        }
        let mut walk = Self {
            context,
            rules,
            first_seen: HashMap::new(),
            hits: Vec::new(),
        };
        let Steps {
            sound,
            last,
            unfetched,
        } = walk.step_through(&past, base);
        if let Some(last) = last.as_ref().or(base) {
            let hits = walk.compare(last, facts, now);
            walk.note(&hits, sound.len(), None);
        }

        let mut known = match base {
            Some(base) => walk.changes_of_the_base(comparison, base),
            None => HashSet::new(),
        };
        for (position, (version, kept)) in sound.into_iter().enumerate() {
            let earlier = Earlier {
                facts: kept.unwrap_or_else(|| walk.read(version).into()),
                version,
            };
            for hit in walk.compare(&earlier, facts, now) {
                // A version in which a fault already stood would call its repair the fault.
                let seen = walk.first_seen.get(identity(&hit));
                if seen.is_none_or(|seen| position < seen.after)
                    && known.insert(identity(&hit).clone())
                {
                    walk.hits.push(hit);
                }
            }
        }
        if let Some(commit) = unfetched
            && !base.is_some_and(|base| lacks_content(&base.facts))
        {
            let what = format!("its version in commit {commit}");
            report_gap(facts, what, &Unfetched.to_string());
        }
        Some(walk)
    }

    /// Compares each version with the last sound one. A version that brings an error is not sound, since its repair
    /// would read as a second fault.
    fn step_through<'v>(
        &mut self,
        past: &'v [PastVersion],
        base: Option<&Earlier<'v>>,
    ) -> Steps<'v> {
        let mut sound = Vec::new();
        let mut last = None;
        let mut unfetched = None;
        let mut bytes_read = 0;
        for past_version in past {
            let version = past_version.version();
            let mut facts = self.read(version);
            if lacks_content(&facts) {
                unfetched.get_or_insert(&past_version.commit[..SHORT_ID]);
            }
            let hits = match last.as_ref().or(base) {
                Some(last) => self.compare(last, &mut facts, &version),
                None => Vec::new(),
            };
            self.note(&hits, sound.len(), Some(&past_version.commit));
            let is_error = |hit: &Hit| hit.finding.verdict() == Verdict::NotConformant;
            if !hits.iter().any(is_error) {
                bytes_read += facts.bytes_read;
                let earlier = last.insert(Earlier::new(facts, version));
                let kept = (bytes_read <= BYTES_KEPT).then(|| earlier.facts.clone());
                sound.push((version, kept));
            }
        }
        Steps {
            sound,
            last,
            unfetched,
        }
    }

    /// Adds what the walk found to the judgement against the merge base, and says where each change came.
    pub fn finish(mut self, judgement: &mut Judgement) {
        let known: HashSet<&Identity> = judgement.hits.iter().map(identity).collect();
        self.hits.retain(|hit| !known.contains(identity(hit)));
        for hit in std::mem::take(&mut self.hits) {
            // Between two commits it may be plain what is only a doubt against the merge base.
            judgement
                .hits
                .retain(|other| !settles(&hit.finding, &other.finding));
            judgement.add_hit(hit);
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
                .entry(identity(hit).clone())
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
            let at_fork = Earlier::new(self.read(fork.version()), fork.version());
            let hits = self.compare(&at_fork, &mut self.read(base.version), &base.version);
            identities.extend(hits.into_iter().map(|hit| hit.finding.identity));
        }
        identities
    }

    fn read(&self, version: Version<'_>) -> Facts {
        let context = self.context.in_tree(version.tree);
        formats::read_plan(&context, version.location)
    }

    fn compare(&self, earlier: &Earlier<'_>, facts: &mut Facts, now: &Version<'_>) -> Vec<Hit> {
        history::attach(
            facts,
            Some(now),
            earlier.facts.clone(),
            &earlier.version,
            false,
        );
        let hits = evaluate(&self.rules, facts, surroundings(now.tree, now.location)).hits;
        history::detach(facts);
        hits
    }
}

/// Those whose `needs` hold only in a run that has a base.
fn rules_that_compare(active: &[Active], facts: &mut Facts, now: &Version<'_>) -> Vec<Active> {
    let here = surroundings(now.tree, now.location);
    facts.run.compared = false;
    let mut rules = active.to_vec();
    rules.retain(|active| !is_needed(active, facts, here));
    facts.run.compared = true;
    rules.retain(|active| is_needed(active, facts, here));
    rules
}

pub fn surroundings<'a>(tree: &'a dyn Tree, plan: &'a Location) -> Surroundings<'a> {
    Surroundings {
        tree,
        folder: &plan.folder,
        root: &plan.root,
    }
}

fn report_gap(facts: &mut Facts, what: String, cause: &str) {
    facts.problems.push(Rc::new(Problem {
        path: what,
        not_fetched: true,
        ..Problem::new("unreadable", cause)
    }));
}

fn identity(hit: &Hit) -> &Identity {
    &hit.finding.identity
}

fn lacks_content(facts: &Facts) -> bool {
    facts.problems.iter().any(|problem| problem.not_fetched)
}

fn settles(error: &Finding, doubt: &Finding) -> bool {
    error.verdict() == Verdict::NotConformant
        && doubt.verdict() == Verdict::Unverified
        && (&error.rule.id, &error.task) == (&doubt.rule.id, &doubt.task)
        && (&error.place.path, error.place.line()) == (&doubt.place.path, doubt.place.line())
}
