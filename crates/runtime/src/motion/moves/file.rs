//! Reading `NAME.move.toml` and `NAME.set.toml`. `docs/move-files.md` describes both.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::Vec3;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use toml::{Spanned, Value};

use super::curve::Ease;
use super::fitted::GaitParameters;
use super::needs::Need;
use super::target::Target;
use crate::error::{Error, ErrorKind, Result, ensure, ensure_within, named_choices};
use crate::motion::goals::{Channel, Channels, Part, Row};

const VERSION: u32 = 1;
const MAX_FILE_BYTES: usize = 1 << 20;
const MAX_VARIANTS: usize = 64;
const MAX_KEYS: usize = 1000;
const MIN_SECONDS: f32 = 0.05;
const MAX_SECONDS: f32 = 120.0;
/// Ten turns, or far more lengths than any move needs.
const MAX_VALUE: f32 = 3600.0;
/// Two keys are at least this many seconds apart.
const MIN_KEY_GAP_S: f32 = 1e-3;

named_choices! {
    /// What a hand's place is counted from.
    Landmark, "landmark" {
        /// Its own shoulder, along the root's axes.
        Shoulder = "shoulder",
        /// Its own shoulder, along the chest's axes.
        Chest = "chest",
        /// The middle of the head, along the head's axes.
        Head = "head",
        /// The pelvis, along its axes.
        Hips = "hips",
        /// The knee on its own side.
        Knee = "knee",
        /// The floor below its own shoulder. The hand is planted there.
        Floor = "floor",
    }
}

/// What a key says of a hand beyond its channels. Vectors are outward, up and ahead.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct HandKey {
    /// Where the wrist is, in arm lengths.
    pub at: Option<Vec3>,
    pub from: Option<Landmark>,
    /// Degrees by which the elbow then swings outward.
    pub flare: Option<f32>,
    /// Where what it holds points, and where its palm faces.
    pub aim: Option<Vec3>,
    pub palm: Option<Vec3>,
}

#[derive(Debug, Clone)]
pub(super) struct PartKey {
    pub target: Target,
    /// By the channel's place in the part's row.
    pub values: Vec<(usize, f32)>,
    pub hand: HandKey,
    /// The height to which the head is lowered, in leg lengths.
    pub nose: Option<f32>,
}

#[derive(Debug, Clone)]
pub(super) struct KeyPose {
    pub time: f32,
    pub ease: Ease,
    pub events: Vec<(String, Target)>,
    pub parts: Vec<PartKey>,
}

impl KeyPose {
    pub fn mirrored(&self) -> Self {
        let part = |key: &PartKey| {
            let channels = key.target.kind.channels();
            let values =
                key.values.iter().map(|&(at, value)| (at, if channels[at].is_lateral { -value } else { value }));
            PartKey { target: key.target.mirrored(), values: values.collect(), ..*key }
        };
        let events = self.events.iter().map(|(name, target)| (name.clone(), target.mirrored())).collect();
        Self { events, parts: self.parts.iter().map(part).collect(), ..*self }
    }
}

type RawTable = BTreeMap<Spanned<String>, Value>;

