//! A bad and a good example of a rule, from a case that trips it and that case's nearest passing twin.
//!
//! They are chosen by what the cases expect, so nothing is run and nothing is written.

mod excerpt;

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use self::excerpt::Difference;
pub use self::excerpt::Excerpt;
use super::Listing;
use super::case::{Case, CaseFile};
use super::expectation::Expectation;
use super::files::Files;
use super::store::{Store, shipped_names};
use crate::engine::rules::Rule;

/// How many of the files in which two cases differ are shown.
const FILES_SHOWN: usize = 2;

pub struct Example {
    case: String,
    /// What the case shows, in its own words.
    purpose: String,
    options: Vec<String>,
    pub bad: Vec<Excerpt>,
    /// Empty if the case has no passing twin.
    pub good: Vec<Excerpt>,
    /// The good lines are those of the commit that the case is compared with.
    good_is_base: bool,
}

impl Example {
    pub fn caption(&self) -> String {
        let mut origin = self.case.clone();
        if !self.options.is_empty() {
            origin += &format!(", with `{}`", self.options.join(" "));
        }
        format!("{} ({origin})", self.purpose)
    }

    pub fn good_title(&self) -> &'static str {
        if self.good_is_base {
            "Good, as it is at the base"
        } else {
            "Good"
        }
    }
}

/// The cases that examples are drawn from.
pub struct Examples<'a> {
    store: Store<'a>,
    cases: BTreeMap<String, CaseFile>,
}

/// What makes one example worse than another, the gravest first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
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

impl<'a> Examples<'a> {
    pub fn shipped() -> Self {
        Self::of(Store::Shipped, shipped_names())
    }

    pub fn in_folder(folder: &'a Path) -> Result<Self> {
        let names = Listing::of(folder)?.names;
        let store = Store::Folder {
            folder,
            directory: folder,
        };
        Ok(Self::of(store, names.iter().map(String::as_str).collect()))
    }

    /// A case that does not load gives no example. `corpus run` says what is wrong with it.
    fn of(store: Store<'a>, names: Vec<&str>) -> Self {
        let mut cases = BTreeMap::new();
        for name in names {
            if let Ok(stored) = store.case_file(name)
                && let Ok(file) = stored.parse()
            {
                cases.insert(name.to_owned(), file);
            }
        }
        Self { store, cases }
    }

    pub fn of_rule(&self, rule: &Rule) -> Option<Example> {
        let mut candidates = Vec::new();
        for (name, file) in &self.cases {
            if finding_of(rule, &file.findings).is_some() {
                candidates.extend(self.candidates(rule, name, file));
            }
        }
        let best = candidates
            .into_iter()
            .min_by(|(one, _), (other, _)| one.cmp(other));
        best.map(|(_, example)| example)
    }

    /// An example for each twin of a case that trips the rule, and one of the case alone.
    fn candidates(&self, rule: &Rule, name: &str, file: &CaseFile) -> Vec<(ExampleCost, Example)> {
        let (Some(case), Some(finding)) = (self.load(name), finding_of(rule, &file.findings))
        else {
            return Vec::new();
        };
        let tripping = Tripping {
            name,
            case: &case,
            place: file_and_line(finding),
            is_mild: rule.levels().first() != Some(&finding.level.as_str()),
            depth: self.depth(file),
        };
        let mut candidates = vec![tripping.beside(None, 0)];
        if let Some(before) = &case.input.before {
            candidates.push(tripping.beside(Some(before), 0));
        } else {
            for twin in self.twins(rule, name, file) {
                candidates.push(tripping.beside(Some(&twin.input.files), twin.findings.len()));
            }
        }
        candidates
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
    name: &'a str,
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
        Example {
            case: self.name.to_owned(),
            purpose: self.case.purpose.clone(),
            options: input.options.clone(),
            bad,
            good,
            good_is_base: input.before.is_some(),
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
