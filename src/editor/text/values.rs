//! The words for numbers, names, lists, keys and settings.

use std::collections::BTreeMap;
use std::path::PathBuf;

use glam::{Quat, Vec3};

use super::words::{Reader, Word, Writer, quote};
use crate::clip::{Clip, Interpolation, Property, Track};
use crate::document::Document;
use crate::error::{Error, Result, bail, ensure};
use crate::keys::{LATEST_TIME, Span};
use crate::math::{Angles, MAX_COORDINATE};
use crate::platform::disk;
use crate::settings::Physics;
use crate::skeleton::{JointId, Limits};
use crate::verlet::PointId;

/// What has a meaning of its own where a name may stand.
const RESERVED: [&str; 2] = ["none", "all"];

/// A line of a script that is about files, and not about the open model.
#[derive(Debug, Clone)]
pub(crate) enum Filing {
    Version(u32),
    Open(PathBuf),
    Mannequin,
    Sample(crate::formats::Sample),
    New,
    Save(PathBuf),
    Export(PathBuf),
    ExportReady(PathBuf, crate::document::Export),
}

/// A clip's place in the document.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct ClipId(pub usize);

/// One part of a pose.
#[derive(Debug, Clone)]
pub(crate) enum Setting {
    Angles(Angles),
    Translation(Vec3),
    Scale(Vec3),
    Morphs(Vec<f32>),
}

/// The result of long work, if it has been done on another thread.
#[derive(Debug, Clone, Default)]
pub(crate) struct Done(pub Option<Box<Document>>);

/// A point on one of the ragdolls, in model space.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Touch {
    pub figure: usize,
    pub joint: JointId,
    pub place: Vec3,
}

fn joined(numbers: &[f32]) -> String {
    numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(",")
}

fn parted(text: &str, gap: &str) -> Result<Vec<f32>> {
    let number = |part: &str| {
        let number = part.parse().ok().filter(|number: &f32| number.is_finite());
        let number = number.ok_or_else(|| Error::new(format!("\"{part}\" is not a finite number")))?;
        ensure!(number.abs() <= MAX_COORDINATE, LimitExceeded: "{part} passes the limit of {MAX_COORDINATE:e}");
        Ok(number)
    };
    text.split(gap).map(number).collect()
}

fn numbers<const N: usize>(from: &mut Reader, what: &str) -> Result<[f32; N]> {
    let word = &from.next(what)?.text;
    parted(word, ",")?.try_into().map_err(|_| Error::new(format!("\"{word}\" is not {what}")))
}

/// For each type: what it is called, and its way to and from numbers with commas between.
macro_rules! numeric {
    ($($kind:ty: $what:literal, $to:expr, $from:expr;)*) => {
        $(impl Word for $kind {
            fn write(&self, out: &mut Writer) {
                out.word(joined(&$to(*self)));
            }

            fn read(from: &mut Reader) -> Result<Self> {
                numbers(from, $what).map($from)
            }
        })*
    };
}

numeric! {
    f32: "a number with a decimal point", |number| [number], |[number]| number;
    Vec3: "three numbers such as 1,0,-2.5", <[f32; 3]>::from, Vec3::from_array;
    Quat: "a rotation such as 0,0,0,1", <[f32; 4]>::from, Quat::from_array;
}

macro_rules! whole {
    ($($kind:ty),*) => {
        $(impl Word for $kind {
            fn write(&self, out: &mut Writer) {
                out.word(self);
            }

            fn read(from: &mut Reader) -> Result<Self> {
                let word = &from.next("a whole number")?.text;
                word.parse().map_err(|_| Error::new(format!("\"{word}\" is not a whole number in range")))
            }
        })*
    };
}

whole!(u32, u64, usize, isize);

impl Word for Angles {
    fn write(&self, out: &mut Writer) {
        out.word(joined(&[self.horizontal, self.vertical, self.twist]));
    }

    fn read(from: &mut Reader) -> Result<Self> {
        match parted(&from.next("the angles")?.text, ",")?[..] {
            [horizontal, vertical] => Ok(Self::new(horizontal, vertical, 0.0)),
            [horizontal, vertical, twist] => Ok(Self::new(horizontal, vertical, twist)),
            _ => bail!("angles are two or three numbers, such as 30,0,-10"),
        }
    }
}

/// `low..high`, or one number for both.
fn range(from: &mut Reader, what: &str) -> Result<[f32; 2]> {
    match parted(&from.next(what)?.text, "..")?[..] {
        [only] => Ok([only; 2]),
        [low, high] => Ok([low, high]),
        _ => bail!("{what} is written as 0..1.5"),
    }
}

fn range_text([low, high]: [f32; 2]) -> String {
    if low.to_bits() == high.to_bits() { low.to_string() } else { format!("{low}..{high}") }
}

