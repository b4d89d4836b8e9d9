/// Enough for source that is nested as deeply as the limits allow. Only what is touched takes memory.
pub const DEEP_STACK_BYTES: usize = 64 << 20;

/// Runs `work` on a stack deep enough to walk any accepted syntax tree or program.
pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread_local!(static IS_DEEP: std::cell::Cell<bool> = const { std::cell::Cell::new(false) });
    if IS_DEEP.get() {
        return work();
    }
    std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(DEEP_STACK_BYTES).spawn_scoped(scope, || {
            IS_DEEP.set(true);
            work()
        });
        thread
            .expect("a thread can be started")
            .join()
            .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    })
}
