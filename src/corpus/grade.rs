//! `corpus run --checker`: grades another implementation by its exit codes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::case::Case;
use super::checker::Checker;
use super::stage::{Stage, observe};
use super::{Answer, Corpus, requirements};
use crate::finding::Verdict;

const WRONG_SHOWN: usize = 10;

pub struct Grading {
    pub checker: Checker,
    /// Only the plans of these generations are graded. With none, all are.
    pub generations: Vec<String>,
    pub as_json: bool,
    pub by_requirement: bool,
    /// Every wrong answer is listed.
    pub is_verbose: bool,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Grade {
    Right,
    FalsePass,
    FalseFailure,
    /// It withheld the pass, but with the other of the two exit codes.
    WrongCode,
    /// It ran out of time, was killed, or gave some other exit code.
    NoAnswer,
}

#[derive(Serialize)]
struct Graded {
    case: String,
    grade: Grade,
    expected: u8,
    exit_code: Option<i32>,
    generation: &'static str,
    families: BTreeSet<String>,
    requirements: BTreeSet<String>,
    /// The last line of the checker's standard error.
    stderr: Option<String>,
}

/// What became of one case.
enum Attempt {
    Graded(Graded),
    NeedsOptions,
    OtherGeneration(&'static str),
}

#[derive(Default, Serialize)]
struct Tally {
    cases: usize,
    false_passes: usize,
    false_failures: usize,
    wrong_codes: usize,
    no_answers: usize,
}

#[derive(Default, Serialize)]
struct Scorecard {
    version: u32,
    total: Tally,
    skipped: usize,
    by_family: BTreeMap<String, Tally>,
    by_generation: BTreeMap<String, Tally>,
    by_requirement: BTreeMap<String, Tally>,
    wrong: Vec<Graded>,
}

pub fn grade(corpus: &Corpus, filter: Option<&str>, grading: &Grading) -> Result<Answer> {
    let mut card = Scorecard {
        version: 1,
        ..Scorecard::default()
    };
    let mut other_generations = BTreeSet::new();
    for (name, attempt) in corpus.each(filter, |case| attempt(corpus, &case, grading))? {
        match attempt.with_context(|| format!("the case {name}"))? {
            Attempt::Graded(graded) => card.add(graded),
            Attempt::NeedsOptions => card.skipped += 1,
            Attempt::OtherGeneration(generation) => {
                other_generations.insert(generation);
            }
        }
    }
    if card.total.cases == 0 && other_generations.is_empty() {
        bail!(
            "every selected case needs options that another checker lacks, so nothing was graded"
        );
    }
    if card.total.cases == 0 {
        bail!(
            "no selected case is of the generation {}; there are cases of {}",
            grading.generations.join(" or "),
            Vec::from_iter(other_generations).join(", ")
        );
    }
    let text = if grading.as_json {
        serde_json::to_string_pretty(&card)? + "\n"
    } else {
        card.table(grading)?
    };
    Ok(Answer {
        text,
        passed: card.wrong.is_empty(),
    })
}

fn attempt(corpus: &Corpus, case: &Case, grading: &Grading) -> Result<Attempt> {
    let generation = observe(&case.input, corpus)?.generation;
    let is_wanted = grading.generations.iter().any(|name| name == generation);
    if !grading.generations.is_empty() && !is_wanted {
        return Ok(Attempt::OtherGeneration(generation));
    }
    if !case.input.can_grade() {
        return Ok(Attempt::NeedsOptions);
    }
    let stage = Stage::new(&case.input, true)?;
    let answer = grading.checker.run(&stage)?;
    Ok(Attempt::Graded(Graded {
        case: case.name.clone(),
        grade: Grade::of(answer.exit_code, case.verdict),
        expected: case.verdict.exit_code(),
        exit_code: answer.exit_code,
        generation,
        families: deciding_families(case),
        requirements: requirements::broken_by(corpus, case),
        stderr: answer.error,
    }))
}

fn deciding_families(case: &Case) -> BTreeSet<String> {
    let mut families = BTreeSet::new();
    for finding in &case.findings {
        if !finding.is_warning() {
            let family = finding.rule.split('/').next().unwrap_or_default();
            families.insert(family.to_owned());
        }
    }
    if families.is_empty() {
        families.insert("(compliant)".to_owned());
    }
    families
}

impl Grade {
    fn of(exit_code: Option<i32>, expected: Verdict) -> Self {
        match exit_code {
            Some(code) if code == i32::from(expected.exit_code()) => Self::Right,
            Some(0) => Self::FalsePass,
            Some(1 | 2) if expected == Verdict::Conformant => Self::FalseFailure,
            Some(1 | 2) => Self::WrongCode,
            _ => Self::NoAnswer,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Right => "right",
            Self::FalsePass => "false pass",
            Self::FalseFailure => "false failure",
            Self::WrongCode => "wrong code",
            Self::NoAnswer => "no answer",
        }
    }
}

impl Tally {
    fn add(&mut self, grade: Grade) {
        self.cases += 1;
        match grade {
            Grade::Right => {}
            Grade::FalsePass => self.false_passes += 1,
            Grade::FalseFailure => self.false_failures += 1,
            Grade::WrongCode => self.wrong_codes += 1,
            Grade::NoAnswer => self.no_answers += 1,
        }
    }
}

impl Scorecard {
    fn add(&mut self, graded: Graded) {
        let grade = graded.grade;
        self.total.add(grade);
        let generation = graded.generation.to_owned();
        self.by_generation.entry(generation).or_default().add(grade);
        for family in &graded.families {
            self.by_family.entry(family.clone()).or_default().add(grade);
        }
        for id in &graded.requirements {
            self.by_requirement
                .entry(id.clone())
                .or_default()
                .add(grade);
        }
        if grade != Grade::Right {
            self.wrong.push(graded);
        }
    }

