//! What became of one plan.

use crate::formats::Location;

pub enum Change {
    /// The plan is new, or there is no base to compare it with.
    Added(Location),
    Changed {
        before: Location,
        now: Location,
    },
    Removed(Location),
}

impl Change {
    pub(super) fn in_place(now: Location) -> Self {
        let before = now.clone();
        Self::Changed { before, now }
    }

    pub fn now(&self) -> Option<&Location> {
        match self {
            Self::Added(now) | Self::Changed { now, .. } => Some(now),
            Self::Removed(_) => None,
        }
    }

    pub fn before(&self) -> Option<&Location> {
        match self {
            Self::Removed(before) | Self::Changed { before, .. } => Some(before),
            Self::Added(_) => None,
        }
    }

    /// Where the plan is, or else where it was.
    pub fn location(&self) -> &Location {
        match self {
            Self::Added(location)
            | Self::Changed { now: location, .. }
            | Self::Removed(location) => location,
        }
    }
}
