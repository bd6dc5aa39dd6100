//! A bad and a good example of a rule, from a case that trips it and that case's nearest passing twin.
//!
//! They are chosen by what the cases expect, so nothing is run and nothing is written.

mod excerpt;

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::Result;

use self::excerpt::{Difference, Excerpt};
use super::Listing;
use super::case::{Case, CaseFile};
use super::expectation::Expectation;
use super::files::Files;
use super::store::{Store, shipped_names};
use crate::engine::rules::Rule;

/// How many of the files in which two cases differ are shown.
const FILES_SHOWN: usize = 2;

pub struct Example {
    /// What the case shows, in its own words, and which case it is.
    pub caption: String,
    /// Excerpts, drawn as lines.
    pub bad: Vec<String>,
    pub good_title: &'static str,
    /// Empty if the case has no passing twin.
    pub good: Vec<String>,
}

/// The cases that examples are drawn from.
struct Examples<'a> {
    store: Store<'a>,
    cases: BTreeMap<String, CaseFile>,
}

/// What makes one example worse than another, the gravest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct ExampleCost {
    has_no_twin: bool,
    /// It trips the rule at less than the rule's highest level.
    is_mild: bool,
    /// The excerpts leave part of the difference out.
    is_partial: bool,
    needs_base: bool,
    /// The twins do not differ in the file that the finding names.
    is_elsewhere: bool,
    /// How many findings the twins have together.
    findings: usize,
    /// How many cases lie between it and a whole plan. Each adds a circumstance that is not shown.
    depth: usize,
    changed_lines: usize,
}

/// By rule id. A built-in rule's example is from the shipped corpus, and a team's from the team's.
pub fn of_rules(rules: &[&Rule], team_corpus: &Path) -> Result<HashMap<String, Example>> {
    let (built_in, added): (Vec<&Rule>, Vec<&Rule>) = rules.iter().partition(|rule| rule.built_in);
    let mut examples = HashMap::new();
    if !built_in.is_empty() {
        let cases = Examples::of(Store::Shipped, shipped_names().map(str::to_owned).collect());
        examples.extend(built_in.iter().filter_map(|rule| cases.best(rule)));
    }
    if !added.is_empty() {
        let store = Store::Folder {
            folder: team_corpus,
            directory: team_corpus,
        };
        let cases = Examples::of(store, Listing::of(team_corpus)?.names);
        examples.extend(added.iter().filter_map(|rule| cases.best(rule)));
    }
    Ok(examples)
}

impl<'a> Examples<'a> {
    /// A case that does not load gives no example. `corpus run` says what is wrong with it.
    fn of(store: Store<'a>, names: Vec<String>) -> Self {
        let mut cases = BTreeMap::new();
        for name in names {
            if let Ok(stored) = store.case_file(&name)
                && let Ok(file) = stored.parse()
            {
                cases.insert(name, file);
            }
        }
        Self { store, cases }
    }

    /// Gives the rule's id with its example. Each case that trips the rule is tried alone, and beside each twin.
    fn best(&self, rule: &Rule) -> Option<(String, Example)> {
        let mut candidates = Vec::new();
        let named = rule.file().example.as_ref();
        for (name, file) in &self.cases {
            if named.is_some_and(|named| named.bad != *name) {
                continue;
            }
            let Some(finding) = finding_of(rule, &file.findings) else {
                continue;
            };
            let Some(case) = self.load(name) else {
                continue;
            };
            let tripping = Tripping {
                case: &case,
                place: file_and_line(finding),
                is_mild: rule.levels().first() != Some(&finding.level.as_str()),
                depth: self.depth(file),
            };
            candidates.push(tripping.beside(None, 0));
            if let Some(good) = named.and_then(|named| self.load(&named.good)) {
                candidates.push(tripping.beside(Some(&good.input.files), 0));
            } else if let Some(before) = &case.input.before {
                candidates.push(tripping.beside(Some(before), 0));
            } else {
                for twin in self.twins(rule, name, file) {
                    candidates.push(tripping.beside(Some(&twin.input.files), twin.findings.len()));
                }
            }
        }
        let (_, example) = candidates.into_iter().min_by_key(|(cost, _)| *cost)?;
        Some((rule.id.clone(), example))
    }

