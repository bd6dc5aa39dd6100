//! A digest of a JSON file's content, whatever its layout and the order of its keys.

use std::cell::OnceCell;
use std::rc::Rc;

use jsonc_parser::ast;

use super::parse_tree;
use crate::facts::view::{ToView, Type, View};
use crate::source::Source;
use crate::syntax::canonical;
use crate::text::sha256;

pub fn of_tree(tree: &ast::Value<'_>, without: &[&str]) -> String {
    sha256(canonical::encode(tree, without))
}

/// It is worked out when a rule first asks, which few do without a base to compare with.
#[derive(Default)]
pub struct Fingerprint {
    source: Rc<Source>,
    without: &'static [&'static str],
    digest: OnceCell<Option<String>>,
}

impl Fingerprint {
    /// The top-level keys in `without` are left out.
    pub fn of_file(source: &Rc<Source>, without: &'static [&'static str]) -> Self {
        Self {
            source: source.clone(),
            without,
            digest: OnceCell::new(),
        }
    }
}

impl ToView for Fingerprint {
    fn ty() -> Type {
        Type::Text
    }

    fn to_view(&self) -> View<'_> {
        let digest = self.digest.get_or_init(|| {
            let tree = parse_tree(self.source.text())?;
            Some(of_tree(&tree, self.without))
        });
        digest.to_view()
    }
}
