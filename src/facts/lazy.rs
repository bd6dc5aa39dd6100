//! A fact that is gathered when it is first asked for.

use std::cell::LazyCell;
use std::ops::Deref;

pub struct Lazy<T>(LazyCell<T, Box<dyn FnOnce() -> T>>);

impl<T> Lazy<T> {
    pub fn new(gather: impl FnOnce() -> T + 'static) -> Self {
        Self(LazyCell::new(Box::new(gather)))
    }
}

impl<T: Default + 'static> Default for Lazy<T> {
    fn default() -> Self {
        Self::new(T::default)
    }
}

impl<T> Deref for Lazy<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
