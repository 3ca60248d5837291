//! A figure 1.8 m and 7.5 heads tall, in an A pose, facing +Z. Its left is +X.

use sinew::glam::{Mat3, Quat, Vec3, vec3};
use sinew::rigging::Sculpt;
use sinew::skeleton::{Limits, Skeleton};
use sinew::{Document, Result};

use crate::{Bones, motions, skinned};

// Of the left side.
const SHOULDER: Vec3 = vec3(0.182, 1.44, -0.015);
const ELBOW: Vec3 = vec3(0.368, 1.218, -0.03);
const WRIST: Vec3 = vec3(0.53, 1.025, -0.005);
pub const HIP: Vec3 = vec3(0.088, 0.93, 0.0);
pub const KNEE: Vec3 = vec3(0.103, 0.51, 0.012);
pub const ANKLE: Vec3 = vec3(0.113, 0.085, -0.025);
pub const BALL: Vec3 = vec3(0.122, 0.026, 0.105);

pub fn make() -> Result<Document> {
    let mut model = skinned("mannequin", skeleton()?, body().mesh(0.0125)?, vec3(0.52, 0.3, 0.17))?;
    for clip in motions::clips(model.skeleton())? {
        model.add_clip(clip)?;
    }
    Ok(model)
}

fn skeleton() -> Result<Skeleton> {
    let (mut bones, mut joints) = (Bones::default(), Vec::new());
    let even = |swing: f32, twist: f32| Limits::new([-swing, swing], [-swing, swing], [-twist, twist]);
    let hips = bones.add("hips", None, vec3(0.0, 0.98, -0.005));
    let spine = bones.add("spine", Some(hips), vec3(0.0, 1.1, -0.005));
    let chest = bones.add("chest", Some(spine), vec3(0.0, 1.25, -0.01));
    let neck = bones.add("neck", Some(chest), vec3(0.0, 1.5, -0.022));
    let head = bones.add("head", Some(neck), vec3(0.0, 1.6, -0.012));
    // Each has the way that a positive vertical angle bends it.
    joints.extend([
        (spine, Vec3::Z, Limits::new([-22.0, 22.0], [-18.0, 40.0], [-18.0, 18.0])),
        (chest, Vec3::Z, Limits::new([-18.0, 18.0], [-15.0, 30.0], [-22.0, 22.0])),
        (neck, Vec3::Z, Limits::new([-20.0, 20.0], [-25.0, 30.0], [-30.0, 30.0])),
        (head, Vec3::Z, Limits::new([-20.0, 20.0], [-30.0, 25.0], [-45.0, 45.0])),
    ]);
    for (side, sign) in [("left", 1.0), ("right", -1.0)] {
        let mut add = |name: &str, parent, place: Vec3, bend: Vec3, limits: Limits| {
            let joint = bones.add(&format!("{side}{name}"), Some(parent), place * vec3(sign, 1.0, 1.0));
            let flip = |[low, high]: [f32; 2]| if sign > 0.0 { [low, high] } else { [-high, -low] };
            joints.push((joint, bend, Limits::new(flip(limits.horizontal), limits.vertical, flip(limits.twist))));
            joint
        };
        let collar = add(
            "Shoulder",
            chest,
            vec3(0.045, 1.45, -0.012),
            Vec3::Z,
            Limits::new([-25.0, 10.0], [-15.0, 15.0], [-5.0, 5.0]),
        );
        let arm =
            add("UpperArm", collar, SHOULDER, Vec3::Z, Limits::new([-105.0, 45.0], [-45.0, 105.0], [-80.0, 80.0]));
        let forearm = add("LowerArm", arm, ELBOW, Vec3::Z, Limits::new([0.0, 0.0], [-8.0, 135.0], [-70.0, 70.0]));
        add("Hand", forearm, WRIST, Vec3::Z, Limits::new([-55.0, 65.0], [-28.0, 20.0], [-10.0, 10.0]));
        let thigh = add("UpperLeg", hips, HIP, Vec3::Z, Limits::new([-48.0, 18.0], [-28.0, 110.0], [-35.0, 35.0]));
        let shin = add("LowerLeg", thigh, KNEE, Vec3::NEG_Z, Limits::new([0.0, 0.0], [-6.0, 135.0], [-6.0, 6.0]));
        let foot = add("Foot", shin, ANKLE, Vec3::Y, Limits::new([-18.0, 18.0], [-45.0, 28.0], [-18.0, 18.0]));
        add("Toes", foot, BALL, Vec3::Y, Limits { vertical: [-20.0, 50.0], ..even(0.0, 0.0) });
    }
    let mut skeleton = bones.skeleton()?;
    for (joint, bend, limits) in joints {
        let z = skeleton.frame(joint) * Vec3::Z;
        let x = z.cross(bend).normalize();
        skeleton.set_frame(joint, Some(Quat::from_mat3(&Mat3::from_cols(x, z.cross(x), z))))?;
        skeleton.set_limits(joint, limits)?;
    }
    Ok(skeleton)
}

