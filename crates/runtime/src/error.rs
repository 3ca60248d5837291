//! The one error type, and helpers for wording that quotes a user's file.

use std::fmt;
use std::path::{Path, PathBuf};

/// A result whose error is [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

/// The sort of thing that went wrong, for a program to match on.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum ErrorKind {
    /// An argument or a setting is out of range, or does not fit the model.
    InvalidInput,
    /// No file, joint, clip, figure or collider has that name or id.
    NotFound,
    /// The system could not read or write a file.
    Io,
    /// A file is damaged, or is not in its format.
    InvalidData,
    /// The format or the model cannot do that: it has no skeleton, say, or no legs.
    Unsupported,
    /// The input is past one of the manual's limits.
    LimitExceeded,
    /// The new file would not have held the model, so nothing was saved.
    SaveRefused,
    /// The file has changed since the model was opened from it or saved to it, so nothing was saved.
    FileChanged,
    /// The job was cancelled.
    Cancelled,
}

/// What went wrong: the file, the place in it and the cause, as far as they are known.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Error {
    kind: ErrorKind,
    file: Option<PathBuf>,
    place: Option<String>,
    cause: String,
}

impl Error {
    /// An error with a cause alone, of the kind [`ErrorKind::InvalidInput`].
    pub fn new(cause: impl fmt::Display) -> Self {
        Self::of(ErrorKind::InvalidInput, cause)
    }

    pub fn of(kind: ErrorKind, cause: impl fmt::Display) -> Self {
        Self { kind, file: None, place: None, cause: cause.to_string() }
    }

    /// Its sort.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// What is wrong with a value that a file holds is wrong with the file.
    pub fn of_data(self) -> Self {
        let is_value = self.kind == ErrorKind::InvalidInput;
        Self { kind: if is_value { ErrorKind::InvalidData } else { self.kind }, ..self }
    }

    /// Names the place, such as `line 5`. An inner place is kept after it.
    #[must_use]
    pub fn at(mut self, place: impl fmt::Display) -> Self {
        self.place = Some(match self.place {
            Some(inner) => format!("{place}, {inner}"),
            None => place.to_string(),
        });
        self
    }

    /// Names a place in another file that led here, such as the script line that opened this one.
    pub fn within(self, place: impl fmt::Display) -> Self {
        if self.file.is_some() { Self::of(self.kind, self) } else { self }.at(place)
    }

    /// Names the file, unless one is named already.
    #[must_use]
    pub fn in_file(mut self, file: &Path) -> Self {
        self.file.get_or_insert_with(|| file.to_owned());
        self
    }

    /// The file at fault.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref()
    }

    /// The cause, without file or place.
    pub fn cause(&self) -> &str {
        &self.cause
    }

    /// No `kind` (joint, clip, key) has this name; suggests the nearest of `known`.
    pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        const SUGGESTIONS: usize = 3;
        let wanted = name.to_lowercase();
        let likeness = |other: &str| {
            let other = other.to_lowercase();
            strsim::jaro_winkler(&wanted, &other) + f64::from(other.contains(&wanted))
        };
        let mut ranked: Vec<_> = known.into_iter().map(|other| (likeness(other), other)).collect();
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let near: Vec<_> = ranked.iter().take(SUGGESTIONS).map(|(_, other)| format!("\"{other}\"")).collect();
        if near.is_empty() {
            return Self::of(ErrorKind::NotFound, format!("no {kind} is named \"{name}\": there are no {kind}s"));
        }
        Self::of(ErrorKind::NotFound, format!("no {kind} is named \"{name}\"; the nearest: {}", near.join(", ")))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}: ", plain(&file.to_string_lossy()))?;
        }
        if let Some(place) = &self.place {
            write!(f, "{}: ", plain(place))?;
        }
        f.write_str(&plain(&self.cause))
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        match error.kind() {
            std::io::ErrorKind::NotFound => Self::of(ErrorKind::NotFound, "no such file or folder"),
            _ => Self::of(ErrorKind::Io, error),
        }
    }
}

