//! The notations that plans are written in. Nothing here knows a plan format.

pub mod canonical;
pub mod dates;
pub mod json;
pub mod json_lines;
mod key;
pub mod labels;
pub mod markdown;
pub mod phrases;
pub mod recipes;
pub mod runs;
pub mod scan;
pub mod schema;
pub mod shell;
pub mod time;
pub mod vocabulary;
