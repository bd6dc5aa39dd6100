//! `status`.

use std::collections::HashMap;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;

use super::{Listing, print, wants_colour};
use crate::check::{self, Options, Request};
use crate::discover::pwf::{self, Resolution};
use crate::discover::{Environment, Layout};
use crate::report::Verdict;
use crate::report::status::{Row, write_json, write_table};

#[derive(clap::Args)]
pub struct Arguments {
    /// A plan folder, a file in one, or a tree to search [default: here]
    paths: Vec<PathBuf>,
    /// How to print the table
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
    #[command(flatten)]
    options: Options,
}

/// It is an overview and no gate, so a plan's verdict does not decide the exit code.
pub fn run(
    Arguments {
        paths,
        format,
        mut options,
    }: Arguments,
) -> Result<u8> {
    let now = *options.now.get_or_insert_with(Timestamp::now);
    let mut request = Request {
        progress: true,
        ..Request::new(options, paths)
    };
    // Here `PLAN_ID` marks the active plan, and hides no other.
    let selectors = Environment {
        plan_id: request.environment.plan_id.take(),
        ..request.environment.clone()
    };
    let report = check::run(&request, None)?;
    let mut active = HashMap::new();
    let rows = report.plans.iter().map(|plan| {
        let location = &plan.location;
        let resolve = || pwf::resolve(&location.root, &selectors);
        let is_active = location.layout != Layout::Dwp
            && matches!(active.entry(&location.root).or_insert_with(resolve), Resolution::Plan(it) if it == location);
        let modified = || Timestamp::try_from(location.modified().filter(|_| plan.anchor.is_some())?).ok();
        Row { plan, active: is_active, last_activity: plan.activity.last.or_else(modified) }
    });
    let rows: Vec<Row<'_>> = rows.collect();
    print(|out| match format {
        Listing::Human => write_table(&report, &rows, now, wants_colour(), out),
        Listing::Json => write_json(&report, &rows, now, out),
    })?;
    let found_none = report.plans.iter().all(|plan| plan.anchor.is_none())
        && report.verdict() != Verdict::Conformant;
    Ok(if found_none {
        Verdict::Unverified.exit_code()
    } else {
        0
    })
}
