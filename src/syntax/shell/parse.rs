//! Turns tree-sitter's tree of a command line into a script.

use tree_sitter::Node;

use super::script::{Operator, Script, Simple};
use super::tree;
use super::words::{children, text, unquoted};
use crate::limits;

const OUTPUT_REDIRECTIONS: [&str; 5] = [">", ">>", "&>", "&>>", ">|"];

/// `None` for a line that is not shell, or is nested past the limit.
pub fn script(line: &str) -> Option<Script> {
    let (tree, line) = tree::parse(line)?;
    let reader = Reader {
        line: &line,
        depth: 0,
    };
    reader.sequence(&children(tree.root_node()))
}

#[derive(Clone, Copy)]
struct Reader<'t> {
    line: &'t str,
    depth: usize,
}

/// A list of pipelines, in the order written. The grammar nests these wrongly around a redirection.
#[derive(Default)]
struct Chain {
    pipelines: Vec<(Operator, Pipeline)>,
    /// An operator has come since the last command.
    next: Option<Operator>,
    is_negated: bool,
}

struct Pipeline {
    stages: Vec<Script>,
    is_negated: bool,
}

impl Reader<'_> {
    fn deeper(self) -> Option<Self> {
        let depth = self.depth + 1;
        (depth <= limits::COMMAND_DEPTH).then_some(Self { depth, ..self })
    }

    /// The statements among these nodes.
    fn sequence(self, nodes: &[Node<'_>]) -> Option<Script> {
        let reader = self.deeper()?;
        let mut parts = Vec::new();
        for node in nodes {
            if node.kind() == "&" {
                let last = parts.pop().map(Box::new);
                parts.extend(last.map(Script::Background));
            } else if node.is_named() && node.kind() != "comment" {
                parts.push(reader.statement(*node)?);
            }
        }
        Some(match <[Script; 1]>::try_from(parts) {
            Ok([only]) => only,
            Err(parts) => Script::Sequence(parts),
        })
    }

    /// A long chain is a deep tree, so it is walked without recursion.
    fn statement(self, statement: Node<'_>) -> Option<Script> {
        let mut chain = Chain::default();
        let mut pending = vec![statement];
        while let Some(node) = pending.pop() {
            match node.kind() {
                "list" | "pipeline" | "redirected_statement" | "negated_command" => {
                    pending.extend(children(node).into_iter().rev());
                }
                "heredoc_redirect" => {
                    let mut parts = children(node);
                    self.feed(&mut chain, &parts);
                    parts.retain(|part| !part.kind().starts_with("heredoc_") && !is_word(*part));
                    pending.extend(parts.into_iter().rev());
                }
                "file_redirect" => self.redirect(&mut chain, node),
                "&&" => chain.next = Some(Operator::And),
                "||" => chain.next = Some(Operator::Or),
                "!" => chain.is_negated = true,
                "comment" | "herestring_redirect" | "file_descriptor" => {}
                _ if node.is_named() => chain.push(self.command(node)?),
                _ => {}
            }
        }
        Some(chain.into_script())
    }

    /// A here-document that a shell reads is its script.
    fn feed(self, chain: &mut Chain, parts: &[Node<'_>]) {
        let body = parts.iter().find(|part| part.kind() == "heredoc_body");
        if let (Some(body), Some(Script::Simple(simple))) = (body, chain.last())
            && matches!(simple.words.as_slice(), [shell] if ["bash", "sh"].contains(&shell.as_str()))
        {
            simple
                .words
                .extend(["-c".to_owned(), text(*body, self.line).to_owned()]);
        }
    }

    fn redirect(self, chain: &mut Chain, redirection: Node<'_>) {
        let Some(last) = chain.last() else {
            return;
        };
        // The grammar takes the words after the file's name for more names.
        let mut cursor = redirection.walk();
        let mut words = redirection
            .children_by_field_name("destination", &mut cursor)
            .map(|word| unquoted(word, self.line));
        let file = words.next().unwrap_or_default();
        if let Script::Simple(simple) = last {
            simple.words.extend(words);
        }
        let written = text(redirection, self.line).trim_start_matches('1');
        let to_a_file = !written.starts_with(">&")
            && OUTPUT_REDIRECTIONS
                .iter()
                .any(|mark| written.starts_with(mark));
        if to_a_file && !matches!(last, Script::Redirected(..)) {
            *last = Script::Redirected(Box::new(std::mem::replace(last, Script::empty())), file);
        }
    }

    fn command(self, node: Node<'_>) -> Option<Script> {
        let parts = children(node);
        let field = |name| node.child_by_field_name(name);
        Some(match node.kind() {
            "subshell" => Script::Subshell(Box::new(self.sequence(&parts)?)),
            "compound_statement" if !text(node, self.line).starts_with("((") => {
                Script::Sequence(vec![self.sequence(&parts)?])
            }
            "do_group" => self.sequence(&parts)?,
            "if_statement" => self.branches(&parts)?,
            "while_statement" => Script::Loop {
                condition: Box::new(self.sequence(parts.split_last()?.1)?),
                body: Box::new(self.sequence(&[field("body")?])?),
                is_entered: false,
            },
            "for_statement" | "c_style_for_statement" => {
                let values: Vec<Node<'_>> = node
                    .children_by_field_name("value", &mut node.walk())
                    .collect();
                let is_plain =
                    |value: &Node<'_>| !text(*value, self.line).contains(['$', '`', '*']);
                let substitutions = self.substitutions(&values)?;
                Script::Loop {
                    condition: Box::new(Script::Simple(Simple {
                        substitutions,
                        ..Simple::default()
                    })),
                    body: Box::new(self.sequence(&[field("body")?])?),
                    is_entered: values.iter().any(is_plain),
                }
            }
            "case_statement" => {
                let items = parts.iter().filter(|part| part.kind() == "case_item");
                let branches = items.map(|item| self.sequence(after(&children(*item), ")")));
                Script::Case(branches.collect::<Option<_>>()?)
            }
            "function_definition" => Script::Function(
                text(field("name")?, self.line).to_owned(),
                Box::new(self.sequence(&[field("body")?])?),
            ),
            // As in `time (make)`.
            "command" if parts.last()?.kind() == "subshell" => {
                self.sequence(&parts[parts.len() - 1..])?
            }
            _ => Script::Simple(self.simple(node, &parts)?),
        })
    }

    /// `parts` are those of an `if` or an `elif`, with all the clauses that follow it.
    fn branches(self, parts: &[Node<'_>]) -> Option<Script> {
        let then = parts.iter().position(|part| part.kind() == "then")?;
        let end = parts
            .iter()
            .position(|part| part.kind().ends_with("_clause"));
        let otherwise = match end.and_then(|end| parts[end..].split_first()) {
            Some((clause, later)) if clause.kind() == "elif_clause" => self
                .deeper()?
                .branches(&[&children(*clause), later].concat())?,
            Some((clause, _)) => self.sequence(&children(*clause))?,
            None => Script::empty(),
        };
        Some(Script::If {
            condition: Box::new(self.sequence(&parts[..then])?),
            then: Box::new(self.sequence(parts.get(then..end.unwrap_or(parts.len()))?)?),
            otherwise: Box::new(otherwise),
        })
    }

    fn simple(self, node: Node<'_>, parts: &[Node<'_>]) -> Option<Simple> {
        let mut simple = Simple {
            substitutions: self.substitutions(parts)?,
            ..Simple::default()
        };
        if node.kind() == "variable_assignment" {
            simple.variables.push(unquoted(node, self.line));
            return Some(simple);
        }
        for part in parts {
            match part.kind() {
                "file_redirect" | "herestring_redirect" | "comment" => {}
                "variable_assignment" if simple.words.is_empty() => {
                    simple.variables.push(unquoted(*part, self.line))
                }
                _ => simple.words.push(unquoted(*part, self.line)),
            }
        }
        Some(simple)
    }

    fn substitutions(self, words: &[Node<'_>]) -> Option<Vec<Script>> {
        let mut scripts = Vec::new();
        let mut pending: Vec<Node<'_>> = words.iter().rev().copied().collect();
        while let Some(node) = pending.pop() {
            match node.kind() {
                "command_substitution" | "process_substitution" => {
                    scripts.push(self.sequence(&children(node))?)
                }
                _ if node.child_count() > 0 => pending.extend(children(node).into_iter().rev()),
                _ => {}
            }
        }
        Some(scripts)
    }
}

impl Chain {
    fn last(&mut self) -> Option<&mut Script> {
        self.pipelines.last_mut()?.1.stages.last_mut()
    }

    fn push(&mut self, stage: Script) {
        match (self.next.take(), self.pipelines.last_mut()) {
            (None, Some((_, pipeline))) => pipeline.stages.push(stage),
            (operator, _) => {
                let pipeline = Pipeline {
                    stages: vec![stage],
                    is_negated: std::mem::take(&mut self.is_negated),
                };
                self.pipelines
                    .push((operator.unwrap_or(Operator::And), pipeline));
            }
        }
    }

    fn into_script(self) -> Script {
        let mut parts = self
            .pipelines
            .into_iter()
            .map(|(operator, pipeline)| (operator, pipeline.into_script()));
        match parts.next() {
            Some((_, first)) if parts.len() > 0 => Script::AndOr(Box::new(first), parts.collect()),
            Some((_, only)) => only,
            None => Script::empty(),
        }
    }
}

impl Pipeline {
    fn into_script(self) -> Script {
        let script = match <[Script; 1]>::try_from(self.stages) {
            Ok([only]) => only,
            Err(stages) => Script::Pipeline(stages),
        };
        if self.is_negated {
            Script::Not(Box::new(script))
        } else {
            script
        }
    }
}

fn is_word(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "word"
            | "string"
            | "raw_string"
            | "concatenation"
            | "number"
            | "simple_expansion"
            | "expansion"
    )
}

fn after<'n, 't>(nodes: &'n [Node<'t>], kind: &str) -> &'n [Node<'t>] {
    let position = nodes.iter().position(|node| node.kind() == kind);
    &nodes[position.map_or(0, |position| position + 1)..]
}
