//! `fix`: what it mends, what it leaves, and the rules that hold for every plan.

mod support;

use std::collections::BTreeSet;
use std::path::PathBuf;

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::Value;
use support::{CHECKOUT, NOW, PLAN, Project, Run};

const PHASES: &str = "task_plan.md";

fn with_phases(text: impl AsRef<[u8]>) -> Project {
    let project = Project::empty();
    project.write(PHASES, text);
    project
}

fn fix(project: &Project, flags: &[&str]) -> Run {
    project.run(&[&["fix", NOW, "--git=yes"], flags].concat())
}

fn fixed(text: &str) -> String {
    let project = with_phases(text);
    fix(&project, &["--write"]);
    project.read(PHASES)
}

#[test]
fn thousands_of_phases_are_fixed() {
    let phase = |number| format!("## Phase {number}: Sand\nStatus: complete\n\n");
    let text: String = (1..=3000).map(phase).collect();
    assert_eq!(fixed(&text).matches("**Status:** complete").count(), 3000);
}

#[test]
fn the_verdict_after_a_fix_covers_the_plans_that_it_left_alone() {
    let project = Project::with("v5-lite");
    project.add_named("v5-lite", "PLAN_left_alone");
    project.edit("README.md", "1/3", "0/3");
    fix(&project, &[]).expect(1, "the verdict would be CONFORMANT");
    project.remove(".dwp/plans/PLAN_left_alone/PROMPTS.md");
    fix(&project, &["--write"]).expect(1, "(2 plans: 1 error");
}

#[test]
fn a_waiver_that_a_fix_leaves_unused_is_in_the_verdict() {
    let project = Project::with("v5-lite");
    project.edit("README.md", "1/3", "0/3");
    let rule =
        "version = 2\nsummary = 's'\napplies = 'dwp'\nlevel = 'error'\nmessage = 'm'\nhelp = 'h'";
    let condition = "when = \"readme.text.contains('0/3')\"";
    project.write("checks/zero.toml", format!("{rule}\n{condition}\n"));
    let waiver = "rule = 'zero'\nplan = 'PLAN_add_export'\nreason = 'Known.'\nauthority = 'lead'";
    project.write(
        "plancheck.toml",
        format!("rules = ['checks']\n[[waiver]]\n{waiver}\n"),
    );
    fix(&project, &["--write", "--strict"]).expect(1, "Fixed 1 file");
    project.check(&["--strict"]).expect(1, "waiver/unused");
}

#[test]
fn phases_get_the_status_that_they_show() {
    for (before, after) in [
        (
            "- [x] Phase 1: Sand\n- [ ] **Phase 2** — Paint\n",
            "### Phase 1: Sand\n- **Status:** complete\n### Phase 2: Paint\n- **Status:** pending\n",
        ),
        (
            "- [ ] Fase 1: Lijar\n  - [x] Uno\n",
            "### Fase 1: Lijar\n- **Estado:** in_progress\n  - [x] Uno\n",
        ),
        (
            "## Phase 1 — Sand\nStatus: `done`\n",
            "### Phase 1: Sand\n**Status:** complete\n",
        ),
        (
            "### 阶段1：打磨\n**状态**: 进行中\n",
            "### 阶段 1：打磨\n**状态：** in_progress\n",
        ),
        (
            "### Phase 1: Sand\n- Status: ✅ Completed 2026-01-02\n",
            "### Phase 1: Sand\n- **Status:** complete 2026-01-02\n",
        ),
        (
            "### Phase 1: Schleifen\nStatus: Abgeschlossen am 2026-01-02\n",
            "### Phase 1: Schleifen\n**Status:** complete 2026-01-02\n",
        ),
        (
            "### Phase 1: Sand\n- [x] One\n- [x] Two",
            "### Phase 1: Sand\n- **Status:** complete\n- [x] One\n- [x] Two",
        ),
        (
            "### Phase 1: Sand\n- [x] One\n- [ ] Two\n",
            "### Phase 1: Sand\n- **Status:** in_progress\n- [x] One\n- [ ] Two\n",
        ),
        (
            "## Phases\n- [completed] Sand\n- [in_progress] Paint\n",
            "## Phases\n### Phase 1: Sand\n- **Status:** complete\n### Phase 2: Paint\n- **Status:** in_progress\n",
        ),
        (
            "## Phases\n- [complete] 1. Sand\n",
            "## Phases\n### Phase 1: Sand\n- **Status:** complete\n",
        ),
        (
            "## Phase 1 - .NET 8\nStatus: todo\n## Phase 2: --force\nStatus: todo\n",
            "### Phase 1: .NET 8\n**Status:** pending\n### Phase 2: --force\n**Status:** pending\n",
        ),
        (
            "## Current Phase\nPhase 1 (in progress)\n## Phase 1: Sand\nThe door.\n",
            "## Current Phase\nPhase 1 (in progress)\n## Phases\n\n### Phase 1: Sand\n- **Status:** in_progress\n\nThe door.\n",
        ),
        (
            "## Phase 1: Sand\nStatus: todo\n### Steps\n#### Tools\n## Notes\n",
            "### Phase 1: Sand\n**Status:** pending\n#### Steps\n##### Tools\n## Notes\n",
        ),
        (
            "## Phases\n### 3. Sand\n- [ ] One\n### 5. Paint\n- [ ] Two\n",
            "## Phases\n### Phase 3: Sand\n- **Status:** pending\n- [ ] One\n### Phase 5: Paint\n- **Status:** pending\n- [ ] Two\n",
        ),
        (
            "## Phases\n0. [x] Sand\n1. Paint. Status: pending\n",
            "## Phases\n### Phase 0: Sand\n- **Status:** complete\n### Phase 1: Paint. Status: pending\n- **Status:** pending\n",
        ),
        (
            "## Phases\n### 1. Sand\n- [ ] One\n",
            "## Phases\n### Phase 1: Sand\n- **Status:** pending\n- [ ] One\n",
        ),
        (
            "## Phase 1: Sand (Current)\n- [x] One\n- [ ] Two\n",
            "### Phase 1: Sand (Current)\n- **Status:** in_progress\n- [x] One\n- [ ] Two\n",
        ),
        (
            "### Phase 1: Sand [complete]\n**Status:** complete\n",
            "### Phase 1: Sand (complete)\n**Status:** complete\n",
        ),
    ] {
        assert_eq!(fixed(before), after);
    }
}

