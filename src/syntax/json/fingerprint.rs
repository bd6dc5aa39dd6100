//! A digest of a JSON file's content, whatever its layout and the order of its keys.

use std::rc::Rc;

use jsonc_parser::ast;

use super::parse_tree;
use crate::facts::Lazy;
use crate::source::Source;
use crate::syntax::canonical;
use crate::text::sha256;

pub fn of_tree(tree: &ast::Value<'_>, without: &[&str]) -> String {
    sha256(canonical::encode(tree, without))
}

/// The top-level keys in `without` are left out.
pub fn of_file(source: &Rc<Source>, without: &'static [&'static str]) -> Lazy<Option<String>> {
    let source = source.clone();
    Lazy::new(move || Some(of_tree(&parse_tree(source.text())?, without)))
}
