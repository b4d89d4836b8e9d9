//! Deals the rows of a picture to the threads.

use std::sync::Mutex;

use rayon::prelude::*;
use shadeloom_source::Result;

/// Runs `work` on each task and its number. A thread starts on the same share of them every time, so the
/// pixels that it drew for the last frame are still in its cache. It then helps the others, from their ends.
pub(crate) fn deal<T: Send>(
    tasks: &mut [T],
    work: impl Fn(usize, &mut T) -> Result<()> + Sync,
) -> Result<()> {
    let share = tasks.len().div_ceil(rayon::current_num_threads()).max(1);
    let shares = tasks.chunks_mut(share).zip((0..).step_by(share));
    let shares: Vec<_> =
        shares.map(|(tasks, first)| Share(Mutex::new((first..first + tasks.len()).zip(tasks)))).collect();
    (0..shares.len()).into_par_iter().with_max_len(1).try_for_each(|_| {
        let own = rayon::current_thread_index().unwrap_or(0) % shares.len();
        for place in (own..shares.len()).chain(0..own) {
            while let Some((number, task)) = shares[place].take(place == own) {
                work(number, task).inspect_err(|_| shares.iter().for_each(Share::abandon))?;
            }
        }
        Ok(())
    })
}

/// On cache lines of its own.
#[repr(align(128))]
struct Share<I>(Mutex<I>);

impl<I: DoubleEndedIterator> Share<I> {
    fn take(&self, is_own: bool) -> Option<I::Item> {
        let mut tasks = self.0.lock().ok()?;
        if is_own { tasks.next() } else { tasks.next_back() }
    }

    fn abandon(&self) {
        while self.take(true).is_some() {}
    }
}
