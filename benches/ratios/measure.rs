//! Timing, counting memory, and printing a row.

use std::alloc::{GlobalAlloc, Layout, System};
use std::hint::black_box;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicIsize};
use std::time::Instant;

/// Counts only while [`memory`] runs, so that it does not slow what is timed.
pub struct Counting;

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static BYTES: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);

static CALLS: AtomicIsize = AtomicIsize::new(0);

fn count(bytes: isize) {
    if IS_COUNTING.load(Relaxed) {
        CALLS.fetch_add(isize::from(bytes > 0), Relaxed);
        PEAK.fetch_max(BYTES.fetch_add(bytes, Relaxed) + bytes, Relaxed);
    }
}

// SAFETY: every call is passed on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, pointer: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        unsafe { System.realloc(pointer, layout, size) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        unsafe { System.dealloc(pointer, layout) }
    }
}

/// The most megabytes that `work` has allocated at once.
pub fn memory<T>(work: impl FnOnce() -> T) -> f64 {
    [&BYTES, &PEAK, &CALLS].into_iter().for_each(|counter| counter.store(0, Relaxed));
    IS_COUNTING.store(true, Relaxed);
    black_box(work());
    IS_COUNTING.store(false, Relaxed);
    PEAK.load(Relaxed) as f64 / 1e6
}

/// How many times `work` allocates.
pub fn allocations<T>(work: impl FnOnce() -> T) -> isize {
    memory(work);
    CALLS.load(Relaxed)
}

pub fn verdict(is_met: bool) -> &'static str {
    if is_met { "met" } else { "missed" }
}

pub fn once<T>(work: impl FnOnce() -> T) -> f64 {
    let start = Instant::now();
    black_box(work());
    start.elapsed().as_secs_f64()
}

/// The least of several timings, in seconds. Noise only ever adds.
pub fn best<T>(rounds: usize, mut work: impl FnMut() -> T) -> f64 {
    (0..rounds).map(|_| once(&mut work)).fold(f64::MAX, f64::min)
}

/// The [`best`] of each of two. They take turns for three seconds, so that a burst of noise meets both.
pub fn race<A, B>(mut ours: impl FnMut() -> A, mut theirs: impl FnMut() -> B) -> [f64; 2] {
    let start = Instant::now();
    let turn = || (start.elapsed().as_secs() < 3).then(|| [best(5, &mut ours), best(5, &mut theirs)]);
    std::iter::from_fn(turn).fold([f64::MAX; 2], |a, b| [a[0].min(b[0]), a[1].min(b[1])])
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads can be started").install(work)
}

pub fn time(seconds: f64) -> String {
    let (value, unit) = [(seconds, "s"), (seconds * 1e3, "ms")]
        .into_iter()
        .find(|(value, _)| *value >= 1.0)
        .unwrap_or((seconds * 1e6, "µs"));
    format!("{value:.*} {unit}", [100.0, 10.0].iter().filter(|&&limit| value < limit).count())
}

pub fn row(work: &str, ours: &str, beside: &str, ratio: &str, tenfold: &str) {
    println!("| {work} | {ours} | {beside} | {ratio} | {tenfold} |");
}