/// The move as it is for some bodies. The manual says what each field means.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Variant {
    #[serde(rename = "needs")]
    raw_needs: Vec<Spanned<String>>,
    pub like: Option<String>,
    pub mirror: bool,
    pub seconds: Option<f32>,
    pub leg_length: Option<f32>,
    pub stance: Option<String>,
    pub from: Option<String>,
    pub to: Option<String>,
    pub relative: bool,
    pub symmetric: bool,
    pub travels: bool,
    pub balanced: bool,
    pub styled: bool,
    pub reaction: bool,
    pub cycles: f32,
    pub speed: f32,
    pub overlap: Option<f32>,
    #[serde(rename = "gait")]
    raw_gait: Option<RawTable>,
    #[serde(rename = "key")]
    raw_keys: Vec<Spanned<RawTable>>,
    #[serde(rename = "swing")]
    raw_swing: Vec<Spanned<RawTable>>,
    #[serde(skip)]
    pub needs: Vec<Need>,
    #[serde(skip)]
    pub gait: Option<Vec<(usize, f32)>>,
    #[serde(skip)]
    pub keys: Vec<KeyPose>,
    #[serde(skip)]
    pub swing: Vec<KeyPose>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MoveFile {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    pub about: String,
    #[serde(default)]
    pub loops: bool,
    /// What other people's clips of it are called.
    #[serde(default, rename = "other-names")]
    pub other_names: Vec<String>,
    /// Whether it only serves other moves or the reflexes, and is not offered as a clip.
    #[serde(default)]
    pub hidden: bool,
    #[serde(rename = "variant")]
    pub variants: Vec<Spanned<Variant>>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SetGroup {
    #[serde(default, rename = "needs")]
    raw_needs: Vec<Spanned<String>>,
    #[serde(skip)]
    pub needs: Vec<Need>,
    pub moves: Vec<String>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SetFile {
    #[serde(rename = "version")]
    _version: u32,
    #[serde(default)]
    pub about: String,
    #[serde(rename = "group")]
    pub groups: Vec<SetGroup>,
}

/// Names the line of `text` at which a fault is.
#[derive(Clone, Copy)]
struct Source<'a>(&'a str);

impl Source<'_> {
    fn at<T>(self, span: Range<usize>, outcome: Result<T>) -> Result<T> {
        let line = || self.0.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1;
        outcome.map_err(|error| error.of_data().at(format!("line {}", line())))
    }

    fn parse<T: DeserializeOwned>(self) -> Result<T> {
        #[derive(Deserialize)]
        struct Header {
            version: Spanned<u32>,
        }
        ensure!(self.0.len() <= MAX_FILE_BYTES, LimitExceeded: "the file passes the limit of {MAX_FILE_BYTES} bytes");
        let located = |error: toml::de::Error| {
            let outcome = self.at::<()>(error.span().unwrap_or(0..0), Err(Error::new(error.message())));
            outcome.unwrap_err()
        };
        let table = toml::de::DeTable::parse(self.0).map_err(located)?;
        let Header { version } = Header::deserialize(toml::de::Deserializer::from(table.clone())).map_err(located)?;
        if *version.get_ref() != VERSION {
            let cause = format!("it is of version {}, and this Sinew reads version {VERSION}", version.get_ref());
            return self.at(version.span(), Err(Error::of(ErrorKind::Unsupported, cause)));
        }
        T::deserialize(toml::de::Deserializer::from(table)).map_err(located)
    }

    fn needs(self, names: &[Spanned<String>]) -> Result<Vec<Need>> {
        names.iter().map(|name| self.at(name.span(), Need::named(name.get_ref()))).collect()
    }

    /// Keys in order of time, none later than `end`.
    fn keys(self, tables: Vec<Spanned<RawTable>>, end: f32) -> Result<Vec<KeyPose>> {
        let mut keys: Vec<KeyPose> = Vec::new();
        for table in tables {
            let mut key = KeyPose { time: f32::NAN, ease: Ease::Smooth, events: Vec::new(), parts: Vec::new() };
            table
                .get_ref()
                .iter()
                .try_for_each(|(name, value)| self.at(name.span(), key.read(name.get_ref(), value)))?;
            key.parts.sort_by_key(|part| part.target);
            let earliest = keys.last().map_or(0.0, |last| last.time + MIN_KEY_GAP_S);
            let check = || {
                ensure!(keys.len() < MAX_KEYS, LimitExceeded: "a variant has {MAX_KEYS} keys at most");
                ensure!(!key.time.is_nan(), "the key has no time");
                ensure!(key.time >= earliest, "the key's time of {} must be after that of the key before it", key.time);
                ensure!(key.time <= end, "the key's time of {} is after the end, at {end}", key.time);
                Ok(())
            };
            self.at(table.span(), check())?;
            keys.push(key);
        }
        Ok(keys)
    }
}

fn number(name: &str, value: &Value) -> Result<f32> {
    let number = value.as_float().or(value.as_integer().map(|whole| whole as f64));
    let number = number.ok_or_else(|| Error::new(format!("{name} must be a number, not {}", value.type_str())))? as f32;
    ensure_within(name, number, -MAX_VALUE, MAX_VALUE).map(|()| number)
}