impl Word for Limits {
    fn write(&self, out: &mut Writer) {
        [self.horizontal, self.vertical, self.twist].into_iter().for_each(|range| out.word(range_text(range)));
    }

    fn read(from: &mut Reader) -> Result<Self> {
        Ok(Self::new(
            range(from, "the horizontal range")?,
            range(from, "the vertical range")?,
            range(from, "the twist's range")?,
        ))
    }
}

impl Word for Span {
    fn write(&self, out: &mut Writer) {
        match self.joint {
            Some(joint) => joint.write(out),
            None => out.word("all"),
        }
        out.word(range_text([self.from, self.to]));
    }

    fn read(reader: &mut Reader) -> Result<Self> {
        let joint = if reader.take("all") { None } else { Some(Word::read(reader)?) };
        range(reader, "the time of the keys").map(|[from, to]| Self { joint, from, to })
    }
}

impl Word for String {
    fn write(&self, out: &mut Writer) {
        let is_plain =
            self.starts_with(char::is_alphanumeric) && self.chars().all(|c| c.is_alphanumeric() || "._-:/".contains(c));
        let is_reserved = RESERVED.iter().any(|word| word.eq_ignore_ascii_case(self));
        out.word(if is_plain && !is_reserved { self.clone() } else { quote(self) });
    }

    fn read(from: &mut Reader) -> Result<Self> {
        Ok(from.next("a name")?.text.clone())
    }
}

impl Word for PathBuf {
    fn write(&self, out: &mut Writer) {
        disk::absolute(self).unwrap_or_default().to_string_lossy().into_owned().write(out);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let word = from.next("a file's name")?;
        Ok(word.literal.as_ref().unwrap_or(&word.text).into())
    }
}

/// `@3` is item 3, for one that shares its name.
fn numbered(word: &super::words::Token, count: usize) -> Option<usize> {
    word.text.strip_prefix('@')?.parse().ok().filter(|&at| at < count && !word.is_quoted)
}

impl Word for JointId {
    fn write(&self, out: &mut Writer) {
        let skeleton = out.document.skeleton();
        match (self.index() < skeleton.len()).then(|| &skeleton[*self].name) {
            Some(name) if skeleton.joints().find(|&joint| skeleton[joint].name == *name) == Some(*self) => {
                name.clone().write(out)
            }
            _ => out.word(format!("@{}", self.index())),
        }
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let (word, skeleton) = (from.next("a joint")?, from.document.skeleton());
        numbered(word, skeleton.len()).map_or_else(|| skeleton.find(&word.text), |at| Ok(Self::new(at)))
    }

    fn check(&self, document: &Document) -> Result<()> {
        let skeleton = document.skeleton();
        ensure!(self.index() < skeleton.len() && !skeleton[*self].is_plain, NotFound: "there is no such joint");
        Ok(())
    }
}

impl Word for ClipId {
    fn write(&self, out: &mut Writer) {
        match out.document.clips.get(self.0) {
            Some(clip) if out.document.find_clip(&clip.name) == Ok(self.0) => clip.name.clone().write(out),
            _ => out.word(format!("@{}", self.0)),
        }
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let word = from.next("a clip")?;
        numbered(word, from.document.clips.len()).map_or_else(|| from.document.find_clip(&word.text), Ok).map(Self)
    }

    fn check(&self, document: &Document) -> Result<()> {
        ensure!(self.0 < document.clips.len(), NotFound: "there is no such clip");
        Ok(())
    }
}

impl Word for PointId {
    fn write(&self, out: &mut Writer) {
        self.0.write(out);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        usize::read(from).map(Self)
    }
}

impl Word for crate::document::markers::Marker {
    fn write(&self, out: &mut Writer) {
        out.word(self.name());
    }

    fn read(from: &mut Reader) -> Result<Self> {
        Self::named(&from.next("a marker")?.text)
    }
}

impl Word for Done {
    fn write(&self, _: &mut Writer) {}

    fn read(_: &mut Reader) -> Result<Self> {
        Ok(Self(None))
    }
}

/// At the end of a line `none` may be left out.
impl<T: Word> Word for Option<T> {
    fn write(&self, out: &mut Writer) {
        match self {
            Some(value) => value.write(out),
            None => out.word("none"),
        }
    }

    fn read(from: &mut Reader) -> Result<Self> {
        if from.take("none") || from.is_done() { Ok(None) } else { T::read(from).map(Some) }
    }

    fn check(&self, document: &Document) -> Result<()> {
        self.iter().try_for_each(|value| value.check(document))
    }
}

impl<T: Word> Word for Vec<T> {
    fn write(&self, out: &mut Writer) {
        out.word("[");
        self.iter().for_each(|item| item.write(out));
        out.word("]");
    }

