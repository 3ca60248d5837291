//! Making pins: by hand, from two keys, and from a clip's foot contacts.

use glam::Vec3;

use crate::bake::{ensure_room_for, treadmill_velocity};
use crate::body::{BodyPlan, Rig};
use crate::clip::{Clip, LATEST_TIME, Pin};
use crate::error::{Error, Result, ensure};
use crate::math::{rotation_of, safe_inverse};
use crate::skeleton::{JointId, Pose, Skeleton};

/// Seconds over which a pin lets go.
const FADE: f32 = 0.12;
/// Contacts are looked for so many times a second, and last the second number of seconds at least.
const FPS: f32 = 60.0;
const MIN_CONTACT: f32 = 0.06;
/// A sole is down within this many leg lengths of the lowest that it gets, and slower than the second number a second.
const CONTACT: [f32; 2] = [0.035, 1.0];
/// It never is if that lowest is over this many leg lengths from the floor.
const MAX_HOVER: f32 = 0.2;
/// A joint within this share of the skeleton's size of a pin is at it.
const AT_THE_PIN: f32 = 0.003;

/// A pin where `pose` has the end of a limb, for this range of seconds.
pub(crate) fn pin_in(
    skeleton: &Skeleton,
    plan: &BodyPlan,
    joint: JointId,
    pose: &Pose,
    [from, to]: [f32; 2],
) -> Result<Pin> {
    let hangs = |below: JointId, above: JointId| skeleton.ancestry(below).any(|other| other == above);
    let limb =
        plan.limbs().find(|limb| limb.last() == joint && limb.bones.windows(2).all(|pair| hangs(pair[1], pair[0])));
    let limb =
        limb.ok_or_else(|| Error::new(format!("\"{}\" is not the end of an arm or a leg", skeleton[joint].name)))?;
    ensure!(
        0.0 <= from && from <= to && to <= LATEST_TIME,
        "a pin must start before it ends, from 0 to {LATEST_TIME} s"
    );
    let (now, reference) = (skeleton.model_transform(pose, Some(joint)), &plan.reference_model);
    let point =
        if limb.end.is_some() { Vec3::ZERO } else { safe_inverse(&reference[joint]).transform_point3(limb.tip) };
    Ok(Pin {
        joint,
        bones: limb.bones.clone(),
        is_detached: !hangs(joint, limb.bones[limb.bones.len() - 1]),
        hinge: rotation_of(&reference[limb.bones[0]]).conjugate() * limb.hinges.first().copied().unwrap_or(Vec3::X),
        position: now.transform_point3(point),
        rotation: Some(rotation_of(&now)),
        velocity: Vec3::ZERO,
        fade: FADE,
        point,
        from,
        to,
    })
}

/// After a key at `seconds`: holds `joint` on the way to each key beside it that has it in the same place.
pub(crate) fn hold_between_keys(clip: &mut Clip, skeleton: &Skeleton, plan: &BodyPlan, joint: JointId, seconds: f32) {
    let pin_at = |clip: &Clip, time: f32| pin_in(skeleton, plan, joint, &clip.pose_at(skeleton, time), [time; 2]).ok();
    let is_same = |a: &Pin, b: &Pin| {
        a.joint == b.joint && a.position.distance(b.position) < AT_THE_PIN * skeleton.bounds().size()
    };
    let Some(mut pin) = pin_at(clip, seconds).map(|pin| Pin { fade: 0.0, ..pin }) else { return };
    for other in clip.keys_around(seconds).into_iter().flatten().filter_map(|time| pin_at(clip, time)) {
        if is_same(&pin, &other) {
            (pin.from, pin.to) = (pin.from.min(other.from), pin.to.max(other.to));
        }
    }
    if pin.from < pin.to {
        let (from, to, known) = (pin.from, pin.to, pin.clone());
        for old in clip.pins.extract_if(.., |old| is_same(old, &known) && old.from <= to && from <= old.to) {
            (pin.from, pin.to) = (pin.from.min(old.from), pin.to.max(old.to));
        }
        clip.pins.push(pin);
    }
}

