//! `manifest.json` and `state.json` of generations v1, v2 and v5.

use std::rc::Rc;

use jiff::Timestamp;

use super::cited::paths_in;
use super::facts::{Blocked, Checkpoint, Manifest, Moment, State, StateTask};
use super::reruns;
use crate::facts::claims::{Claim, GATE, Pointer};
use crate::facts::{Cause, Fact, Problem, UNKNOWN_GENERATION};
use crate::formats::claims::ClaimReader;
use crate::formats::dwp::pointer::Pointers;
use crate::formats::dwp::{Pair, schemas};
use crate::formats::folder::Folder;
use crate::formats::{Context, GitMode, Location};
use crate::syntax::json::{Document, Node};

/// The state's generation, or the manifest's where the state does not tell.
pub fn generation(pair: &Pair<'_>) -> &'static str {
    if pair.state.is_absent() {
        return "md";
    }
    let version_in = |file: &Fact<Document<'_>>, kind| version(file.get()?, kind);
    version_in(&pair.state, "plan-state")
        .or(version_in(&pair.manifest, "plan-manifest"))
        .map_or(UNKNOWN_GENERATION, schemas::generation)
}

fn version(document: &Document<'_>, kind: &str) -> Option<i64> {
    schemas::version_of(document, kind).filter(|version| matches!(version, 1 | 2 | 5))
}

/// A document with no usable URL is validated against the schema that its shape suggests.
fn is_v1(file: &Fact<Document<'_>>, kind: &str, later_key: &str) -> bool {
    file.get()
        .is_some_and(|document| match version(document, kind) {
            Some(version) => version == 1,
            None => document.value.get(later_key).is_none(),
        })
}

/// The version in a document's schema URL, at that URL's place.
fn generation_fact(document: &Document<'_>, kind: &str) -> Fact<i64> {
    let url = document.root().get("schema").text();
    url.then(|_| version(document, kind).into())
}

pub fn read_manifest(folder: &mut Folder<'_>, mut document: Fact<Document<'_>>) -> Fact<Manifest> {
    let schema = if is_v1(&document, "plan-manifest", "plan_format") {
        &schemas::MANIFEST_V1
    } else {
        &schemas::MANIFEST_V2
    };
    document.validate(&folder.problems, schema);
    document.map(|document| {
        let root = document.root();
        Manifest {
            span: root.span(),
            generation: generation_fact(document, "plan-manifest"),
            name: root.get("name").text(),
            archetype: root.get("archetype").text(),
            rigor: root.get("rigor").text(),
            created_at: root.get("created_at").time(),
            task_count: root.get("task_count").int(),
            plan_format: root.get("plan_format").text(),
            parent_plan: root.get("parent_plan").text(),
            created_by: root.get("created_by").record(texts_in),
            fingerprint: document.fingerprint(&["name"]),
        }
    })
}

pub fn read_state(
    context: &Context<'_>,
    claims: &ClaimReader<'_>,
    location: &Location,
    folder: &mut Folder<'_>,
    mut document: Fact<Document<'_>>,
) -> Fact<State> {
    let schema = if is_v1(&document, "plan-state", "format") {
        &schemas::STATE_V1
    } else {
        &schemas::STATE_V2
    };
    document.validate(&folder.problems, schema);
    document.map(|document| {
        let root = document.root();
        let mut reader = StateReader {
            context,
            claims,
            location,
            folder,
            pointers: Pointers::new(location, false),
            no_git: None,
            times: Vec::new(),
        };
        let tasks = root.get("tasks").list(|task| Rc::new(reader.task(task)));
        reader.pointers.ask_git(context, reader.folder);
        State {
            span: root.span(),
            generation: generation_fact(document, "plan-state"),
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
            checkpoint: root
                .get("checkpoint")
                .record(|node| reader.checkpoint(node)),
            blocked: root.get("blocked").record(|node| reader.blocked(node)),
            times: reader.times,
            fingerprint: document.fingerprint(&["plan"]),
        }
    })
}

/// The task files that the state names.
pub fn task_files(state: &Fact<State>) -> Fact<Vec<String>> {
    let tasks = state.then(|state| state.tasks.clone());
    let files = tasks.then(|tasks| {
        let files = tasks
            .iter()
            .filter(|task| task.locator_kind.is("file"))
            .filter_map(|task| task.locator.get().cloned());
        let doubt = tasks
            .iter()
            .find_map(|task| task.locator.cause().or(task.locator_kind.cause()));
        Fact::unless(doubt, files.collect())
    });
    files.or(|| Fact::known(Vec::new()))
}

struct StateReader<'a, 'c, 't> {
    context: &'a Context<'a>,
    claims: &'a ClaimReader<'c>,
    location: &'a Location,
    folder: &'a mut Folder<'t>,
    pointers: Pointers<'a>,
    /// Why git could not answer: one cause for all of the plan's commits.
    no_git: Option<Cause>,
    times: Vec<Moment>,
}