#[test]
fn a_status_that_only_its_author_can_name_is_left() {
    for text in [
        "### Phase 1: Sand\n**Status:** pass_with_followups\n- [x] One\n",
        "### Phase 1: Sand\nStatus: partially complete\n",
        "### Phase 1: Sand\nStatus: blocked\n",
        "### Phase 1: Sand\nSome words.\n",
        "- [ ] Phase 1: Sand (done)\n",
        "## Phases\n- [completed] Sand\n- Paint\n",
        "## Notes\n- [x] Sand\n",
        "### Phase 1: Sand\nStatus: [ ] Done\n",
        "### Phase 1: Sand\n- [ ] Status: done\n  - Status: pending\n",
        "### Phase 1: Sand\nStatus: ❌ Done\n",
        "### Phase 1: Sand\nStatus: Done?\n",
        "### Phase 1: Sand\nStatus: done (3 of 7)\n",
        "### Phase 1: Sand\nStatus: Done, but tests fail\n",
        "### 阶段1：打磨\n状态：完成（待验证）\n",
        "## Phase 1: Sand\n### Task 1\nStatus: done\n### Task 2\n- [ ] One\n",
        "## Phase 1: Sand\n- One\n  - Status: done\n- Two\n",
        "### Phase 1: Sand\nIt returns:\n\n    status: done\n",
        "| Phase 1 | done | not yet |\n## Phase 1: Sand\n- [ ] One\n",
        "## Phase 1: Sand\n- [x] One\n\n**Blocked:** no keys\n",
        "## Phase 1: Sand (50%)\n- [x] One\n",
        "## Phase 1: Sand\n- [x] One\n- [] Two\n",
        "- [x] Phase 1: Sand (skipped)\n",
        "- [x] Phase 1: Sand\n  - [ ] One\n",
        "- [x] ~~Phase 1: Sand~~\n",
        "- [x] Phase 1: Sand the door and\n  the frame\n",
        "## Phases\n- [x] Sand\n\nRisks:\n- [ ] Rain\n",
        "### Phase 3-4: Sand\n**Status:** complete\n",
        "## Phase 5 & 6: Sand\nStatus: todo\n",
        // Making a phase of the first alone would say that all are complete.
        "- Phase 1: Sand ✅\n- Phase 2: Paint\n",
    ] {
        assert_eq!(fixed(text), text);
    }
}

