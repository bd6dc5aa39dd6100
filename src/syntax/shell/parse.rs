//! Parses a command line into simple commands, and follows each one's exit status.

use brush_parser::ast::{
    AndOr, AndOrList, Command, CommandPrefixOrSuffixItem, CompoundCommand, CompoundList,
    CompoundListItem, Pipeline, SeparatorOperator,
};
use brush_parser::{ParserOptions, ast, parse_tokens, unquote_str};

use super::tokens::tokenize;

/// What these open is too hard to follow.
const KEYWORDS: [&str; 9] = [
    "if", "for", "while", "until", "case", "select", "function", "coproc", "[[",
];

/// A program with its arguments.
#[derive(Debug, Default)]
pub struct SimpleCommand {
    /// Without quotes, redirections and the variables set before it.
    pub words: Vec<String>,
    /// The variables that are set before its first word, each as `NAME=value`.
    pub variables: Vec<String>,
    /// Where the `cd` commands before it lead.
    pub folder: String,
    /// The operator that keeps its exit status from the caller.
    pub hidden_by: Option<&'static str>,
    /// The next command prints its exit status.
    pub status_shown: bool,
    /// It reads the output of the command before it.
    pub is_piped_into: bool,
    /// A `!` turns its exit status round.
    pub is_negated: bool,
}

/// `None` for a line that is not shell, or is too hard.
pub fn parse(line: &str) -> Option<Vec<SimpleCommand>> {
    let tokens = tokenize(line)?;
    let has_keyword = tokens
        .iter()
        .any(|token| KEYWORDS.contains(&token.to_str()));
    if has_keyword {
        return None;
    }
    let program = parse_tokens(&tokens, &ParserOptions::default()).ok()?;
    let items = program.complete_commands.iter().flat_map(|list| &list.0);
    Shell::default().sequence(items)
}

/// What earlier commands have set.
#[derive(Clone, Default)]
struct Shell {
    folder: String,
    /// Where each `popd` leads back to.
    pushed_folders: Vec<String>,
    errexit: bool,
    pipefail: bool,
}

