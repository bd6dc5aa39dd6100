//! What a plan claims: in the test results and the prose of `progress.md`, and in the statuses of its phases.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use super::facts::{Outline, TestResult};
use super::sessions::Part;
use super::{errors, results, sessions, test_results};
use crate::facts::claims::Claim;
use crate::facts::{Fact, Plan};
use crate::formats::Context;
use crate::formats::claims::{ClaimReader, mark_superseded};
use crate::formats::folder::Folder;
use crate::formats::log::Entries;
use crate::formats::log::claims::{of_entries, of_status};
use crate::source::{Source, Span};
use crate::syntax::markdown::Markdown;

/// What `progress.md` says.
#[derive(Default)]
struct Progress {
    test_results: Vec<TestResult>,
    /// In the order of the work, each with the phase that it stands under.
    claims: Vec<(Claim, Option<String>)>,
    /// The checks that its table of errors gives up on.
    given_up: Vec<Claim>,
    /// The last status under the heading of each phase.
    statuses: HashMap<String, Fact<String>>,
}

/// A phase may leave its tests to a later one, so no claim is due before every phase is complete.
pub fn add(
    context: &Context<'_>,
    folder: &mut Folder<'_>,
    outline: &Fact<Outline>,
    plan: &mut Plan,
) -> Fact<Vec<TestResult>> {
    let reader = ClaimReader::new(context, &folder.path);
    let due = outline.map(|_| plan.whole.is_done());
    let source = folder.load_notes("progress.md", due.holds());
    if !due.not().holds() {
        plan.whole.claims.extend(source.cause().map(Fact::unknown));
    }
    let progress = source
        .get()
        .map(|source| read_progress(context, &reader, source));
    let Progress {
        test_results,
        mut claims,
        mut given_up,
        statuses,
    } = progress.unwrap_or_default();
    for phase in outline.get().iter().flat_map(|outline| &outline.phases) {
        phase
            .noted_status
            .get_or_init(|| statuses.get(&phase.id).cloned().unwrap_or_default());
    }
    let has_tested = |(claim, _): &(Claim, _)| claim.passes.holds() && !reader.only_lints(claim);
    if !claims.iter().any(has_tested) {
        for phase in outline.get().iter().flat_map(|outline| &outline.phases) {
            let marker = phase.markers.last().and_then(|marker| marker.span.as_ref());
            let status = marker.or_else(|| phase.slips.last()?.span.as_ref());
            let claim = status.and_then(|status| of_status(&reader, rest_of_line(status)));
            claims.extend(claim.map(|claim| (claim, Some(phase.id.clone()))));
        }
    }
    // A table of errors mostly repeats the rest, so it is asked only where that admits nothing.
    let is_doubted = |(claim, _): &(Claim, _)| claim.known_doubts().next().is_some();
    if due.holds() && !claims.iter().any(is_doubted) {
        if let Some(outline) = outline.get() {
            let markdown = Markdown::parse(context.vocabulary, &outline.text);
            given_up.extend(errors::claims(context.vocabulary, &reader, &markdown));
        }
        let others = claims.iter().map(|(claim, _)| claim);
        let left = errors::last_standing(&reader, given_up, others);
        claims.extend(left.map(|error| (error, None)));
    }

    let tasks = plan.tasks.get_mut().map_or(&mut [][..], Vec::as_mut_slice);
    let positions: HashMap<String, usize> =
        tasks.iter().map(|task| task.id.clone()).zip(0..).collect();
    for (claim, phase) in claims {
        let task = match phase.and_then(|id| positions.get(&id)) {
            Some(position) => &mut tasks[*position],
            None => &mut plan.whole,
        };
        reader.add_statement(task, claim, &due);
    }
    source.map(|_| test_results)
}

fn read_progress(context: &Context<'_>, reader: &ClaimReader<'_>, source: &Rc<Source>) -> Progress {
    let markdown = Markdown::parse(context.vocabulary, source);
    let parts = sessions::parts(context.vocabulary, &markdown);
    let mut test_results = Vec::new();
    let mut claims = Vec::new();
    let mut prose = Vec::new();
    for section in
        parts.chunk_by(|part, next| part.results.is_some() && part.results == next.results)
    {
        let mut lines = Vec::new();
        for part in section.iter().filter(|part| !part.is_aside) {
            let (own_results, own_prose) = test_results::split(context.vocabulary, part);
            lines.extend(own_results);
            prose.extend(own_prose);
        }
        let results = test_results::read(context.vocabulary, &markdown, &lines);
        claims.extend(results.iter().map(|result| results::claim(reader, result)));
        if section[0].results.is_some() && !results.is_empty() {
            test_results = results;
        }
    }
    let entries = Entries::read(context.vocabulary, &markdown, &prose);
    claims.extend(of_entries(reader, &entries.all));

    let starts = parts
        .iter()
        .filter_map(|part| Some((markdown.start_of(part.lines.first()?), part)));
    let by_start: BTreeMap<usize, _> = starts.collect();
    let part_at = |offset: usize| Some(*by_start.range(..=offset).next_back()?.1);
    let part_of = |claim: &Claim| part_at(start(claim));
    let session_of = |claim: &Claim| part_of(claim).map(|part| part.session);
    claims.sort_by_key(|claim| (session_of(claim), start(claim)));
    // With no dates to go by, each Test Results section is another session's.
    mark_superseded(reader, &mut claims, |claim, later| {
        let sections = [claim, later].map(|claim| part_of(claim)?.results);
        session_of(claim) == session_of(later)
            && (sections[0] == sections[1] || sections.contains(&None))
    });
    let phases: Vec<_> = claims
        .iter()
        .map(|claim| Some(part_of(claim)?.phase?.to_owned()))
        .collect();
    Progress {
        test_results,
        claims: claims.into_iter().zip(phases).collect(),
        given_up: errors::claims(context.vocabulary, reader, &markdown),
        statuses: last_statuses(&entries, |span| part_at(span.range().start)),
    }
}

fn last_statuses<'p>(
    entries: &Entries<'_>,
    part_at: impl Fn(&Span) -> Option<&'p Part<'p>>,
) -> HashMap<String, Fact<String>> {
    let statuses = entries.all.iter().filter(|entry| entry.kind == "status");
    let of_a_phase = statuses.filter_map(|entry| {
        let span = entry.span.as_ref()?;
        let status = Fact::known(entry.value.clone()).at(span.clone());
        Some((part_at(span)?.phase?.to_owned(), status))
    });
    of_a_phase.collect()
}

fn start(claim: &Claim) -> usize {
    claim.span.as_ref().map_or(0, |span| span.range().start)
}

fn rest_of_line(span: &Span) -> Fact<String> {
    let rest = span
        .source
        .span(span.range().start..span.source.line_range(span.line()).end);
    Fact::known(rest.text().to_owned()).at(rest)
}
