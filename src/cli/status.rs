//! `status`.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;

use super::flags::{self, Flags};
use super::typed_paths;
use super::{Listing, print, wants_colour};
use crate::finding::Verdict;
use crate::output::status::{write_json, write_table};
use crate::session::Session;

#[derive(clap::Args)]
pub struct Arguments {
    /// A plan folder, a file in one, or a tree to search [default: the current folder]
    paths: Vec<PathBuf>,
    /// How to print the table
    #[arg(long, value_enum, default_value_t)]
    format: Listing,
    #[command(flatten)]
    flags: Flags,
}

/// It is an overview and no gate, so a plan's verdict does not decide the exit code.
pub fn run(arguments: Arguments) -> Result<u8> {
    let mut request = flags::request(arguments.flags)?;
    request.paths = typed_paths::all_as_listed(&arguments.paths);
    request.overview = true;
    request.progress = true;
    let now = *request.options.now.get_or_insert_with(Timestamp::now);
    let report = Session::default().check(&request)?;
    print(|out| match arguments.format {
        Listing::Human => write_table(&report, now, wants_colour(), out),
        Listing::Json => write_json(&report, now, out),
    })?;
    let found_none = !report.plans.iter().any(|plan| plan.was_found);
    if found_none && report.verdict() != Verdict::Conformant {
        return Ok(Verdict::Unverified.exit_code());
    }
    Ok(0)
}
