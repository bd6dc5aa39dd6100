//! Whether two shell command lines are, loosely, the same check. Nothing is ever run.

use super::conventions::CONVENTIONS;

pub fn resembles(one: &str, other: &str) -> bool {
    let others = simple_commands(other);
    simple_commands(one).iter().any(|one| {
        others
            .iter()
            .any(|other| overlaps(one, other) || overlaps(other, one))
    })
}

/// The program of `one` appears in `other`, and so does an argument unless either has none.
fn overlaps(one: &[&str], other: &[&str]) -> bool {
    let Some((program, arguments)) = one.split_first() else {
        return false;
    };
    let Some(position) = other.iter().position(|word| word == program) else {
        return false;
    };
    let others = &other[position + 1..];
    let is_path = |word: &&str| word.contains(['/', '.']);
    arguments.iter().all(is_path)
        || others.iter().all(is_path)
        || arguments.iter().any(|word| others.contains(word))
}

fn simple_commands(line: &str) -> Vec<Vec<&str>> {
    let matters = |word: &&str| {
        !word.is_empty()
            && !word.starts_with('-')
            && !word.contains('=')
            && !CONVENTIONS.launchers.has(word)
    };
    let commands = line.split(['&', '|', ';', '\n']).map(|command| {
        let words = command
            .split_whitespace()
            .take_while(|word| !word.starts_with('#'));
        words
            .map(|word| {
                word.trim_matches(['"', '\'', '(', ')', '$'])
                    .trim_start_matches("./")
            })
            .filter(matters)
            .collect()
    });
    commands
        .filter(|words: &Vec<&str>| words.first().is_some_and(|program| *program != "cd"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::resembles;

    #[test]
    fn sees_through_launchers_flags_and_paths() {
        assert!(resembles(
            "cd api && uv run pytest -q tests/a.py",
            "pytest tests/"
        ));
        assert!(resembles(
            "CI=1 pnpm --filter web test",
            "pnpm lint && pnpm test"
        ));
        assert!(!resembles("make lint", "make test"));
        assert!(!resembles("cd api && ls", "cd api && cargo test"));
    }
}
