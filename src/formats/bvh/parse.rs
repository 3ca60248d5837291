//! The words of a BVH: its hierarchy, and a pose for each frame.

use glam::{Quat, Vec3};

use crate::error::{Error, Result, bail, ensure};
use crate::formats::MAX_NODES;
use crate::math::{MAX_COORDINATE, Transform};
use crate::skeleton::{Joint, JointId, Pose};

/// The most frames, times joints: about 1 GB.
const MAX_TRANSFORMS: usize = 20_000_000;
const CHANNELS: [&str; 9] =
    ["Xposition", "Yposition", "Zposition", "Xrotation", "Yrotation", "Zrotation", "Xscale", "Yscale", "Zscale"];
const KEYWORDS: [&str; 7] = ["HIERARCHY", "ROOT", "JOINT", "End", "OFFSET", "CHANNELS", "MOTION"];

pub(super) struct Parsed {
    pub joints: Vec<Joint>,
    pub poses: Vec<Pose>,
    pub fps: f32,
    channels: Vec<Channel>,
}

impl Parsed {
    pub fn with_offsets_added(mut self) -> Self {
        add_offsets(&self.joints, &self.channels, &mut self.poses);
        self
    }
}

struct Words<'a> {
    lines: std::str::Lines<'a>,
    rest: &'a str,
    line: usize,
}

impl<'a> Words<'a> {
    /// Braces are words of their own, and a colon ends a word.
    fn next(&mut self) -> Option<&'a str> {
        let is_gap = |c: char| c.is_whitespace() || matches!(c, ':' | '\0');
        self.rest = self.rest.trim_start_matches(is_gap);
        while self.rest.is_empty() || self.rest.starts_with('#') {
            self.rest = self.lines.next()?.trim_start_matches(is_gap);
            self.line += 1;
        }
        let word;
        (word, self.rest) =
            self.rest.split_at(self.rest.find(|c| is_gap(c) || c == '{' || c == '}').unwrap_or(self.rest.len()).max(1));
        Some(word)
    }

    fn word(&mut self, what: &str) -> Result<&'a str> {
        self.next().ok_or_else(|| Error::new(format!("the file is truncated: it ends before {what}")))
    }

    fn number(&mut self, what: &str) -> Result<f32> {
        number(self.word(what)?)
    }

    fn expect(&mut self, wanted: &str) -> Result<()> {
        let word = self.word(wanted)?;
        ensure!(word.eq_ignore_ascii_case(wanted), "\"{word}\" should be \"{wanted}\"");
        Ok(())
    }

    /// A name may hold spaces and colons.
    fn name(&mut self) -> &'a str {
        let name;
        (name, self.rest) = self.rest.split_at(self.rest.find('{').unwrap_or(self.rest.len()));
        name.trim()
    }
}

fn number(word: &str) -> Result<f32> {
    let parsed = word.parse::<f32>().or_else(|_| word.trim_end_matches(',').replace(',', ".").parse());
    let parsed = parsed.ok().filter(|number| number.is_finite());
    let number = parsed.ok_or_else(|| Error::new(format!("\"{word}\" is not a finite number")))?;
    ensure!(number.abs() <= MAX_COORDINATE, LimitExceeded: "{word} passes the limit of {MAX_COORDINATE:e}");
    Ok(number)
}

pub(super) fn parse(text: &str, warnings: &mut Vec<String>) -> Result<Parsed> {
    let mut words = Words { lines: text.lines(), rest: "", line: 0 };
    let mut read = || {
        let (joints, channels, has_motion) = hierarchy(&mut words)?;
        let (poses, fps) =
            if has_motion { motion(&mut words, &joints, &channels, warnings)? } else { (Vec::new(), 30.0) };
        Ok(Parsed { joints, poses, fps, channels })
    };
    read().map_err(|error: Error| error.at(format!("line {}", words.line)))
}

/// A joint, and which of [`CHANNELS`].
type Channel = (JointId, usize);

