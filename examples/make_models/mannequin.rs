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
    let mut model = skinned("mannequin", skeleton()?, body().mesh(0.0125)?, vec3(0.62, 0.43, 0.29))?;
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
    let mut clay = Sculpt::default();
    // Pelvis, waist, ribs and the top of the back.
    clay.lump(vec3(0.0, 0.965, -0.008), vec3(0.142, 0.105, 0.097), 0.0);
    clay.limb((vec3(0.0, 1.02, 0.003), 0.125), (vec3(0.0, 1.2, 0.006), 0.122), vec3(1.0, 0.8, 0.72), 0.03);
    clay.lump(vec3(0.0, 1.315, 0.0), vec3(0.152, 0.175, 0.11), 0.04);
    clay.lump(vec3(0.0, 1.41, -0.025), vec3(0.15, 0.075, 0.075), 0.04);
    // Neck, skull, jaw, brow and nose.
    clay.limb((vec3(0.0, 1.47, -0.025), 0.052), (vec3(0.0, 1.62, -0.008), 0.046), Vec3::ONE, 0.035);
    clay.lump(vec3(0.0, 1.708, 0.0), vec3(0.078, 0.092, 0.098), 0.015);
    clay.limb((vec3(0.0, 1.67, 0.025), 0.066), (vec3(0.0, 1.597, 0.058), 0.031), Vec3::ONE, 0.02);
    clay.limb((vec3(-0.028, 1.712, 0.075), 0.018), (vec3(0.028, 1.712, 0.075), 0.018), Vec3::ONE, 0.02);
    clay.limb((vec3(0.0, 1.695, 0.088), 0.008), (vec3(0.0, 1.655, 0.098), 0.012), Vec3::ONE, 0.016);
    // Each shape is added for both sides before the next, which keeps the blends symmetric.
    let mut limb = |from: (Vec3, f32), to: (Vec3, f32), squash: Vec3, blend: f32| {
        for side in [Vec3::ONE, vec3(-1.0, 1.0, 1.0)] {
            clay.limb((from.0 * side, from.1), (to.0 * side, to.1), squash, blend);
        }
    };
    let round = Vec3::ONE;
    // Breast, the slope of the shoulder, and the shoulder's cap.
    limb((vec3(0.055, 1.345, 0.058), 0.062), (vec3(0.1, 1.365, 0.04), 0.055), vec3(1.0, 1.0, 0.8), 0.025);
    limb((vec3(0.03, 1.485, -0.035), 0.033), (SHOULDER + vec3(-0.02, 0.005, 0.0), 0.036), round, 0.03);
    limb((SHOULDER, 0.056), (SHOULDER.lerp(ELBOW, 0.35), 0.046), round, 0.022);
    limb((SHOULDER.lerp(ELBOW, 0.5), 0.046), (ELBOW, 0.035), round, 0.008);
    limb((ELBOW, 0.035), (ELBOW.lerp(WRIST, 0.28), 0.04), round, 0.006);
    limb((ELBOW.lerp(WRIST, 0.28), 0.039), (WRIST, 0.023), round, 0.004);
    // A mitten of three fingers side by side, slightly cupped, and a thumb.
    let (along, palm) = ((WRIST - ELBOW).with_z(0.0).normalize(), vec3(-0.766, -0.643, 0.0));
    for (across, length) in [(-0.024, 0.152), (0.0, 0.172), (0.023, 0.166)] {
        let knuckle = WRIST + along * 0.092 + Vec3::Z * across;
        limb((WRIST + along * 0.02 + Vec3::Z * across * 0.4, 0.017), (knuckle, 0.016), round, 0.012);
        limb((knuckle, 0.015), (WRIST + along * length + palm * 0.016 + Vec3::Z * across * 0.8, 0.0125), round, 0.008);
    }
    limb(
        (WRIST + along * 0.025 + Vec3::Z * 0.018, 0.017),
        (WRIST + along * 0.088 + palm * 0.016 + Vec3::Z * 0.066, 0.0125),
        round,
        0.01,
    );
    // Buttock, thigh, knee, calf and shin.
    limb((vec3(0.066, 0.93, -0.045), 0.074), (vec3(0.072, 0.9, -0.04), 0.068), round, 0.018);
    limb((HIP, 0.08), (HIP.lerp(KNEE, 0.35) + vec3(0.002, 0.0, 0.008), 0.078), vec3(0.96, 1.0, 1.04), 0.014);
    limb((HIP.lerp(KNEE, 0.35) + vec3(0.002, 0.0, 0.008), 0.077), (KNEE, 0.05), vec3(0.97, 1.0, 1.03), 0.004);
    limb((KNEE, 0.048), (ANKLE, 0.029), round, 0.008);
    limb((KNEE.lerp(ANKLE, 0.27) + vec3(0.0, 0.0, -0.018), 0.052), (KNEE.lerp(ANKLE, 0.75), 0.029), round, 0.018);
    // Heel, instep and toes.
    limb((vec3(ANKLE.x, 0.033, -0.05), 0.031), (BALL, 0.024), vec3(1.2, 1.0, 1.0), 0.025);
    limb((ANKLE, 0.03), (BALL + vec3(0.0, 0.004, -0.02), 0.026), round, 0.02);
    limb((BALL.with_y(0.023), 0.022), (BALL + vec3(0.0, -0.008, 0.055), 0.017), vec3(1.95, 1.0, 1.1), 0.012);
    clay
}
