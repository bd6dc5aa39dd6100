//! Tells the generations apart by their manifest, and hands the plan to the right reader.

use super::classic::facts::Version;
use super::{classic, ledger, publication, schemas};
use crate::facts::{Fact, Facts, Problem};
use crate::formats::folder::Folder;
use crate::formats::{Context, Location};
use crate::source::{Span, paths};
use crate::syntax::json::{self, Document};

/// `manifest.json` and `state.json`, parsed and not yet validated.
pub struct Pair<'s> {
    pub manifest: Fact<Document<'s>>,
    pub state: Fact<Document<'s>>,
}

pub fn read<'t>(context: &Context<'t>, location: &Location, facts: &mut Facts) -> Folder<'t> {
    let mut folder = Folder::list(context.tree, &location.folder, |_| true);
    if folder.refusal().is_some() {
        return folder;
    }
    folder.mark_transient(classic::LOCK);
    folder.mark_transient(ledger::LOCK);
    let source = folder.load_unless_misnamed("manifest.json", "manifest");
    let manifest = json::parse(&folder.problems, &source, "manifest.json", "manifest");
    let (state_name, state_source) = match context.candidate {
        Some(path) => {
            let name = paths::relative(path, context.directory);
            let anywhere = path.ancestors().last().unwrap_or(path);
            let source = folder.load_path(path, anywhere, &name, "state");
            (name, source)
        }
        None => (
            "state.json".to_owned(),
            folder.load_unless_misnamed("state.json", "state"),
        ),
    };
    let state = json::parse(&folder.problems, &state_source, &state_name, "state");
    let reader = if keeps_a_ledger(&folder, &manifest) {
        ledger::read
    } else {
        classic::read
    };
    let pair = Pair { manifest, state };
    if let Err(Newer(problem)) = reader(context, location, &mut folder, pair, facts) {
        folder.report(*problem);
        *facts = context.blank_facts(location.name(), &location.folder, &location.root);
    }
    folder
}

fn keeps_a_ledger(folder: &Folder<'_>, manifest: &Fact<Document<'_>>) -> bool {
    let has_contract = folder.has("contract.json") || folder.has("contracts");
    let Some(manifest) = manifest.get() else {
        return has_contract;
    };
    if schemas::version_of(manifest, "plan-manifest")
        .is_some_and(|version| version <= classic::NEWEST)
    {
        return false;
    }
    has_contract || manifest.value.get("contract").is_some()
}

/// The plan is of a version that this plancheck does not know.
pub struct Newer(Box<Problem>);

impl Newer {
    pub fn check(
        version: Option<i64>,
        newest: i64,
        what: &str,
        span: Option<Span>,
    ) -> Result<(), Self> {
        let Some(version) = version.filter(|version| *version > newest) else {
            return Ok(());
        };
        let without = if newest < ledger::NEWEST {
            " for a plan with no contract"
        } else {
            ""
        };
        let detail = format!(
            "{what} is of version {version}, and the newest that plancheck knows{without} is {newest}"
        );
        Err(Self(Box::new(Problem {
            span,
            ..Problem::new("newer", detail)
        })))
    }

    pub fn check_standard(declared: Option<&Version>, newest: i64) -> Result<(), Self> {
        let series = declared.map(|version| version.series);
        let span = declared.and_then(|version| version.span.clone());
        Self::check(series, newest, "the declared standard", span)
    }

    pub fn check_schema(
        document: &Fact<Document<'_>>,
        kinds: &[&str],
        newest: i64,
    ) -> Result<(), Self> {
        let Some(document) = document.get() else {
            return Ok(());
        };
        let version = kinds
            .iter()
            .find_map(|kind| schemas::version_of(document, kind));
        let what = format!("the schema of {}", document.path);
        Self::check(version, newest, &what, document.root().get("schema").span())
    }
}

/// Notes a writer's lock, which leaves undecided whatever the writer could be about to change.
pub fn note_writer(folder: &mut Folder<'_>, lock: &str, facts: &mut Facts) {
    let mut detail = format!("the lock {lock} exists");
    if folder.has(publication::MARKER) {
        detail += &format!(", beside the marker {}", publication::MARKER);
    }
    let cause = folder.report_on(lock, "writer", "lock", detail);
    facts.plan.settled = Fact::unknown(&cause);
}
