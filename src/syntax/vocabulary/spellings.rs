//! The spellings of one entry: the built-in ones, and then a team's.

use std::borrow::Cow;
use std::sync::OnceLock;

pub type Spelling = Cow<'static, str>;

/// Most entries are only ever found by a key, and never need a list of their own.
pub struct Spellings {
    /// One to a line.
    bundled: &'static str,
    added: Vec<Spelling>,
    all: OnceLock<Vec<Spelling>>,
}

impl Spellings {
    pub const fn new(bundled: &'static str) -> Self {
        Self {
            bundled,
            added: Vec::new(),
            all: OnceLock::new(),
        }
    }

    pub fn add(&mut self, spelling: Spelling) {
        self.added.push(spelling);
        self.all.take();
    }

    pub fn all(&self) -> &[Spelling] {
        self.all.get_or_init(|| {
            let bundled = self.bundled.lines().map(Cow::Borrowed);
            bundled.chain(self.added.iter().cloned()).collect()
        })
    }
}
