//! The grammar of a review's passage: which severities it gives, and with what outcome.

use crate::syntax::phrases::fold;
use crate::syntax::phrases::lexicon::{Lexicon, Word};

pub const OPEN: &str = "open";
pub const CLOSED: &str = "closed";
/// How many words away a word can still bear on another.
const REACH: usize = 4;
/// How far back the start of a sentence is looked for.
const SENTENCE_WORDS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Harmless,
    Severity(&'static str),
    Open,
    Closed,
    Accepted,
    Legend,
    SeverityLabel,
    CountLabel,
    Noun,
    Hypothesis,
    Negation,
    Joint,
    Filler,
}

pub const LISTS: &[(&str, Meaning)] = &[
    ("review-harmless", Meaning::Harmless),
    ("severity-critical", Meaning::Severity("critical")),
    ("severity-high", Meaning::Severity("high")),
    ("severity-medium", Meaning::Severity("medium")),
    ("severity-low", Meaning::Severity("low")),
    ("review-open", Meaning::Open),
    ("review-accepted", Meaning::Accepted),
    ("review-legend", Meaning::Legend),
    ("review-closed", Meaning::Closed),
    ("severity-label", Meaning::SeverityLabel),
    ("review-count", Meaning::CountLabel),
    ("review-noun", Meaning::Noun),
    ("review-hypothesis", Meaning::Hypothesis),
    ("negation", Meaning::Negation),
    ("joint", Meaning::Joint),
    ("filler", Meaning::Filler),
];

/// A severity that is given to something.
pub struct Mention {
    pub at: usize,
    pub severity: &'static str,
    pub is_label: bool,
}

pub struct Words(Vec<Word<Meaning>>);

impl Words {
    pub fn of(lexicon: &Lexicon<Meaning>, text: &str) -> Self {
        let text = fold(text);
        let tokens = lexicon.tokens(&text);
        let mut words = Vec::new();
        for (position, token) in tokens.iter().enumerate() {
            let next = tokens.get(position + 1).map(|next| next.word);
            match token.word {
                Word::Phrase(Meaning::Filler) => {}
                // As in `open redirect`.
                Word::Phrase(Meaning::Open)
                    if next == Some(Word::Plain) && !text[token.range.clone()].contains(' ') =>
                {
                    words.push(Word::Plain)
                }
                word => words.push(word),
            }
        }
        Self(words)
    }

    /// It explains what the severities mean.
    pub fn is_legend(&self) -> bool {
        self.0.contains(&Word::Phrase(Meaning::Legend))
    }

    pub fn has_severity(&self) -> bool {
        self.0.iter().any(|word| severity(*word).is_some())
    }

    pub fn end(&self) -> usize {
        self.0.len()
    }

    /// Either end reads as a stop.
    fn word(&self, at: usize, offset: isize) -> Word<Meaning> {
        let word = at.checked_add_signed(offset).and_then(|at| self.0.get(at));
        word.copied().unwrap_or(Word::Stop)
    }

    /// `Critical findings` or `2. Open critical issues (3)`.
    pub fn is_group_title(&self) -> bool {
        !self.0.contains(&Word::Plain)
    }

