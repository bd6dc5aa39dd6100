use super::*;
use crate::bundle;
use crate::syntax::phrases::ListPart;

const KEYS: &str =
    "version = 2\nsummary = 's'\napplies = 'dwp'\nlevel = 'error'\nmessage = 'm'\nhelp = 'h'\n";

fn load(files: &[(&str, &str)]) -> Result<RuleSet, String> {
    let file = |(id, text): &(&str, &str)| TeamFile::of_text(id, (*text).to_owned());
    let files: Vec<TeamFile> = files.iter().map(file).collect();
    RuleSet::load(crate::evidence::catalog(), &files).map_err(|error| error.to_string())
}

fn load_rule(lines: &str) -> Result<RuleSet, String> {
    load(&[("own", &format!("{KEYS}{lines}"))])
}

#[test]
fn every_built_in_rule_is_whole() {
    let set = load(&[]).unwrap();
    let mut faults = Vec::new();
    for rule in &set.rules {
        if let Err(error) = rule.program(Extent::Whole) {
            faults.push(format!("{}: {error:?}", rule.id));
        }
        if rule.file().spec.is_empty() || rule.file().explanation.is_empty() {
            faults.push(format!(
                "{} lacks a spec reference or an explanation",
                rule.id
            ));
        }
        for selector in rule.file().yields_to.iter() {
            if let Err(error) = set.check_selector(selector) {
                faults.push(format!("{}: {error}", rule.id));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn every_built_in_phrase_list_is_whole() {
    for (name, json, _) in bundle::PHRASES {
        let parts: Vec<ListPart> = serde_json::from_str(json).unwrap();
        assert!(
            parts.iter().any(|part| !part.doc.is_empty()),
            "{name} has no doc"
        );
        assert_eq!(parts.iter().find_map(ListPart::fault), None, "{name}");
    }
}

#[test]
fn a_slip_in_a_status_is_refused() {
    assert_eq!(
        load_rule("require = \"state.status == 'complete'\"")
            .err()
            .unwrap(),
        "own.toml:7:29: this fact is never 'complete'; did you mean `completed`?"
    );
}

#[test]
fn a_file_of_another_version_is_refused_with_the_edits_to_make() {
    for (version, complaint) in [
        ("", "add `version = 2`"),
        ("version = 1", "`[[first-of]]`"),
        ("version = 3", "not 3"),
    ] {
        let rule = KEYS.replace("version = 2", version) + "when = 'true'";
        let message = load(&[("own", &rule)]).err().unwrap();
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn tables_that_would_be_passed_over_are_refused() {
    for (lines, complaint) in [
        (
            "when = 'true'\n[[first-of]]\n[[check]]",
            "[[check.first-of]]",
        ),
        ("[[first-of]]\neach = 'task'", "share their subjects"),
        ("require = 'true'\nforbid = 'true'", "give one"),
        (
            "[[check]]\n[[check.first-of]]\nwhen = 'tru'",
            "own.toml:9:9: `tru` is not a fact",
        ),
        (
            "when = 'f(1)'\n[let]\n'f(n)' = 'n.id'",
            "own.toml:9:13: a int has no field",
        ),
    ] {
        let message = load_rule(lines).err().unwrap();
        assert!(message.contains(complaint), "{message}");
    }
}

#[test]
fn a_teams_term_serves_its_own_rules_and_no_built_in_one() {
    let terms = "[done]\nof = ['number']\nis = 'number > 1'";
    let set = load(&[
        ("terms", terms),
        ("own", &format!("{KEYS}when = 'done(2)'")),
    ])
    .unwrap();
    assert!(
        set.rules
            .iter()
            .all(|rule| rule.program(Extent::Whole).is_ok())
    );
}

#[test]
fn a_rule_that_is_named_like_a_data_file_still_loads() {
    let rule = format!("{KEYS}when = 'true'");
    let set = load(&[("terms", &rule), ("vocabulary/plain", &rule)]).unwrap();
    assert!(set.find("terms").is_ok() && set.find("vocabulary/plain").is_ok());
}

#[test]
fn a_teams_rule_takes_the_place_of_a_built_in_one_unless_that_is_mandatory() {
    let rule = format!("{KEYS}when = 'true'");
    let set = load(&[("gate/missing", &rule)]).unwrap();
    assert!(!set.find("gate/missing").unwrap().built_in);
    assert_eq!(set.warnings.len(), 1);
    assert!(
        load(&[("input/unreadable", &rule)])
            .err()
            .unwrap()
            .contains("there is already a rule")
    );
}
