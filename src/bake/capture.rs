//! Saving a clip as a move file: its poses are measured as goals, and as few are kept as follow it closely.

use std::fmt::Write;
use std::sync::Arc;

use glam::Vec3;

use crate::body::{BodyType, Kind, Posture, Rig};
use crate::clip::{Clip, Event};
use crate::control::{Curve, Goals, Part, Poser, Row, measure, part_name};
use crate::error::{Result, ensure, ensure_within};
use crate::ragdoll::Placement;

const SAMPLES_A_SECOND: f32 = 30.0;
/// Keys are added until no channel strays by more than this, or until there are so many for each second.
const TOLERANCE_DEG: f32 = 2.0;
const MAX_KEYS_A_SECOND: f32 = 20.0;
const MIN_KEY_ALLOWANCE: usize = 12;
const MAX_SECONDS: f32 = 60.0;
/// A channel that is no angle counts as so many degrees for each leg length, or for its whole range from 0 to 1.
const DEGREES_A_LENGTH: f32 = 150.0;
const DEGREES_A_SHARE: f32 = 20.0;
/// A clip whose hips end this many leg lengths from where they start has root motion.
const MIN_TRAVEL: f32 = 0.3;

/// How much one unit of a channel counts, in degrees, and how many decimals it is written with.
fn unit(part: Part, channel: &str) -> (f32, usize) {
    match channel {
        "left" | "up" | "ahead" | "out" => (DEGREES_A_LENGTH, if part == Part::Root { 4 } else { 3 }),
        "free" | "grip" | "point" | "open" => (DEGREES_A_SHARE, 2),
        _ => (1.0, 0),
    }
}

fn needs(rig: &Rig) -> Vec<&'static str> {
    let body = match rig.body_type {
        BodyType::Person => vec!["upright", "two-legs"],
        BodyType::LevelBiped => vec!["two-legs", "no-upright"],
        BodyType::Quadruped => vec!["four-legs"],
        BodyType::ManyLegged => vec!["many-legs"],
        BodyType::Legless if rig.kind == Kind::Swimmer => vec!["swimmer"],
        BodyType::Legless => vec!["no-legs", "no-swimmer"],
    };
    body.into_iter().chain((rig.kind == Kind::Flier).then_some("wings")).collect()
}

/// The goals at each of `count` + 1 moments, and whether they have root motion. A foot's place counts from the root, as in a file.
fn measured(rig: &Arc<Rig>, clip: &Clip, count: usize) -> (Vec<Goals>, bool) {
    let anchor = rig.home_placement();
    let posture =
        |sample: usize| Posture::of(rig, &clip.pose_at(&rig.skeleton, clip.seconds() * sample as f32 / count as f32));
    let way = (anchor.rotation.conjugate() * (posture(count).pelvis(rig) - posture(0).pelvis(rig))).with_y(0.0);
    let way = if way.length() > MIN_TRAVEL * rig.leg_length { way } else { Vec3::ZERO };
    let (mut poser, mut all) = (Poser::new(rig.clone()), Vec::<Goals>::new());
    for sample in 0..=count {
        let root = way * sample as f32 / count as f32;
        let mut goals =
            measure(&mut poser, &posture(sample), anchor * Placement::at(root), all.last().unwrap_or(&Goals::new(rig)));
        (goals.root.left, goals.root.ahead) = (root.x / rig.size(), root.z / rig.size());
        all.push(goals);
    }
    (all, way != Vec3::ZERO)
}

/// The samples to keep, beside those that are `needed`: each in turn is the one that the curves through the others miss most.
fn choose_keys(samples: &[Goals], parts: &[Part], mut kept: Vec<usize>, allowance: usize) -> Vec<usize> {
    loop {
        kept.sort_unstable();
        kept.dedup();
        let curves: Vec<_> = parts
            .iter()
            .map(|&part| Curve::through(kept.iter().map(|&at| (at as f32, samples[at].row(part)))))
            .collect();
        let miss = |at: usize| {
            let of_part = |(&part, curve): (&Part, &Curve)| {
                let (drawn, wanted) = (curve.sample(at as f32), samples[at].row(part));
                let channels = part.channels().iter().enumerate();
                channels
                    .map(|(number, channel)| (drawn[number] - wanted[number]).abs() * unit(part, channel.name).0)
                    .fold(0.0, f32::max)
            };
            parts.iter().zip(&curves).map(of_part).fold(0.0, f32::max)
        };
        match (0..samples.len()).map(|at| (at, miss(at))).max_by(|a, b| a.1.total_cmp(&b.1)) {
            Some((at, miss)) if miss > TOLERANCE_DEG && kept.len() < allowance => kept.push(at),
            _ => return kept,
        }
    }
}

