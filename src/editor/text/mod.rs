//! Values as the words of a script. Whatever is written reads back the same.

pub(super) mod forms;
mod values;
pub(super) mod words;

pub(crate) use values::{ClipId, Done, Filing, Setting, Touch};
pub(super) use words::{Reader, Word, Writer, line_of};

/// Declares an enum of commands from one row each: its word in a script, its variant with the values that follow the
/// word, and what it does with those and the named parts of the editor. A row with no word takes that of its first value.
macro_rules! commands {
    (
        $(#[$about:meta])*
        enum $kind:ident($($part:ident: $part_type:ty),*) -> $outcome:ty, or $others:expr;
        $($(#[$doc:meta])* $($word:literal)? $variant:ident $(($($value:ident: $value_type:ty),*))? => $action:expr;)*
    ) => {
        $(#[$about])*
        #[derive(Debug, Clone)]
        pub(crate) enum $kind {
            $($(#[$doc])* $variant $(($($value_type),*))?,)*
        }

        impl $kind {
            pub(super) const WORDS: &[&str] = &[$($($word,)?)*];

            pub(crate) fn run(self, $($part: $part_type),*) -> $crate::error::Result<$outcome> {
                match self {
                    $(Self::$variant $(($($value),*))? => $crate::editor::text::Outcome::outcome($action),)*
                }
            }
        }

        impl $crate::editor::text::Word for $kind {
            fn write(&self, out: &mut $crate::editor::text::Writer) {
                match self {
                    $(Self::$variant $(($($value),*))? => {
                        $(out.word($word);)?
                        $($($value.write(out);)*)?
                    })*
                }
            }

            fn read(from: &mut $crate::editor::text::Reader) -> $crate::error::Result<Self> {
                let others: &[&str] = $others;
                $(
                    let word: &[&str] = &[$($word)?];
                    if word.first().map_or(others.iter().any(|other| other.eq_ignore_ascii_case(from.peek())), |word| from.take(word)) {
                        return Ok(Self::$variant $(($(<$value_type as $crate::editor::text::Word>::read(from)?),*))?);
                    }
                )*
                let known = Self::WORDS.iter().chain(others).copied();
                Err($crate::error::Error::unknown("command", &from.next("the command")?.text.to_lowercase(), known))
            }

            fn check(&self, document: &$crate::document::Document) -> $crate::error::Result<()> {
                match self {
                    $(Self::$variant $(($($value),*))? => { $($($value.check(document)?;)*)? })*
                }
                Ok(())
            }
        }
    };
}
pub(super) use commands;

/// What a command may give back: nothing, or what the user should be told. Any of it may be in a `Result`.
pub(super) trait Outcome {
    fn outcome(self) -> crate::error::Result<Vec<String>>;
}

impl Outcome for () {
    fn outcome(self) -> crate::error::Result<Vec<String>> {
        Ok(Vec::new())
    }
}

impl Outcome for String {
    fn outcome(self) -> crate::error::Result<Vec<String>> {
        Ok(vec![self])
    }
}

impl Outcome for Option<String> {
    fn outcome(self) -> crate::error::Result<Vec<String>> {
        Ok(self.into_iter().collect())
    }
}

impl Outcome for Vec<String> {
    fn outcome(self) -> crate::error::Result<Vec<String>> {
        Ok(self)
    }
}

impl<T: Outcome> Outcome for crate::error::Result<T> {
    fn outcome(self) -> crate::error::Result<Vec<String>> {
        self?.outcome()
    }
}
