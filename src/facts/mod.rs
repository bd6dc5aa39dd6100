//! What the readers observe, and how rules see it. Field names are public interface: rules are written
//! against them.

mod catalog;
pub mod claims;
mod fact;
mod lazy;
mod plan;
mod problem;
pub mod proof;
pub mod reading;
mod records;
mod root;
pub mod tasks;
mod version;
pub mod view;

pub use catalog::{Catalog, Dialect};
pub use fact::{Cause, Fact, Status};
pub use lazy::Lazy;
pub use plan::{
    File, NO_FORMAT, Plan, Profile, Progress, Run, STATUS, Secret, UNKNOWN_GENERATION,
    derived_status,
};
pub use problem::{Problem, Problems};
pub use root::{Facts, Seal};
pub use version::VersionNumber;
