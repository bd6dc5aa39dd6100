//! What ties a plan to other agents' work: a hub's child plans, and hand-off packets.

use std::path::{Path, PathBuf};

use super::facts::{ChildPlan, Packet, Peers};
use super::short_names::PREFIX;
use super::{DeepWorkPlan, HOME, PLANS, read, schemas};
use crate::facts::Fact;
use crate::formats::folder::Folder;
use crate::formats::{Context, Format, Location};
use crate::limits;
use crate::source::paths;
use crate::syntax::json;
use crate::syntax::markdown::{Line, Markdown, Style};

/// Where a hub keeps its repositories by convention, and where people put them otherwise.
const REPOSITORY_FOLDERS: [&str; 3] = ["repositories", ".", ".."];
const PACKETS: &str = "analysis_results/handoff/";
const PACKET_ROLE: &str = "hand-off";
const SIDECARS: [&str; 2] = [".accepted.json", ".superseded.json"];

pub fn read(context: &Context<'_>, plan: &Location, folder: &mut Folder<'_>) -> Peers {
    let names = folder.names_where(is_a_packet);
    let packets = names.iter().map(|name| read_packet(folder, name)).collect();
    Peers {
        span: None,
        executed_children: executed_children(context, plan, folder),
        packets,
    }
}

fn executed_children(
    context: &Context<'_>,
    hub: &Location,
    folder: &mut Folder<'_>,
) -> Vec<ChildPlan> {
    let source = folder.load("README.md", "readme");
    let Some(source) = source.get().filter(|source| may_list_plans(source.text())) else {
        return Vec::new();
    };
    let readme = Markdown::parse(context.vocabulary, source);
    let rows = readme
        .lines
        .iter()
        .filter(|line| line.is_row() && context.phrases.mentions("child-executed", &line.text));
    let limit = limits::CHILD_PLANS;
    if rows.clone().count() > limit {
        let detail = format!("it has more executed child plans than the limit of {limit}");
        folder.report_on("README.md", "unreadable", "readme", detail);
    }
    let child = |row: &Line| {
        let name = plan_name_in(&row.text)?;
        let found = places(&hub.root, row, name)
            .into_iter()
            .find(|place| context.tree.is_folder(place));
        Some(ChildPlan {
            span: Some(readme.span(row)),
            name: name.to_owned(),
            found: found.is_some(),
            finished: found.and_then(|place| is_finished(context, &place)),
        })
    };
    rows.take(limit).filter_map(child).collect()
}

/// It spares every other README a second parse. A formatter may have escaped the `_` of a plan's name.
fn may_list_plans(markdown: &str) -> bool {
    let start = PREFIX.trim_end_matches('_');
    markdown
        .lines()
        .any(|line| line.contains('|') && line.contains(start))
}

fn plan_name_in(text: &str) -> Option<&str> {
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() && !"_-".contains(letter));
    words.find(|word| word.starts_with(PREFIX))
}

/// Any cell may name the repository, or give the plan's path.
fn places(root: &Path, row: &Line, name: &str) -> Vec<PathBuf> {
    let cells = row.styled_text(Style::Cell).map(str::trim);
    let mut places = Vec::new();
    for cell in cells.filter(|cell| !cell.is_empty() && Path::new(cell).is_relative()) {
        for folder in REPOSITORY_FOLDERS {
            let named = paths::tidy(&root.join(folder).join(cell));
            places.push(match paths::is_named(&named, name) {
                true => named,
                false => named.join(HOME).join(PLANS).join(name),
            });
        }
    }
    places
}

/// The child's own children are not read, so hubs that name each other come to an end.
fn is_finished(context: &Context<'_>, place: &Path) -> Option<bool> {
    let child = DeepWorkPlan.locate(place);
    let context = Context {
        candidate: None,
        ..*context
    };
    let mut facts = context.blank_facts(child.name(), &child.folder, &child.root);
    read::read(&context, &child, &mut facts);
    let status = facts.plan.status.get()?;
    Some(*status == "completed")
}

/// The writer starts a packet's name with the time.
fn is_a_packet(path: &str) -> bool {
    path.strip_prefix(PACKETS).is_some_and(|name| {
        name.starts_with(|first: char| first.is_ascii_digit())
            && name.ends_with(".json")
            && !SIDECARS.iter().any(|ending| name.ends_with(ending))
    })
}

fn read_packet(folder: &mut Folder<'_>, name: &str) -> Fact<Packet> {
    let source = folder.load(name, PACKET_ROLE);
    let mut document = json::parse(&folder.problems, &source, name, PACKET_ROLE);
    document.validate(&folder.problems, &schemas::HAND_OFF);
    document.map(|document| {
        let root = document.root();
        Packet {
            span: root.span(),
            plan: root.get("plan").text(),
            contract_id: root.get("contract_id").text(),
            task: root.get("task").text(),
        }
    })
}
