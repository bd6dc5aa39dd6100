//! `manifest.json` and `state.json` of generations v1, v2 and v5.

use std::collections::HashMap;
use std::rc::Rc;

use super::facts::{Blocked, Checkpoint, Gate, Manifest, Moment, State, StateTask};
use crate::facts::{Cause, Fact, Problem, UNKNOWN_GENERATION};
use crate::formats::dwp::Pair;
use crate::formats::dwp::pointer::Pointers;
use crate::formats::dwp::schemas;
use crate::formats::folder::Folder;
use crate::formats::{Context, GitMode, Location};
use crate::syntax::json::{Document, Node};
use crate::text::squeeze;

/// The state's generation, or the manifest's where the state does not tell.
pub fn generation(pair: &Pair<'_>) -> &'static str {
    if pair.state.is_absent() {
        return "md";
    }
    let of = |document: &Fact<Document<'_>>, kind| version(document.get()?, kind);
    of(&pair.state, "plan-state")
        .or_else(|| of(&pair.manifest, "plan-manifest"))
        .map_or(UNKNOWN_GENERATION, schemas::generation)
}

fn version(document: &Document<'_>, kind: &str) -> Option<i64> {
    schemas::version_of(document, kind).filter(|version| matches!(version, 1 | 2 | 5))
}

/// A document with no usable URL is validated against the schema that its shape suggests.
fn is_v1(document: &Document<'_>, kind: &str, later_key: &str) -> bool {
    version(document, kind).map_or(document.value.get(later_key).is_none(), |version| {
        version == 1
    })
}

pub fn read_manifest(folder: &mut Folder<'_>, mut document: Fact<Document<'_>>) -> Fact<Manifest> {
    if let Some(document) = document.get_mut() {
        let schema = if is_v1(document, "plan-manifest", "plan_format") {
            &schemas::MANIFEST_V1
        } else {
            &schemas::MANIFEST_V2
        };
        document.validate(&folder.problems, schema);
    }
    document.map(|document| {
        let root = document.root();
        Manifest {
            span: root.span(),
            generation: root
                .get("schema")
                .text()
                .then(|_| version(document, "plan-manifest").into()),
            name: root.get("name").text(),
            archetype: root.get("archetype").text(),
            rigor: root.get("rigor").text(),
            created_at: root.get("created_at").time(),
            task_count: root.get("task_count").int(),
            plan_format: root.get("plan_format").text(),
            fingerprint: document.fingerprint(&["name"]),
        }
    })
}

pub fn read_state(
    context: &Context<'_>,
    location: &Location,
    folder: &mut Folder<'_>,
    mut document: Fact<Document<'_>>,
) -> Fact<State> {
    if let Some(document) = document.get_mut() {
        let schema = if is_v1(document, "plan-state", "format") {
            &schemas::STATE_V1
        } else {
            &schemas::STATE_V2
        };
        document.validate(&folder.problems, schema);
    }
    document.map(|document| {
        let root = document.root();
        let pointers = Pointers::new(location, false);
        let mut reader = TaskReader {
            context,
            location,
            folder,
            pointers,
            no_git: None,
            times: Vec::new(),
        };
        let tasks = root.get("tasks").list(|task| Rc::new(reader.task(task)));
        reader.pointers.ask_git(context, reader.folder);
        let (checkpoint, blocked) = (root.get("checkpoint"), root.get("blocked"));
        State {
            span: root.span(),
            generation: root
                .get("schema")
                .text()
                .then(|_| version(document, "plan-state").into()),
            plan: root.get("plan").text(),
            updated_at: reader.time(root, "updated_at", None),
            status: root.get("status").text(),
            completed_count: root.get("completed_count").int(),
            task_count: root.get("task_count").int(),
            format: root.get("format").text(),
            materialization: root.get("materialization").text(),
            approval: root.get("approval").text(),
            promotion: root.get("promotion").get("phase").text(),
            tasks,
            checkpoint: checkpoint.record(|it| Checkpoint {
                span: it.span(),
                task: it.get("task").int(),
                step: it.get("step").text(),
                at: reader.time(it, "at", None),
            }),
            blocked: blocked.record(|it| Blocked {
                span: it.span(),
                task: it.get("task").int(),
                reason: it.get("reason").text(),
                needs: it.get("needs").text(),
                since: reader.time(it, "since", None),
            }),
            times: reader.times,
            fingerprint: document.fingerprint(&["plan"]),
        }
    })
}

/// The task files that the state names.
pub fn task_files(tasks: &[Rc<StateTask>]) -> Fact<Vec<String>> {
    let files = tasks
        .iter()
        .filter(|task| task.locator_kind.is("file"))
        .filter_map(|task| task.locator.get().cloned());
    Fact::unless(
        tasks
            .iter()
            .find_map(|task| task.locator.cause().or(task.locator_kind.cause())),
        files.collect(),
    )
}

struct TaskReader<'a, 't> {
    context: &'a Context<'a>,
    location: &'a Location,
    folder: &'a mut Folder<'t>,
    pointers: Pointers<'a>,
    /// Why git could not answer: one cause for all of the plan's commits.
    no_git: Option<Cause>,
    times: Vec<Moment>,
}

impl TaskReader<'_, '_> {
    fn time(
        &mut self,
        parent: Node<'_>,
        field: &'static str,
        task: Option<i64>,
    ) -> Fact<jiff::Timestamp> {
        let time = parent.get(field).time();
        self.times.extend(time.get().map(|at| Moment {
            span: time.span.clone(),
            field,
            task,
            at: *at,
        }));
        time
    }

    fn task(&mut self, task: Node<'_>) -> StateTask {
        let (id, commit, locator) = (
            task.get("id").int(),
            task.get("commit").text(),
            task.get("locator"),
        );
        let (number, file) = (id.get().copied(), task.get("file").text());
        let outcome = task.get("outcome").record(|outcome| {
            let texts = outcome
                .values()
                .flat_map(|value| value.elements().chain([value]))
                .filter_map(|value| value.text().get().cloned());
            texts.collect::<Vec<_>>().join("\n")
        });
        StateTask {
            span: task.span(),
            title: task.get("title").text(),
            status: task.get("status").text(),
            locator_kind: locator
                .get("kind")
                .text()
                .or(|| file.map(|_| "file".to_owned())),
            locator: locator.get("value").text().or(|| file),
            started_at: self.time(task, "started_at", number),
            completed_at: self.time(task, "completed_at", number),
            commit_found: commit.then(|commit| self.find_commit(commit)),
            gates: self.gates(task.get("gates"), number),
            id,
            commit,
            outcome,
        }
    }

    fn find_commit(&mut self, commit: &str) -> Fact<bool> {
        let answer = match self.context.repository(&self.location.root) {
            _ if self.folder.tree.is_revision() => return Fact::absent(),
            Some(repository) => repository.has_commit(commit),
            None if self.context.git == GitMode::No => Err("git is turned off".to_owned()),
            None => Err("the plan is in no git repository".to_owned()),
        };
        answer.map(Fact::known).unwrap_or_else(|detail| {
            Fact::unknown(
                self.no_git
                    .get_or_insert_with(|| self.folder.report(Problem::new("git", detail))),
            )
        })
    }

    fn gates(&mut self, list: Node<'_>, task: Option<i64>) -> Fact<Vec<Rc<Gate>>> {
        let mut gates: Vec<Gate> = list
            .elements()
            .enumerate()
            .map(|(position, gate)| self.gate(gate, position, task))
            .collect();
        mark_superseded(&mut gates);
        list.list(|_| ())
            .map(|_| gates.into_iter().map(Rc::new).collect())
    }

    fn gate(&mut self, gate: Node<'_>, position: usize, task: Option<i64>) -> Gate {
        let evidence = gate.get("evidence").text();
        let pointer = |(path, declared)| self.pointers.resolve(self.folder, path, declared);
        let pointers = evidence.map(|evidence| paths_in(evidence).map(pointer).collect());
        Gate {
            span: gate.span(),
            position,
            command: gate.get("command").text().map(|command| squeeze(command)),
            passes: gate.get("passes").bool(),
            exit_code: gate.get("exit_code").int(),
            last_run: self.time(gate, "last_run", task),
            superseded: Fact::known(false),
            evidence,
            pointers,
        }
    }
}

fn mark_superseded(gates: &mut [Gate]) {
    let mut by_command: HashMap<Option<String>, Vec<usize>> = HashMap::new();
    gates.iter().for_each(|gate| {
        by_command
            .entry(gate.command.get().cloned())
            .or_default()
            .push(gate.position)
    });
    for runs in by_command
        .iter()
        .filter(|(command, _)| command.is_some())
        .map(|(_, runs)| runs)
    {
        let newest = runs.iter().max_by_key(|run| gates[**run].last_run.get());
        let doubt = runs
            .iter()
            .find_map(|run| gates[*run].last_run.cause())
            .cloned();
        for run in runs.iter().filter(|run| Some(*run) != runs.last()) {
            gates[*run].superseded = Fact::unless(doubt.as_ref(), Some(run) != newest);
        }
    }
}

/// The paths in a gate's evidence, and whether each is written as `log=…`.
fn paths_in(evidence: &str) -> impl Iterator<Item = (&str, bool)> {
    evidence
        .split(|it: char| it.is_whitespace() || it == ';')
        .filter_map(|word| {
            let word = word.trim_start_matches(['(', '[', '`', '"', '\'']);
            let keyed = word
                .strip_prefix("log=")
                .or_else(|| Some(word.split_once(",log=")?.1));
            let bare = || {
                Some(word.rsplit('=').next()?.trim_start_matches("./"))
                    .filter(|it| it.starts_with("analysis_results/"))
            };
            let path = keyed
                .or_else(bare)?
                .trim_start_matches(['`', '"', '\''])
                .trim_end_matches(['`', '"', '\'', ')', ']', ',', '.', ':']);
            // `file.log:12` and `file.log#L12` point into the file.
            let into_file = |(_, place): &(&str, &str)| {
                place
                    .trim_start_matches('L')
                    .starts_with(|it: char| it.is_ascii_digit())
            };
            let path = path
                .rsplit_once([':', '#'])
                .filter(into_file)
                .map_or(path, |(file, _)| file);
            (!path.is_empty() && !path.contains(['*', '{', '<'])).then_some((path, keyed.is_some()))
        })
}
