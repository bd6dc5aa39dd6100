//! Conditions in CEL: parsed by the `cel` crate, checked against the shapes of the facts, and
//! evaluated in three-valued logic directly over the readers' records.

mod budget;
mod compile;
#[cfg(test)]
mod differential;
mod error;
mod eval;
pub mod functions;
mod library;
mod node;
mod operators;
mod template;
#[cfg(test)]
mod tests;
mod truth;
mod workspace;

pub use compile::Compiler;
pub use error::ExprError;
pub use eval::Evaluator;
pub use library::{Library, Term};
pub use node::Node;
pub use template::{Template, display};
pub use truth::Truth;
pub use workspace::{Surroundings, Workspace};
