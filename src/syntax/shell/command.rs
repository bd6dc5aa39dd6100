//! A simple command, with what its place in the script means for it.

/// A program with its arguments.
#[derive(Debug, Default)]
pub struct SimpleCommand {
    /// Without quotes, redirections and the variables set before it.
    pub words: Vec<String>,
    /// The variables that are set before its first word, each as `NAME=value`.
    pub variables: Vec<String>,
    /// Where the `cd` commands before it lead.
    pub folder: String,
    /// The operator or keyword that keeps its exit status from the caller.
    pub hidden_by: Option<&'static str>,
    /// A later command uses its exit status, or that of its pipeline.
    pub status_shown: bool,
    /// It reads the output of the command before it.
    pub is_piped_into: bool,
    /// A `!` turns its exit status round.
    pub is_negated: bool,
    pub course: Course,
    /// Its failure ends the shell at once.
    pub(super) is_fatal: bool,
}

/// Whether a command runs, and where the traces of its run go.
#[derive(Clone, Debug, Default)]
pub struct Course {
    pub(super) runs: Runs,
    pub is_in_a_loop: bool,
    /// Its output goes into a pipe.
    pub is_piped: bool,
    /// The file or the variable that takes its output. Empty where a substitution has no name.
    pub kept_in: Option<String>,
    /// Each `echo` that tells how it ended, by its position among the commands.
    pub echoes: Vec<(usize, Tells)>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Tells {
    /// The `echo` prints the exit status, with this expansion.
    Status(String),
    /// It runs only after a pass.
    Pass,
    /// It runs only after a failure.
    Failure,
}

/// From the surest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Runs {
    /// Unless the shell has ended with a failure.
    #[default]
    Always,
    IfAllPasses,
    Perhaps,
}

impl SimpleCommand {
    pub(super) fn program(&self) -> &str {
        self.words.first().map_or("", String::as_str)
    }

    /// It only prepares the shell, and is taken to pass.
    pub(super) fn is_setup(&self) -> bool {
        ["cd", "set", "export", "source"].contains(&self.program())
    }

    /// The part that it is in cannot pass unless it does.
    pub(super) fn is_needed(&self) -> bool {
        self.hidden_by.is_none() && !self.course.may_be_skipped() && !self.is_negated
    }
}

impl Course {
    /// The line may exit with 0 without having run it.
    pub fn may_be_skipped(&self) -> bool {
        self.runs == Runs::Perhaps
    }

    /// For a command in the script of `bash -c`, whose own course is `outer`.
    pub fn nest_in(&mut self, outer: &Self) {
        self.runs = self.runs.max(outer.runs);
        self.is_in_a_loop |= outer.is_in_a_loop;
        self.is_piped |= outer.is_piped;
        self.kept_in = self.kept_in.take().or_else(|| outer.kept_in.clone());
    }
}