#[test]
fn a_phase_is_left_where_anything_in_the_file_disagrees() {
    for text in [
        "### Phase 1: Sand\n- [ ] One\n## Progress\n| # | Phase | State |\n|-|-|-|\n| 1 | Sand | done |\n",
        "### Phase 1: Sand\nStatus: todo\n## Progress\n| Phase | Status |\n|-|-|\n| 1 | DONE |\n",
        "**Status:** COMPLETE\n### Phase 1: Sand\n- [ ] One\n",
        "> Phases 1-2 are done.\n### Phase 2: Sand\n- [ ] One\n",
        "### Phase 1: Sand\n- [ ] One\n## Status\n**Currently in Phase 1**\n",
        "## Current Phase\nAll phases complete\n### Phase 1: Sand\n- [ ] One\n",
        "## Current Phase\nPhase 2\n### Phase 1: Sand\n- [ ] One\n",
        "### Phase 1: Sand 🔴 IN PROGRESS\n- [ ] One\n",
        "### Phase 1: Sand (mostly done)\n- [x] One\n",
        "### Phase 1: Sand\n- [x] One\n\nStill to do: the frame.\n",
        "### Phase 1: Sand\n- [x] One\n\nThe tests fail.\n",
        "### Phase 1: Sand\n- [x] One (deferred)\n",
        "### Phase 1: Sand (done)\n- [x] One\n- [ ] Two\n",
        "**Status:** Not started\n### Phase 1: Sand\n- [x] One\n",
        "Phase A is complete.\n### Phase A: Sand\n- [ ] One\n",
        "第一阶段已完成\n### 阶段 1：打磨\n- [ ] 一\n",
        "### Phase 1: Sand ✅\n## Notes\nPhase 1 was reopened, and is in progress.\n",
        "### Phase 1: Schleifen (nicht abgeschlossen)\n- [x] Eins\n",
        "## Phase 1: Sand\n<!-- Status: done -->\n",
        "## Phase 1: Sand\nThe API returns:\n\nStatus: completed\n",
        "## Phase 1: Sand\n`status: completed`\n",
        "### Phase 1: Sand\n**Status:** pending\n## Log\n### Phase 1 kickoff\n- [x] Met\n",
    ] {
        assert_eq!(fixed(text), text);
    }
}

#[test]
fn a_heading_is_left_if_its_numbers_or_its_place_would_change() {
    for text in [
        "### Phase B–D: Sand\n**Status:** complete\n",
        "## Phase 1 ~ 4 ✅\n",
        "## Phase 2 to 3: Sand\nStatus: todo\n",
        "## Phase 2-Verify: Sand\nStatus: todo\n",
        "## Fase 1 a 3: Lijar\nEstado: pendiente\n",
        "### Backend\n- [x] Phase 1: Sand\n",
        "- [x] Phase 1: Sand\n\nAll of the above needs a review.\n",
        "- [x] [Phase 1: Sand](sand.md)\n",
        "## Phases\n1. [x] Sand\n4. [x] Paint\n",
        "### Stage A\n#### Phase 1: Sand\nStatus: todo\n",
        "## Phase 1: Sand\nStatus: todo\n###### Tools\n",
    ] {
        assert_eq!(fixed(text), text);
    }
}

#[test]
fn line_ends_and_encoding_are_kept() {
    let utf_16 = |text: &str| -> Vec<u8> {
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect()
    };
    let before = "# Café 😀\r\n## Phase 1: Sand\r\n- [x] One\r\n";
    let after = "# Café 😀\r\n### Phase 1: Sand\r\n- **Status:** complete\r\n- [x] One\r\n";
    let savings: [fn(&str) -> Vec<u8>; 4] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| [b"Caf\xe9\r\n", text.as_bytes()].concat(),
        utf_16,
    ];
    for save in savings {
        let project = with_phases(save(before));
        fix(&project, &["--write"]).expect(0, "Fixed 1 file");
        assert_eq!(std::fs::read(project.path(PHASES)).unwrap(), save(after));
    }
}

#[test]
fn without_write_it_prints_a_diff_that_applies() {
    let text = "\u{feff}# Plan\r\n\r\n## Phase 1:\tSand\r\nStatus: done";
    let project = with_phases(text);
    let before = project.contents();
    let run = fix(&project, &[]);
    run.expect(1, "the verdict would be CONFORMANT");
    assert!(project.contents() == before);
    Run::of(project.command("git").arg("apply"), &run.out).expect(0, "");
    assert_eq!(project.read(PHASES), fixed(text));
}

#[test]
fn a_readmes_count_and_links_are_mended() {
    let project = Project::with("v5-full");
    let readme = format!("{PLAN}/README.md");
    let sound = project.read(&readme);
    project.write(
        &readme,
        sound
            .replace("1/3", "2 of 3")
            .replace("2.task_document_the_flag", "2.task_old_name"),
    );
    fix(&project, &["--write"]).expect(0, "Fixed 1 file");
    assert_eq!(project.read(&readme), sound);
}

