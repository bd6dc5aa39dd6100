//! Which version of the standard a plan declares, and which it is held to.

use std::ops::Range;
use std::rc::Rc;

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
    pub manifest: Option<Version>,
    migrated_from: Option<Version>,
    pub migrated_on: Option<Timestamp>,
}

impl Declared {
    pub fn in_readme(vocabulary: &Vocabulary, readme: &Fact<Rc<Markdown>>) -> Self {
        let mut declared = Self::default();
        if let Some(readme) = readme.get()
            && let Some((line, value)) = standard_line(vocabulary, readme)
        {
            declared.readme = version_in(readme, line, value.clone());
            if let Some((_, words)) =
                vocabulary.split_once("standard.migrated-from", &line.text[value.clone()])
            {
                declared.migrated_from =
                    version_in(readme, line, value.end - words.len()..value.end);
                declared.migrated_on = find_date(vocabulary, words).and_then(|date| date.day);
            }
        }
        declared
    }

    /// The README's version, then the manifest's.
    fn versions(&self) -> impl Iterator<Item = &Version> {
        self.readme.iter().chain(&self.manifest)
    }

    pub fn check_not_newer(&self, newest: i64) -> Result<(), Newer> {
        Newer::check_standard(self.readme.as_ref(), newest)?;
        Newer::check_standard(self.manifest.as_ref(), newest)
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

/// The version that a manifest or a contract declares.
pub fn spec_version(document: &Document<'_>) -> Option<Version> {
    let written = document.root().get("spec_version").text();
    find_version(written.text()?, written.span.clone())
}

/// The README's `Standard:` line, and the range of its value.
fn standard_line<'m>(
    vocabulary: &Vocabulary,
    readme: &'m Markdown,
) -> Option<(&'m Line, Range<usize>)> {
    readme.lines.iter().find_map(|line| {
        let labels = line.labels(|key| vocabulary.lookup(&LABELS, key));
        let found = labels.into_iter().next()?;
        let is_this_standard = found.label == Label::ThisStandard
            || names_this_standard(vocabulary, &line.text[found.value.clone()]);
        is_this_standard.then_some((line, found.value))
    })
}

/// The first version in a range of a line.
fn version_in(readme: &Markdown, line: &Line, range: Range<usize>) -> Option<Version> {
    let mut version = find_version(&line.text[range.clone()], None)?;
    version.span = Some(readme.span_of(line, line.narrow(range, &version.text)));
    Some(version)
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
