//! Runs jobs on several threads, in order, with a progress bar once they have taken a while.

use std::io::IsTerminal;
use std::num::NonZeroUsize;
use std::sync::{Mutex, mpsc};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget};
use rayon::ThreadPoolBuilder;
use rayon::prelude::*;

use crate::source::lock;

const PATIENCE: Duration = Duration::from_secs(1);
/// As large as a main thread's, so that a plan reads the same on any thread.
const STACK_BYTES: usize = 8 << 20;

pub fn map<T: Sync, U: Send>(
    items: &[T],
    jobs: Option<NonZeroUsize>,
    show_progress: bool,
    job: impl Fn(&T) -> U + Sync,
) -> Vec<U> {
    // The threads see no type of the job's, so rayon is compiled once for all jobs.
    let results = Mutex::new(Vec::from_iter(items.iter().map(|_| None)));
    let work = |index: usize| {
        let result = job(&items[index]);
        lock(&results)[index] = Some(result);
    };
    if show_progress && std::io::stderr().is_terminal() {
        spread_with_bar(items.len(), jobs, &work);
    } else {
        spread(items.len(), jobs, &work);
    }
    lock(&results).drain(..).flatten().collect()
}

/// Starts work beside the caller's, if a thread can be had.
pub fn start<T: Send + 'static>(
    work: impl FnOnce() -> T + Send + 'static,
) -> Option<JoinHandle<T>> {
    let (started, waiting) = mpsc::channel::<()>();
    let thread = std::thread::Builder::new().spawn(move || {
        drop(started);
        work()
    });
    // Linux often queues a new thread behind its parent for some milliseconds, but wakes a sleeper on an idle core.
    let _ = waiting.recv();
    thread.ok()
}

fn spread_with_bar(count: usize, jobs: Option<NonZeroUsize>, work: &(dyn Fn(usize) + Sync)) {
    let bar = &ProgressBar::with_draw_target(Some(count as u64), ProgressDrawTarget::hidden());
    let (finished, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            if waiting.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout) {
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.tick();
            }
        });
        spread(count, jobs, &|index| {
            work(index);
            bar.inc(1);
        });
        // Hanging up ends the other thread's wait.
        drop(finished);
    });
    bar.finish_and_clear();
}

fn spread(count: usize, jobs: Option<NonZeroUsize>, work: &(dyn Fn(usize) + Sync)) {
    // Asking for the number of cores, and starting threads, would be much of a one-plan run.
    if count > 1
        && let Some(jobs) = jobs.or_else(|| std::thread::available_parallelism().ok())
        && jobs.get() > 1
        && let Ok(pool) = ThreadPoolBuilder::new()
            .num_threads(jobs.get().min(count))
            .stack_size(STACK_BYTES)
            .build()
    {
        return pool.install(|| (0..count).into_par_iter().for_each(work));
    }
    (0..count).for_each(work);
}
