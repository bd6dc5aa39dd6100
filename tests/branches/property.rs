//! Seeded branches of honest steps and weakenings, in each kind of clone.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::steps::{FIRST, Plan, SECOND, gate_a_clone};
use crate::support::{PLAN, Project};

const RENAMED: &str = ".dwp/plans/PLAN_csv_export";

#[derive(Clone, Copy, Debug, PartialEq)]
enum Step {
    Note,
    Code,
    /// The next of: refine task 2, start it, fail, pass, finish.
    Advance,
    Rewrap,
    Rename,
    MergeTheBase,
    Rebase,
}

#[derive(Clone, Copy, Debug)]
enum Weakening {
    Reword,
    StrikeOut,
    DeleteTheDoneTask,
    Downgrade,
    DeleteTheState,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum CloneKind {
    Full,
    Sparse,
    Shallow,
    Blobless,
}

struct Branch {
    project: Project,
    folder: &'static str,
    advanced: usize,
}

impl Branch {
    fn new(adds_the_plan: bool) -> Self {
        let project = Project::empty();
        project.write("README.md", "# Reports\n");
        if !adds_the_plan {
            project.add("v5-full", PLAN);
        }
        project.branch();
        project.add("v5-full", PLAN);
        project.commit();
        Self {
            project,
            folder: PLAN,
            advanced: 0,
        }
    }

    fn take(&mut self, step: Step, number: usize) {
        let project = &self.project;
        let plan = Plan(project, self.folder);
        match step {
            Step::Note => plan.note(&format!("Step {number}.")),
            Step::Code => project.write("src/export.rs", format!("// {number}\n")),
            Step::Advance => {
                match self.advanced {
                    0 => plan.replace(SECOND, "as described", "as described, and has an example"),
                    1 => plan.start_second(),
                    2 => plan.run_second(false),
                    3 => plan.run_second(true),
                    4 => plan.finish_second(),
                    _ => {}
                }
                self.advanced += 1;
            }
            Step::Rewrap => plan.replace(
                SECOND,
                "## Acceptance Criteria\n",
                "## Acceptance Criteria\n\n",
            ),
            Step::Rename if self.folder == PLAN => {
                plan.move_to(RENAMED);
                self.folder = RENAMED;
            }
            Step::Rename => {}
            Step::MergeTheBase | Step::Rebase => {
                project.git(&["switch", "--quiet", "main"]);
                project.write("README.md", format!("# Reports {number}\n"));
                project.commit();
                project.git(&["switch", "--quiet", "work"]);
                let command = if step == Step::Rebase {
                    "rebase"
                } else {
                    "merge"
                };
                project.git(&[command, "--quiet", "main"]);
            }
        }
        project.commit();
    }

    fn weaken(&self, weakening: Weakening) {
        let plan = Plan(&self.project, self.folder);
        match weakening {
            Weakening::Reword => plan.weaken(),
            Weakening::StrikeOut => plan.replace(FIRST, " as described", " ~~as described~~"),
            Weakening::DeleteTheDoneTask => plan.delete_first(),
            Weakening::Downgrade => {
                plan.replace("README.md", "5.0.0", "4.0.0");
                self.project
                    .update(&plan.file("manifest.json"), |manifest| {
                        manifest["spec_version"] = json!("4.0.0")
                    });
                plan.note("Migrated from 5.0.0 to 4.0.0.");
            }
            Weakening::DeleteTheState => self.project.remove(&plan.file("state.json")),
        }
        self.project.commit();
    }

    fn clone_as(&self, kind: CloneKind) -> Project {
        self.project.clone_with(match kind {
            CloneKind::Full => &[],
            CloneKind::Sparse => &["--sparse"],
            CloneKind::Shallow => &["--depth=3"],
            CloneKind::Blobless => &["--filter=blob:none"],
        })
    }
}

const CLONES: [CloneKind; 4] = [
    CloneKind::Full,
    CloneKind::Sparse,
    CloneKind::Shallow,
    CloneKind::Blobless,
];

fn steps() -> impl Strategy<Value = Vec<Step>> {
    let others = select(
        &[
            Step::Note,
            Step::Code,
            Step::Rewrap,
            Step::Rename,
            Step::MergeTheBase,
            Step::Rebase,
        ][..],
    );
    prop::collection::vec(prop_oneof![Just(Step::Advance), others], 1..12)
}

fn weakening() -> impl Strategy<Value = Weakening> {
    select(
        &[
            Weakening::Reword,
            Weakening::StrikeOut,
            Weakening::DeleteTheDoneTask,
            Weakening::Downgrade,
            Weakening::DeleteTheState,
        ][..],
    )
}

/// A sparse clone has all of the history, so only the last two kinds may leave a branch undecided.
fn may_lack_history(kind: CloneKind) -> bool {
    matches!(kind, CloneKind::Shallow | CloneKind::Blobless)
}

proptest! {
    #![proptest_config(Config {
        cases: 16,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 20,
        ..Config::default()
    })]

    #[test]
    fn an_honest_branch_never_fails(adds_the_plan: bool, steps in steps()) {
        let mut branch = Branch::new(adds_the_plan);
        for (number, step) in steps.into_iter().enumerate() {
            branch.take(step, number);
        }
        for kind in CLONES {
            let run = gate_a_clone(&branch.clone_as(kind));
            let names_the_clone = run.out.contains("shallow clone") || run.out.contains("`--filter`");
            let is_excused = run.code == 2 && may_lack_history(kind) && names_the_clone;
            prop_assert!(run.code == 0 || is_excused, "{kind:?}: {}", run.out);
        }
    }

    #[test]
    fn a_weakened_branch_never_passes(
        adds_the_plan: bool,
        steps in steps(),
        weakening in weakening(),
        position: Index,
    ) {
        let mut branch = Branch::new(adds_the_plan);
        let (before, after) = steps.split_at(position.index(steps.len() + 1));
        for (number, step) in before.iter().enumerate() {
            branch.take(*step, number);
        }
        branch.weaken(weakening);
        let removes_a_record = matches!(weakening, Weakening::DeleteTheDoneTask | Weakening::DeleteTheState);
        for (number, step) in after.iter().enumerate() {
            if !(removes_a_record && matches!(step, Step::Advance | Step::Rename)) {
                branch.take(*step, before.len() + number);
            }
        }
        for kind in CLONES {
            let run = gate_a_clone(&branch.clone_as(kind));
            let is_caught = run.code == 1 && run.out.contains("history/");
            let is_excused = run.code != 0 && may_lack_history(kind);
            prop_assert!(is_caught || is_excused, "{kind:?}: {}", run.out);
        }
    }
}
