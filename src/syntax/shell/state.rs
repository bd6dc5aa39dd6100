//! What the commands so far have set in a shell.

use super::ending::is_a_failure;
use super::folders::join_folders;

/// It is taken to be where the command line starts.
const TOP: &str = "$(git rev-parse --show-toplevel)";

#[derive(Clone, Default)]
pub struct Shell {
    pub folder: String,
    /// Where `popd` leads back to.
    pushed_folder: String,
    pub errexit: bool,
    pub pipefail: bool,
    /// The status is being tested, so `set -e` has no effect.
    pub is_tested: bool,
    /// An `exit`, a `break` or the like may have skipped what follows, with no failure.
    pub may_have_left: bool,
    /// A trap makes it exit with 0, whatever happens.
    pub traps_the_end: bool,
}

impl Shell {
    pub fn run(&mut self, words: &[String]) {
        let words: Vec<&str> = words.iter().map(String::as_str).collect();
        match words.as_slice() {
            ["cd", "-"] => self.folder = join_folders(&self.folder, ".."),
            ["cd", folder] if let Some(rest) = folder.strip_prefix(TOP) => {
                self.folder = join_folders("", rest.trim_start_matches('/'))
            }
            ["trap", action, "EXIT" | "0"] if action.ends_with("exit 0") => {
                self.traps_the_end = true
            }
            ["cd", folder] => self.folder = join_folders(&self.folder, folder),
            ["pushd", folder] => {
                let inner = join_folders(&self.folder, folder);
                self.pushed_folder = std::mem::replace(&mut self.folder, inner);
            }
            ["popd"] => self.folder = std::mem::take(&mut self.pushed_folder),
            ["set", options @ ..] => self.set(options),
            ["exit", status] if is_a_failure(status) => {}
            ["exit" | "return" | "break" | "continue", ..] | ["exec", _, ..] => {
                self.may_have_left = true
            }
            _ => {}
        }
    }

    fn set(&mut self, options: &[&str]) {
        let mut turns_on = true;
        for option in options {
            if let Some(letters) = option.strip_prefix(['-', '+']) {
                turns_on = option.starts_with('-');
                if letters.contains('e') {
                    self.errexit = turns_on;
                }
            } else if *option == "errexit" {
                self.errexit = turns_on;
            } else if *option == "pipefail" {
                self.pipefail = turns_on;
            }
        }
    }
}
