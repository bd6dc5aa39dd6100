//! How the action and the pre-commit hook get the program, against a local folder of releases.

use std::fs::{Permissions, set_permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use crate::support::{CHECKOUT, Project, Run, copy};

const RELEASE: &str = "releases/v1.2.3";

/// A small checkout with the real scripts, and its release. The programs only say where they came from.
struct Runner(Project);

impl Runner {
    fn with_release() -> Self {
        let runner = Self(Project::empty());
        let project = &runner.0;
        copy(
            &Path::new(CHECKOUT).join("scripts"),
            &project.path("action/scripts"),
        );
        project.write("action/Cargo.toml", "[package]\nversion = \"1.2.3\"\n");
        for name in [
            "Cargo.lock",
            "LICENSE",
            "build.rs",
            "src/main.rs",
            "rules/a.toml",
        ] {
            project.write(&format!("action/{name}"), name);
        }
        runner.program("built/plancheck", "echo released \"$@\"");
        let make = format!(
            "source action/scripts/release/common.sh
             bash action/scripts/release/pack.sh \"$(this_target)\" built {RELEASE}
             bash action/scripts/release/seal.sh {RELEASE}"
        );
        runner.run(&["-ec", &make]).expect(0, "");
        runner
    }

    fn program(&self, path: &str, script: &str) {
        self.0.write(path, format!("#!/bin/sh\n{script}\n"));
        set_permissions(self.0.path(path), Permissions::from_mode(0o755)).unwrap();
    }

    fn run(&self, arguments: &[&str]) -> Run {
        Run::of(self.bash().args(arguments), "")
    }

    fn bash(&self) -> Command {
        let root = self.0.root.display().to_string();
        let mut command = self.0.command("bash");
        command
            .env("PATH", format!("{root}/bin:/usr/bin:/bin"))
            .env(
                "PLANCHECK_RELEASES",
                format!("file://{}/releases", root.replace(' ', "%20")),
            )
            .env("REPOSITORY_URL", "unused")
            .env("RUNNER_TEMP", self.0.path("temp"))
            .env("GITHUB_OUTPUT", self.0.path("output"));
        command
    }

    fn step(&self, name: &str) -> Run {
        self.run(&["action/scripts/action-program.sh", name])
    }

    fn output(&self, key: &str) -> String {
        let text = self.0.read("output");
        let mut values = text
            .lines()
            .filter_map(|line| line.strip_prefix(key)?.strip_prefix('='));
        values.next_back().unwrap().to_owned()
    }

    fn run_its_program(&self) -> Run {
        self.run(&[&self.output("path")])
    }

    fn spoil_the_archive(&self) {
        let script = format!("for file in {RELEASE}/*.tar.gz; do echo more >>\"$file\"; done");
        self.run(&["-ec", &script]).expect(0, "");
    }
}

#[test]
fn the_action_uses_a_release_of_its_own_sources() {
    let runner = Runner::with_release();
    runner.step("find").expect(0, "");
    assert_eq!(runner.output("found"), "true");
    runner.run_its_program().expect(0, "released");
}

#[test]
fn a_download_that_fails_its_checksum_is_never_run() {
    let runner = Runner::with_release();
    runner.spoil_the_archive();
    runner.step("find").expect(2, "does not have the checksum");
    assert!(!runner.0.path("temp/plancheck/plancheck").exists());
    runner
        .run(&["action/scripts/pre-commit.sh"])
        .expect(2, "does not have the checksum");

    runner.0.remove(&format!("{RELEASE}/SHA256SUMS"));
    runner.step("find").expect(2, "does not have the checksum");
}

#[test]
fn other_sources_are_built_and_cached_under_their_own_key() {
    let runner = Runner::with_release();
    runner.step("find").expect(0, "");
    let released_key = runner.output("key");
    runner.0.remove("temp");
    runner.0.write("action/rules/a.toml", "changed");
    runner
        .step("find")
        .expect(0, "was built from other sources");
    assert_eq!(runner.output("found"), "false");
    assert_ne!(runner.output("key"), released_key);

    runner.program("bin/cargo", "exit 101");
    runner.step("build").expect(2, "");
    runner.program("bin/cargo", "exit 0");
    runner.program("action/target/release/plancheck", "echo compiled");
    runner.step("build").expect(0, "");
    runner.run_its_program().expect(0, "compiled");
}

#[test]
fn with_no_program_the_action_says_unverified() {
    let runner = Runner::with_release();
    runner
        .run(&["action/scripts/action.sh"])
        .expect(2, "UNVERIFIED");
    assert_eq!(runner.output("verdict"), "unverified");
}

#[test]
fn the_hook_fetches_a_release_once() {
    let runner = Runner::with_release();
    let hook = ["action/scripts/pre-commit.sh", "check", "--staged"];
    runner.run(&hook).expect(0, "released check --staged");
    runner.0.remove("releases");
    runner.run(&hook).expect(0, "released check --staged");
}

#[test]
fn with_no_release_the_hook_takes_the_installed_program() {
    let runner = Runner::with_release();
    runner.0.remove("releases");
    let hook = ["action/scripts/pre-commit.sh"];
    runner.run(&hook).expect(2, "UNVERIFIED");
    runner.program("bin/plancheck", "echo installed");
    runner.run(&hook).expect(0, "installed");
}
