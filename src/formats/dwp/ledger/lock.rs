//! The journal's lock, and whether its writer is still there.

use serde::Deserialize;

use crate::facts::{Fact, Facts};
use crate::formats::Context;
use crate::formats::dwp::note_writer;
use crate::formats::folder::Folder;

const LOCK: &str = ".ledger.lock";
const OWNER: &str = ".ledger.lock/owner.json";
const LIFETIME_SECONDS: f64 = 900.0;

#[derive(Deserialize)]
struct Owner {
    epoch_ts: f64,
    pid: Option<i32>,
    host: Option<String>,
}

/// Notes a live lock. For a stale one, gives the reason to think that it is.
pub fn read(context: &Context<'_>, folder: &mut Folder<'_>, facts: &mut Facts) -> Fact<String> {
    if !folder.has(LOCK) {
        return Fact::absent();
    }
    let source = folder.load_attachment(OWNER);
    let reason = match source
        .get()
        .and_then(|source| serde_json::from_str::<Owner>(source.text()).ok())
    {
        None => "its owner.json cannot be read".to_owned(),
        Some(owner) if context.now.as_second() as f64 - owner.epoch_ts > LIFETIME_SECONDS => {
            format!("it is over {LIFETIME_SECONDS} seconds old")
        }
        Some(Owner {
            pid: Some(pid),
            host,
            ..
        }) if has_ended(pid, host.as_deref()) => {
            format!("its process {pid} has ended")
        }
        Some(_) => {
            note_writer(folder, LOCK, facts);
            return Fact::absent();
        }
    };
    Fact::known(reason).at(source.span.unwrap_or_else(|| folder.place(LOCK)))
}

/// Another machine's process cannot be asked about.
#[cfg(unix)]
fn has_ended(pid: i32, host: Option<&str>) -> bool {
    use rustix::process::{Pid, test_kill_process};
    let is_here =
        host.is_none_or(|host| rustix::system::uname().nodename().to_bytes() == host.as_bytes());
    is_here
        && Pid::from_raw(pid.max(0))
            .is_none_or(|pid| test_kill_process(pid) == Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn has_ended(_: i32, _: Option<&str>) -> bool {
    false
}
