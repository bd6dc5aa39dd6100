//! Passes signals on to the command.

use std::process::Child;
use std::sync::Arc;
use std::sync::atomic::{AtomicI32, Ordering};

use rustix::process::{Pid, Signal, kill_process};
use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};
use signal_hook::iterator::SignalsInfo;
use signal_hook::iterator::exfiltrator::WithOrigin;

/// Gives the last signal that asked the command to stop, or 0. A command may catch that and still exit with 0.
///
/// The command has been started already, so it still ignores what plancheck was told to ignore.
pub fn forward_to(child: &Child) -> Arc<AtomicI32> {
    let stop = Arc::new(AtomicI32::new(0));
    let (pid, seen) = (Pid::from_child(child), stop.clone());
    if let Ok(mut signals) =
        SignalsInfo::<WithOrigin>::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2])
    {
        std::thread::spawn(move || {
            for origin in &mut signals {
                if [SIGINT, SIGQUIT, SIGTERM].contains(&origin.signal) {
                    seen.store(origin.signal, Ordering::SeqCst);
                }
                // The terminal sends its own to the command as well.
                if origin.process.is_some()
                    && let Some(signal) = Signal::from_named_raw(origin.signal)
                {
                    let _ = kill_process(pid, signal);
                }
            }
        });
    }
    stop
}

/// A shell stops its loop only if what it waited for died of the signal.
pub fn die_of(signal: Option<i32>) {
    if let Some(signal @ (SIGHUP | SIGINT | SIGTERM)) = signal {
        let _ = signal_hook::low_level::emulate_default_handler(signal);
    }
}
