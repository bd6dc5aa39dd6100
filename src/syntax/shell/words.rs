//! A word of tree-sitter's tree as the shell would pass it on, apart from its expansions.

use tree_sitter::Node;

pub fn text<'t>(node: Node<'_>, line: &'t str) -> &'t str {
    line.get(node.byte_range()).unwrap_or_default()
}

pub fn children(node: Node<'_>) -> Vec<Node<'_>> {
    node.children(&mut node.walk()).collect()
}

pub fn unquoted(node: Node<'_>, line: &str) -> String {
    let written = text(node, line);
    let inside = |opener: usize| {
        written
            .get(opener..written.len().saturating_sub(1))
            .unwrap_or_default()
    };
    match node.kind() {
        "command_name" | "concatenation" | "variable_assignment" => children(node)
            .into_iter()
            .map(|part| unquoted(part, line))
            .collect(),
        "raw_string" => inside(1).to_owned(),
        "ansi_c_string" => inside(2).to_owned(),
        "string" => unescaped(inside(1), |next| "\"\\$`".contains(next)),
        // A backslash before a letter parts a path of Windows.
        "word" => unescaped(written, |next| !next.is_alphanumeric()),
        _ => written.to_owned(),
    }
}

fn unescaped(text: &str, can_be_escaped: impl Fn(char) -> bool) -> String {
    let mut plain = String::with_capacity(text.len());
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        let escaped = characters.next_if(|next| character == '\\' && can_be_escaped(*next));
        plain.push(escaped.unwrap_or(character));
    }
    plain
}

/// A word as a command line must have it.
pub fn quoted(word: &str) -> String {
    let is_plain = |one: char| one.is_alphanumeric() || "-_./:=,+@%".contains(one);
    match !word.is_empty() && word.chars().all(is_plain) {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
