//! Making pins by hand, and from two keys.

use glam::Vec3;

use crate::body::BodyPlan;
use crate::clip::{Clip, Pin};
use crate::error::{Error, Result, ensure};
use crate::keys::Keying;
use crate::keys::LATEST_TIME;
use crate::math::{rotation_of, safe_inverse};
use crate::skeleton::{JointId, Pose, Skeleton};

/// Seconds over which a pin lets go.
const FADE: f32 = 0.12;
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
        pivots: Vec::new(),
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
