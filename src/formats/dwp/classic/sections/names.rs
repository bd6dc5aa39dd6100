//! Which section a heading or a label names.

use crate::syntax::labels::key;
use crate::syntax::scan::before;
use crate::syntax::vocabulary::Vocabulary;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Name {
    Context,
    Reading,
    Goal,
    Surface,
    Instructions,
    Criteria,
    Outputs,
    Validation,
    Checklist,
    Log,
}

/// A heading may go on after these spellings.
pub const SECTIONS: [(&str, Name); 10] = [
    ("sections.context", Name::Context),
    ("sections.reading", Name::Reading),
    ("sections.goal", Name::Goal),
    ("sections.surface", Name::Surface),
    ("sections.instructions", Name::Instructions),
    ("sections.criteria", Name::Criteria),
    ("sections.outputs", Name::Outputs),
    ("sections.validation", Name::Validation),
    ("sections.checklist", Name::Checklist),
    ("sections.log", Name::Log),
];

/// These spellings have to be all of it.
const SHORT_SECTIONS: [(&str, Name); 8] = [
    ("short-sections.goal", Name::Goal),
    ("short-sections.surface", Name::Surface),
    ("short-sections.instructions", Name::Instructions),
    ("short-sections.criteria", Name::Criteria),
    ("short-sections.outputs", Name::Outputs),
    ("short-sections.validation", Name::Validation),
    ("short-sections.checklist", Name::Checklist),
    ("short-sections.log", Name::Log),
];

/// `Goal & Context` names two sections.
pub fn of_heading(vocabulary: &Vocabulary, text: &str) -> Vec<Name> {
    let whole = key(text);
    let mut names = Vec::from_iter(first_of_heading(vocabulary, text, &whole));
    let mut parts = Vec::new();
    for part in text.split(['&', '/', '+']) {
        parts.extend(vocabulary.split("words.and", part));
    }
    for (position, part) in parts.into_iter().enumerate() {
        // In a script without spaces, the first name shows only once the heading is parted.
        names.extend(match position {
            0 if part.len() == text.len() => vocabulary.lookup(&SECTIONS, &whole),
            0 => vocabulary.lookup(&SECTIONS, &key(part)),
            _ => of_whole_key(vocabulary, &key(part)),
        });
    }
    names.dedup();
    names
}

fn first_of_heading(vocabulary: &Vocabulary, text: &str, whole: &str) -> Option<Name> {
    vocabulary
        .lookup_opening(&SECTIONS, whole)
        .or_else(|| vocabulary.lookup_opening(&SECTIONS, without_lead_in(vocabulary, whole)))
        .or_else(|| of_whole_key(vocabulary, &key(before(text, &[':', '：', '—', '–']))))
        .or_else(|| of_whole_key(vocabulary, whole))
}

pub fn of_label(vocabulary: &Vocabulary, key: &str) -> Option<Name> {
    if let Some(name) = of_whole_key(vocabulary, key) {
        return Some(name);
    }
    let shorter = vocabulary.strip_last_words("section-affixes.after", key)?;
    of_whole_key(vocabulary, shorter)
}

fn of_whole_key(vocabulary: &Vocabulary, key: &str) -> Option<Name> {
    let lookup = |key| {
        vocabulary
            .lookup(&SECTIONS, key)
            .or_else(|| vocabulary.lookup(&SHORT_SECTIONS, key))
    };
    lookup(key).or_else(|| lookup(without_lead_in(vocabulary, key)))
}

/// `task goal` as `goal`.
fn without_lead_in<'k>(vocabulary: &Vocabulary, key: &'k str) -> &'k str {
    vocabulary
        .strip_first_words("section-affixes.before", key)
        .unwrap_or(key)
}
