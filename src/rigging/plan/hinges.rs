//! Which way each knee, hock and elbow flexes. Hinges follow the figure, and not the world.

use glam::Vec3;

use super::tree::Tree;
use crate::body::Limb;

/// Radians of bend in the reference pose that show which way a joint goes: on an animal, and against a person's knee.
const TELLING_BEND: f32 = 0.2;
const REVERSED_KNEE: f32 = 0.5;
/// A foreleg's one joint may be an elbow or a wrist, so even the slight bend that a rigger leaves for IK tells.
const PREFERRED_BEND: f32 = 0.06;
/// A straight foreleg's one joint is an elbow above this share of the shoulder's height, and a wrist below it.
const ELBOW_HEIGHT: f32 = 0.45;
/// The point of a shoulder is above this share of its shoulder blade's height.
const SHOULDER_HEIGHT: f32 = 0.65;

/// The figure's own.
#[derive(Debug, Clone, Copy)]
pub(super) struct Axes {
    pub left: Vec3,
    pub up: Vec3,
    pub forward: Vec3,
}

/// The direction of each bone.
fn directions(tree: &Tree, limb: &Limb) -> Vec<Vec3> {
    let points: Vec<_> = limb
        .bones
        .iter()
        .map(|&joint| tree.position(joint))
        .chain([limb.end.map_or(limb.tip, |end| tree.position(end))])
        .collect();
    points.windows(2).map(|pair| (pair[1] - pair[0]).normalize_or_zero()).collect()
}

fn bend_about(axis: Vec3, upper: Vec3, lower: Vec3) -> f32 {
    upper.cross(lower).dot(axis).atan2(upper.dot(lower))
}

/// Whether a foreleg's three bones zigzag as a shoulder blade, an upper arm and a forearm do.
pub(super) fn starts_at_blade(tree: &Tree, leg: &Limb, axes: Axes) -> bool {
    let [blade, upper, lower] = directions(tree, leg)[..] else { return false };
    let height = |at: usize| (tree.position(leg.bones[at]) - leg.tip).dot(axes.up);
    !leg.is_sprawling
        && bend_about(axes.left, blade, upper) > TELLING_BEND
        && bend_about(axes.left, upper, lower) < -TELLING_BEND
        && height(1) > SHOULDER_HEIGHT * height(0)
}

/// A positive rotation about `left` swings a bone that hangs down backward, as a knee does.
pub(super) fn of_leg(tree: &Tree, leg: &Limb, axes: Axes, is_fore: bool, is_person: bool) -> Vec<Vec3> {
    let (bones, top) = (directions(tree, leg), tree.position(leg.bones[0]));
    let normal = if leg.is_sprawling { axes.up.cross(leg.tip - top).normalize_or(axes.left) } else { axes.left };
    let height = |point: Vec3| (point - leg.tip).dot(axes.up);
    let telling = match (is_person, is_fore && !leg.is_sprawling, leg.bones.len()) {
        (true, ..) => REVERSED_KNEE,
        (_, true, 2) => PREFERRED_BEND,
        _ => TELLING_BEND,
    };
    let hinge = |at: usize| {
        let usual = match (leg.is_sprawling, is_fore, leg.bones.len()) {
            (true, ..) => 1.0,
            (_, true, 2)
                if height(tree.position(leg.bones[1])) < ELBOW_HEIGHT * height(tree.position(leg.attachment)) =>
            {
                1.0
            }
            _ if is_fore == (at == 0) => -1.0,
            _ => 1.0,
        };
        let bend = bend_about(normal, bones[at], bones[at + 1]);
        let sign = if bend.abs() > telling { bend.signum() } else { usual };
        (normal * sign).reject_from_normalized(bones[at + 1]).normalize_or(normal * sign)
    };
    (0..bones.len() - 1).map(hinge).collect()
}

/// A straight arm flexes forward, and a wing backward and forward in turn.
pub(super) fn of_arm(tree: &Tree, limb: &Limb, axes: Axes, is_wing: bool) -> Vec<Vec3> {
    let bones = directions(tree, limb);
    let hinge = |at: usize| {
        let toward = if is_wing && at % 2 == 1 { -axes.forward } else { axes.forward };
        let usual = bones[at].cross(toward + axes.up * bones[at].dot(toward).max(0.0)).normalize_or(-axes.left);
        let own = bones[at].cross(bones[at + 1]);
        let is_telling = !is_wing && own.length() > 2.0 * TELLING_BEND.sin() && own.normalize().dot(usual) > -0.5;
        if is_telling { own.normalize() } else { usual.reject_from_normalized(bones[at + 1]).normalize_or(usual) }
    };
    (0..bones.len() - 1).map(hinge).collect()
}
