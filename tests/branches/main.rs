//! The pull-request gate, on real repositories.

#![cfg(unix)]

#[path = "../support/mod.rs"]
mod support;

mod absence;
mod history;
mod honest;
mod hosts;
mod policy;
mod property;
mod report;
mod steps;
mod unseen;
