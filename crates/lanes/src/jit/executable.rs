use std::io;

use memmap2::{Mmap, MmapMut};
use shadeloom_ir::Quad;

/// See [`layout`](super::layout).
type Entry =
    unsafe extern "sysv64" fn(*mut u32, *const u32, *const u32, *const Quad, *const *mut u32, usize) -> u32;

/// Machine code, in memory that is never writable and executable at once.
pub(super) struct Executable(Mmap);

impl Executable {
    pub fn new(code: &[u8]) -> io::Result<Self> {
        let mut memory = MmapMut::map_anon(code.len())?;
        memory.copy_from_slice(code);
        memory.make_exec().map(Self)
    }

    #[expect(unsafe_code, reason = "machine code becomes a function here")]
    pub fn entry(&self) -> Entry {
        // SAFETY: the mapping starts with a function of this type. Calling it is unsafe in its turn.
        unsafe { std::mem::transmute::<*const u8, Entry>(self.0.as_ptr()) }
    }
}
