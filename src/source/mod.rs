//! Files: where they come from, how their bytes become text, and places in them. No other module that takes part
//! in a check touches the disk.

mod decode;
mod file;
pub mod git;
pub mod paths;
pub mod secrets;
mod span;
pub mod stored;
mod tree;
mod write;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use decode::{Oddity, decode, encode_like, is_binary, without_crlf};
pub use file::{HiddenLine, Source, checksum};
pub use span::Span;
#[cfg(fuzzing)]
pub use tree::Contents;
pub use tree::{Checkout, Disk, Kind, Listing, Listings, Overlay, Revision, Stamp, Tree, io_cause};
pub use write::{rewrite, write_atomically};

/// A crash in one plan's checks must not take a shared cache from the others.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
