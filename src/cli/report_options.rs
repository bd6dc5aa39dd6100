//! The flags that say how a report is printed and where it is saved.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use clap::ValueEnum;

use super::wants_colour;
use super::writing::{print, save};
use crate::finding::Report;
use crate::formats::{self, Location};
use crate::output::{self, Format, Style, statistics};
use crate::source::git::Repositories;
use crate::source::{Disk, paths};

#[derive(clap::Args)]
pub struct ReportOptions {
    /// How to print the report
    #[arg(long, value_enum, overrides_with = "format")]
    pub format: Option<Format>,
    /// Also write the report to a file. Repeatable
    #[arg(long, value_name = "FORMAT=FILE", value_parser = parse_report)]
    report: Vec<(Format, PathBuf)>,
    /// Print how many findings each rule has, in place of the findings
    #[arg(long)]
    statistics: bool,
    /// Print only the findings that keep a plan from passing
    #[arg(long, short, conflicts_with = "verbose")]
    quiet: bool,
    /// Show the warnings about layout too, and each plan's own copy of a fault that many share
    #[arg(long, short)]
    verbose: bool,
}

fn parse_report(text: &str) -> Result<(Format, PathBuf), String> {
    let Some((name, file)) = text.split_once('=').filter(|(_, file)| !file.is_empty()) else {
        return Err("write FORMAT=FILE, such as sarif=plans.sarif".to_owned());
    };
    let Ok(format) = Format::from_str(name, true) else {
        let names: Vec<&str> = Format::ALL.iter().map(|format| format.name()).collect();
        return Err(format!("the formats are {}", names.join(", ")));
    };
    Ok((format, file.into()))
}

impl ReportOptions {
    pub fn prints_anything(&self) -> bool {
        self.format.is_some() || self.statistics
    }

    /// Prints the report and saves its files. With no format from the flags or from `default`, nothing is printed.
    /// Gives the verdict's exit code.
    pub fn deliver(&self, mut report: Report, default: Option<Format>) -> Result<u8> {
        if self.statistics && !matches!(self.format, None | Some(Format::Human | Format::Json)) {
            bail!("--statistics goes with the formats human and json");
        }
        if self.format == Some(Format::Html)
            || self
                .report
                .iter()
                .any(|(format, _)| *format == Format::Html)
        {
            let repository = Repositories::default().holding(&report.top);
            report.commit = repository.and_then(|repository| Some(repository.commit("HEAD")?.id));
        }
        let exit_code = report.verdict().exit_code();
        // The files have every finding, whatever is printed. One that cannot be written must not hide the report.
        let saved = self.save_files(&report);
        if self.quiet {
            report.drop_warnings();
        }
        let style = Style {
            colour: wants_colour(),
            quiet: self.quiet,
            verbose: self.verbose,
        };
        print(|out| match self.format.or(default) {
            Some(Format::Json) if self.statistics => statistics::write_json(&report, out),
            _ if self.statistics => statistics::write_table(&report, style.colour, out),
            Some(format) => output::write(&report, format, style, out),
            None => Ok(()),
        })?;
        saved?;
        Ok(exit_code)
    }

    fn save_files(&self, report: &Report) -> Result<()> {
        let style = Style {
            verbose: true,
            ..Style::default()
        };
        for (format, path) in &self.report {
            let file = paths::tidy(&report.directory.join(path));
            if is_a_record(&file) {
                bail!(
                    "cannot write {}: it is one of a plan's own files",
                    path.display()
                );
            }
            save(&file, &report.top, |out| {
                output::write(report, *format, style, out)
            })
            .with_context(|| format!("cannot write {}", path.display()))?;
        }
        Ok(())
    }
}

/// An earlier report in a subfolder, such as `analysis_results/`, may be written again.
fn is_a_record(file: &Path) -> bool {
    let is_beside_the_plan =
        |plan: Location| plan.owns(file) && file.parent() == Some(&plan.folder);
    let is_of_a_record = file.extension().is_some_and(|ending| {
        ["md", "json", "ndjson", "jsonl"]
            .iter()
            .any(|known| ending == *known)
    });
    is_of_a_record
        && file.is_file()
        && formats::holding(&Disk, file).is_some_and(is_beside_the_plan)
}