/// The channels in which `row` differs from what has been `written`, as the inside of an inline table. It updates `written`.
fn changes(part: Part, row: &Row, written: &mut Row, is_forced: impl Fn(&str) -> bool) -> String {
    let mut fields = Vec::new();
    for (at, channel) in part.channels().iter().enumerate() {
        let scale = 10f32.powi(unit(part, channel.name).1 as i32);
        let value = (row[at] * scale).round() / scale + 0.0;
        if std::mem::replace(&mut written[at], value) != value || is_forced(channel.name) {
            fields.push(format!(" {} = {value}", channel.name));
        }
    }
    fields.join(",") + if fields.is_empty() { "" } else { " " }
}

/// The text of a move file that plays `clip` on any body of the rig's type.
pub(crate) fn capture(rig: &Arc<Rig>, clip: &Clip, loops: bool) -> Result<String> {
    let seconds = clip.seconds();
    ensure!(seconds >= 1.5 / SAMPLES_A_SECOND, "\"{}\" is one pose, and a move needs at least two frames", clip.name);
    ensure_within("the seconds of a clip that is saved as a move", seconds, 0.0, MAX_SECONDS)?;
    let count = (seconds * SAMPLES_A_SECOND).round() as usize;
    let (samples, travels) = measured(rig, clip, count);
    let has_values = |&part: &Part| {
        samples.iter().any(|goals| goals.row(part)[..part.channels().len()].iter().any(|&value| value != 0.0))
    };
    let (parts, names): (Vec<_>, Vec<_>) =
        samples[0].parts().filter(has_values).filter_map(|part| Some((part, part_name(rig, part)?))).unzip();
    let sample_of = |event: &Event| ((event.time / seconds * count as f32).round() as usize).min(count);
    let events: Vec<_> = clip.events.iter().filter(|event| &*event.name != Event::FOOTSTEP).collect();
    let allowance = ((seconds * MAX_KEYS_A_SECOND) as usize).max(MIN_KEY_ALLOWANCE);
    let kept = choose_keys(
        &samples,
        &parts,
        events.iter().map(|event| sample_of(event)).chain([0, count]).collect(),
        allowance,
    );

    let quoted = |text: &str| toml::Value::from(text).to_string();
    let seconds = (seconds * 1000.0).round() / 1000.0;
    let mut text = format!(
        "version = 1\nabout = {}\nloops = {loops}\n\n[[variant]]\n",
        quoted(&format!("From the clip {}.", clip.name))
    );
    let _ = writeln!(text, "needs = {:?}\nseconds = {seconds}\nleg-length = {:.4}", needs(rig), rig.leg_length);
    let _ = writeln!(text, "stance = \"none\"\ntravels = {travels}\noverlap = 0");
    let mut written = vec![Row::default(); parts.len()];
    for at in kept {
        let time = if at == count { seconds } else { (seconds * at as f32 / count as f32 * 1000.0).round() / 1000.0 };
        let _ = writeln!(text, "\n[[variant.key]]\ntime = {time}");
        let mut due: Vec<_> = events.iter().filter(|event| sample_of(event) == at).collect();
        due.sort_by_key(|event| event.name.clone());
        due.dedup_by_key(|event| event.name.clone());
        let due: Vec<_> =
            due.iter().map(|event| format!("{} = \"{}\"", quoted(&event.name), part_of(rig, event))).collect();
        if !due.is_empty() {
            let _ = writeln!(text, "events = {{ {} }}", due.join(", "));
        }
        for ((&part, name), written) in parts.iter().zip(&names).zip(&mut written) {
            // A foot that is not keyed stays where it is in the world, while the root goes on.
            let is_forced =
                |channel: &str| travels && matches!(part, Part::Leg(_)) && ["out", "ahead"].contains(&channel);
            let _ = writeln!(text, "{name} = {{{}}}", changes(part, &samples[at].row(part), written, is_forced));
        }
    }
    Ok(text)
}

/// The name of the part that carries an event's joint.
fn part_of(rig: &Rig, event: &Event) -> String {
    let arm = rig
        .arms
        .iter()
        .find(|arm| rig.carries(arm.bones[0], event.joint))
        .map(|arm| Part::Arm(usize::from(arm.side < 0.0)));
    let leg = rig.legs.iter().position(|leg| rig.carries(leg.bones[0], event.joint)).map(Part::Leg);
    let other = match () {
        () if rig.plan.head.is_some_and(|head| rig.carries(head, event.joint)) => Part::Head,
        () if rig.plan.tail.contains(&event.joint) => Part::Tail,
        () => Part::Hips,
    };
    part_name(rig, arm.or(leg).unwrap_or(other)).unwrap_or_default()
}
