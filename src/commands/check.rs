//! `check`, and `conformance`, which is what `conformance.sh` runs.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::ValueEnum;

use super::{print, wants_colour};
use crate::check::{self, Options, Request, Scope};
use crate::report::{self, Format};

#[derive(clap::Args)]
pub struct Arguments {
    /// A plan folder, a file in one, or a tree to search [default: here]
    paths: Vec<PathBuf>,
    /// Check the repository's agent harness too
    #[arg(long)]
    repo: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
pub struct ConformanceArguments {
    /// The project [default: here]
    #[arg(value_name = "TARGET_DIR")]
    target: Option<PathBuf>,
    /// Check the repository and no plan
    #[arg(long, conflicts_with = "plan")]
    repo_only: bool,
    #[command(flatten)]
    output: Output,
    #[command(flatten)]
    options: Options,
}

#[derive(clap::Args)]
struct Output {
    /// How to print the report
    #[arg(long, value_enum, overrides_with = "format")]
    format: Option<Format>,
    /// Also write the report to a file. Repeatable
    #[arg(long, value_name = "FORMAT=FILE", value_parser = parse_report)]
    report: Vec<(Format, PathBuf)>,
}

fn parse_report(text: &str) -> Result<(Format, PathBuf), String> {
    let (format, file) = text
        .split_once('=')
        .filter(|(_, file)| !file.is_empty())
        .ok_or("write FORMAT=FILE, such as sarif=plans.sarif")?;
    let names = || {
        Format::value_variants()
            .iter()
            .filter_map(|it| Some(it.to_possible_value()?.get_name().to_owned()))
            .collect::<Vec<_>>()
    };
    Ok((
        Format::from_str(format, true)
            .map_err(|_| format!("the formats are {}", names().join(", ")))?,
        file.into(),
    ))
}

pub fn check(
    Arguments {
        paths,
        repo,
        output,
        options,
    }: Arguments,
) -> Result<u8> {
    run(
        Request {
            repository: repo,
            ..Request::new(options, paths)
        },
        &output,
        Format::Human,
    )
}

pub fn conformance(
    ConformanceArguments {
        target,
        repo_only,
        output,
        options,
    }: ConformanceArguments,
) -> Result<u8> {
    if let Some(target) = target.as_ref().filter(|target| !target.is_dir()) {
        bail!("{} is not a folder", target.display());
    }
    let (scope, repository) = (
        if repo_only {
            Scope::NoPlans
        } else {
            Scope::PlansFolder
        },
        options.plan.is_empty(),
    );
    run(
        Request {
            scope,
            repository,
            ..Request::new(options, target.into_iter().collect())
        },
        &output,
        Format::Checklist,
    )
}

fn run(request: Request, output: &Output, default: Format) -> Result<u8> {
    let report = check::run(
        &Request {
            progress: true,
            ..request
        },
        None,
    )?;
    print(|out| {
        report::write(
            &report,
            output.format.unwrap_or(default),
            wants_colour(),
            out,
        )
    })?;
    for (format, path) in &output.report {
        let write = || {
            path.parent().map(std::fs::create_dir_all).transpose()?;
            let mut file = BufWriter::new(File::create(path)?);
            report::write(&report, *format, false, &mut file)?;
            file.flush()
        };
        write().with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(report.verdict().exit_code())
}