impl Shell {
    fn sequence<'a>(
        &mut self,
        items: impl IntoIterator<Item = &'a CompoundListItem>,
    ) -> Option<Vec<SimpleCommand>> {
        let mut commands: Vec<SimpleCommand> = Vec::new();
        let mut previous = 0..0;
        let mut previous_is_fatal = false;
        for CompoundListItem(list, separator) in items {
            let is_fatal = self.errexit;
            let mut current = self.and_or(list)?;
            if !previous_is_fatal {
                hide(&mut commands[previous.clone()], ";");
            }
            if current.first().is_some_and(SimpleCommand::uses_last_status) {
                for command in &mut commands[previous] {
                    command.status_shown = true;
                }
            }
            if matches!(separator, SeparatorOperator::Async) {
                hide(&mut current, "&");
            }
            previous = commands.len()..commands.len() + current.len();
            previous_is_fatal = is_fatal;
            commands.extend(current);
        }
        // Whatever the variable holds was most likely saved from one of them.
        if commands
            .last()
            .is_some_and(SimpleCommand::exits_with_a_variable)
        {
            for command in &mut commands {
                command.hidden_by = None;
            }
        }
        Some(commands)
    }

    fn and_or(&mut self, list: &AndOrList) -> Option<Vec<SimpleCommand>> {
        let mut commands = self.pipeline(&list.first)?;
        for next in &list.additional {
            let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = next;
            let right = self.pipeline(pipeline)?;
            if matches!(next, AndOr::Or(_)) && !right.last().is_some_and(SimpleCommand::fails) {
                hide(&mut commands, "||");
            }
            commands.extend(right);
        }
        Some(commands)
    }

    fn pipeline(&mut self, pipeline: &Pipeline) -> Option<Vec<SimpleCommand>> {
        let mut commands = Vec::new();
        for (position, command) in pipeline.seq.iter().enumerate() {
            if !self.pipefail {
                hide(&mut commands, "|");
            }
            for mut simple in self.command(command)? {
                simple.is_piped_into |= position > 0;
                simple.is_negated ^= pipeline.bang;
                commands.push(simple);
            }
        }
        Some(commands)
    }

    fn command(&mut self, command: &Command) -> Option<Vec<SimpleCommand>> {
        match command {
            Command::Simple(simple) => Some(vec![self.simple(simple)]),
            Command::Compound(CompoundCommand::BraceGroup(group), _) => self.list(&group.list),
            Command::Compound(CompoundCommand::Subshell(subshell), _) => {
                self.clone().list(&subshell.list)
            }
            _ => None,
        }
    }

    fn list(&mut self, list: &CompoundList) -> Option<Vec<SimpleCommand>> {
        self.sequence(&list.0)
    }

    fn simple(&mut self, command: &ast::SimpleCommand) -> SimpleCommand {
        let mut words = Vec::new();
        if let Some(program) = &command.word_or_name {
            words.push(unquote_str(&program.value));
        }
        let suffix = command.suffix.iter().flat_map(|suffix| &suffix.0);
        words.extend(suffix.filter_map(word_of));
        let prefix = command.prefix.iter().flat_map(|prefix| &prefix.0);
        let folder = self.folder.clone();
        match words.as_slice() {
            [program, folder] if program == "cd" => self.enter(folder),
            [program, folder] if program == "pushd" => {
                self.pushed_folders.push(self.folder.clone());
                self.enter(folder);
            }
            [program] if program == "popd" => {
                self.folder = self.pushed_folders.pop().unwrap_or_default();
            }
            [program, options @ ..] if program == "set" => self.set(options),
            _ => {}
        }
        SimpleCommand {
            words,
            variables: prefix.filter_map(word_of).collect(),
            folder,
            ..SimpleCommand::default()
        }
    }

    fn enter(&mut self, folder: &str) {
        let folder = if folder == "-" { ".." } else { folder };
        self.folder = join_folders(&self.folder, folder);
    }

    fn set(&mut self, options: &[String]) {
        let mut turns_on = true;
        for option in options {
            if let Some(letters) = option.strip_prefix(['-', '+']) {
                turns_on = option.starts_with('-');
                if letters.contains('e') {
                    self.errexit = turns_on;
                }
            } else if option == "errexit" {
                self.errexit = turns_on;
            } else if option == "pipefail" {
                self.pipefail = turns_on;
            }
        }
    }
}

fn word_of(item: &CommandPrefixOrSuffixItem) -> Option<String> {
    match item {
        CommandPrefixOrSuffixItem::Word(word)
        | CommandPrefixOrSuffixItem::AssignmentWord(_, word) => Some(unquote_str(&word.value)),
        _ => None,
    }
}

/// Where `cd` leads from a folder. The paths may be another machine's, so they are only text.
pub fn join_folders(from: &str, to: &str) -> String {
    let is_absolute = |path: &str| path.starts_with(['/', '~', '$']) || path.get(1..2) == Some(":");
    let whole = if from.is_empty() || is_absolute(to) {
        to.to_owned()
    } else {
        format!("{from}/{to}")
    };
    let mut parts: Vec<&str> = Vec::new();
    for part in whole.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            name => parts.push(name),
        }
    }
    let root = if whole.starts_with('/') { "/" } else { "" };
    format!("{root}{}", parts.join("/"))
}

/// The innermost operator is the one to name.
fn hide(commands: &mut [SimpleCommand], operator: &'static str) {
    for command in commands {
        command.hidden_by.get_or_insert(operator);
    }
}

impl SimpleCommand {
    fn fails(&self) -> bool {
        match self.words.as_slice() {
            [program, code] if program == "exit" => code != "0",
            [program] => program == "exit" || program == "false",
            _ => false,
        }
    }