fn word<'a>(name: &str, value: &'a Value) -> Result<&'a str> {
    value.as_str().ok_or_else(|| Error::new(format!("{name} must be a word in quotes, not {}", value.type_str())))
}

fn table<'a>(name: &str, value: &'a Value) -> Result<&'a toml::Table> {
    value.as_table().ok_or_else(|| Error::new(format!("{name} must be a table, such as {{ pitch = 10 }}")))
}

fn vector(name: &str, value: &Value) -> Result<Vec3> {
    match value.as_array().map(Vec::as_slice) {
        Some([out, up, ahead]) => Ok(Vec3::new(number(name, out)?, number(name, up)?, number(name, ahead)?)),
        _ => Err(Error::new(format!("{name} must be three numbers: [out, up, ahead]"))),
    }
}

/// The place of a channel in its part's row, and its value.
fn channel(channels: &[Channel], name: &str, value: &Value) -> Result<(usize, f32)> {
    let at = channels.iter().position(|channel| channel.name == name.to_lowercase().replace('-', "_"));
    let names: Vec<_> =
        channels.iter().filter(|_| at.is_none()).map(|channel| channel.name.replace('_', "-")).collect();
    Ok((at.ok_or_else(|| Error::unknown("channel", name, names.iter().map(String::as_str)))?, number(name, value)?))
}

impl KeyPose {
    fn read(&mut self, name: &str, value: &Value) -> Result<()> {
        match &*name.to_lowercase() {
            "time" => self.time = number(name, value)?,
            "ease" => self.ease = Ease::named(word(name, value)?)?,
            "events" => {
                for (event, part) in table(name, value)? {
                    self.events.push((event.clone(), Target::named(&word(event, part)?.to_lowercase())?));
                }
            }
            part => self
                .parts
                .push(PartKey::read(Target::named(part)?, table(name, value)?).map_err(|error| error.at(name))?),
        }
        Ok(())
    }
}

impl PartKey {
    fn read(target: Target, table: &toml::Table) -> Result<Self> {
        let mut key = Self { target, values: Vec::new(), hand: HandKey::default(), nose: None };
        for (name, value) in table {
            match (target.kind, &*name.to_lowercase()) {
                (Part::Arm(_), "at") => key.hand.at = Some(vector(name, value)?),
                (Part::Arm(_), "from") => key.hand.from = Some(Landmark::named(word(name, value)?)?),
                (Part::Arm(_), "flare") => key.hand.flare = Some(number(name, value)?),
                (Part::Arm(_), "aim") => key.hand.aim = Some(vector(name, value)?),
                (Part::Arm(_), "palm") => key.hand.palm = Some(vector(name, value)?),
                (Part::Head, "nose") => key.nose = Some(number(name, value)?),
                _ => key.values.push(channel(target.kind.channels(), name, value)?),
            }
        }
        ensure!(
            key.hand.at.is_some() || (key.hand.from.is_none() && key.hand.flare.is_none()),
            "from and flare need an `at`"
        );
        Ok(key)
    }

    pub fn sets(&self, channel: &str) -> bool {
        self.values.iter().any(|&(at, _)| self.target.kind.channels()[at].name == channel)
    }

    /// Writes its values into `row`, each on top of the one in `base`.
    pub fn apply(&self, base: &Row, row: &mut Row) {
        self.values.iter().for_each(|&(at, value)| row[at] = base[at] + value);
    }
}

