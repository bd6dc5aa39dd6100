//! What of a script's syntax bears on which commands run, and on whose exit status counts.

pub enum Script {
    Simple(Simple),
    /// Parted by `;` or by line ends.
    Sequence(Vec<Script>),
    /// Each later part has the operator before it.
    AndOr(Box<Script>, Vec<(Operator, Script)>),
    Pipeline(Vec<Script>),
    Not(Box<Script>),
    Subshell(Box<Script>),
    Background(Box<Script>),
    /// Its standard output goes to this file.
    Redirected(Box<Script>, String),
    If {
        condition: Box<Script>,
        then: Box<Script>,
        otherwise: Box<Script>,
    },
    Loop {
        condition: Box<Script>,
        body: Box<Script>,
        /// It is over a list of plain words, so its body runs at least once.
        is_entered: bool,
    },
    Case(Vec<Script>),
    Function(String, Box<Script>),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
}

#[derive(Default)]
pub struct Simple {
    pub words: Vec<String>,
    /// Those before its first word, each as `NAME=value`.
    pub variables: Vec<String>,
    /// What runs to give its words, as in `$(date)`.
    pub substitutions: Vec<Script>,
}

impl Simple {
    pub fn is_echo(&self) -> bool {
        self.words.first().is_some_and(|program| program == "echo")
    }
}

impl Script {
    pub fn empty() -> Self {
        Self::Sequence(Vec::new())
    }

    /// It is one command, with no other inside its words.
    pub fn is_simple(&self) -> bool {
        match self {
            Self::Simple(simple) => simple.substitutions.is_empty() && !simple.words.is_empty(),
            Self::Redirected(inner, _) => inner.is_simple(),
            _ => false,
        }
    }

    /// The stages of the pipeline that it ends with.
    pub fn last_pipeline(&self) -> Option<&[Self]> {
        match self {
            Self::Pipeline(stages) => Some(stages),
            Self::AndOr(_, rest) => match rest.last()? {
                (Operator::And, last) => last.last_pipeline(),
                (Operator::Or, _) => None,
            },
            _ => None,
        }
    }

    /// The simple command that surely runs last.
    pub fn last_simple(&self) -> Option<&Simple> {
        match self {
            Self::Simple(simple) => Some(simple),
            Self::Sequence(parts) => parts.last()?.last_simple(),
            Self::Redirected(inner, _) => inner.last_simple(),
            _ => None,
        }
    }

    /// The simple command that surely runs first.
    pub fn first_simple(&self) -> Option<&Simple> {
        match self {
            Self::Simple(simple) => Some(simple),
            Self::Sequence(parts) | Self::Pipeline(parts) => parts.first()?.first_simple(),
            Self::AndOr(first, _) | Self::Redirected(first, _) => first.first_simple(),
            Self::If { condition, .. } => condition.first_simple(),
            _ => None,
        }
    }
}
