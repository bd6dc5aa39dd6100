//! What the writer keeps of a run beside its event: a log in `gates/`, and a line in `evidence.jsonl`.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::rc::Rc;

use serde::Deserialize;

use super::facts::{Event, RunLog, StrayRun};
use crate::facts::Fact;
use crate::formats::dwp::pointer::Pointers;
use crate::formats::folder::Folder;
use crate::source::{Source, Span, paths};
use crate::syntax::labels::leading_number;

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

pub struct Logs {
    cached: BTreeMap<i64, CachedRun>,
    /// The logs that events cite, by their names in the plan.
    loaded: HashMap<String, Fact<Rc<RunLog>>>,
    /// Every file of the plan that an event cites.
    cited: HashSet<String>,
}

impl Logs {
    pub fn new(folder: &mut Folder<'_>) -> Self {
        let mut cached = BTreeMap::new();
        if let Some(source) = folder.load_attachment(CACHE).get() {
            for (line, span) in source.lines() {
                // It is only a cache, so the writer too passes over a line that it cannot read.
                if let Ok(run) = serde_json::from_str::<CachedRun>(line) {
                    cached.insert(
                        run.seq,
                        CachedRun {
                            span: Some(span),
                            ..run
                        },
                    );
                }
            }
        }
        Self {
            cached,
            loaded: HashMap::new(),
            cited: HashSet::new(),
        }
    }

    pub fn note_cited(&mut self, folder: &Folder<'_>, pointers: &Pointers<'_>, path: &str) {
        if !self.cited.contains(path) {
            self.cited.insert(path.to_owned());
            self.cited.extend(pointers.name_in_plan(folder, path));
        }
    }

    pub fn load(
        &mut self,
        folder: &mut Folder<'_>,
        pointers: &Pointers<'_>,
        path: &str,
    ) -> Fact<Rc<RunLog>> {
        self.note_cited(folder, pointers, path);
        let Some(name) = pointers.name_in_plan(folder, path) else {
            return Fact::absent();
        };
        let read = |name: &String| {
            folder
                .load_log(name)
                .map(|source| Rc::new(read_log(name, source)))
                .at(None)
        };
        self.loaded.entry(name).or_insert_with_key(read).clone()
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
        let uncited = |name: &&str| is_run_log(name) && !self.cited.contains(*name);
        let names: Vec<String> = folder
            .file_names()
            .filter(uncited)
            .map(str::to_owned)
            .collect();
        for name in names {
            let log = folder.load_log(&name).map(|source| read_log(&name, source));
            let exit_code = log.then(|log| log.exit_code.clone());
            let stray = StrayRun {
                task: name.split('/').nth(1).map(str::to_owned),
                seq: seq_in_name(&name),
                exit_code: exit_code.get().copied(),
                span: exit_code.span,
                path: name.clone(),
                event_kind: None,
            };
            strays.insert(name, stray);
        }
        for run in self
            .cached
            .values()
            .filter(|run| !self.cited.contains(&run.log))
        {
            strays.entry(run.log.clone()).or_insert_with(|| StrayRun {
                span: run.span.clone(),
                path: run.log.clone(),
                task: run.task.clone(),
                seq: Some(run.seq),
                exit_code: Some(run.exit_code),
                event_kind: None,
            });
        }
        for stray in strays.values_mut() {
            let position = stray
                .seq
                .and_then(|seq| events.binary_search_by_key(&seq, |event| event.seq).ok());
            stray.event_kind = position.map(|position| events[position].kind.clone());
        }
        strays.into_values().collect()
    }
}

/// `gates/<task>/<seq>-<slug>.log`.
fn is_run_log(name: &str) -> bool {
    name.starts_with("gates/") && name.matches('/').count() == 2 && seq_in_name(name).is_some()
}

fn seq_in_name(path: &str) -> Option<i64> {
    let (seq, rest) = leading_number(paths::last_part(path).strip_suffix(".log")?)?;
    (rest.is_empty() || rest.starts_with('-')).then_some(seq)
}

fn read_log(name: &str, source: &Rc<Source>) -> RunLog {
    let text = source
        .text()
        .trim_end_matches(|character: char| character.is_whitespace() || character == '\0');
    let last_start = text.rfind('\n').map_or(0, |end| end + 1);
    let last_line = source.span(last_start..text.len());
    let command = text
        .strip_prefix("$ ")
        .and_then(|rest| rest.split_once(OUTPUT_MARK));
    RunLog {
        path: name.to_owned(),
        seq: seq_in_name(name),
        command: Fact::from(command.map(|(command, _)| command.trim().to_owned()))
            .at(source.whole()),
        exit_code: Fact::from(exit_code_in(&last_line.text().replace('\0', "")))
            .at(last_line.clone()),
        span: Some(last_line),
    }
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