    pub fn group_severity(&self) -> Option<&'static str> {
        let mut severities = (0..self.0.len()).filter_map(|at| Some((at, severity(self.0[at])?)));
        let (at, first) = severities.next()?;
        let is_only_one = severities.next().is_none();
        (self.is_group_title() && is_only_one && !self.is_denied(at)).then_some(first)
    }

    pub fn says_none(&self) -> bool {
        let first = self.0.iter().find(|word| !is_break(**word));
        first.is_none_or(|word| is_denial(*word) || *word == Word::Phrase(Meaning::Harmless))
            || self
                .0
                .windows(2)
                .any(|pair| is_denial(pair[0]) && pair[1] == Word::Phrase(Meaning::Noun))
    }

    /// The words before a position, the nearest first, back to the last break.
    fn before(&self, at: usize) -> impl Iterator<Item = Word<Meaning>> {
        self.0[..at]
            .iter()
            .rev()
            .take(SENTENCE_WORDS)
            .copied()
            .take_while(|word| !is_break(*word))
    }

    /// The words from a position on, up to the next break.
    fn onward(&self, at: usize) -> impl Iterator<Item = Word<Meaning>> {
        self.0[at..]
            .iter()
            .copied()
            .take_while(|word| !is_break(*word))
    }

    /// The severities and commas just before a position, the nearest first.
    fn listed_before(&self, at: usize) -> impl Iterator<Item = &Word<Meaning>> {
        let before = self.0[..at].iter().rev();
        before.take(SENTENCE_WORDS).take_while(is_listed)
    }

    pub fn phrase_start(&self, at: usize) -> usize {
        at - self.before(at).count()
    }

    pub fn mentions(&self) -> Vec<Mention> {
        let mut mentions = Vec::new();
        for at in 0..self.0.len() {
            let Some(severity) = severity(self.0[at]) else {
                continue;
            };
            let is_counted =
                matches!(self.word(at, -1), Word::Number(_)) || self.count_after(at).is_some();
            let is_label = self.is_label(at) && self.count_after(at).is_none();
            let is_given = is_label || is_counted || self.qualifies_a_finding(at);
            if is_given
                && !self.is_denied(at)
                && !self.is_in_a_scale(at)
                && !self.is_hypothetical(at)
            {
                mentions.push(Mention {
                    at,
                    severity,
                    is_label,
                });
            }
        }
        mentions
    }

    /// The severity that a title such as `Token is logged CRITICAL` ends in.
    pub fn closing_severity(&self) -> Option<&'static str> {
        let at = self.0.len().checked_sub(1)?;
        severity(self.0[at]).filter(|_| !self.is_denied(at) && !self.is_in_a_scale(at))
    }

    /// `Severity: critical`, `[critical]`, or the passage's first word.
    fn is_label(&self, at: usize) -> bool {
        let is_enclosed = is_break(self.word(at, -1)) && is_break(self.word(at, 1));
        let is_named = [-2, -1, 1]
            .iter()
            .any(|offset| self.word(at, *offset) == Word::Phrase(Meaning::SeverityLabel));
        at == 0 || is_enclosed || is_named
    }

    fn qualifies_a_finding(&self, at: usize) -> bool {
        let is_about_findings = |word| matches!(word, Word::Phrase(Meaning::Noun | Meaning::Open));
        self.onward(at + 1).take(REACH).any(is_about_findings)
            || is_about_findings(self.word(at, -1)) && is_break(self.word(at, 1))
    }

    /// The value in `Critical findings: 2`, `Critical: none` or `Severity: critical; Count: 2`.
    fn count_after(&self, at: usize) -> Option<Word<Meaning>> {
        let mut rest = self.0[at + 1..]
            .iter()
            .copied()
            .take(SENTENCE_WORDS)
            .peekable();
        while let Some(word) = rest.next() {
            let next = rest.peek().copied().unwrap_or(Word::Stop);
            match word {
                Word::Number(_) | Word::Phrase(Meaning::Negation) => {
                    let ends_there = is_break(next)
                        || matches!(
                            next,
                            Word::Phrase(
                                Meaning::Noun | Meaning::CountLabel | Meaning::Severity(_)
                            )
                        );
                    return ends_there.then_some(word);
                }
                Word::Stop
                    if !matches!(
                        next,
                        Word::Phrase(Meaning::CountLabel | Meaning::Noun | Meaning::Open)
                    ) =>
                {
                    return None;
                }
                Word::Plain
                | Word::Phrase(Meaning::Closed | Meaning::Accepted | Meaning::Harmless) => {
                    return None;
                }
                _ => {}
            }
        }
        None
    }

    /// `no high or critical findings`, `0 critical` or `Critical: 0`.
    fn is_denied(&self, at: usize) -> bool {
        if matches!(self.word(at, -1), Word::Number(count) if count > 0)
            && self.word(at, 1) != Word::Colon
        {
            return false;
        }
        let list_start = at - self.listed_before(at).count();
        let heads_the_list = severity(self.0[list_start]).is_some();
        let start = if heads_the_list { list_start } else { at };
        self.before(start).take(REACH).any(is_denial) || self.count_after(at).is_some_and(is_denial)
    }

    /// `critical, high, medium, low`.
    fn is_in_a_scale(&self, at: usize) -> bool {
        let after = self.0[at..].iter().take(SENTENCE_WORDS);
        let listed = self.listed_before(at).chain(after.take_while(is_listed));
        listed.filter(|word| **word != Word::Pause).count() >= 3
    }

    /// `looked for critical issues`, or `a critical finding would block`.
    fn is_hypothetical(&self, at: usize) -> bool {
        self.before(at)
            .chain(self.onward(at).take(REACH + 1))
            .any(|word| word == Word::Phrase(Meaning::Hypothesis))
    }

    /// A finding that is called open stays so, until a phrase of its own closes it.
    pub fn outcome(&self, start: usize, end: usize) -> Option<&'static str> {
        let mut outcome = None;
        for at in start..end.min(self.0.len()) {
            let is_open = match self.0[at] {
                Word::Phrase(Meaning::Open) => true,
                Word::Phrase(Meaning::Closed | Meaning::Accepted) => false,
                _ => continue,
            };
            let stands_alone = self
                .before(at)
                .all(|word| !matches!(word, Word::Plain | Word::Number(_)));
            let is_adjective = self.word(at, 1) == Word::Plain && !is_open && !stands_alone;
            let is_answered_no = self.word(at, 1) == Word::Colon
                && is_denial(self.word(at, 2))
                && is_break(self.word(at, 3));
            let is_denied = is_answered_no
                || self
                    .before(at)
                    .take(if is_open { REACH } else { 1 })
                    .any(is_denial);
            match (is_open, is_denied) {
                (true, true) => outcome = outcome.or(Some(CLOSED)),
                (false, true) => outcome = Some(OPEN),
                _ if is_adjective || self.is_hypothetical(at) => {}
                // The reason for accepting a risk often says that it is not fixed.
                (false, false) if self.0[at] == Word::Phrase(Meaning::Accepted) && stands_alone => {
                    return Some(CLOSED);
                }
                (true, false) => outcome = Some(OPEN),
                (false, false) if outcome.is_none() || stands_alone => outcome = Some(CLOSED),
                (false, false) => {}
            }
        }
        outcome
    }
}

fn severity(word: Word<Meaning>) -> Option<&'static str> {
    match word {
        Word::Phrase(Meaning::Severity(severity)) => Some(severity),
        _ => None,
    }
}

fn is_listed(word: &&Word<Meaning>) -> bool {
    **word == Word::Pause || severity(**word).is_some()
}

fn is_break(word: Word<Meaning>) -> bool {
    matches!(
        word,
        Word::Pause | Word::Colon | Word::Stop | Word::Phrase(Meaning::Joint)
    )
}

fn is_denial(word: Word<Meaning>) -> bool {
    matches!(word, Word::Number(0) | Word::Phrase(Meaning::Negation))
}
