//! The journal's lock, and whether its writer is still there.

use std::sync::LazyLock;

use serde::Deserialize;

use super::LOCK;
use super::facts::Lock;
use crate::bundle;
use crate::formats::Context;
use crate::formats::folder::Folder;

const OWNER: &str = ".ledger.lock/owner.json";

/// The numbers of `rules/data/ledger.toml`.
#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
struct Thresholds {
    lock_lifetime_seconds: i64,
}

static THRESHOLDS: LazyLock<Thresholds> =
    LazyLock::new(|| serde_json::from_str(bundle::LEDGER).unwrap_or_default());

#[derive(Deserialize)]
struct Owner {
    epoch_ts: f64,
    pid: Option<i32>,
    host: Option<String>,
}

pub fn read(context: &Context<'_>, folder: &mut Folder<'_>) -> Option<Lock> {
    if !folder.has(LOCK) {
        return None;
    }
    let source = folder.load_attachment(OWNER);
    let owner = source
        .get()
        .and_then(|source| serde_json::from_str::<Owner>(source.text()).ok());
    let mut lock = Lock {
        span: source.span.or_else(|| Some(folder.place(LOCK))),
        lifetime_seconds: THRESHOLDS.lock_lifetime_seconds,
        ..Lock::default()
    };
    if let Some(owner) = owner {
        let age = context.now.as_second() as f64 - owner.epoch_ts;
        lock.owner_readable = true;
        lock.age_seconds = Some(age.ceil() as i64);
        if let Some(pid) = owner.pid {
            lock.pid = Some(pid.into());
            lock.process_ended = has_ended(pid, owner.host.as_deref());
        }
    }
    lock.stale = why_stale(&lock);
    Some(lock)
}

fn why_stale(lock: &Lock) -> Option<&'static str> {
    if !lock.owner_readable {
        Some("no-owner")
    } else if lock.age_seconds > Some(lock.lifetime_seconds) {
        Some("expired")
    } else {
        lock.process_ended.then_some("ended")
    }
}

/// Another machine's process cannot be asked about.
#[cfg(unix)]
fn has_ended(pid: i32, host: Option<&str>) -> bool {
    use rustix::process::{Pid, test_kill_process};

    let is_here =
        host.is_none_or(|host| rustix::system::uname().nodename().to_bytes() == host.as_bytes());
    if !is_here {
        return false;
    }
    match Pid::from_raw(pid.max(0)) {
        Some(pid) => test_kill_process(pid) == Err(rustix::io::Errno::SRCH),
        None => true,
    }
}

#[cfg(not(unix))]
fn has_ended(_: i32, _: Option<&str>) -> bool {
    false
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_bundled_file_is_read() {
        serde_json::from_str::<Thresholds>(bundle::LEDGER).unwrap();
    }
}
