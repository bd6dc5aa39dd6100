//! Splits a command line into tokens, and keeps from brush-parser what would make it panic or run for ever.

use std::sync::LazyLock;

use brush_parser::ast::IoFd;
use brush_parser::{Token, TokenizerOptions, uncached_tokenize_str};
use regex_lite::Regex;

use crate::limits;

const EXPANSION_STARTS: [&str; 3] = ["$(", "${", "$["];

/// `<<EOF` or `<<'EOF'`, with no quote or bracket in the rest of its line.
static PLAIN_HERE_DOCUMENT: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(r#"^<<-? ?(\w+|'\w+'|"\w+")[\w ./>&|-]*\r?\n"#).ok());

/// `None` for a line that is not shell, or is not safe to parse.
pub fn tokenize(line: &str) -> Option<Vec<Token>> {
    // The parser recurses and backtracks, so what it is given must be small and shallow.
    let brackets = line.matches(['(', '{', '`']).count() + line.matches("$[").count();
    if line.len() > limits::COMMAND_BYTES || brackets > limits::COMMAND_BRACKETS {
        return None;
    }
    if has_tangled_here_document(line) {
        return None;
    }
    // The tokenizer never returns if its input ends on the line of a `<<''`. A backslash can cancel one line break.
    let ended = format!("{line}\n\n");
    let tokens = uncached_tokenize_str(&ended, &TokenizerOptions::default()).ok()?;
    if tokens.array_windows().any(redirects_impossible_descriptor) {
        return None;
    }
    if nests_too_deeply(&tokens) {
        return None;
    }
    Some(tokens.into_iter().map(without_array_index).collect())
}

/// Each parenthesis that is left open doubles the parser's time.
fn nests_too_deeply(tokens: &[Token]) -> bool {
    let mut depth: usize = 0;
    for token in tokens {
        match token {
            Token::Operator(operator, _) if operator == "(" => depth += 1,
            Token::Operator(operator, _) if operator == ")" => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > limits::COMMAND_DEPTH {
            return true;
        }
    }
    false
}

/// The parser tries `name[…` as an assignment to an array, in exponential time. Empty quotes make it a plain word.
fn without_array_index(token: Token) -> Token {
    match token {
        Token::Word(word, location) if starts_like_an_array_element(&word) => {
            Token::Word(format!("''{word}"), location)
        }
        other => other,
    }
}

fn starts_like_an_array_element(word: &str) -> bool {
    let is_in_a_name = |letter: char| letter.is_ascii_alphanumeric() || letter == '_';
    word.starts_with(is_in_a_name) && word.trim_start_matches(is_in_a_name).starts_with('[')
}

/// The tokenizer can panic when an expansion closes on the line that opens a here-document, as in `$(cat <<EOF)`.
fn has_tangled_here_document(line: &str) -> bool {
    let has_expansion = EXPANSION_STARTS.iter().any(|start| line.contains(start));
    has_expansion
        && line
            .match_indices("<<")
            .map(|(position, _)| line.split_at(position))
            .any(|(before, rest)| !is_here_string(before, rest) && !opens_plain_here_document(rest))
}

/// The space rules out `\<<<`, which is an escaped `<` and then a here-document.
fn is_here_string(before: &str, rest: &str) -> bool {
    before.ends_with(' ') && rest.starts_with("<<<")
}

fn opens_plain_here_document(text: &str) -> bool {
    PLAIN_HERE_DOCUMENT
        .as_ref()
        .is_some_and(|pattern| pattern.is_match(text))
}

/// Whether the tokens are like `99999999999>`, on which the parser would panic.
fn redirects_impossible_descriptor([number, operator]: &[Token; 2]) -> bool {
    let digits = number.to_str();
    number.location().end.index == operator.location().start.index
        && operator.to_str().starts_with(['<', '>'])
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && digits.parse::<IoFd>().is_err()
}
