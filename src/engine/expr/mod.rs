//! Conditions in CEL: parsed by the `cel` crate, checked against the shapes of the facts, and
//! evaluated in three-valued logic directly over the readers' records.

mod calls;
mod compile;
#[cfg(test)]
mod differential;
mod eval;
pub mod functions;
mod node;
mod template;

pub use compile::{Compiler, Library, Mistake, Term};
pub use eval::{Evaluator, Truth};
pub use node::Node;
pub use template::{Template, display};