fn body() -> Sculpt {
    let (mut clay, round) = (Sculpt::default(), Vec3::ONE);
    let trunk = [
        (0.955, -0.008, 0.138),
        (1.03, 0.0, 0.134),
        (1.12, 0.004, 0.121),
        (1.23, 0.003, 0.138),
        (1.345, -0.002, 0.157),
    ];
    clay.limb(&trunk.map(|(y, z, radius)| (vec3(0.0, y, z), radius)), vec3(1.0, 0.8, 0.7), 0.0);
    // The neck, the skull and the face.
    clay.limb(&[(vec3(0.0, 1.46, -0.025), 0.054), (vec3(0.0, 1.62, -0.01), 0.046)], round, 0.04);
    clay.lump(vec3(0.0, 1.705, -0.002), vec3(0.081, 0.094, 0.097), 0.015);
    clay.limb(
        &[(vec3(0.0, 1.69, 0.02), 0.074), (vec3(0.0, 1.64, 0.034), 0.062), (vec3(0.0, 1.598, 0.052), 0.036)],
        vec3(0.95, 1.0, 1.0),
        0.012,
    );
    // Each shape is added for both sides before the next, which keeps the blends symmetric.
    let mut limb = |balls: &[(Vec3, f32)], squash: Vec3, blend: f32| {
        for side in [Vec3::ONE, vec3(-1.0, 1.0, 1.0)] {
            clay.limb(&balls.iter().map(|&(place, radius)| (place * side, radius)).collect::<Vec<_>>(), squash, blend);
        }
    };
    // The breast, the slope of the shoulder and the buttock.
    limb(&[(vec3(0.052, 1.345, 0.058), 0.062), (vec3(0.105, 1.38, 0.03), 0.055)], vec3(1.0, 1.0, 0.8), 0.03);
    limb(&[(vec3(0.02, 1.485, -0.035), 0.04), (SHOULDER + vec3(-0.025, -0.002, 0.0), 0.042)], round, 0.035);
    limb(&[(vec3(0.062, 0.925, -0.042), 0.074)], round, 0.025);
    let (upper, lower) = (|t| SHOULDER.lerp(ELBOW, t), |t| ELBOW.lerp(WRIST, t));
    let arm = [
        (upper(0.07), 0.05),
        (upper(0.27), 0.055),
        (upper(0.6), 0.046),
        (ELBOW, 0.037),
        (lower(0.28), 0.041),
        (lower(0.68), 0.03),
        (WRIST, 0.024),
    ];
    limb(&arm, round, 0.02);
    // A mitten of three fingers side by side, slightly cupped, and a thumb.
    let (along, palm) = ((WRIST - ELBOW).with_z(0.0).normalize(), vec3(-0.766, -0.643, 0.0));
    let hand = |length: f32, across: f32, cupped: f32| WRIST + along * length + Vec3::Z * across + palm * cupped;
    for (across, length) in [(-0.024, 0.155), (0.0, 0.174), (0.023, 0.168)] {
        limb(
            &[
                (hand(0.025, 0.4 * across, 0.0), 0.018),
                (hand(0.09, across, 0.0), 0.0165),
                (hand(length, 0.8 * across, 0.016), 0.0125),
            ],
            round,
            0.009,
        );
    }
    limb(
        &[(hand(0.03, 0.018, 0.004), 0.018), (hand(0.065, 0.052, 0.012), 0.0145), (hand(0.102, 0.068, 0.016), 0.0125)],
        round,
        0.01,
    );
    let (thigh, shin) = (|t| HIP.lerp(KNEE, t), |t, back| KNEE.lerp(ANKLE, t) - Vec3::Z * back);
    let leg = [
        (HIP + vec3(-0.018, 0.04, -0.004), 0.07),
        (thigh(0.2), 0.085),
        (thigh(0.58) + Vec3::Z * 0.004, 0.073),
        (KNEE, 0.052),
        (shin(0.28, 0.014), 0.057),
        (shin(0.68, 0.003), 0.038),
        (ANKLE, 0.031),
    ];
    limb(&leg, vec3(0.95, 1.0, 1.02), 0.016);
    // The sole, the instep and the toes.
    limb(&[(vec3(ANKLE.x, 0.032, -0.048), 0.031), (BALL, 0.023)], vec3(1.2, 1.0, 1.0), 0.025);
    limb(&[(ANKLE + vec3(0.0, -0.01, 0.008), 0.028), (BALL + vec3(0.0, 0.003, -0.02), 0.024)], round, 0.015);
    limb(
        &[(BALL + vec3(0.0, -0.003, -0.015), 0.022), (BALL + vec3(0.0, -0.008, 0.055), 0.017)],
        vec3(1.95, 1.0, 1.1),
        0.012,
    );
    clay
}
