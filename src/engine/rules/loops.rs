//! The lines of an `each`.

/// The name before a separator, and the expression after it.
pub fn split_binding<'t>(line: &'t str, separator: &str) -> Option<(&'t str, &'t str)> {
    let (name, expression) = line.split_once(separator)?;
    let name = name.trim();
    let is_name = !name.is_empty()
        && name
            .chars()
            .all(|character| character.is_ascii_alphanumeric() || character == '_');
    is_name.then_some((name, expression))
}
