//! Keeps what was made from a text, so that each rule that asks for it gets it at once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use typed_arena::Arena;

/// Where each text lies, and its length. Texts outlive the workspace, so that tells them apart.
type Key = Vec<(usize, usize)>;

pub struct Cache<T> {
    made: RefCell<HashMap<Key, Rc<T>>>,
    in_use: Arena<Rc<T>>,
}

impl<T> Default for Cache<T> {
    fn default() -> Self {
        Self {
            made: RefCell::default(),
            in_use: Arena::new(),
        }
    }
}

impl<T> Cache<T> {
    pub fn get_or_make(&self, texts: &[&str], make: impl FnOnce() -> T) -> &T {
        let key = texts
            .iter()
            .map(|text| (text.as_ptr().addr(), text.len()))
            .collect();
        let value = self
            .made
            .borrow_mut()
            .entry(key)
            .or_insert_with(|| Rc::new(make()))
            .clone();
        self.in_use.alloc(value)
    }
}