impl StateReader<'_, '_, '_> {
    fn time(
        &mut self,
        parent: Node<'_>,
        field: &'static str,
        task: Option<i64>,
    ) -> Fact<Timestamp> {
        let time = parent.get(field).time();
        if let Some(at) = time.get() {
            self.times.push(Moment {
                span: time.span.clone(),
                field,
                task,
                at: *at,
            });
        }
        time
    }

    fn checkpoint(&mut self, checkpoint: Node<'_>) -> Checkpoint {
        Checkpoint {
            span: checkpoint.span(),
            task: checkpoint.get("task").int(),
            step: checkpoint.get("step").text(),
            at: self.time(checkpoint, "at", None),
        }
    }

    fn blocked(&mut self, blocked: Node<'_>) -> Blocked {
        Blocked {
            span: blocked.span(),
            task: blocked.get("task").int(),
            reason: blocked.get("reason").text(),
            needs: blocked.get("needs").text(),
            since: self.time(blocked, "since", None),
        }
    }

    fn task(&mut self, task: Node<'_>) -> StateTask {
        let id = task.get("id").int();
        let number = id.get().copied();
        let commit = task.get("commit").text();
        let locator = task.get("locator");
        let file = task.get("file").text();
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
            gates: self.gates(task, number),
            id,
            commit,
            outcome: task.get("outcome").record(texts_in),
        }
    }

    fn find_commit(&mut self, commit: &str) -> Fact<bool> {
        if self.folder.tree.is_revision() {
            return Fact::absent();
        }
        let answer = match self.context.repository(&self.location.root) {
            Some(repository) => repository.has_commit(commit),
            None if self.context.git == GitMode::No => Err("git is turned off".to_owned()),
            None => Err("the plan is in no git repository".to_owned()),
        };
        match answer {
            Ok(found) => Fact::known(found),
            Err(detail) => {
                let report = || self.folder.report(Problem::new("git", detail));
                Fact::unknown(self.no_git.get_or_insert_with(report))
            }
        }
    }

    fn gates(&mut self, task: Node<'_>, number: Option<i64>) -> Fact<Vec<Rc<Claim>>> {
        let due = task
            .get("status")
            .text()
            .map(|status| status == "completed");
        let list = task.get("gates");
        let mut gates = Vec::new();
        for (position, gate) in list.elements().enumerate() {
            gates.push(Claim {
                position,
                due: due.clone(),
                ..self.gate(gate, number)
            });
        }
        reruns::relate(&mut gates);
        let gates = gates.into_iter().map(|gate| self.claims.complete(gate));
        list.list(|_| ()).map(|_| gates.collect())
    }

    fn pointer(&mut self, path: &str, declared: bool, command: &str) -> Rc<Pointer> {
        let text = self.pointers.load_log(self.folder, path, declared);
        let pointer = Pointer {
            path: path.to_owned(),
            declared,
            reading: text.map(|log| Rc::new(self.context.runs.read_log(log, command))),
            text,
            ..Pointer::default()
        };
        self.pointers.resolve(self.folder, pointer)
    }

    fn gate(&mut self, gate: Node<'_>, task: Option<i64>) -> Claim {
        let evidence = gate.get("evidence").text();
        let script = gate.get("command").text();
        let pointers = evidence.map(|evidence| {
            let command = script.text().unwrap_or_default();
            paths_in(evidence)
                .map(|(path, declared)| self.pointer(path, declared, command))
                .collect()
        });
        Claim {
            span: gate.span(),
            source: GATE,
            script,
            reading: evidence.map(|evidence| Rc::new(self.context.runs.read_prose(evidence))),
            passes: gate.get("passes").bool(),
            exit_code: gate.get("exit_code").int(),
            last_run: self.time(gate, "last_run", task),
            superseded: Fact::known(false),
            evidence,
            pointers,
            ..Claim::default()
        }
    }
}

/// The texts among an outcome's values, and in its lists.
fn texts_in(object: Node<'_>) -> String {
    let mut texts = Vec::new();
    for value in object.values() {
        for node in value.elements().chain([value]) {
            texts.extend(node.text().into_known());
        }
    }
    texts.join("\n")
}
