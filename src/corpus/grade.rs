//! `corpus run --checker`: grades another implementation by its exit codes.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use serde::Serialize;
use wait_timeout::ChildExt;

use super::Corpus;
use super::case::Case;
use super::run::Outcome;
use super::stage::{Stage, observe};
use crate::finding::Verdict;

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
    wrong: Vec<Graded>,
}

pub fn grade(
    corpus: &Corpus,
    filter: Option<&str>,
    checker: &str,
    limit: Duration,
    as_json: bool,
) -> Result<Outcome> {
    if !checker.contains("{plan}") && !checker.contains("{root}") {
        bail!("the checker's command must hold {{plan}}, where each plan's path goes");
    }
    let mut card = Scorecard {
        version: 1,
        ..Scorecard::default()
    };
    for (name, result) in corpus.each(filter, |case| {
        case.input
            .is_plain()
            .then(|| grade_case(corpus, &case, checker, limit))
            .transpose()
    })? {
        let Some(graded) = result.with_context(|| format!("the case {name}"))? else {
            card.skipped += 1;
            continue;
        };
        card.total.add(graded.grade);
        card.by_generation
            .entry(graded.generation.to_owned())
            .or_default()
            .add(graded.grade);
        graded.families.iter().for_each(|family| {
            card.by_family
                .entry(family.clone())
                .or_default()
                .add(graded.grade)
        });
        card.wrong
            .extend((graded.grade != Grade::Right).then(|| Graded {
                case: name.to_owned(),
                ..graded
            }));
    }
    if card.total.cases == 0 {
        bail!(
            "every selected case needs options that another checker lacks, so nothing was graded"
        );
    }
    let text = if as_json {
        serde_json::to_string_pretty(&card)? + "\n"
    } else {
        card.table()?
    };
    Ok(Outcome {
        text,
        passed: card.wrong.is_empty(),
    })
}

fn grade_case(corpus: &Corpus, case: &Case, checker: &str, limit: Duration) -> Result<Graded> {
    let stage = Stage::new(&case.input, true)?;
    let quoted = |path: &Path| format!("'{}'", path.to_string_lossy().replace('\'', r"'\''"));
    let parts: Vec<String> = checker
        .split("{plan}")
        .map(|part| part.replace("{root}", &quoted(&stage.root)))
        .collect();
    let exit_code = run_checker(&parts.join(&quoted(&stage.plan)), limit)?;
    let grade = match (exit_code, case.verdict) {
        (Some(code), verdict) if code == i32::from(verdict.exit_code()) => Grade::Right,
        (Some(0), _) => Grade::FalsePass,
        (Some(1 | 2), Verdict::Conformant) => Grade::FalseFailure,
        (Some(1 | 2), _) => Grade::WrongCode,
        _ => Grade::NoAnswer,
    };
    let deciding = case
        .findings
        .iter()
        .filter(|finding| finding.level != "warning");
    let mut families: BTreeSet<String> = deciding
        .filter_map(|finding| Some(finding.rule.split('/').next()?.to_owned()))
        .collect();
    families.extend(families.is_empty().then(|| "(compliant)".to_owned()));
    let generation = observe(&case.input, corpus)?.generation;
    Ok(Graded {
        case: String::new(),
        grade,
        expected: case.verdict.exit_code(),
        exit_code,
        generation,
        families,
    })
}

fn run_checker(line: &str, limit: Duration) -> Result<Option<i32>> {
    let mut command = Command::new("sh");
    command
        .args(["-c", line])
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    let mut child = command.spawn().context("cannot start sh")?;
    let status = child.wait_timeout(limit)?;
    if status.is_none() {
        // The whole group, so that a script's children end with it.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&child),
            rustix::process::Signal::KILL,
        );
        let _ = child.kill();
        child.wait()?;
    }
    Ok(status.and_then(|status| status.code()))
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
    fn table(&self) -> Result<String> {
        let mut text = String::new();
        for Graded {
            case,
            grade,
            expected,
            exit_code,
            ..
        } in &self.wrong
        {
            let found =
                exit_code.map_or_else(|| "it was stopped".to_owned(), |code| format!("got {code}"));
            let grade = serde_json::to_value(grade)?
                .as_str()
                .unwrap_or_default()
                .replace('_', " ");
            writeln!(text, "{grade}: {case} (expected exit {expected}, {found})")?;
        }
        for (heading, tallies) in [
            ("FAMILY", &self.by_family),
            ("GENERATION", &self.by_generation),
        ] {
            writeln!(
                text,
                "\n{heading:14}CASES  FALSE PASSES  FALSE FAILURES  WRONG CODE  NO ANSWER"
            )?;
            for (
                name,
                Tally {
                    cases,
                    false_passes,
                    false_failures,
                    wrong_codes,
                    no_answers,
                },
            ) in tallies
            {
                writeln!(
                    text,
                    "{name:14}{cases:5}{false_passes:14}{false_failures:16}{wrong_codes:12}{no_answers:11}"
                )?;
            }
        }
        let Tally {
            cases,
            false_passes,
            false_failures,
            ..
        } = self.total;
        let (right, skipped) = (cases - self.wrong.len(), self.skipped);
        writeln!(
            text,
            "\n{right} of {cases} right: {false_passes} false passes, {false_failures} false failures; {skipped} skipped for needing options"
        )?;
        Ok(text)
    }
}
