//! Whether the steps that ran do all that a wanted step would.

use std::collections::BTreeSet;

use super::conventions::CONVENTIONS;
use super::facts::{Step, TESTS};
use super::resemblance::resembles;
use super::steps::role_of_names;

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

    /// The other may do all of it through a script, or be what its script does, as `pytest` may be for `make test`.
    pub fn may_be_done_by(&self, ran: &Self) -> bool {
        let compiles_it = CONVENTIONS
            .compilers
            .longest_start(&self.first_words())
            .is_some();
        if compiles_it && self.program == ran.program && ran.role == TESTS {
            return ran.is_check();
        }
        let is_related = if self.is_same_program(ran) {
            self.is_umbrella() && !self.names_its_tests()
        } else {
            self.may_start(ran) || ran.may_start(self)
        };
        let is_whole = |path: &String| is_whole(fixed_part(path));
        let selects = ran
            .filters
            .iter()
            .any(|filter| !self.filters.contains(filter))
            || (self.targets.is_empty() && !ran.targets.iter().all(is_whole));
        let is_alike = self.role == ran.role || self.is_umbrella();
        is_related && is_alike && ran.is_check() && (!selects || ran.role != TESTS)
    }

    /// As far as can be told, the other runs it again, with no filter of its own.
    pub fn is_likely_repeated_by(&self, ran: &Self) -> bool {
        let is_covered = self.runner.is_some()
            && self.is_same_tool(ran)
            && self.coverage_by(ran) > Coverage::Narrower;
        let adds_no_filter = ran
            .filters
            .iter()
            .all(|filter| self.filters.contains(filter));
        (is_covered && adds_no_filter) || self.may_be_done_by(ran)
    }

    /// Its tool tells that it runs the target `test`, as Gradle does of `check`.
    fn names_its_tests(&self) -> bool {
        self.tasks.iter().any(|task| task == "test")
    }

    fn may_start(&self, other: &Self) -> bool {
        self.may_start_runner(other.runner.as_deref())
    }

    pub(super) fn may_start_runner(&self, name: Option<&str>) -> bool {
        let Some(runner) = &self.runner else {
            return true;
        };
        let started = CONVENTIONS.starts.get(runner);
        started
            .is_some_and(|started| started.has("*") || name.is_some_and(|name| started.has(name)))
    }

    /// The steps that ran are all the shards of it, as `--shard=1/2` and `--shard=2/2` are.
    pub fn is_shared_among(&self, ran: &[&Self]) -> bool {
        let alone = ran
            .iter()
            .filter(|step| self.is_same_tool(step) && step.filters.len() == 1);
        let shards =
            alone.filter_map(|step| step.filters[0].strip_prefix("--shard ")?.split_once('/'));
        let shards: BTreeSet<(&str, &str)> = shards.collect();
        let count = shards.len().to_string();
        !shards.is_empty() && shards.iter().all(|(_, total)| *total == count)
    }

    /// The steps that ran do all of its tests, whatever else of it they leave out.
    pub fn has_its_tests_in(&self, ran: &[&Self]) -> bool {
        let adds_only_linters = |task: &str| {
            self.names_its_tests()
                && CONVENTIONS.umbrellas.has(task)
                && !CONVENTIONS.separate_suites.has(task)
        };
        let runs_tests = |task: &&String| {
            role_of_names(std::slice::from_ref(task)) == TESTS && !adds_only_linters(task)
        };
        let tasks = self.tasks.iter().filter(runs_tests);
        let tests = Self {
            text: self.text.clone(),
            program: self.program.clone(),
            folder: self.folder.clone(),
            runner: self.runner.clone(),
            tasks: tasks.cloned().collect(),
            targets: self.targets.clone(),
            filters: self.filters.clone(),
            additions: self.additions.clone(),
            ..Self::default()
        };
        likely(&tests, ran, Self::is_same_tool) > Coverage::Narrower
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
                true if step.dropped_from(wanted).is_some() => {
                    compare(wanted, task, target, step).min(Coverage::Narrower)
                }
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
    if ran.is_umbrella() {
        Coverage::LikelyWider
    } else {
        Coverage::None
    }
}

fn compare(wanted: &Step, task: Option<&str>, target: Option<&str>, ran: &Step) -> Coverage {
    if wanted.runner.is_none() {
        return if !resembles(&wanted.text, &ran.text) {
            Coverage::None
        } else if ran
            .filters
            .iter()
            .all(|filter| wanted.filters.contains(filter))
        {
            Coverage::LikelySame
        } else {
            Coverage::Narrower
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
    let last_word = last_word_of(ran);
    let is_separate = CONVENTIONS.separate_suites.has(last_word_of(wanted));
    let runs_all =
        CONVENTIONS.umbrellas.has(last_word) || CONVENTIONS.whole_variants.has(last_word);
    if wanted == ran {
        Coverage::LikelySame
    } else if (is_part_of(wanted, ran) && !is_separate) || CONVENTIONS.umbrellas.has(ran) {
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

fn last_word_of(task: &str) -> &str {
    task.rsplit([':', '-', '_']).next().unwrap_or_default()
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
    let names_what_it_leaves_out = |filter: &String| {
        let is_negative = CONVENTIONS
            .leaving_out
            .iter()
            .any(|words| filter.to_lowercase().contains(words));
        is_negative && !wanted.filters.iter().any(|own| is_same_flag(own, filter))
    };
    let expansions = ran
        .targets
        .iter()
        .filter(|path| path.starts_with("$(") && !wanted.targets.contains(path));
    // A path, a folder and a filter may select the same tests.
    match (by_path, by_flags) {
        _ if ran
            .filters
            .iter()
            .chain(expansions)
            .any(names_what_it_leaves_out) =>
        {
            by_path.min(Coverage::Narrower)
        }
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
    // For Go, only `./...` takes in the folders below.
    let loses_subfolders = wanted.ends_with("/...") && !ran.ends_with("...");
    let wanted = fixed_part(wanted);
    let ran = fixed_part(ran);
    // One of the two may be given from another folder.
    if loses_subfolders && is_whole(wanted) {
        Coverage::Narrower
    } else if wanted == ran || (is_whole(wanted) && is_whole(ran)) {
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

fn is_whole(path: &str) -> bool {
    CONVENTIONS.whole_project.has(path) || path.ends_with(".sln")
}

/// A path up to its first wildcard.
fn fixed_part(path: &str) -> &str {
    let before_wildcard = path.split('*').next().unwrap_or_default();
    before_wildcard
        .trim_start_matches("./")
        .trim_end_matches("/...")
        .trim_end_matches('/')
}
