//! The targets of a Makefile, as far as its text alone tells.

use std::collections::HashMap;

use super::Line;
use crate::syntax::scan::before;

const EXPANSION_DEPTH: usize = 8;
/// Each variable may name many others, so their expansion is cut short.
const EXPANDED_BYTES: usize = 16 * 1024;
const CONDITIONS: [&str; 4] = ["ifeq", "ifneq", "ifdef", "ifndef"];

#[derive(Default)]
pub struct Makefile {
    /// `None` for a value that depends on a condition or on a command.
    variables: HashMap<String, Option<String>>,
    rules: HashMap<String, Rule>,
}

#[derive(Default)]
struct Rule {
    prerequisites: String,
    lines: Vec<String>,
}

impl Makefile {
    pub fn parse(text: &str) -> Self {
        let mut makefile = Self::default();
        let mut targets: Vec<String> = Vec::new();
        let (mut conditions, mut is_in_a_definition) = (0_usize, false);
        for line in text.replace("\r\n", "\n").replace("\\\n", " ").lines() {
            let statement = before(line, &['#']).trim();
            match before(statement, &[' ', '(']) {
                "endef" => is_in_a_definition = false,
                _ if is_in_a_definition => {}
                _ if line.starts_with('\t') && !targets.is_empty() => {
                    makefile.add_line(&targets, line)
                }
                "" | "else" => {}
                "define" => is_in_a_definition = true,
                "endif" => conditions = conditions.saturating_sub(1),
                word if CONDITIONS.contains(&word) => conditions += 1,
                _ => targets = makefile.add_statement(statement, conditions > 0),
            }
        }
        makefile
    }

    /// Gives the targets that the lines after it are for.
    fn add_statement(&mut self, statement: &str, is_conditional: bool) -> Vec<String> {
        if let Some((name, value)) = statement.split_once('=') {
            let plain = name.trim_end_matches([':', '?', '+', '!']).trim();
            if !plain.contains(':') {
                self.assign(
                    plain.rsplit(' ').next().unwrap_or(plain),
                    name,
                    value.trim(),
                    is_conditional,
                );
            }
            if !plain.contains(';') {
                return Vec::new();
            }
        }
        let Some((targets, rest)) = statement.split_once(':') else {
            return Vec::new();
        };
        let (prerequisites, line) = rest.split_once(';').unwrap_or((rest, ""));
        let targets = self.expand(targets, "", &[], 0);
        let targets: Vec<String> = targets
            .split_whitespace()
            .take(EXPANSION_DEPTH * 8)
            .map(str::to_owned)
            .collect();
        for target in &targets {
            let rule = self.rules.entry(target.clone()).or_default();
            rule.prerequisites += &format!(" {}", prerequisites.replace([':', '|'], " "));
        }
        self.add_line(&targets, line);
        targets
    }

    /// `left` is all that stands before the `=`.
    fn assign(&mut self, name: &str, left: &str, value: &str, is_conditional: bool) {
        let known = self.variables.get(name).cloned();
        let value = match (left.chars().last(), known) {
            _ if is_conditional => None,
            (Some('!'), _) => None,
            (Some('?'), Some(known)) => known,
            (Some('+'), Some(known)) => known
                .filter(|known| known.len() < EXPANDED_BYTES)
                .map(|known| format!("{known} {value}")),
            _ => Some(value.to_owned()),
        };
        self.variables.insert(name.to_owned(), value);
    }

    fn add_line(&mut self, targets: &[String], line: &str) {
        let line = line.trim();
        if !line.is_empty() && !line.trim_start_matches('@').starts_with('#') {
            for target in targets {
                self.rules
                    .entry(target.clone())
                    .or_default()
                    .lines
                    .push(line.to_owned());
            }
        }
    }

    /// What make runs for a target: itself for each prerequisite, and then the recipe. `given` are `NAME=value`.
    pub fn lines(&self, target: &str, given: &[String]) -> Option<Vec<Line>> {
        let rule = self.rules.get(target)?;
        let prerequisites = self.expand(&rule.prerequisites, target, given, 0);
        let is_a_target =
            |name: &&str| self.rules.contains_key(*name) || !name.contains(['.', '/']);
        let targets = prerequisites.split_whitespace().filter(is_a_target);
        let mut lines: Vec<Line> = targets
            .map(|name| Line::new(format!("make {name}")))
            .collect();

        let shell = self.expand("$(SHELL) $(.SHELLFLAGS)", target, given, 0);
        let has_errexit = shell.split(' ').any(|flag| {
            flag == "errexit"
                || (flag.starts_with('-') && !flag.starts_with("--") && flag.contains('e'))
        });
        let errexit = if has_errexit { "set -e; " } else { "" };
        let pipefail = if shell.contains("pipefail") {
            "set -o pipefail; "
        } else {
            ""
        };
        let mut own = Vec::new();
        for line in &rule.lines {
            let line = self.expand(line, target, given, 0);
            let command = line.trim_start_matches(['@', '-', '+', ' ']);
            own.push(Line {
                is_ignored: line[..line.len() - command.len()].contains('-')
                    || self.ignores(target),
                script: command.to_owned(),
            });
        }
        if self.rules.contains_key(".ONESHELL") && !own.is_empty() {
            let scripts: Vec<String> = own
                .drain(1..)
                .map(|line| format!("\n{}", line.script))
                .collect();
            own[0].script += &scripts.concat();
        }
        for mut line in own {
            line.script = format!("{errexit}{pipefail}{}", line.script);
            lines.push(line);
        }
        Some(lines)
    }

    fn ignores(&self, target: &str) -> bool {
        self.rules.get(".IGNORE").is_some_and(|rule| {
            let mut named = rule.prerequisites.split_whitespace().peekable();
            named.peek().is_none() || named.any(|name| name == target)
        })
    }

    /// What is not known becomes a variable of the shell's.
    fn expand(&self, text: &str, target: &str, given: &[String], depth: usize) -> String {
        let mut expanded = String::new();
        let mut rest = text;
        while let Some((plain, reference)) = rest
            .split_once('$')
            .filter(|_| expanded.len() < EXPANDED_BYTES)
        {
            let name;
            (name, rest) = split_reference(reference);
            let from_the_command = given
                .iter()
                .find_map(|set| set.strip_prefix(name)?.strip_prefix('='));
            expanded += plain;
            expanded += &match (
                name,
                from_the_command.or(self.variables.get(name).and_then(Option::as_deref)),
            ) {
                ("$", _) => "$".to_owned(),
                ("@", _) => target.to_owned(),
                ("MAKE", _) => "make".to_owned(),
                (_, Some(value))
                    if depth < EXPANSION_DEPTH && !value.contains(&format!("$({name})")) =>
                {
                    self.expand(value, target, given, depth + 1)
                }
                _ => "$UNKNOWN".to_owned(),
            };
        }
        expanded + rest
    }
}

/// The name in `(NAME)`, `{NAME}` or a single character, and what follows it.
fn split_reference(text: &str) -> (&str, &str) {
    if !text.starts_with(['(', '{']) {
        return text.split_at(text.ceil_char_boundary(1));
    }
    let mut open = 0_usize;
    let closes = |(_, character): &(usize, char)| {
        open += usize::from(matches!(character, '(' | '{'));
        open -= usize::from(matches!(character, ')' | '}'));
        open == 0
    };
    match text.char_indices().find(closes) {
        Some((end, _)) => (&text[1..end], &text[end + 1..]),
        None => (text, ""),
    }
}