    fn exits_with_a_variable(&self) -> bool {
        matches!(self.words.as_slice(), [program, code] if program == "exit" && code.starts_with('$'))
    }

    fn uses_last_status(&self) -> bool {
        self.words
            .iter()
            .any(|word| word.contains("$?") || word.contains("PIPESTATUS"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hidden_by(line: &str) -> Option<&'static str> {
        let commands = parse(line).unwrap();
        commands
            .iter()
            .find(|command| command.words.first().is_some_and(|word| word == "check"))
            .unwrap()
            .hidden_by
    }

    #[test]
    fn follows_the_exit_status() {
        for (line, operator) in [
            ("check | tail -5", "|"),
            ("check; echo done", ";"),
            ("check\necho done", ";"),
            ("check && echo ok || echo bad", "||"),
            ("(check && lint) | tee log", "|"),
            ("check &", "&"),
            ("check <<< \"$(date)\" || true", "||"),
            ("(set -e); check; true", ";"),
            ("set -e; set +e; check; true", ";"),
        ] {
            assert_eq!(hidden_by(line), Some(operator), "{line}");
        }
        for line in [
            "lint; check > log 2>&1",
            "check && echo ok",
            "check --seed 99999999999 > log",
            "set -euo pipefail; check | tee log; echo done",
            "check || { echo bad; exit 1; }",
            "check; code=$?; clean; exit $code",
            "check -k 'a || b; c'",
            "(a) && (b; (c; (d; (check) ) ) )",
        ] {
            assert_eq!(hidden_by(line), None, "{line}");
        }
    }

    #[test]
    fn keeps_the_words_and_the_folder() {
        let commands = parse("cd api/v2 && cd .. && CI=1 check -k \"not slow\" 2>&1").unwrap();
        assert_eq!(commands[2].words, ["check", "-k", "not slow"]);
        assert_eq!(commands[2].folder, "api");

        let commands = parse("pushd api && check && popd && check").unwrap();
        assert_eq!(commands[1].folder, "api");
        assert_eq!(commands[3].folder, "");
    }

    #[test]
    fn reads_past_a_here_document() {
        for line in [
            "cat <<EOF > \"my file\"\n1 << 2\nEOF\ncheck",
            "git commit -m \"$(cat <<'EOF'\nAdd it\nEOF\n)\" && check",
            "cat <<'' <<EOF\n\nEOF\ncheck",
        ] {
            assert_eq!(hidden_by(line), None, "{line}");
        }
    }

    #[test]
    fn ends_on_any_tangle_of_here_documents() {
        assert!(parse("check <<'' <<EOF ").is_none());
        let pieces = [
            "<<", " <<<", "<<E", "<<''", "\nE", "\n", " ", "\r", "\\", "'", "$(", "${", "$[", ")",
            "}", "]",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        let mut parsed = 0;
        for _ in 0..20_000 {
            let line: String = (0..6).filter_map(|_| random.choice(pieces)).collect();
            parsed += usize::from(parse(&line).is_some());
        }
        assert!(parsed > 0);
    }

    #[test]
    fn reads_a_word_with_square_brackets_as_it_stands() {
        let commands = parse("pip install app[test]").unwrap();
        assert_eq!(commands[0].words, ["pip", "install", "app[test]"]);

        let commands = parse(&"a['x'".repeat(200)).unwrap();
        assert_eq!(commands[0].words, ["a[x".repeat(200)]);
    }

    #[test]
    fn gives_up_on_what_is_too_hard() {
        for line in [
            "for f in *; do check; done",
            "check 'open",
            "check 99999999999>log",
            "check 11111111111111111111<>log",
            "$($(check <<EOF)\nEOF",
            "check <<EOF $(date)$(",
            "$($(check \\<<<EOF)\nEOF",
            "(a; (b; (c; (d; (check) ) ) ) )",
            &"(".repeat(100_000),
            &"$[".repeat(2_000),
        ] {
            assert!(parse(line).is_none(), "{line}");
        }
    }
}
