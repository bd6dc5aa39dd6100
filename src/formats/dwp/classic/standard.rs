//! Which version of the standard a plan declares, and which it is held to.

use std::rc::Rc;

use std::ops::Range;

use jiff::Timestamp;

use super::facts::{Manifest, Readme, Standard, Version};
use crate::facts::{Fact, VersionNumber};
use crate::formats::dwp::Newer;
use crate::source::Span;
use crate::syntax::dates::find_date;
use crate::syntax::json::Document;
use crate::syntax::markdown::{Line, Markdown};
use crate::syntax::scan::{is_digit, leading_number};
use crate::syntax::vocabulary::Vocabulary;

/// The last minor version of series 2. A higher one is the skill's package version, written by mistake.
const LAST_OF_SERIES_TWO: i64 = 4;

const OLDEST: VersionNumber = VersionNumber::new(2, 0);

#[derive(Clone, Copy, PartialEq)]
enum Label {
    /// A plan can name other standards too, as in `Standard: WCAG 2.1`.
    AnyStandard,
    ThisStandard,
}

const LABELS: [(&str, Label); 2] = [
    ("standard.label", Label::AnyStandard),
    ("standard.own-label", Label::ThisStandard),
];

#[derive(Default)]
pub struct Declared {
    readme: Option<Version>,
    manifest: Option<Version>,
    migrated_from: Option<Version>,
    pub migrated_on: Option<Timestamp>,
}

impl Declared {
    pub fn read(
        vocabulary: &Vocabulary,
        readme: &Fact<Rc<Markdown>>,
        manifest: &Fact<Document<'_>>,
    ) -> Self {
        let mut declared = Self::default();
        if let Some(readme) = readme.get()
            && let Some(line) = StandardLine::find(vocabulary, readme)
        {
            declared.readme = line.version_in(&line.value);
            if let Some((_, words)) = vocabulary.split_once("standard.migrated-from", &line.value) {
                declared.migrated_from = line.version_in(words);
                declared.migrated_on = find_date(vocabulary, words).and_then(|date| date.day);
            }
        }
        if let Some(manifest) = manifest.get() {
            let written = manifest.root().get("spec_version").text();
            if let Some(text) = written.text() {
                declared.manifest = find_version(text, written.span.clone());
            }
        }
        declared
    }

    /// The README's version, then the manifest's.
    fn versions(&self) -> impl Iterator<Item = &Version> {
        self.readme.iter().chain(&self.manifest)
    }

    pub fn check_not_newer(&self, newest: i64) -> Result<(), Newer> {
        for version in self.versions() {
            let span = version.span.clone();
            Newer::check(Some(version.series), newest, "the declared standard", span)?;
        }
        Ok(())
    }

    pub fn standard(
        &self,
        generation: &str,
        has_final_review: bool,
        readme: &Fact<Readme>,
        manifest: &Fact<Manifest>,
    ) -> Fact<Standard> {
        let declared = self.versions().find_map(number);
        // A file that could not be read may declare a version. Generation v5 allows only one.
        if declared.is_none()
            && generation != "v5"
            && let Some(cause) = readme.cause().or(manifest.cause())
        {
            return Fact::unknown(cause);
        }
        let first = self.versions().next();
        Fact::known(Standard {
            span: first.and_then(|version| version.span.clone()),
            version: declared.unwrap_or_else(|| self.oldest_allowed(generation, has_final_review)),
            declared: declared.is_some(),
            readme: readme.then(|_| self.readme.as_ref().map(copy).into()),
            manifest: manifest.then(|_| self.manifest.as_ref().map(copy).into()),
            migrated_from: self.migrated_from.as_ref().map(copy),
        })
    }

    fn oldest_allowed(&self, generation: &str, has_final_review: bool) -> VersionNumber {
        let names_a_package = self.versions().any(|version| version.series == 2);
        match generation {
            "v5" => VersionNumber::new(5, 0),
            "v2" => VersionNumber::new(2, 4),
            _ if names_a_package && has_final_review => VersionNumber::new(2, 3),
            "v1" => VersionNumber::new(2, 2),
            _ => OLDEST,
        }
    }

    /// The version that work from before the migration is held to.
    pub fn before_migration(&self) -> Option<VersionNumber> {
        let version = self.migrated_from.as_ref()?;
        Some(number(version).unwrap_or(OLDEST))
    }
}

/// The version that a README declares.
pub fn declared_in(vocabulary: &Vocabulary, readme: &Markdown) -> Option<Version> {
    let line = StandardLine::find(vocabulary, readme)?;
    line.version_in(&line.value)
}

/// The README's `Standard:` line.
struct StandardLine<'m> {
    markdown: &'m Markdown,
    line: &'m Line,
    range: Range<usize>,
    /// The text of `range`.
    value: String,
}

impl<'m> StandardLine<'m> {
    fn find(vocabulary: &Vocabulary, markdown: &'m Markdown) -> Option<Self> {
        for line in &markdown.lines {
            let labels = line.labels(|key| vocabulary.lookup(&LABELS, key));
            let Some(found) = labels.into_iter().next() else {
                continue;
            };
            let value = line.text[found.value.clone()].to_owned();
            if found.label == Label::AnyStandard && !names_this_standard(vocabulary, &value) {
                continue;
            }
            return Some(Self {
                markdown,
                line,
                range: found.value,
                value,
            });
        }
        None
    }

    /// The first version in `tail`, which is the value from some point on.
    fn version_in(&self, tail: &str) -> Option<Version> {
        let mut version = find_version(tail, None)?;
        let tail_start = self.range.start + (self.value.len() - tail.len());
        let range = self.line.narrow(tail_start..self.range.end, &version.text);
        version.span = Some(self.markdown.span_of(self.line, range));
        Some(version)
    }
}

fn names_this_standard(vocabulary: &Vocabulary, value: &str) -> bool {
    // The name may be part of a word, as in `DWPv5`.
    let has_name = value.char_indices().any(|(start, _)| {
        let mut rests = vocabulary.after_prefix("standard.name", &value[start..]);
        rests.next().is_some()
    });
    let mut after_spec = vocabulary.after_prefix("standard.spec", value);
    has_name || after_spec.any(|rest| rest.starts_with(' '))
}

/// The first `X.Y` or `X.Y.Z` in a text.
pub fn find_version(text: &str, span: Option<Span>) -> Option<Version> {
    for word in text.split(|character| !is_digit(character) && character != '.') {
        if let Some((series, rest)) = leading_number(word)
            && let Some((minor, _)) = rest.strip_prefix('.').and_then(leading_number)
        {
            return Some(Version {
                span,
                text: word.trim_end_matches('.').to_owned(),
                series,
                minor,
            });
        }
    }
    None
}

/// `2.4` for 2.4.0, and `None` for a version that the standard never had.
fn number(version: &Version) -> Option<VersionNumber> {
    let exists = match version.series {
        2 => version.minor <= LAST_OF_SERIES_TWO,
        4 | 5 => true,
        _ => false,
    };
    exists.then(|| VersionNumber::new(version.series, version.minor))
}

fn copy(version: &Version) -> Version {
    Version {
        span: version.span.clone(),
        text: version.text.clone(),
        ..*version
    }
}
