//! The least that any checker would have to do with the same files.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use crate::THREADS;

/// Only reads and parses every file.
pub fn parse_plans(root: &Path) {
    let plans: Vec<PathBuf> = root
        .join(".dwp/plans")
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    let mut options = comrak::Options::default();
    options.extension.table = true;
    options.extension.tasklist = true;
    let parse = |plan: &PathBuf| {
        for file in walkdir::WalkDir::new(plan)
            .into_iter()
            .flatten()
            .filter(|entry| entry.file_type().is_file())
        {
            let text = std::fs::read_to_string(file.path()).unwrap();
            let extension = file.path().extension().unwrap();
            if extension == "json" {
                std::hint::black_box(serde_json::from_str::<serde_json::Value>(&text).unwrap());
            } else if extension == "md" {
                std::hint::black_box(comrak::parse_document(
                    &comrak::Arena::new(),
                    &text,
                    &options,
                ));
            }
        }
    };
    rayon::ThreadPoolBuilder::new()
        .num_threads(THREADS)
        .build()
        .unwrap()
        .install(|| plans.par_iter().for_each(parse));
}

/// Only reads and parses every line of a transcript.
pub fn parse_lines(path: &Path) {
    for line in BufReader::new(File::open(path).unwrap()).lines() {
        std::hint::black_box(serde_json::from_str::<serde_json::Value>(&line.unwrap()).unwrap());
    }
}