    /// One item needs no brackets, and at the end of a line neither does none.
    fn read(from: &mut Reader) -> Result<Self> {
        match from.take("[") {
            true => std::iter::from_fn(|| (!from.take("]")).then(|| T::read(from))).collect(),
            false => (!from.is_done()).then(|| T::read(from)).into_iter().collect(),
        }
    }
}

impl<A: Word, B: Word> Word for (A, B) {
    fn write(&self, out: &mut Writer) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        Ok((A::read(from)?, B::read(from)?))
    }
}

impl<K: Word + Clone + Ord, T: Word + Clone> Word for BTreeMap<K, T> {
    fn write(&self, out: &mut Writer) {
        self.clone().into_iter().collect::<Vec<_>>().write(out);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        Ok(Vec::read(from)?.into_iter().collect())
    }
}

/// Each key is its time, a colon and its numbers.
impl Word for Track {
    fn write(&self, out: &mut Writer) {
        (self.joint, (self.property, self.interpolation)).write(out);
        out.word("[");
        for (time, rows) in self.times.iter().zip(self.values.chunks(self.rows() * self.width())) {
            out.word(format!("{time}:{}", joined(rows)));
        }
        out.word("]");
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let ((joint, (property, easing)), mut times, mut values) = (Word::read(from)?, Vec::new(), Vec::new());
        for key in Vec::<String>::read(from)? {
            let Some((time, rows)) = key.split_once(':') else { bail!("\"{key}\" is not a key such as 0.5:0,1,0") };
            times.extend(parted(time, ":")?);
            values.extend(parted(rows, ",")?);
        }
        ensure!(
            times.windows(2).all(|pair| pair[0] < pair[1]) && times.first() >= Some(&0.0),
            "key times must rise, from 0"
        );
        ensure!(times.last() <= Some(&LATEST_TIME), "keys must stay from 0 to {LATEST_TIME} s");
        let track = Self::new(from.document.skeleton(), (joint, property), easing, times, values)?;
        let is_zero = |key| property == Property::Rotation && track.value(key).iter().all(|&part| part == 0.0);
        ensure!(!(0..track.times.len()).any(is_zero), "0,0,0,0 is not a rotation; no turn is 0,0,0,1");
        Ok(if track.times.len() > 1 || easing != Interpolation::Cubic { track.canonical() } else { track })
    }
}

impl Word for Clip {
    fn write(&self, out: &mut Writer) {
        self.name.write(out);
        self.tracks.write(out);
    }

    fn read(from: &mut Reader) -> Result<Self> {
        let (name, tracks): (String, Vec<Track>) = Word::read(from)?;
        let channels: std::collections::BTreeSet<_> =
            tracks.iter().map(|track| (track.joint, track.property)).collect();
        ensure!(channels.len() == tracks.len(), "a joint has two tracks for one property");
        Ok(Self { tracks, ..Self::new(name) })
    }
}

/// The settings that change, each after its name.
macro_rules! settings {
    ($($name:literal $($field:ident).+),*) => {
        impl Word for Physics {
            fn write(&self, out: &mut Writer) {
                $(if self.$($field).+ != out.document.physics.$($field).+ {
                    out.word($name);
                    self.$($field).+.write(out);
                })*
                if self.corrections.joints != out.document.physics.corrections.joints {
                    out.word("limbs");
                    self.corrections.limbs().write(out);
                    out.word("parts");
                    self.corrections.parts().write(out);
                }
            }

            fn read(from: &mut Reader) -> Result<Self> {
                let mut physics = from.document.physics.clone();
                let (mut limbs, mut parts) = (physics.corrections.limbs(), physics.corrections.parts());
                while !from.is_done() {
                    match from.next("a setting")?.text.to_lowercase().as_str() {
                        $($name => physics.$($field).+ = Word::read(from)?,)*
                        "limbs" => limbs = Word::read(from)?,
                        "parts" => parts = Word::read(from)?,
                        other => return Err(Error::unknown("setting", other, [$($name,)* "limbs", "parts"])),
                    }
                }
                physics.corrections.set_joints(limbs, parts);
                Ok(physics)
            }
        }
    };
}

settings!(
    "floor" world.floor, "slope" world.slope, "gravity" world.gravity, "friction" world.friction, "obstacles" world.obstacles,
    "size" body.size, "damping" body.damping, "strength" body.strength, "stays-up" body.stays_up, "bodies" body.edits,
    "springs" secondary.springs, "drapes" secondary.drapes, "forward" corrections.forward, "up" corrections.up,
    "character" corrections.character,
    "kind" corrections.kind, "left-hand" corrections.left_hand, "right-hand" corrections.right_hand,
    "temperament" temperament, "hidden" hidden
);