#[test]
fn a_count_that_shows_lost_tasks_is_left() {
    let project = Project::with("v5-full");
    project.edit("README.md", "1/3", "1/5");
    fix(&project, &["--write"]).expect(1, "nothing that plancheck can fix");
}

#[test]
fn a_mask_is_never_written_back() {
    let id = format!("AKIA{}", "Q7ZP".repeat(4));
    let secret = "wJ3lrXUt9FEMI7K7MDENGbPxRfiCYq8Zk2Lm4Nv6";
    let text = format!("## Phase 1: Use {secret}\n- [ ] One\n\n\n{id}\n");
    assert!(fixed(&text).contains(secret));
}

#[test]
fn a_file_under_a_digest_is_left_alone() {
    let attested = with_phases("## Phase 1: Sand\nStatus: done\n");
    attested.write(".plan-attestation", "0".repeat(64));
    let published = Project::with("v5-published");
    published.edit("README.md", "3/3", "2/3");
    for (project, seal) in [
        (attested, "under an attestation"),
        (published, "under a receipt"),
    ] {
        let before = project.contents();
        fix(&project, &["--write"]).expect(1, seal);
        assert!(project.contents() == before);
        project.check(&["--format=json"]).lacks("\"edits\"");
    }
}

#[test]
fn fixes_are_in_the_json_and_in_sarif() {
    let project = with_phases("### Phase 1: Sand\n😀 Status: done\n");
    let finding = &project.report(&[])["plans"][0]["findings"][0];
    let edit = &finding["fix"]["edits"][0];
    assert_eq!(edit["text"], "**Status:** complete");
    assert_eq!(
        [&edit["line"], &edit["end_column"], &edit["bytes"]["end"]],
        [2, 15, 35]
    );
    let sarif = project.check(&["--format=sarif"]).json();
    let change = &sarif["runs"][0]["results"][0]["fixes"][0]["artifactChanges"][0];
    assert_eq!(
        change["replacements"][0]["insertedContent"]["text"],
        edit["text"]
    );
}

fn with_team_fix(edit: &str) -> Project {
    let project = Project::with("v5-lite");
    let rule = "version = 2\nsummary = 'Old name'\nlevel = 'warning'\napplies = 'dwp'\nwhen = \"readme.text.contains('users')\"\n\
                message = 'it says users'\nhelp = 'Say people.'\n[fix]\ntitle = 'Say people'\n[[fix.edit]]\n";
    project.write("checks/team/name.toml", format!("{rule}{edit}"));
    project
}

#[test]
fn a_teams_rule_can_have_a_fix() {
    let project = with_team_fix("replace = \"readme.text.capture('users')\"\nwith = 'people'");
    fix(&project, &["--rules=checks", "--write"]).expect(0, "no findings");
    assert!(
        project
            .read(&format!("{PLAN}/README.md"))
            .contains("Let people save")
    );
}

#[test]
fn a_fix_that_does_harm_or_never_ends_or_changes_json_is_not_made() {
    for edit in [
        "replace = \"readme.text.capture('(?s)Let users.*')\"\nwith = ''",
        "after = 'readme.text'\nwith = 'More.'",
        "replace = 'state.status'\nwith = '\"completed\"'",
    ] {
        let project = with_team_fix(edit);
        let before = project.contents();
        fix(&project, &["--rules=checks", "--write"]).expect(0, "nothing that plancheck can fix");
        assert!(project.contents() == before, "{edit}");
    }
}

#[test]
fn one_harmful_fix_does_not_stop_many_good_ones() {
    let project = Project::with("v5-lite");
    let rule = "version = 2\nsummary = 'Old'\nlevel = 'warning'\napplies = 'dwp'\n\
                each = 'line in readme.text.lines()'\nwhen = \"line.startsWith('Old') || line.contains('Task 2: D')\"\n\
                message = 'it has {line}'\nhelp = 'Remove it.'\n\
                [fix]\ntitle = 'Remove it'\n[[fix.edit]]\nreplace = 'line'\nwith = 'New'";
    project.write("checks/team/old.toml", rule);
    let readme = format!("{PLAN}/README.md");
    let lines: String = (0..120).map(|number| format!("\nOld {number}\n")).collect();
    project.write(&readme, lines + &project.read(&readme));
    fix(&project, &["--rules=checks", "--write"]).expect(0, "Fixed 1 file");
    let text = project.read(&readme);
    assert!(
        !text.contains("Old") && text.contains("- [ ] Task 2: D"),
        "{text}"
    );
}

