//! Runs jobs on several threads, in order, with a progress bar once they have taken a while.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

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
    match pool(items.len(), jobs) {
        Some(pool) => pool.install(|| items.par_iter().map(job).collect()),
        None => items.iter().map(job).collect(),
    }
}

/// `None` if the calling thread is to do all the work.
fn pool(item_count: usize, jobs: Option<NonZeroUsize>) -> Option<ThreadPool> {
    // Asking for the number of cores, and starting threads, would be much of a one-plan run.
    if item_count <= 1 {
        return None;
    }
    let jobs = jobs.or_else(|| std::thread::available_parallelism().ok())?;
    if jobs.get() == 1 {
        return None;
    }
    ThreadPoolBuilder::new()
        .num_threads(jobs.get().min(item_count))
        .stack_size(STACK_BYTES)
        .build()
        .ok()
}