    /// The near relatives of a case that are checked in the same way and do not trip the rule.
    fn twins(&self, rule: &Rule, name: &str, file: &CaseFile) -> Vec<Case> {
        let mut names = Vec::new();
        for (other_name, other) in &self.cases {
            let is_child = other.extends.as_deref() == Some(name);
            // With no options the parent serves, and a plan has hundreds of children.
            let is_sibling = !file.options.is_empty() && other.extends == file.extends;
            if (is_child || is_sibling) && other.options == file.options {
                names.push(other_name);
            }
        }
        names.extend(&file.extends);

        let mut twins: Vec<Case> = names.iter().filter_map(|name| self.load(name)).collect();
        // Any error could be what keeps the rule quiet.
        twins.retain(|twin| {
            twin.input.options == file.options
                && finding_of(rule, &twin.findings).is_none()
                && twin.findings.iter().all(Expectation::is_warning)
        });
        twins
    }

    fn load(&self, name: &str) -> Option<Case> {
        Case::load(self.store.holding(name)?, name).ok()
    }

    fn depth(&self, file: &CaseFile) -> usize {
        let ancestors =
            std::iter::successors(Some(file), |file| self.cases.get(file.extends.as_ref()?));
        // Cases that go round in a circle would never end.
        ancestors.take(self.cases.len()).count()
    }
}

/// A case that trips the rule.
struct Tripping<'a> {
    case: &'a Case,
    /// The file and line of the finding.
    place: Option<(&'a str, usize)>,
    is_mild: bool,
    depth: usize,
}

impl Tripping<'_> {
    fn beside(&self, twin: Option<&Files>, twin_findings: usize) -> (ExampleCost, Example) {
        let file = self.place.map(|(file, _)| file);
        let differences = match twin {
            Some(twin) => excerpt::differences(&self.case.input.files, twin, file),
            None => Vec::new(),
        };
        let first_file = differences.first().map(|first| first.bad.file.as_str());
        let is_cut = differences.iter().any(|difference| difference.is_partial);
        let drawbacks = ExampleCost {
            has_no_twin: differences.is_empty(),
            is_mild: self.is_mild,
            is_partial: is_cut || differences.len() > FILES_SHOWN,
            needs_base: self.case.input.before.is_some(),
            is_elsewhere: first_file != file,
            findings: self.case.findings.len() + twin_findings,
            depth: self.depth,
            changed_lines: differences.iter().map(|difference| difference.lines).sum(),
        };
        (drawbacks, self.example(differences))
    }

    fn example(&self, differences: Vec<Difference>) -> Example {
        let input = &self.case.input;
        let mut bad = Vec::new();
        let mut good = Vec::new();
        for difference in differences.into_iter().take(FILES_SHOWN) {
            bad.push(difference.bad);
            good.push(difference.good);
        }
        // The other half of a disagreement is the same in both twins.
        if let Some((file, line)) = self.place
            && bad.iter().all(|excerpt| excerpt.file != file)
            && input.files.text(file).is_some()
        {
            bad.push(Excerpt::around(&input.files, file, line));
        }
        let mut origin = self.case.name.clone();
        if !input.options.is_empty() {
            origin += &format!(", with `{}`", input.options.join(" "));
        }
        Example {
            caption: format!("{} ({origin})", self.case.purpose),
            bad: bad.iter().flat_map(Excerpt::drawn).collect(),
            good_title: match input.before {
                Some(_) => "Good, as it is at the base",
                None => "Good",
            },
            good: good.iter().flat_map(Excerpt::drawn).collect(),
        }
    }
}

fn finding_of<'a>(rule: &Rule, findings: &'a [Expectation]) -> Option<&'a Expectation> {
    findings.iter().find(|finding| finding.rule == rule.id)
}

fn file_and_line(finding: &Expectation) -> Option<(&str, usize)> {
    let place = finding.place.as_deref()?;
    if let Some((file, line)) = place.rsplit_once(':')
        && let Ok(line) = line.parse()
    {
        return Some((file, line));
    }
    Some((place, 1))
}
