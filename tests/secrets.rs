//! A credential of each shape, in every kind of file and field, is reported and shown in no output.

mod support;

use std::fs;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use serde_json::Value;
use support::{BINARY, CHECKOUT, FORMATS, NOW, PLAN, Project, Run};

const PLANS: [(&str, &str); 4] = [
    ("v5-lite", PLAN),
    ("v5-full", PLAN),
    ("v8-running", PLAN),
    ("pwf-named", ".planning/work"),
];

/// A start from `rules/data/secrets.toml`, what follows it, and how many random characters come then.
const SHAPES: [(&str, &str, usize); 12] = [
    ("AKIA", "Q7ZP3LK9VB2NW8RT,", 40),
    ("AWS_SECRET_ACCESS_KEY", "=", 40),
    ("ghp_", "", 36),
    ("github_pat_", "", 82),
    ("glpat-", "", 20),
    ("xoxb-", "1357924680-", 24),
    ("sk_live_", "", 24),
    ("sk-ant-", "", 90),
    ("AIza", "", 35),
    ("npm_", "", 36),
    ("pypi-AgE", "", 300),
    ("-----BEGIN ", "PRIVATE KEY-----\\n", 64),
];

/// What stands before a credential, and between its start and its rest.
const DISGUISES: [(&str, &str); 8] = [
    (" ", ""),
    ("key\t", ""),
    ("key\\t", ""),
    ("key\\\\r", ""),
    ("\\u201c", ""),
    ("key%3D", ""),
    ("key\u{1b}[1;31m", ""),
    (" \u{1b}[31m", "\u{1b}[m"),
];

/// Writes credentials, and remembers their random parts.
struct Leaker {
    random: Rng,
    secrets: Vec<String>,
}

impl Leaker {
    fn credential(&mut self, (start, lead, length): (&str, &str, usize)) -> String {
        let (before, between) = self.random.choice(DISGUISES).unwrap();
        let secret: String = (0..length).map(|_| self.random.alphanumeric()).collect();
        self.secrets.push(secret.clone());
        format!("{before}{start}{between}{lead}{secret} ")
    }

    /// Adds one to about every fourth line or string of a file.
    fn leak_into(&mut self, path: &Path, shape: (&str, &str, usize)) {
        let text = fs::read_to_string(path).unwrap();
        let mut leaked = String::new();
        let documents: Result<Vec<Value>, _> = serde_json::Deserializer::from_str(&text)
            .into_iter()
            .collect();
        if let Ok(documents) = documents {
            for mut document in documents {
                self.leak_into_strings(&mut document, shape);
                leaked += &format!("{document}\n");
            }
        } else {
            for line in text.lines() {
                leaked += line;
                if self.random.u8(..4) == 0 {
                    leaked += &self.credential(shape);
                }
                leaked += "\n";
            }
        }
        fs::write(path, leaked).unwrap();
    }

    fn leak_into_strings(&mut self, value: &mut Value, shape: (&str, &str, usize)) {
        match value {
            Value::String(text) if self.random.u8(..4) == 0 => *text += &self.credential(shape),
            Value::Array(items) => items
                .iter_mut()
                .for_each(|item| self.leak_into_strings(item, shape)),
            Value::Object(members) => {
                members
                    .values_mut()
                    .for_each(|member| self.leak_into_strings(member, shape));
                if self.random.u8(..8) == 0 {
                    members.insert(self.credential(shape), Value::Null);
                }
            }
            _ => {}
        }
    }
}

fn files_of(project: &Project) -> Vec<PathBuf> {
    let paths = project.contents().into_iter().map(|(path, ..)| path);
    paths.filter(|path| path.is_file()).collect()
}

/// All that the commands print or write about a plan.
fn outputs(project: &Project, plan: &str) -> String {
    let reports = FORMATS.map(|format| format!("--report={format}=reports/{format}"));
    let check: Vec<&str> = ["check", NOW, "--base=HEAD"]
        .into_iter()
        .chain(reports.iter().map(String::as_str))
        .collect();
    let mut text = String::new();
    for arguments in [
        &check[..],
        &["conformance", "--plan", plan],
        &["fix"],
        &["init"],
        &["status"],
        &["status", "--format=json"],
        &["facts", plan],
        &["corpus", "add", plan, "leak", "--verdict=conformant"],
    ] {
        let run = project.run(arguments);
        text += &(run.out + &run.err);
    }
    let hook = Run::of(project.command(BINARY).args(["hook", NOW]), "{}");
    text += &(hook.out + &hook.err);
    for format in FORMATS {
        text += &project.read(&format!("reports/{format}"));
    }
    assert!(!project.path("corpus").exists());
    text
}

#[test]
fn no_output_shows_a_credential() {
    for (seed, shape) in SHAPES.into_iter().enumerate() {
        for (case, plan) in PLANS {
            let project = Project::empty();
            project.add(case, plan);
            let files = files_of(&project);
            project.commit();
            let mut leaker = Leaker {
                random: Rng::with_seed(seed as u64),
                secrets: Vec::new(),
            };
            for file in files {
                leaker.leak_into(&file, shape);
            }
            let shown = outputs(&project, plan);
            assert!(shown.contains("integrity/secret"), "{shape:?} in {case}");
            let shown = shown.to_lowercase();
            for secret in leaker.secrets {
                for part in [&secret[..10], &secret[secret.len() - 10..]] {
                    assert!(
                        !shown.contains(&part.to_lowercase()),
                        "{shape:?} in {case}: {part}"
                    );
                }
            }
        }
    }
}

#[test]
fn every_shape_is_tried() {
    let data = fs::read_to_string(Path::new(CHECKOUT).join("rules/data/secrets.toml")).unwrap();
    let data: toml::Table = toml::from_str(&data).unwrap();
    for shape in data["shape"].as_array().unwrap() {
        let starts = shape["starts"].as_array().unwrap();
        assert!(
            SHAPES
                .iter()
                .any(|(start, ..)| starts.contains(&(*start).into())),
            "{shape}"
        );
    }
}

#[test]
fn every_kind_of_file_is_searched() {
    let token = format!("ghp_{}", "Zq3Lk9Vb2Nw8".repeat(3));
    let utf_16: Vec<u8> = token.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for (name, bytes) in [
        (
            "analysis_results/target/build.log",
            token.clone().into_bytes(),
        ),
        ("node_modules/tool/.npmrc", token.clone().into_bytes()),
        (
            "analysis_results/run.log",
            format!("one\0two\x1b[1m{token}").into_bytes(),
        ),
        (
            "analysis_results/screen.png",
            [b"\x89PNG\0\xff\xfe ", token.as_bytes()].concat(),
        ),
        ("analysis_results/unmarked.txt", utf_16),
    ] {
        let project = Project::with("v5-lite");
        project.write(&format!("{PLAN}/{name}"), bytes);
        project
            .check(&[])
            .expect(1, &format!("{name} holds a GitHub token"))
            .lacks("Zq3Lk9");
    }
}

#[test]
fn a_name_is_masked_too() {
    let project = Project::with("v5-lite");
    project.write(
        &format!("{PLAN}/9.task_ghp_{}.md", "Zq3Lk9Vb2Nw8".repeat(3)),
        "# Task 9\n",
    );
    let folder = format!(".dwp/plans/PLAN_ghp_{}", "Zq3Lk9Vb2Nw8".repeat(3));
    project.add("v5-lite", &folder);
    for format in FORMATS {
        project
            .check(&["--format", format])
            .expect(1, "xxxxxxxx")
            .lacks("Zq3Lk9");
    }
}