/// Each level and rule of a finding that withholds a pass, with its plan.
fn errors(report: &Value) -> BTreeSet<String> {
    let mut errors = BTreeSet::new();
    for plan in report["plans"].as_array().unwrap() {
        for finding in plan["findings"].as_array().unwrap() {
            if finding["level"] == "error" {
                errors.insert(format!("{} {}", plan["path"], finding["rule"]));
            }
        }
    }
    errors
}

/// Misspells what a fix can mend, here and there.
fn misspelt(text: &str, random: &mut Rng) -> String {
    const SLIPS: [(&str, &str); 7] = [
        ("### Phase", "## Phase"),
        ("**Status:**", "Status:"),
        ("** complete", "** ✅ Done"),
        ("** in_progress", "** `in progress`"),
        ("Plan Status: ", "Plan Status: 1"),
        ("Plan Status: ", "Progress: "),
        (".task_add", ".task_old"),
    ];
    let mut lines = Vec::new();
    for line in text.split_inclusive('\n') {
        let fitting: Vec<_> = SLIPS
            .iter()
            .filter(|(right, _)| line.contains(right))
            .collect();
        // A sub-heading that moved up a level would be a new phase, and no slip.
        let stays = line.starts_with("####") || random.bool();
        lines.push(match random.choice(fitting) {
            Some((right, wrong)) if !stays => line.replace(right, wrong),
            _ => line.to_owned(),
        });
    }
    lines.concat()
}

#[test]
fn over_the_corpus_no_fix_changes_a_claim_or_a_record_or_adds_an_error() {
    let project = Project::empty();
    project
        .run(&[
            "corpus",
            "export",
            "all",
            "--corpus",
            &format!("{CHECKOUT}/corpus"),
        ])
        .expect(0, "Exported");
    // Their configurations are cases of their own, and some are broken on purpose.
    let flags = ["all/cases", "--no-config", "--git=yes"];
    let files = || -> Vec<(PathBuf, Vec<u8>)> {
        project
            .contents()
            .into_iter()
            .map(|(path, bytes, _)| (path, bytes))
            .collect()
    };
    let ticks = |bytes: &[u8]| {
        String::from_utf8_lossy(bytes)
            .to_lowercase()
            .matches("[x]")
            .count()
    };

    let sound = project.report(&flags);
    files()
        .par_iter()
        .enumerate()
        .for_each(|(seed, (path, bytes))| {
            if (path.ends_with("README.md") || path.ends_with(PHASES))
                && !path.is_symlink()
                && let Ok(text) = str::from_utf8(bytes)
                && !text.is_empty()
            {
                std::fs::write(path, misspelt(text, &mut Rng::with_seed(seed as u64))).unwrap();
            }
        });
    let (before, report_before) = (files(), project.report(&flags));
    let report_after = fix(&project, &["--write", "--format=json", flags[0], flags[1]]).json();
    let after = files();

    let changed: Vec<_> = before
        .iter()
        .zip(&after)
        .filter(|(old, new)| old != new)
        .collect();
    assert!(changed.len() > 300, "{}", changed.len());
    for ((path, old), (_, new)) in changed {
        assert_eq!(path.extension().unwrap(), "md");
        assert!(ticks(new) <= ticks(old), "{path:?}");
        let seals = [
            ".attestation",
            ".plan-attestation",
            "analysis_results/FINALIZATION.json",
        ];
        assert!(
            !seals.iter().any(|seal| path
                .with_file_name(seal)
                .metadata()
                .is_ok_and(|seal| seal.len() > 1)),
            "{path:?}"
        );
    }
    assert!(errors(&report_after).is_subset(&errors(&report_before)));
    // Where the statuses could be read before they were misspelt, they are the same again.
    let plans = |report: &serde_json::Value| report["plans"].as_array().unwrap().clone();
    for ((old, misspelt), new) in plans(&sound)
        .iter()
        .zip(plans(&report_before))
        .zip(plans(&report_after))
    {
        let is_mended =
            misspelt["verdict"] != "conformant" || misspelt["progress"] != new["progress"];
        if is_mended && old["verdict"] == "conformant" && new["verdict"] == "conformant" {
            assert_eq!(old["progress"], new["progress"], "{}", old["path"]);
        }
    }
    fix(&project, &["--write", flags[0], flags[1]]).expect(1, "nothing that plancheck can fix");
    assert!(files() == after);
}

#[test]
fn a_report_never_takes_the_place_of_a_record() {
    let project = Project::with("v5-lite");
    let before = project.contents();
    project
        .check(&[&format!("--report=json={PLAN}/state.json")])
        .expect(2, "one of a plan's own files");
    assert!(project.contents() == before);
    for _ in 0..2 {
        project
            .check(&[&format!("--report=json={PLAN}/analysis_results/check.json")])
            .expect(0, "");
    }
}