    fn table(&self, grading: &Grading) -> Result<String> {
        let mut text = String::new();
        match grading.by_requirement {
            true => write_tallies(&mut text, "REQUIREMENT", &self.by_requirement)?,
            false => write_tallies(&mut text, "FAMILY", &self.by_family)?,
        }
        write_tallies(&mut text, "GENERATION", &self.by_generation)?;
        self.write_wrong(&mut text, grading)?;
        writeln!(
            text,
            "{} of {} right: {} false passes, {} false failures; {} skipped for needing options",
            self.total.cases - self.wrong.len(),
            self.total.cases,
            self.total.false_passes,
            self.total.false_failures,
            self.skipped
        )?;
        // A checker that cannot start fails every case, and the reason would scroll out of sight.
        if self.total.no_answers == self.total.cases
            && let Some(error) = self.wrong.iter().find_map(|graded| graded.stderr.as_ref())
        {
            writeln!(text, "The checker answered no case. It said: {error}")?;
        }
        Ok(text)
    }

    fn write_wrong(&self, text: &mut String, grading: &Grading) -> Result<()> {
        let mut errors_shown = BTreeSet::new();
        // Spread over the list, so that they are not all of one kind.
        let step = if grading.is_verbose {
            1
        } else {
            self.wrong.len().div_ceil(WRONG_SHOWN)
        };
        for graded in self.wrong.iter().step_by(step.max(1)) {
            let found = match graded.exit_code {
                Some(code) => format!("got {code}"),
                None => "it was stopped".to_owned(),
            };
            writeln!(
                text,
                "{}: {} (expected exit {}, {found})",
                graded.grade.name(),
                graded.case,
                graded.expected
            )?;
            if let Some(error) = &graded.stderr
                && errors_shown.insert(error)
            {
                writeln!(text, "  {error}")?;
            }
        }
        if step > 1 {
            writeln!(
                text,
                "These are a sample of {} wrong answers, which --verbose lists.",
                self.wrong.len()
            )?;
        }
        if !self.wrong.is_empty() {
            writeln!(text, "`plancheck corpus show CASE` explains a case.\n")?;
        }
        Ok(())
    }
}

fn write_tallies(text: &mut String, title: &str, tallies: &BTreeMap<String, Tally>) -> Result<()> {
    let width = tallies.keys().map(String::len).fold(12, usize::max) + 2;
    writeln!(
        text,
        "{title:width$}CASES  FALSE PASSES  FALSE FAILURES  WRONG CODE  NO ANSWER"
    )?;
    for (name, tally) in tallies {
        writeln!(
            text,
            "{name:width$}{:5}{:14}{:16}{:12}{:11}",
            tally.cases,
            tally.false_passes,
            tally.false_failures,
            tally.wrong_codes,
            tally.no_answers
        )?;
    }
    Ok(writeln!(text)?)
}
