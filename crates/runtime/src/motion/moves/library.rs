//! The moves and the sets that there are, by name.

use std::borrow::Cow;
use std::sync::{Arc, LazyLock, OnceLock};

use super::file::{MoveFile, SetFile, Variant};
use crate::body::Rig;
use crate::error::{Error, ErrorKind, Result, ensure};

/// Each file's name and text, from the build script.
const BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/moves.rs"));
const MOVE_ENDING: &str = ".move.toml";
const SET_ENDING: &str = ".set.toml";
/// The set of every move that a body can do. Its file only says which come first.
const EVERY_MOVE: &str = "all";

/// Moves may lean on each other, by `like`, `stance`, `from` and `to`, no deeper than this.
pub(super) const MAX_DEPTH: usize = 12;

/// A file, which is parsed when it is first needed.
#[derive(Debug)]
struct Entry<T> {
    name: String,
    text: Cow<'static, str>,
    parsed: OnceLock<Result<T>>,
}

#[derive(Debug)]
struct Shelf<T> {
    entries: Vec<Arc<Entry<T>>>,
    what: &'static str,
    parse: fn(&str) -> Result<T>,
}

impl<T> Clone for Shelf<T> {
    fn clone(&self) -> Self {
        Self { entries: self.entries.clone(), ..*self }
    }
}

impl<T> Shelf<T> {
    fn built_in(ending: &str, what: &'static str, parse: fn(&str) -> Result<T>) -> Self {
        let entry = |&(name, text): &(&str, &'static str)| {
            Some(Arc::new(Entry {
                name: name.strip_suffix(ending)?.to_owned(),
                text: text.into(),
                parsed: OnceLock::new(),
            }))
        };
        Self { entries: BUILT_IN.iter().filter_map(entry).collect(), what, parse }
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().map(|entry| entry.name.as_str())
    }

    fn entry(&self, name: &str) -> Result<&Entry<T>> {
        let found = self.entries.iter().find(|entry| entry.name.eq_ignore_ascii_case(name));
        found.map(|entry| &**entry).ok_or_else(|| Error::unknown(self.what, name, self.names()))
    }

    fn get(&self, name: &str) -> Result<&T> {
        let entry = self.entry(name)?;
        entry.parsed.get_or_init(|| (self.parse)(&entry.text)).as_ref().map_err(Error::clone)
    }

    fn add(&mut self, name: &str, text: &str) -> Result<()> {
        let parsed = OnceLock::from(Ok((self.parse)(text)?));
        self.entries.retain(|entry| !entry.name.eq_ignore_ascii_case(name));
        self.entries.push(Arc::new(Entry { name: name.to_owned(), text: text.to_owned().into(), parsed }));
        Ok(())
    }
}

/// Move files and sets, by name. The default has the built-in ones. Copies share their files.
#[derive(Debug, Clone)]
pub struct MoveLibrary {
    moves: Shelf<MoveFile>,
    sets: Shelf<SetFile>,
}

impl Default for MoveLibrary {
    fn default() -> Self {
        static LIBRARY: LazyLock<MoveLibrary> = LazyLock::new(|| MoveLibrary {
            moves: Shelf::built_in(MOVE_ENDING, "move", MoveFile::parse),
            sets: Shelf::built_in(SET_ENDING, "set", SetFile::parse),
        });
        LIBRARY.clone()
    }
}

fn stem<'a>(file_name: &'a str, ending: &str) -> Option<&'a str> {
    let (stem, own) = file_name.split_at_checked(file_name.len().checked_sub(ending.len())?)?;
    own.eq_ignore_ascii_case(ending).then_some(stem)
}

impl MoveLibrary {
    /// The move that a file of this name holds, if the name ends in `.move.toml`.
    pub fn move_name(file_name: &str) -> Option<&str> {
        stem(file_name, MOVE_ENDING)
    }

    /// The set that a file of this name holds, if the name ends in `.set.toml`.
    pub fn set_name(file_name: &str) -> Option<&str> {
        stem(file_name, SET_ENDING)
    }

    /// Adds the `text` of a file such as `bow.move.toml` or `boss.set.toml`, in place of any of that name. An error names the line.
    pub fn add(&mut self, file_name: &str, text: &str) -> Result<()> {
        match (Self::move_name(file_name), Self::set_name(file_name)) {
            (Some(name), _) => self.moves.add(name, text),
            (_, Some(name)) => self.sets.add(name, text),
            _ => Err(Error::new(format!("the name must end in {MOVE_ENDING} or {SET_ENDING}"))),
        }
    }

