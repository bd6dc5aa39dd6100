//! Folders as a command line names them.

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

/// The last part of a path of any system.
pub fn file_name(path: &str) -> &str {
    let mut parts = path.rsplit(['/', '\\']);
    parts.find(|part| !part.is_empty()).unwrap_or(path)
}
