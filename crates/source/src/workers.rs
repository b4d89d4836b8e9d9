//! The threads that all compiling and drawing runs on.

use std::sync::OnceLock;

use rayon::{ThreadPool, ThreadPoolBuilder};

/// Enough for source that is nested as deeply as the limits allow. Only what is touched takes memory.
pub const DEEP_STACK_BYTES: usize = 64 << 20;

static WORKERS: OnceLock<ThreadPool> = OnceLock::new();

/// 0 is one for each core.
fn workers(count: usize) -> &'static ThreadPool {
    WORKERS.get_or_init(|| {
        ThreadPoolBuilder::new()
            .num_threads(count)
            .stack_size(DEEP_STACK_BYTES)
            .build()
            .expect("threads can be started")
    })
}

/// Sets the number of workers, if no work has been done yet. The default is one for each core.
pub fn set_worker_count(count: usize) {
    workers(count);
}

/// Runs `work`, and any parallel iterator in it, on stacks deep enough to walk every accepted syntax tree.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    workers(0).install(work)
}