impl Variant {
    /// Becomes what `own`, which is `like` this, makes of it: mirrored, retimed, and with its keys laid over these.
    pub fn adapt(&mut self, own: &Self) {
        let scale = own.seconds.zip(self.seconds).map_or(1.0, |(seconds, before)| seconds / before);
        for key in &mut self.keys {
            *key = KeyPose { time: key.time * scale, ..if own.mirror { key.mirrored() } else { key.clone() } };
        }
        for key in &own.keys {
            let at = self.keys.partition_point(|known| known.time < key.time - MIN_KEY_GAP_S);
            match self.keys.get_mut(at).filter(|known| known.time < key.time + MIN_KEY_GAP_S) {
                Some(known) => {
                    known.parts.extend_from_slice(&key.parts);
                    known.events.extend_from_slice(&key.events);
                }
                None => self.keys.insert(at, key.clone()),
            }
        }
        self.gait.iter_mut().for_each(|gait| gait.extend(own.gait.iter().flatten()));
        self.needs.extend(&own.needs);
        for (field, own) in [(&mut self.stance, &own.stance), (&mut self.from, &own.from), (&mut self.to, &own.to)] {
            *field = own.clone().or(field.take());
        }
        self.seconds = own.seconds.or(self.seconds);
        (self.overlap, self.leg_length) = (own.overlap.or(self.overlap), own.leg_length.or(self.leg_length));
        for (number, own) in [(&mut self.speed, own.speed), (&mut self.cycles, own.cycles)] {
            *number = if own != 0.0 { own } else { *number };
        }
        (self.travels, self.balanced) = (self.travels | own.travels, self.balanced | own.balanced);
        (self.styled, self.reaction) = (self.styled | own.styled, self.reaction | own.reaction);
        if !own.swing.is_empty() {
            self.swing.clone_from(&own.swing);
        }
    }

    fn read(&mut self, source: Source, span: Range<usize>) -> Result<()> {
        self.needs = source.needs(&std::mem::take(&mut self.raw_needs))?;
        if let Some(table) = self.raw_gait.take() {
            let value = |(name, value): (&Spanned<String>, &Value)| {
                source.at(name.span(), channel(GaitParameters::CHANNELS, name.get_ref(), value))
            };
            self.gait = Some(table.iter().map(value).collect::<Result<_>>()?);
        }
        let check = || {
            let has_length = self.seconds.is_some() || self.gait.is_some() || self.like.is_some();
            ensure!(has_length, "the variant needs `seconds`, a `gait`, or another move that it is `like`");
            ensure!(
                self.raw_keys.is_empty() || self.seconds.is_some() || self.gait.is_some(),
                "keys need `seconds` or a `gait`"
            );
            ensure!(!self.relative || self.like.is_none(), "a variant that is `like` another cannot be `relative`");
            self.seconds.map_or(Ok(()), |seconds| ensure_within("seconds", seconds, MIN_SECONDS, MAX_SECONDS))?;
            self.leg_length.map_or(Ok(()), |metres| ensure_within("leg-length", metres, 1e-3, 1e3))?;
            self.overlap.map_or(Ok(()), |overlap| ensure_within("overlap", overlap, 0.0, 3.0))?;
            ensure_within("cycles", self.cycles, -100.0, 100.0).and(ensure_within("speed", self.speed, 0.0, 100.0))
        };
        source.at(span, check())?;
        let whole = if self.gait.is_some() { 1.0 } else { self.seconds.unwrap_or(0.0) };
        let end = if self.symmetric { whole / 2.0 - MIN_KEY_GAP_S } else { whole };
        self.keys = source.keys(std::mem::take(&mut self.raw_keys), end)?;
        self.swing = source.keys(std::mem::take(&mut self.raw_swing), 1.0)?;
        if self.symmetric {
            let later: Vec<_> =
                self.keys.iter().map(|key| KeyPose { time: key.time + whole / 2.0, ..key.mirrored() }).collect();
            self.keys.extend(later);
        }
        Ok(())
    }
}

impl MoveFile {
    pub fn parse(text: &str) -> Result<Self> {
        let mut file: Self = Source(text).parse()?;
        let count = file.variants.len();
        ensure!((1..=MAX_VARIANTS).contains(&count), InvalidData: "a move has from 1 to {MAX_VARIANTS} variants, not {count}");
        for variant in &mut file.variants {
            let span = variant.span();
            variant.get_mut().read(Source(text), span)?;
        }
        Ok(file)
    }
}

impl SetFile {
    pub fn parse(text: &str) -> Result<Self> {
        let mut file: Self = Source(text).parse()?;
        for group in &mut file.groups {
            group.needs = Source(text).needs(&group.raw_needs)?;
        }
        Ok(file)
    }
}
