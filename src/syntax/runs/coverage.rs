//! Whether the steps that ran do all that a wanted step would.

use super::conventions::CONVENTIONS;
use super::facts::Step;
use super::resemblance::resembles;

/// From the worst to the best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Coverage {
    None,
    Narrower,
    /// As far as can be told. That spares an agent a finding, and proves nothing.
    LikelyWider,
    LikelySame,
    Wider,
    /// It names its tests in other words.
    Equivalent,
    Same,
}

impl Coverage {
    pub const NAMES: &[&str] = &["none", "narrower", "wider", "same"];

    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Narrower => "narrower",
            Self::LikelyWider | Self::Wider => "wider",
            Self::LikelySame | Self::Equivalent | Self::Same => "same",
        }
    }

    /// How much of a step these steps do together. It is the one comparison of commands: for a Validation, a retry
    /// and a transcript. `is_comparable` says that two steps start one program where it would do the same.
    pub fn of(wanted: &Step, ran: &[&Step], is_comparable: fn(&Step, &Step) -> bool) -> Self {
        let comparable = || ran.iter().filter(|step| is_comparable(wanted, step));
        let surely_includes = |step: &&Step| {
            wanted.runner.is_some()
                && !step.selects_more_narrowly(wanted)
                && likely(wanted, &[step], is_comparable) > Self::Narrower
        };
        if comparable().any(|step| wanted.is_same_run(step)) {
            return Self::Same;
        }
        match likely(wanted, ran, is_comparable) {
            Self::LikelyWider if comparable().any(surely_includes) => Self::Wider,
            Self::LikelySame if comparable().any(surely_includes) => Self::Equivalent,
            coverage => coverage,
        }
    }
}

impl Step {
    /// How much of it another step does, in whatever folders they ran.
    pub fn coverage_by(&self, ran: &Self) -> Coverage {
        Coverage::of(self, &[ran], Self::is_same_program)
    }
}

/// Several steps may share the work. Each script, and each path, needs only one that runs it.
fn likely(wanted: &Step, ran: &[&Step], is_same: fn(&Step, &Step) -> bool) -> Coverage {
    let does_its_job = |step: &&&Step| step.idle_flag.is_none() || wanted.idle_flag.is_some();
    let ran: Vec<&Step> = ran.iter().filter(does_its_job).copied().collect();
    // `mvn test` does all that `mvn clean test` checks.
    let mut tasks = each_or_none(&wanted.tasks);
    let is_chore = |task: &Option<&str>| task.is_some_and(|task| CONVENTIONS.other_words.has(task));
    if !tasks.iter().all(is_chore) {
        tasks.retain(|task| !is_chore(task));
    }
    let mut parts = Vec::new();
    for task in tasks {
        for target in each_or_none(&wanted.targets) {
            let by = |step: &&Step| match is_same(wanted, step) {
                true => compare(wanted, task, target, step),
                false => of_another_tool(step),
            };
            parts.push(ran.iter().map(by).max().unwrap_or(Coverage::None));
        }
    }
    let worst = parts.iter().copied().min().unwrap_or(Coverage::None);
    let ran_a_part = parts.iter().any(|part| *part != Coverage::None);
    if ran_a_part {
        worst.max(Coverage::Narrower)
    } else {
        worst
    }
}

fn each_or_none(words: &[String]) -> Vec<Option<&str>> {
    if words.is_empty() {
        return vec![None];
    }
    words.iter().map(|word| Some(word.as_str())).collect()
}

/// `make ci` may well start any tool.
fn of_another_tool(ran: &Step) -> Coverage {
    let is_umbrella = ran.tasks.iter().any(|task| CONVENTIONS.umbrellas.has(task));
    if is_umbrella {
        Coverage::LikelyWider
    } else {
        Coverage::None
    }
}

fn compare(wanted: &Step, task: Option<&str>, target: Option<&str>, ran: &Step) -> Coverage {
    if wanted.runner.is_none() {
        return if resembles(&wanted.text, &ran.text) {
            Coverage::LikelySame
        } else {
            Coverage::None
        };
    }
    let by_task = match task {
        Some(task) => ran
            .tasks
            .iter()
            .map(|other| compare_tasks(task, other))
            .max()
            .unwrap_or(Coverage::None),
        None => Coverage::LikelySame,
    };
    by_task.min(compare_selections(wanted, target, ran))
}

