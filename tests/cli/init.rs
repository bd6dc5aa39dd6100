//! `init`.

use crate::support::{BINARY, Project, Run};

const SETTINGS: &str = ".claude/settings.json";

#[test]
fn it_sets_a_project_up_and_a_second_run_changes_nothing() {
    let project = Project::with("v5-lite");
    project.write(".gitignore", ".dwp/\n");
    project.commit();
    project
        .run(&["init", "--github", "--hook"])
        .expect(0, "Wrote plancheck.toml")
        .expect(0, "PLAN_add_export")
        .expect(0, "!.dwp/plans/");
    assert!(
        project
            .read(".github/workflows/plancheck.yml")
            .contains("fetch-depth: 0")
    );
    let settings: serde_json::Value = serde_json::from_str(&project.read(SETTINGS)).unwrap();
    assert_eq!(
        settings["hooks"]["Stop"][0]["hooks"][0]["command"],
        "plancheck hook --host-transcript"
    );

    let before = project.contents();
    project
        .run(&["init", "--github", "--hook"])
        .expect(0, "Kept plancheck.toml")
        .lacks("Wrote");
    assert!(project.contents() == before);
}

#[test]
fn each_example_in_the_configuration_loads() {
    let project = Project::with("v5-lite");
    project.run(&["init"]).expect(0, "plancheck init --github");
    project.run(&["new-rule", "team/my-rule"]).expect(0, "");
    let is_example = |line: &&str| line.contains(" = ") || line.starts_with("# [");
    let text = project.read("plancheck.toml");
    let examples: Vec<&str> = text
        .lines()
        .filter(is_example)
        .map(|line| line.trim_start_matches("# "))
        .collect();
    assert!(examples.len() > 12);
    project.write("plancheck.toml", examples.join("\n"));
    project.check(&[]).expect(2, "evidence/unproven");
}

#[test]
fn the_hook_is_merged_into_settings_that_exist() {
    let project = Project::empty();
    let token = format!("ghp_{}", "Zq3Lk9Vb2Nw8".repeat(3));
    let start = format!(
        "{{\n    \"env\": {{ \"TOKEN\": \"{token}\" }},\n    \"hooks\": {{\n        \"Stop\": [\n            {{ \"hooks\": [] }}"
    );
    project.write(SETTINGS, format!("{start}\n        ]\n    }}\n}}\n"));
    project
        .run(&["init", "--hook"])
        .expect(0, "Added the hook")
        .expect(0, "no plans here yet");
    let merged = project.read(SETTINGS);
    assert!(merged.starts_with(&start), "{merged}");
    let settings: serde_json::Value = serde_json::from_str(&merged).unwrap();
    assert_eq!(
        settings["hooks"]["Stop"][1]["hooks"][0]["command"],
        "plancheck hook --host-transcript"
    );
}

#[test]
fn settings_that_cannot_be_merged_are_left_as_they_are() {
    for text in ["{", "[]", "{\"hooks\": {\"Stop\": 1}}"] {
        let project = Project::empty();
        project.write(SETTINGS, text);
        project
            .run(&["init", "--hook"])
            .expect(2, "Could not set up .claude/settings.json");
        assert_eq!(project.read(SETTINGS), text);
    }
}

#[test]
fn a_hook_that_is_there_is_not_added_again() {
    for (command, words) in [
        ("/opt/bin/plancheck hook --strict", "Kept .claude"),
        ("echo run plancheck hook later", "Added the hook"),
    ] {
        let project = Project::empty();
        let hooks =
            serde_json::json!({ "hooks": { "Stop": [{ "hooks": [{ "command": command }] }] } });
        project.write(SETTINGS, format!("\u{feff}{hooks}"));
        project.run(&["init", "--hook"]).expect(0, words);
        assert!(project.read(SETTINGS).starts_with('\u{feff}'));
    }
}

#[test]
fn without_git_it_finds_the_project_from_a_folder_inside() {
    let project = Project::with("v5-lite");
    project.write("src/main.py", "");
    let mut command = project.command(BINARY);
    command.arg("init").current_dir(project.path("src"));
    Run::of(&mut command, "").expect(0, "PLAN_add_export");
    assert!(project.path("plancheck.toml").exists());
}

#[test]
fn each_host_gets_the_hook_in_its_own_file_and_event() {
    for (host, file, command) in [
        (
            "codex",
            ".codex/hooks.json",
            "/hooks/Stop/0/hooks/0/command",
        ),
        (
            "copilot",
            ".github/hooks/plancheck.json",
            "/hooks/agentStop/0/bash",
        ),
        ("cursor", ".cursor/hooks.json", "/hooks/stop/0/command"),
        (
            "gemini",
            ".gemini/settings.json",
            "/hooks/AfterAgent/0/hooks/0/command",
        ),
    ] {
        let project = Project::empty();
        project.run(&["init", "--hook", host]).expect(0, file);
        let settings: serde_json::Value = serde_json::from_str(&project.read(file)).unwrap();
        let command = settings.pointer(command).unwrap().as_str().unwrap();
        assert!(command.starts_with("plancheck hook"), "{host}");
        assert_eq!(command.contains("--host-transcript"), host != "cursor");
        project
            .run(&["init", "--hook", host])
            .expect(0, &format!("Kept {file}"));
    }
}

#[test]
#[cfg(unix)]
fn it_follows_a_link_only_within_the_project() {
    let (project, outside) = (Project::empty(), Project::empty());
    std::os::unix::fs::symlink(&outside.root, project.path(".claude")).unwrap();
    project
        .run(&["init", "--hook"])
        .expect(2, "Could not set up");
    assert!(!outside.path("settings.json").exists());

    std::fs::remove_file(project.path(".claude")).unwrap();
    project.write(".agents/settings.json", "{}");
    std::os::unix::fs::symlink(".agents", project.path(".claude")).unwrap();
    project.run(&["init", "--hook"]).expect(0, "Added the hook");
    assert!(
        project
            .read(".agents/settings.json")
            .contains("plancheck hook")
    );
}

#[test]
fn it_says_when_the_host_will_not_run_the_hook() {
    let project = Project::empty();
    project.write(SETTINGS, r#"{"disableAllHooks": true}"#);
    project
        .run(&["init", "--hook"])
        .expect(2, "turn all hooks off");
}