/// Replaces the pins that an earlier call made with one for each time that a foot is down. Returns how many.
pub(crate) fn lock_feet(clip: &mut Clip, rig: &Rig) -> Result<usize> {
    let (skeleton, plan, seconds) = (&*rig.skeleton, &*rig.plan, clip.seconds());
    ensure!(!plan.legs.is_empty(), "the figure has no feet to lock");
    ensure!(seconds > 0.0, "the clip is one pose, so nothing slides");
    ensure_room_for(skeleton, seconds * FPS)?;
    clip.pins.retain(|pin| pin.rotation.is_some());
    let (count, travel) = ((seconds * FPS).ceil() as isize, clip.loop_travel(skeleton));
    let time = |frame: isize| seconds * frame as f32 / count as f32;
    let models: Vec<_> = (0..=count).map(|frame| skeleton.model_pose(&clip.pose_at(skeleton, time(frame)))).collect();
    let velocity = -treadmill_velocity(rig, clip, seconds / 2.0) * rig.metre;
    // A loop is looked at for three rounds, so that a contact across its seam is one contact.
    let frames = if travel.is_some() { -count..=2 * count } else { 0..=count };
    let before = clip.pins.len();
    for (leg, chain) in plan.legs.iter().zip(&rig.legs) {
        let (foot, length) = (leg.last(), chain.length * rig.metre);
        let Ok(template) = pin_in(skeleton, plan, foot, skeleton.rest(), [0.0; 2]) else { continue };
        let to_foot = safe_inverse(&plan.reference_model[foot]);
        let mut sole: Vec<_> =
            rig.hull(foot).iter().map(|point| to_foot.transform_point3(rig.model_point(point.position))).collect();
        sole.extend(sole.is_empty().then_some(template.point));
        // Where a point of the foot is over the ground.
        let place = |point: Vec3, frame: isize| {
            let (round, own) = travel.map_or((0, frame), |_| (frame.div_euclid(count), frame.rem_euclid(count)));
            models[own as usize][foot].transform_point3(point) + travel.unwrap_or_default() * round as f32
                - velocity * time(frame)
        };
        let lowest = |frame: isize| {
            sole.iter().copied().min_by(|&a, &b| place(a, frame).y.total_cmp(&place(b, frame).y)).unwrap_or_default()
        };
        let lows: Vec<_> = frames.clone().map(|frame| (frame, lowest(frame))).collect();
        let level = lows.iter().map(|&(frame, point)| place(point, frame).y).fold(f32::MAX, f32::min);
        let is_down = |&(frame, point): &(isize, Vec3)| {
            let next = if frame < *frames.end() { frame + 1 } else { frame - 1 };
            let speed = (place(point, next) - place(point, frame)).with_y(0.0).length() / time(1);
            place(point, frame).y < level.max(rig.home.y * rig.metre) + CONTACT[0] * length
                && speed < CONTACT[1] * length
        };
        let is_grounded = level - rig.home.y * rig.metre < MAX_HOVER * length;
        for run in lows.chunk_by(|a, b| is_down(a) == is_down(b)).filter(|run| is_grounded && is_down(&run[0])) {
            let (from, to) = (time(run[0].0), time(run[run.len() - 1].0));
            // It rolls about what is lowest on the mean.
            let point = run.iter().map(|low| low.1).sum::<Vec3>() / run.len() as f32;
            let mean = run.iter().map(|low| place(point, low.0)).sum::<Vec3>() / run.len() as f32;
            if to - from >= MIN_CONTACT && to > -FADE && from < seconds + FADE {
                clip.pins.push(Pin {
                    point,
                    from,
                    to,
                    position: mean + velocity * from,
                    velocity,
                    rotation: None,
                    ..template.clone()
                });
            }
        }
    }
    ensure!(clip.pins.len() > before, "no foot rests on the floor in this clip");
    Ok(clip.pins.len() - before)
}
