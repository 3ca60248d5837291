//! The console window that Windows opens for a program which was double-clicked, or had a file dropped on it.

/// Closes the console if no other program, such as a shell, uses it. Returns whether it did.
#[cfg(windows)]
pub(crate) fn close_own() -> bool {
    use windows_sys::Win32::System::Console::{FreeConsole, GetConsoleProcessList};
    let mut users = [0; 2];
    // SAFETY: the first call writes at most as many ids as it is told that `users` holds, and the second takes nothing.
    unsafe { GetConsoleProcessList(users.as_mut_ptr(), users.len() as u32) == 1 && FreeConsole() != 0 }
}

#[cfg(not(windows))]
pub(crate) fn close_own() -> bool {
    false
}
