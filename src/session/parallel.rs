//! Runs jobs on several threads, in order, with a progress bar once they have taken a while.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

const PATIENCE: Duration = Duration::from_secs(1);
/// As large as a main thread's, so that a plan reads the same on any thread.
const STACK_BYTES: usize = 8 << 20;

pub fn map<T: Sync, U: Send>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    show_progress: bool,
    job: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    if !show_progress || !std::io::stderr().is_terminal() {
        return spread(items, jobs, &job);
    }
    let bar = ProgressBar::with_draw_target(Some(items.len() as u64), ProgressDrawTarget::hidden());
    let (finished, waiting) = mpsc::channel::<()>();
    let results = std::thread::scope(|scope| {
        let bar = &bar;
        scope.spawn(move || {
            if waiting.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.tick();
            }
        });
        let results = spread(items, jobs, &|item| {
            let result = job(item);
            bar.inc(1);
            result
        });
        // Hanging up ends the other thread's wait.
        drop(finished);
        results
    });
    bar.finish_and_clear();
    results
}

fn spread<T: Sync, U: Send>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    job: &(impl Fn(&T) -> U + Sync),
) -> Vec<U> {
    // Asking for the number of cores, and starting threads, would be much of a one-plan run.
    if items.len() > 1
        && let Some(jobs) = jobs.or_else(|| std::thread::available_parallelism().ok())
        && jobs.get() > 1
        && let Ok(pool) = ThreadPoolBuilder::new()
            .num_threads(jobs.get().min(items.len()))
            .stack_size(STACK_BYTES)
            .build()
    {
        return pool.install(|| items.par_iter().map(job).collect());
    }
    items.iter().map(job).collect()
}