    /// The file of a move, or else of a set.
    pub fn text(&self, name: &str) -> Result<&str> {
        let of_set = |error| self.sets.entry(name).map(|entry| &*entry.text).map_err(|_| error);
        self.moves.entry(name).map(|entry| &*entry.text).or_else(of_set)
    }

    /// A sentence on what a move, or else a set, is.
    pub fn about(&self, name: &str) -> Result<&str> {
        let of_set = |error| self.sets.get(name).map(|set| &*set.about).map_err(|_| error);
        self.moves.get(name).map(|file| &*file.about).or_else(of_set)
    }

    /// Whether a move repeats.
    pub fn loops(&self, name: &str) -> Result<bool> {
        self.moves.get(name).map(|file| file.loops)
    }

    /// What other people's clips of a move are called.
    #[doc(hidden)]
    pub fn other_names(&self, name: &str) -> Result<&[String]> {
        self.moves.get(name).map(|file| &file.other_names[..])
    }

    /// The names of the sets.
    pub fn sets(&self) -> impl Iterator<Item = &str> {
        self.sets.names()
    }

    /// The moves of a set, in order: for any body, or those that `rig` can do.
    #[doc(hidden)]
    pub fn set(&self, name: &str, rig: Option<&Rig>) -> Result<Vec<String>> {
        let groups = self.sets.get(name)?.groups.iter();
        let suited = groups.filter(|group| rig.is_none_or(|rig| group.needs.iter().all(|need| need.is_met(rig))));
        let others = self.moves.names().filter(|_| name.eq_ignore_ascii_case(EVERY_MOVE));
        let mut names: Vec<String> = Vec::new();
        for own in suited.flat_map(|group| &group.moves).map(String::as_str).chain(others) {
            let is_hidden = self.moves.get(own).map_err(|error| error.at(format!("the set \"{name}\"")))?.hidden;
            if !is_hidden
                && rig.is_none_or(|rig| self.variant(own, rig).is_ok())
                && !names.iter().any(|known| known == own)
            {
                names.push(own.to_owned());
            }
        }
        Ok(names)
    }

    /// The first variant of a move that suits `rig`. The error says what the body lacks for the nearest.
    fn own_variant(&self, name: &str, rig: &Rig) -> Result<&Variant> {
        let unmet =
            |variant: &Variant| variant.needs.iter().filter(|need| !need.is_met(rig)).copied().collect::<Vec<_>>();
        let variants = self.moves.get(name)?.variants.iter().map(|variant| variant.get_ref());
        variants.clone().find(|variant| unmet(variant).is_empty()).ok_or_else(|| {
            let lacking = variants.rev().map(unmet).min_by_key(Vec::len).unwrap_or_default();
            let lacking: Vec<_> = lacking.into_iter().map(|need| need.description()).collect();
            Error::of(
                ErrorKind::Unsupported,
                format!("this body cannot do \"{name}\", which needs {}", lacking.join(" and ")),
            )
        })
    }

    /// The variant of a move that suits `rig`, with what it takes from the move that it is `like`.
    pub(super) fn variant(&self, name: &str, rig: &Rig) -> Result<Variant> {
        let mut chain = vec![self.own_variant(name, rig)?];
        while let Some(like) = &chain[chain.len() - 1].like {
            ensure!(chain.len() < MAX_DEPTH, InvalidData: "\"{name}\" is `like` itself, by way of \"{like}\"");
            self.moves.entry(like).map_err(|error| error.at(format!("the move \"{name}\"")))?;
            chain.push(self.own_variant(like, rig)?);
        }
        let mut whole = chain[chain.len() - 1].clone();
        let is_mirrored = chain.iter().any(|own| own.mirror);
        ensure!(!is_mirrored || whole.gait.is_none(), InvalidData: "\"{name}\" is a gait, which starts on the left foot and cannot be mirrored");
        whole.keys = whole.keys.iter().map(|key| if whole.mirror { key.mirrored() } else { key.clone() }).collect();
        chain.iter().rev().skip(1).for_each(|own| whole.adapt(own));
        Ok(whole)
    }
}