/// The joints, the channels in the order of a frame, and whether motion follows.
fn hierarchy(words: &mut Words) -> Result<(Vec<Joint>, Vec<Channel>, bool)> {
    // glTF needs one node above all of a skin's joints.
    let mut joints = vec![Joint { is_plain: true, ..Joint::new("Armature", None, Transform::IDENTITY) }];
    let (mut open, mut channels) = (Vec::<JointId>::new(), Vec::new());
    while let Some(word) = words.next() {
        match (word.to_uppercase().as_str(), open.last().copied()) {
            ("HIERARCHY", None) => {}
            ("MOTION", None) if joints.len() > 1 => return Ok((joints, channels, true)),
            (kind @ ("ROOT" | "JOINT" | "END"), parent) => {
                ensure!(joints.len() < MAX_NODES, LimitExceeded: "it passes the limit of {MAX_NODES} joints");
                let (parent, name) = (parent.unwrap_or(JointId::new(0)), words.name());
                let name = if kind == "END" { format!("{} end", joints[parent.index()].name) } else { name.to_owned() };
                ensure!(name.len() <= 1000, LimitExceeded: "a name passes the limit of 1000 bytes");
                words.expect("{")?;
                open.push(JointId::new(joints.len()));
                joints.push(Joint { is_plain: kind == "END", ..Joint::new(name, Some(parent), Transform::IDENTITY) });
            }
            ("OFFSET", Some(joint)) => {
                for axis in 0..3 {
                    joints[joint.index()].rest.translation[axis] = words.number("the end of an offset")?;
                }
            }
            ("CHANNELS", Some(joint)) => {
                let count = words.number("the channels")?;
                ensure!((0.0..=9.0).contains(&count), "a joint has from 0 to 9 channels, not {count}");
                for _ in 0..count as usize {
                    let name = words.word("the channels")?;
                    let known = CHANNELS.iter().position(|channel| channel.eq_ignore_ascii_case(name));
                    channels.push((joint, known.ok_or_else(|| Error::unknown("channel", name, CHANNELS))?));
                }
            }
            ("}", Some(_)) => open.truncate(open.len() - 1),
            ("MOTION", Some(joint)) => bail!("the braces of \"{}\" are never closed", joints[joint.index()].name),
            ("MOTION" | "OFFSET" | "CHANNELS" | "HIERARCHY" | "}" | "{", _) => bail!("\"{word}\" is out of place"),
            _ => return Err(Error::unknown("keyword", word, KEYWORDS)),
        }
    }
    ensure!(open.is_empty(), "the file is truncated: it ends inside a joint");
    Ok((joints, channels, false))
}

fn ensure_room(frames: usize, joints: &[Joint]) -> Result<()> {
    ensure!(
        frames.saturating_mul(joints.len()) <= MAX_TRANSFORMS,
        LimitExceeded: "{frames} frames of {} joints pass the limit of {MAX_TRANSFORMS} joint keys",
        joints.len()
    );
    Ok(())
}

fn motion(
    words: &mut Words,
    joints: &[Joint],
    channels: &[Channel],
    warnings: &mut Vec<String>,
) -> Result<(Vec<Pose>, f32)> {
    words.expect("Frames")?;
    let stated = words.number("the number of frames")?;
    ensure_room(stated.max(0.0) as usize, joints)?;
    words.expect("Frame").and_then(|()| words.expect("Time"))?;
    let seconds = words.number("the frame time")?;
    ensure!((1e-4..=100.0).contains(&seconds), "the frame time must be from 0.0001 to 100 seconds, not {seconds}");
    let (rest, mut poses) =
        (Pose { locals: joints.iter().map(|joint| joint.rest).collect(), morphs: Vec::new() }, Vec::new());
    while let Some(first) = words.next() {
        ensure_room(poses.len() + 1, joints)?;
        let values: Vec<_> = std::iter::once(first).chain(std::mem::take(&mut words.rest).split_whitespace()).collect();
        let (frame, have, need) = (poses.len() + 1, values.len(), channels.len());
        ensure!(have == need, "frame {frame} has {have} numbers for {need} channels: the file is truncated or damaged");
        let mut pose = rest.clone();
        for (&(joint, channel), value) in channels.iter().zip(values) {
            let (local, value) = (&mut pose[joint], number(value)?);
            match channel {
                0..3 => local.translation[channel] = value,
                3..6 => local.rotation *= Quat::from_axis_angle(Vec3::AXES[channel - 3], value.to_radians()),
                _ => local.scale[channel - 6] = value,
            }
        }
        poses.push(pose);
    }
    if poses.len() as f32 != stated {
        warnings.push(format!(
            "it has {}, and its header says {stated}: it may be truncated",
            crate::error::counted(poses.len(), "frame")
        ));
    }
    // Frame times are written short: 0.0083333 stands for 1/120.
    let fps = seconds.recip();
    Ok((poses, if (fps - fps.round()).abs() < 2e-4 * fps { fps.round() } else { fps }))
}

/// Most exporters' position channels stand in for the offset, but some are added to it. The bones tell which: read
/// the wrong way, they start with no length.
fn add_offsets(joints: &[Joint], channels: &[Channel], poses: &mut [Pose]) {
    let positions = || channels.iter().filter(|channel| channel.1 < 3);
    let offset = |&(joint, axis): &Channel| joints[joint.index()].rest.translation[axis];
    let bones = positions().filter(|(joint, _)| joints[joint.index()].parent != Some(JointId::new(0)));
    let lengths = bones
        .filter_map(|channel| Some([poses.first()?[channel.0].translation[channel.1].abs(), offset(channel).abs()]));
    let [keyed, stated] = lengths.fold([0.0; 2], |sum, length| [sum[0] + length[0], sum[1] + length[1]]);
    if keyed < 0.25 * stated {
        poses
            .iter_mut()
            .for_each(|pose| positions().for_each(|channel| pose[channel.0].translation[channel.1] += offset(channel)));
    }
}
