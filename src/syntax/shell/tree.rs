//! Gets tree-sitter's tree of a command line.

use std::borrow::Cow;
use std::cell::RefCell;
use std::ops::ControlFlow;

use rustc_hash::FxHashMap;
use tree_sitter::{Node, ParseOptions, ParseState, Parser, Tree};

use super::words::children;

/// Putting one line's end back can bring another to light.
const ROUNDS: usize = 8;
const RECENT_LINES: usize = 256;
const RECENT_LINE_BYTES: usize = 512;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(Parser::new());
    /// The same few commands stand in every task and every plan.
    static RECENT: RefCell<FxHashMap<String, Option<Tree>>> = RefCell::default();
}

/// The tree, and the text that it is of. `None` for a line that is not shell.
///
/// After a pipeline of three stages the grammar may take the next line for more arguments. A `;` there stops it.
pub fn parse(line: &str) -> Option<(Tree, Cow<'_, str>)> {
    let mut line = Cow::Borrowed(line);
    for _ in 0..ROUNDS {
        let tree = recall_or_parse(&line)?;
        let missed = missed_line_ends(tree.root_node(), &line);
        if missed.is_empty() {
            return Some((tree, line));
        }
        let starts = [0].into_iter().chain(missed.iter().copied());
        let ends = missed.iter().copied().chain([line.len()]);
        let pieces = starts.zip(ends).map(|(start, end)| line.get(start..end));
        line = pieces.collect::<Option<Vec<&str>>>()?.join(";").into();
    }
    None
}

fn recall_or_parse(line: &str) -> Option<Tree> {
    if line.len() > RECENT_LINE_BYTES {
        return parse_once(line);
    }
    RECENT.with_borrow_mut(|recent| {
        if recent.len() >= RECENT_LINES {
            recent.clear();
        }
        let tree = recent
            .entry(line.to_owned())
            .or_insert_with(|| parse_once(line));
        tree.clone()
    })
}

fn parse_once(line: &str) -> Option<Tree> {
    let tree = PARSER.with_borrow_mut(|parser| {
        parser
            .set_language(&tree_sitter_bash::LANGUAGE.into())
            .ok()?;
        // Nothing is taken from a line with an error, so no time is spent on recovering from one.
        let mut stop_at_an_error = |state: &ParseState| match state.has_error() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let options = ParseOptions::new().progress_callback(&mut stop_at_an_error);
        let mut read = |offset, _| line.as_bytes().get(offset..).unwrap_or_default();
        parser.parse_with_options(&mut read, None, Some(options))
    })?;
    (!tree.root_node().has_error()).then_some(tree)
}

/// The end of each word that ends a line in the middle of a command, in order.
fn missed_line_ends(root: Node<'_>, line: &str) -> Vec<usize> {
    let mut missed = Vec::new();
    let mut pending = Vec::from_iter(line.contains('\n').then_some(root));
    while let Some(node) = pending.pop() {
        let mut parts = children(node);
        parts.retain(|part| part.kind() != "comment");
        if matches!(
            node.kind(),
            "command" | "file_redirect" | "redirected_statement"
        ) {
            for pair in parts.windows(2) {
                let gap = line.get(pair[0].end_byte()..=pair[1].start_byte());
                if gap.is_some_and(|gap| gap.replace("\\\n", "").contains('\n')) {
                    missed.push(pair[0].end_byte());
                }
            }
        }
        pending.extend(parts);
    }
    missed.sort_unstable();
    missed
}
