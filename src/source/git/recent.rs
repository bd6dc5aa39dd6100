//! Objects that were read of late. A plan's versions share most of their files, and the way to each plan leads
//! through the tree that lists them all.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use crate::source::lock;

const BYTES_KEPT: usize = 32 << 20;

#[derive(Default)]
pub struct Recent<T>(Mutex<Kept<T>>);

#[derive(Default)]
struct Kept<T> {
    by_id: HashMap<String, Arc<T>>,
    bytes: usize,
}

impl<T: Default> Recent<T> {
    /// `read` gives the object's size in memory too.
    pub fn get_or_read(
        &self,
        id: &str,
        read: impl FnOnce() -> Option<(usize, T)>,
    ) -> Option<Arc<T>> {
        if let Some(object) = lock(&self.0).by_id.get(id) {
            return Some(object.clone());
        }
        let (bytes, object) = read()?;
        let object = Arc::new(object);
        let mut kept = lock(&self.0);
        if kept.bytes + bytes > BYTES_KEPT {
            *kept = Kept::default();
        }
        kept.bytes += bytes;
        kept.by_id.insert(id.to_owned(), object.clone());
        Some(object)
    }
}
