//! The files and folders of a git tree. Every commit has a new tree that lists all the plans, and differs in one or
//! two of them, so an entry is decoded only when it is asked for.

use std::ops::Range;

use super::{Blob, Object};

const FOLDER_MODE: &[u8] = b"40000";

#[derive(Default)]
pub struct Entries {
    bytes: Vec<u8>,
    /// In the order of their names, which is not quite git's.
    places: Vec<Place>,
}

/// Where an entry's parts are in the bytes.
struct Place {
    mode: Range<usize>,
    name: Range<usize>,
    id: Range<usize>,
}

impl Place {
    fn whole(&self) -> Range<usize> {
        self.mode.start..self.id.end
    }
}

#[derive(Clone, Copy)]
pub struct Entry<'a> {
    mode: &'a [u8],
    id: &'a [u8],
}

impl Entries {
    /// Each entry is its mode, a space, its name, a NUL and its id in binary.
    pub fn read(tree: Object) -> Option<Self> {
        let bytes = tree.bytes;
        let up_to = |byte, start| Some(start..start + memchr::memchr(byte, bytes.get(start..)?)?);
        let mut places = Vec::new();
        let mut start = 0;
        while start < bytes.len() {
            let mode = up_to(b' ', start)?;
            let name = up_to(0, mode.end + 1)?;
            let id = name.end + 1..name.end + 1 + tree.id.len() / 2;
            start = id.end;
            places.push(Place { mode, name, id });
        }
        places.sort_by_key(|place| &bytes[place.name.clone()]);
        (start == bytes.len()).then_some(Self { bytes, places })
    }

    pub fn size_in_memory(&self) -> usize {
        self.bytes.len() + self.places.len() * size_of::<Place>()
    }

    pub fn names(&self) -> impl Iterator<Item = &[u8]> {
        self.places.iter().map(|place| self.name_at(place))
    }

    pub fn get(&self, name: &[u8]) -> Option<Entry<'_>> {
        let found = self
            .places
            .binary_search_by_key(&name, |place| self.name_at(place));
        let place = &self.places[found.ok()?];
        Some(Entry {
            mode: &self.bytes[place.mode.clone()],
            id: &self.bytes[place.id.clone()],
        })
    }

    /// The names of the entries that this tree has, and the other one lacks or has differently.
    pub fn names_not_in<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a [u8]> {
        let mut others = other.places.iter().peekable();
        self.places.iter().filter_map(move |place| {
            let name = self.name_at(place);
            let mut is_same = false;
            while let Some(passed) = others.next_if(|next| other.name_at(next) <= name) {
                is_same = other.bytes[passed.whole()] == self.bytes[place.whole()];
            }
            (!is_same).then_some(name)
        })
    }

    fn name_at(&self, place: &Place) -> &[u8] {
        &self.bytes[place.name.clone()]
    }
}

impl Entry<'_> {
    /// The id of a folder's tree.
    pub fn folder(self) -> Option<String> {
        (self.mode == FOLDER_MODE).then(|| hex::encode(self.id))
    }

    pub fn blob(self) -> Option<Blob> {
        (self.mode != FOLDER_MODE).then(|| Blob::new(self.mode, hex::encode(self.id)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Its ids have two bytes.
    fn read(bytes: &[u8]) -> Option<Entries> {
        Entries::read(Object {
            id: "abcd".to_owned(),
            bytes: bytes.to_vec(),
        })
    }

    #[test]
    fn finds_a_folder_that_git_sorts_after_a_longer_name() {
        let entries = read(b"100644 plan.md\0\x01\x0240000 plan\0\x03\x04").unwrap();
        assert_eq!(entries.get(b"plan").unwrap().folder().unwrap(), "0304");
        assert_eq!(entries.get(b"plan.md").unwrap().blob().unwrap().id, "0102");
        assert!(entries.get(b"plans").is_none());
    }

    #[test]
    fn names_the_entries_that_differ() {
        let old = read(b"100644 a\0aa100644 b\0bb100644 c\0cc100644 e\0ee").unwrap();
        let new = read(b"100644 b\0bb100644 c\0xx100644 d\0dd100755 e\0ee").unwrap();
        assert_eq!(Vec::from_iter(new.names_not_in(&old)), [b"c", b"d", b"e"]);
        assert_eq!(Vec::from_iter(old.names_not_in(&new)), [b"a", b"c", b"e"]);
    }

    #[test]
    fn refuses_a_tree_that_is_cut_short() {
        let whole = b"100644 plan.md\0\x01\x02";
        for length in 1..whole.len() {
            assert!(read(&whole[..length]).is_none());
        }
    }
}
