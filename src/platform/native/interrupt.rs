//! Ctrl+C during a save. The program ends once its temporary files are gone, and at any other time at once.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::error::{Result, ensure};

/// How many [`Deferral`]s there are, and for the signal handler whether there are none.
static DEFERRALS: Mutex<usize> = Mutex::new(0);
static MAY_END: LazyLock<Arc<AtomicBool>> = LazyLock::new(|| Arc::new(AtomicBool::new(true)));
/// The number of the signal that has come, or 0.
static PENDING: LazyLock<Arc<AtomicUsize>> = LazyLock::new(Arc::default);

/// For the program alone: a library leaves its host's signals as they are.
pub(crate) fn install_handlers() -> Result<()> {
    for signal in [SIGINT, SIGTERM] {
        signal_hook::flag::register_usize(signal, PENDING.clone(), signal as usize)?;
        signal_hook::flag::register_conditional_default(signal, MAY_END.clone())?;
    }
    Ok(())
}

/// While one lives, a signal to end the program waits.
pub(super) struct Deferral(());

impl Deferral {
    pub fn new() -> Self {
        let mut count = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
        *count += 1;
        MAY_END.store(false, Ordering::SeqCst);
        Self(())
    }

    pub fn ensure_not_interrupted(&self) -> Result<()> {
        ensure!(PENDING.load(Ordering::SeqCst) == 0, Cancelled: "interrupted");
        Ok(())
    }
}

impl Drop for Deferral {
    fn drop(&mut self) {
        let mut count = DEFERRALS.lock().unwrap_or_else(PoisonError::into_inner);
        *count -= 1;
        MAY_END.store(*count == 0, Ordering::SeqCst);
        if let (0, signal @ 1..) = (*count, PENDING.load(Ordering::SeqCst)) {
            let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        }
    }
}
