//! What the writer keeps of a run beside its event: a log in `gates/`, and a line in `evidence.jsonl`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use serde::Deserialize;

use super::facts::{Event, RunLog, StrayRun};
use crate::facts::Fact;
use crate::formats::Location;
use crate::formats::dwp::pointer::Pointers;
use crate::formats::folder::Folder;
use crate::source::{Source, Span, paths};
use crate::syntax::scan::leading_number;

const CACHE: &str = "evidence.jsonl";
const OUTPUT_MARK: &str = "\n--- stdout ---";

/// A line of `evidence.jsonl`.
#[derive(Deserialize)]
struct CachedRun {
    seq: i64,
    task: Option<String>,
    exit_code: i64,
    log: String,
    #[serde(skip)]
    span: Option<Span>,
}

pub struct Logs<'a> {
    pub pointers: Pointers<'a>,
    cached: BTreeMap<i64, CachedRun>,
    /// The logs that events cite, by their names in the plan.
    loaded: HashMap<String, Fact<Rc<RunLog>>>,
    /// Every file of the plan that an event cites.
    cited: HashSet<String>,
}

impl<'a> Logs<'a> {
    pub fn new(location: &'a Location, folder: &mut Folder<'_>) -> Self {
        let mut cached = BTreeMap::new();
        if let Some(source) = folder.load_attachment(CACHE).get() {
            for (line, span) in source.lines() {
                // It is only a cache, so the writer too passes over a line that it cannot read.
                if let Ok(mut run) = serde_json::from_str::<CachedRun>(line) {
                    run.span = Some(span);
                    cached.insert(run.seq, run);
                }
            }
        }
        Self {
            pointers: Pointers::new(location, true),
            cached,
            loaded: HashMap::new(),
            cited: HashSet::new(),
        }
    }

    pub fn note_cited(&mut self, folder: &Folder<'_>, path: &str) {
        if self.cited.contains(path) {
            return;
        }
        self.cited.insert(path.to_owned());
        self.cited.extend(self.pointers.name_in_plan(folder, path));
    }

    pub fn load(&mut self, folder: &mut Folder<'_>, path: &str) -> Fact<Rc<RunLog>> {
        self.note_cited(folder, path);
        let Some(name) = self.pointers.name_in_plan(folder, path) else {
            return Fact::absent();
        };
        if let Some(log) = self.loaded.get(&name) {
            return log.clone();
        }
        let source = folder.load_log(&name);
        let log = source
            .map(|source| Rc::new(read_log(&name, source)))
            .at(None);
        self.loaded.insert(name, log.clone());
        log
    }

    pub fn cached_exit_code(&self, seq: i64, log: Option<&str>) -> Fact<i64> {
        match self.cached.get(&seq) {
            Some(run) if Some(run.log.as_str()) == log => {
                Fact::known(run.exit_code).at(run.span.clone())
            }
            _ => Fact::absent(),
        }
    }

    /// The runs whose log no event cites, one for each log.
    pub fn stray_runs(&self, folder: &mut Folder<'_>, events: &[Rc<Event>]) -> Vec<StrayRun> {
        let mut strays: BTreeMap<String, StrayRun> = BTreeMap::new();
        for name in folder.names_where(|name| is_run_log(name) && !self.cited.contains(name)) {
            let stray = stray_log(folder, &name);
            strays.insert(name, stray);
        }
        for run in self.cached.values() {
            if !self.cited.contains(&run.log) && !strays.contains_key(&run.log) {
                strays.insert(run.log.clone(), stray_line(run));
            }
        }
        for stray in strays.values_mut() {
            if let Some(seq) = stray.seq
                && let Ok(position) = events.binary_search_by_key(&seq, |event| event.seq)
            {
                stray.event_kind = Some(events[position].kind.clone());
            }
        }
        strays.into_values().collect()
    }
}

fn stray_log(folder: &mut Folder<'_>, name: &str) -> StrayRun {
    let log = folder.load_log(name).map(|source| read_log(name, source));
    let exit_code = log.then(|log| log.exit_code.clone());
    StrayRun {
        path: name.to_owned(),
        task: name.split('/').nth(1).map(str::to_owned),
        seq: seq_in_name(name),
        exit_code: exit_code.get().copied(),
        span: exit_code.span,
        event_kind: None,
    }
}

fn stray_line(run: &CachedRun) -> StrayRun {
    StrayRun {
        span: run.span.clone(),
        path: run.log.clone(),
        task: run.task.clone(),
        seq: Some(run.seq),
        exit_code: Some(run.exit_code),
        event_kind: None,
    }
}

/// `gates/<task>/<seq>-<slug>.log`.
fn is_run_log(name: &str) -> bool {
    name.starts_with("gates/") && name.matches('/').count() == 2 && seq_in_name(name).is_some()
}

fn seq_in_name(path: &str) -> Option<i64> {
    let stem = paths::last_part(path).strip_suffix(".log")?;
    let (seq, rest) = leading_number(stem)?;
    (rest.is_empty() || rest.starts_with('-')).then_some(seq)
}

fn read_log(name: &str, source: &Rc<Source>) -> RunLog {
    let text = source
        .text()
        .trim_end_matches(|character: char| character.is_whitespace() || character == '\0');
    let last_start = text.rfind('\n').map_or(0, |end| end + 1);
    let last_line = source.span(last_start..text.len());
    let exit_code = exit_code_in(&last_line.text().replace('\0', ""));
    RunLog {
        path: name.to_owned(),
        seq: seq_in_name(name),
        command: Fact::from(command_in(text)).at(source.whole()),
        exit_code: Fact::from(exit_code).at(last_line.clone()),
        span: Some(last_line),
    }
}

fn command_in(log: &str) -> Option<String> {
    let (command, _) = log.strip_prefix("$ ")?.split_once(OUTPUT_MARK)?;
    Some(command.trim().to_owned())
}

fn exit_code_in(line: &str) -> Option<i64> {
    line.trim()
        .strip_prefix("--- exit ")?
        .strip_suffix(" ---")?
        .parse()
        .ok()
}

/// Whether a log opens with this command. A list of words is a Python list in the log and is joined by spaces in the
/// event, so only the letters and digits are compared, and the log may add escapes among them.
pub fn is_same_command(logged: &str, command: &str) -> bool {
    let mut logged_letters = logged.chars().filter(char::is_ascii_alphanumeric);
    let mut letters = command.chars().filter(char::is_ascii_alphanumeric);
    if logged.starts_with('[') && logged.contains('\\') {
        letters.all(|letter| logged_letters.any(|other| other == letter))
    } else {
        letters.eq(logged_letters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_of_words_is_the_command_that_they_make() {
        assert!(is_same_command("['make', 'test', '-j2']", "make test -j2"));
        assert!(is_same_command(
            r"['sh', '-c', 'cd app\nmake']",
            "sh -c cd app\nmake"
        ));
        assert!(!is_same_command("['make', 'lint']", "make test"));
        assert!(!is_same_command("make test-unit", "make test"));
    }

    #[test]
    fn a_signal_is_a_negative_exit_code() {
        assert_eq!(exit_code_in("--- exit -9 ---"), Some(-9));
        assert_eq!(exit_code_in("exit 0"), None);
    }
}
