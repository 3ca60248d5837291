//! Results to standard output; progress, warnings and errors to standard error.

use std::io::{IsTerminal, Write};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::error::{Result, plain};
use crate::progress::Progress;

/// A reader that has seen enough, such as `head`, is no error.
pub(super) fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

pub(super) fn tell(kind: &str, text: &str) {
    let _ = writeln!(std::io::stderr(), "{kind}: {}", plain(text));
}

/// Runs `job`, with a bar while it reports progress to a terminal.
pub(super) fn with_progress<T>(job: impl FnOnce(&Progress) -> T) -> T {
    const REFRESH: Duration = Duration::from_millis(100);
    let (progress, (running, ended)) = (&Progress::default(), channel::<()>());
    if !std::io::stderr().is_terminal() {
        return job(progress);
    }
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg:20} {bar:40} {percent:>3}%")
                .unwrap_or_else(|_| ProgressStyle::default_bar());
            let bar = ProgressBar::new(1000).with_style(style);
            while ended.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                let (stage, done) = progress.stage();
                if !stage.is_empty() {
                    bar.set_message(stage);
                    bar.set_position((1000.0 * done) as u64);
                }
            }
            bar.finish_and_clear();
        });
        let _running = running;
        job(progress)
    })
}