/// `test` is wider than `test:unit`.
fn compare_tasks(wanted: &str, ran: &str) -> Coverage {
    let is_part_of = |part: &str, whole: &str| {
        let is_variant = part
            .strip_prefix(whole)
            .is_some_and(|rest| rest.starts_with([':', '-', '_']));
        is_variant || part.ends_with(&format!(":{whole}"))
    };
    let last_word = ran.rsplit([':', '-', '_']).next().unwrap_or_default();
    let runs_all = CONVENTIONS.umbrellas.has(last_word) || last_word == "coverage";
    if wanted == ran {
        Coverage::LikelySame
    } else if is_part_of(wanted, ran) || CONVENTIONS.umbrellas.has(ran) {
        Coverage::LikelyWider
    } else if is_part_of(ran, wanted) {
        if runs_all {
            Coverage::LikelyWider
        } else {
            Coverage::Narrower
        }
    } else {
        Coverage::None
    }
}

fn compare_selections(wanted: &Step, target: Option<&str>, ran: &Step) -> Coverage {
    let by_path = each_or_none(&ran.targets)
        .into_iter()
        .map(|other| compare_paths(target.unwrap_or_default(), other.unwrap_or_default()))
        .max()
        .unwrap_or(Coverage::None);
    let has_more = |one: &[String], other: &[String]| {
        one.iter()
            .any(|flag| !other.iter().any(|other| is_same_flag(flag, other)))
    };
    let filters_more = has_more(&ran.filters, &wanted.filters);
    let filters_less = has_more(&wanted.filters, &ran.filters);
    let by_flags = if filters_more || has_more(&wanted.additions, &ran.additions) {
        Coverage::Narrower
    } else if filters_less || has_more(&ran.additions, &wanted.additions) {
        Coverage::LikelyWider
    } else {
        Coverage::LikelySame
    };
    // A path, a folder and a filter may select the same tests.
    match (by_path, by_flags) {
        (Coverage::Narrower, Coverage::LikelyWider) => Coverage::LikelySame,
        (_, Coverage::Narrower)
            if filters_more && ran.folder.is_empty() && !wanted.folder.is_empty() =>
        {
            Coverage::LikelySame
        }
        (Coverage::LikelyWider, Coverage::Narrower) if filters_more => Coverage::LikelySame,
        _ => by_path.min(by_flags),
    }
}

/// `-F api` and `--filter api` are, by their value.
fn is_same_flag(one: &str, other: &str) -> bool {
    match (one.split_once(' '), other.split_once(' ')) {
        (Some((_, one)), Some((_, other))) => one == other,
        _ => one == other,
    }
}

fn compare_paths(wanted: &str, ran: &str) -> Coverage {
    let is_open = |path: &str| path.contains(['$', '{', '<', '…']);
    if is_open(wanted) || is_open(ran) {
        return Coverage::LikelySame;
    }
    let wanted = fixed_part(wanted);
    let ran = fixed_part(ran);
    let is_whole = |path: &str| CONVENTIONS.whole_project.has(path) || path.ends_with(".sln");
    // One of the two may be given from another folder.
    if wanted == ran || (is_whole(wanted) && is_whole(ran)) {
        Coverage::LikelySame
    } else if is_whole(ran) || wanted.contains(ran) {
        Coverage::LikelyWider
    } else if is_whole(wanted) || ran.starts_with(wanted) {
        Coverage::Narrower
    } else if ran.contains(wanted) {
        Coverage::LikelySame
    } else {
        Coverage::None
    }
}

/// A path up to its first wildcard.
fn fixed_part(path: &str) -> &str {
    let before_wildcard = path.split('*').next().unwrap_or_default();
    before_wildcard
        .trim_start_matches("./")
        .trim_end_matches("/...")
        .trim_end_matches('/')
}
