//! An allocator that notes the most memory that each thread has held.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

thread_local! {
    /// The bytes held now, and at most.
    static HELD: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
}

/// What `act` returns, and the most bytes that it held.
pub fn peak<T>(act: impl FnOnce() -> T) -> (T, usize) {
    HELD.set((0, 0));
    (act(), HELD.get().1)
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: each call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let (now, most) = HELD.get();
        HELD.set((now + layout.size(), most.max(now + layout.size())));
        // SAFETY: the caller makes the same promises.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        let (now, most) = HELD.get();
        HELD.set((now.saturating_sub(layout.size()), most));
        // SAFETY: the caller makes the same promises.
        unsafe { System.dealloc(pointer, layout) }
    }
}
