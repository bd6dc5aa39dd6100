//! Keeps what was made from a text, so that each rule that asks for it gets it at once.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use typed_arena::Arena;

pub struct Cache<T> {
    made: RefCell<HashMap<String, Rc<T>>>,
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
    pub fn get_or_make(&self, text: &str, make: impl FnOnce() -> T) -> &T {
        let mut made = self.made.borrow_mut();
        let value = made
            .entry(text.to_owned())
            .or_insert_with(|| Rc::new(make()));
        self.in_use.alloc(value.clone())
    }
}
