//! The commands so far, as a script.

use super::text::{Filing, line_of};
use crate::document::Document;

/// Of the script language.
pub(super) const VERSION: u32 = 1;
/// Starts a line that is part of the same undo step as the change before it.
pub(super) const JOINED: &str = "and ";
/// Waits add up on one line until they pass this many steps.
const MAX_SUMMED_WAIT: u32 = 3600;

/// What has been done to a model since it was opened.
#[derive(Debug, Default)]
pub(crate) struct Log {
    lines: Vec<String>,
}

impl Log {
    pub fn lines(&self) -> &[String] {
        &self.lines
    }

    /// A script that does it all again.
    pub fn script(&self) -> String {
        format!("version {VERSION}\n{}\n", self.lines.join("\n"))
    }

    pub fn note(&mut self, filing: &Filing) {
        self.lines.push(line_of(filing, &Document::default()));
    }

    /// A drag leaves one line where only its end matters, and waits add up.
    pub(super) fn add(&mut self, line: String, is_joined: bool, is_absolute: bool) {
        let steps = |line: &str| line.strip_prefix("wait ")?.parse::<u32>().ok();
        let subject =
            |line: &str| line.trim_start_matches(JOINED).rsplit_once(' ').map(|(subject, _)| subject.to_owned());
        let is_change = !line.starts_with("seek") && !line.starts_with("select");
        match self.lines.last_mut() {
            Some(last)
                if let Some((before, more)) = steps(last).zip(steps(&line)).filter(|sum| sum.0 < MAX_SUMMED_WAIT) =>
            {
                *last = format!("wait {}", before + more);
            }
            Some(last)
                if is_absolute
                    && is_joined == is_change
                    && subject(last).is_some()
                    && subject(last) == subject(&line) =>
            {
                *last = format!("{}{line}", if last.starts_with(JOINED) { JOINED } else { "" });
            }
            _ => self.lines.push(format!("{}{line}", if is_joined { JOINED } else { "" })),
        }
    }
}