/// Whether a character ends a line, starts an escape sequence or changes the direction of text.
pub fn is_terminal_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with control and direction characters spelled out, so that a name cannot
/// start a new line of a file or steer a terminal.
pub fn plain(text: &str) -> String {
    let mut out = String::with_capacity(text.len());
    for c in text.chars() {
        if is_terminal_control(c) {
            out.extend(c.escape_default());
        } else {
            out.push(c);
        }
    }
    out
}

/// Such as "1 chain" or "3 chains", for a noun whose plural ends in a plain s.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A number for people to read: to two decimals, with no trailing zeros and no minus before 0.
pub fn rounded(number: f32) -> f64 {
    (f64::from(number) * 100.0).round() / 100.0 + 0.0
}

/// A direction as it is typed, such as `0,0,-1`.
pub fn rounded_vector(vector: glam::Vec3) -> String {
    format!("{},{},{}", rounded(vector.x), rounded(vector.y), rounded(vector.z))
}

/// Refuses a value outside `low` to `high`, or NaN.
pub fn ensure_within(what: &str, value: f32, low: f32, high: f32) -> Result<()> {
    match (low..=high).contains(&value) {
        true => Ok(()),
        false => Err(Error::new(format!("{what} must be from {low} to {high}, not {value}"))),
    }
}

/// Returns an [`Error`] with a formatted cause, which may come after its kind and a colon.
#[doc(hidden)]
#[macro_export]
macro_rules! bail {
    ($kind:ident: $($words:tt)*) => {
        return Err($crate::error::Error::of($crate::error::ErrorKind::$kind, format!($($words)*)))
    };
    ($($words:tt)*) => { return Err($crate::error::Error::new(format!($($words)*))) };
}

/// Returns an [`Error`] with a formatted cause unless the condition holds.
#[doc(hidden)]
#[macro_export]
macro_rules! ensure {
    ($holds:expr, $($words:tt)*) => {{
        let holds: bool = $holds;
        if !holds { $crate::error::bail!($($words)*) }
    }};
}
/// Declares an enum whose variants users choose by name, with `ALL`, `name` and `named`. The string after the enum's name is
/// what an error calls one of them.
#[doc(hidden)]
#[macro_export]
macro_rules! named_choices {
    ($(#[$meta:meta])* $kind:ident, $what:literal { $($(#[$about:meta])* $variant:ident = $name:literal,)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
        pub enum $kind {
            $($(#[$about])* #[serde(rename = $name)] $variant,)*
        }

        impl $kind {
            /// Every one.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// As it is typed, in lower case.
            pub fn name(self) -> &'static str {
                [$($name),*][self as usize]
            }

            /// The one with this name, in any case. The error suggests near names.
            pub fn named(name: &str) -> $crate::error::Result<Self> {
                let found = Self::ALL.iter().copied().find(|own| own.name().eq_ignore_ascii_case(name));
                found.ok_or_else(|| $crate::error::Error::unknown($what, name, [$($name),*]))
            }
        }
    };
}

#[doc(hidden)]
pub use {bail, ensure, named_choices};

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn message_has_file_then_place_then_cause() {
        let error = Error::new("bad").at("corner 2").at("line 5").in_file(Path::new("a.obj"));
        assert_eq!(error.to_string(), "a.obj: line 5, corner 2: bad");
    }

    #[test]
    fn unknown_name_suggests_the_nearest_first() {
        let error = Error::unknown("joint", "elbw", ["hips", "elbow", "knee"]);
        assert!(error.cause().contains("nearest: \"elbow\""), "{error}");
    }

    #[test]
    fn names_cannot_steer_a_terminal() {
        assert_eq!(plain("a\u{1b}[2J\né"), "a\\u{1b}[2J\\né");
    }
}
