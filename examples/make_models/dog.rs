//! A dog about a metre long, facing +Z. Its limits are left for Sinew to infer.

use sinew::glam::{Vec3, vec3};
use sinew::rigging::Sculpt;
use sinew::{Document, Result};

use crate::{Bones, skinned};

/// A joint's name, place and radius.
type Link = (&'static str, Vec3, f32);

const BACK: [Link; 4] = [
    ("spine", vec3(0.0, 0.475, -0.08), 0.085),
    ("chest", vec3(0.0, 0.455, 0.1), 0.112),
    ("neck", vec3(0.0, 0.51, 0.22), 0.075),
    ("head", vec3(0.0, 0.635, 0.31), 0.056),
];
const TAIL: [Link; 4] = [
    ("tail1", vec3(0.0, 0.525, -0.3), 0.026),
    ("tail2", vec3(0.0, 0.555, -0.385), 0.023),
    ("tail3", vec3(0.0, 0.62, -0.445), 0.02),
    ("", vec3(0.0, 0.7, -0.465), 0.013),
];
const FRONT_LEG: [Link; 4] = [
    ("FrontUpperLeg", vec3(0.056, 0.43, 0.17), 0.052),
    ("FrontLowerLeg", vec3(0.076, 0.28, 0.135), 0.033),
    ("FrontFoot", vec3(0.072, 0.1, 0.16), 0.022),
    ("", vec3(0.072, 0.03, 0.17), 0.022),
];
const HIND_LEG: [Link; 4] = [
    ("HindUpperLeg", vec3(0.058, 0.445, -0.225), 0.066),
    ("HindLowerLeg", vec3(0.08, 0.29, -0.185), 0.039),
    ("HindFoot", vec3(0.08, 0.155, -0.3), 0.022),
    ("", vec3(0.08, 0.03, -0.285), 0.021),
];

pub fn make() -> Result<Document> {
    let (mut bones, mut clay) = (Bones::default(), Sculpt::default());
    let rump = (vec3(0.0, 0.475, -0.22), 0.085);
    let hips = bones.add("hips", None, rump.0);
    let mut chain = |prefix: &str, mut parent, from: Option<(Vec3, f32)>, links: [Link; 4], side: f32| {
        let links = links.map(|(name, place, radius)| (name, (place * vec3(side, 1.0, 1.0), radius)));
        clay.limb(&from.into_iter().chain(links.map(|link| link.1)).collect::<Vec<_>>(), vec3(0.88, 1.0, 1.0), 0.03);
        // A link with no name is only the end of the flesh.
        links.map(|(name, (place, _))| {
            if !name.is_empty() {
                parent = bones.add(&format!("{prefix}{name}"), Some(parent), place);
            }
            parent
        })
    };
    let [_, chest, ..] = chain("", hips, Some(rump), BACK, 1.0);
    chain("", hips, None, TAIL, 1.0);
    for (prefix, side) in [("left", 1.0), ("right", -1.0)] {
        chain(prefix, chest, None, FRONT_LEG, side);
        chain(prefix, hips, None, HIND_LEG, side);
    }
    // Ribs, skull and muzzle; then ears and paws.
    clay.lump(vec3(0.0, 0.41, 0.08), vec3(0.085, 0.11, 0.15), 0.04);
    clay.lump(vec3(0.0, 0.668, 0.345), vec3(0.06, 0.06, 0.07), 0.02);
    clay.limb(&[(vec3(0.0, 0.648, 0.39), 0.038), (vec3(0.0, 0.636, 0.475), 0.027)], Vec3::ONE, 0.018);
    for side in [Vec3::ONE, vec3(-1.0, 1.0, 1.0)] {
        clay.limb(
            &[(vec3(0.04, 0.705, 0.32) * side, 0.026), (vec3(0.055, 0.78, 0.315) * side, 0.011)],
            vec3(1.0, 1.0, 0.65),
            0.012,
        );
        for leg in [FRONT_LEG, HIND_LEG] {
            clay.lump((leg[3].1.with_y(0.02) + Vec3::Z * 0.02) * side, vec3(0.028, 0.02, 0.042), 0.015);
        }
    }
    skinned("dog", bones.skeleton()?, clay.mesh(0.0115)?, vec3(0.36, 0.17, 0.07))
}
