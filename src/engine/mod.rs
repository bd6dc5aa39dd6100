//! Expressions, rule files, and running rules over facts. It learns of formats only through the catalog.

pub mod evaluate;
pub mod expr;
pub mod requirements;
pub mod rules;
