//! A bird with its wings spread 1.2 m wide, facing +Z.

use sinew::glam::{Vec3, vec3};
use sinew::rigging::Sculpt;
use sinew::skeleton::JointId;
use sinew::{Document, Result};

use crate::{Bones, skinned, within};

const BACK: [(&str, Vec3); 3] =
    [("chest", vec3(0.0, 0.27, 0.05)), ("neck", vec3(0.0, 0.32, 0.12)), ("head", vec3(0.0, 0.39, 0.16))];
const TAIL: [(&str, Vec3); 2] = [("tail1", vec3(0.0, 0.22, -0.15)), ("tail2", vec3(0.0, 0.205, -0.24))];
const WING: [(&str, Vec3); 4] = [
    ("Wing1", vec3(0.06, 0.305, 0.07)),
    ("Wing2", vec3(0.2, 0.315, 0.06)),
    ("Wing3", vec3(0.36, 0.32, 0.085)),
    ("Wing4", vec3(0.49, 0.32, 0.05)),
];
const LEG: [(&str, Vec3); 3] = [
    ("UpperLeg", vec3(0.045, 0.2, -0.005)),
    ("LowerLeg", vec3(0.052, 0.115, -0.035)),
    ("Foot", vec3(0.052, 0.02, -0.005)),
];
// Linear RGB.
const BLUE: Vec3 = vec3(0.03, 0.16, 0.5);
const NAVY: Vec3 = vec3(0.01, 0.04, 0.16);
const CREAM: Vec3 = vec3(0.8, 0.66, 0.45);
const AMBER: Vec3 = vec3(0.9, 0.36, 0.02);

fn chain(bones: &mut Bones, prefix: &str, parent: JointId, links: &[(&str, Vec3)], side: Vec3) -> Vec<JointId> {
    let add = |parent: &mut JointId, (name, place): &(&str, Vec3)| {
        *parent = bones.add(&format!("{prefix}{name}"), Some(*parent), *place * side);
        Some(*parent)
    };
    links.iter().scan(parent, add).collect()
}

fn colour(point: Vec3) -> Vec3 {
    let point = point.with_x(point.x.abs());
    let feathers = BLUE.lerp(NAVY, ((point.x - 0.3) / 0.25).max((-0.2 - point.z) / 0.1).clamp(0.0, 1.0));
    let bare = within(point, vec3(0.0, 0.385, 0.275), 0.04).max(((0.125 - point.y) / 0.02).clamp(0.0, 1.0));
    feathers.lerp(CREAM, within(point, vec3(0.0, 0.2, 0.1), 0.085)).lerp(AMBER, bare)
        * (1.0 - within(point, vec3(0.04, 0.415, 0.195), 0.013))
}

pub fn make() -> Result<Document> {
    let (mut bones, mut clay) = (Bones::default(), Sculpt::default());
    let hips = bones.add("hips", None, vec3(0.0, 0.235, -0.05));
    let chest = chain(&mut bones, "", hips, &BACK, Vec3::ONE)[0];
    chain(&mut bones, "", hips, &TAIL, Vec3::ONE);
    clay.limb(
        &[
            (TAIL[0].1, 0.035),
            (vec3(0.0, 0.235, -0.05), 0.072),
            (BACK[0].1, 0.085),
            (BACK[1].1, 0.052),
            (BACK[2].1, 0.042),
        ],
        Vec3::ONE,
        0.02,
    );
    clay.lump(vec3(0.0, 0.4, 0.175), vec3(0.048, 0.048, 0.056), 0.015);
    clay.limb(&[(vec3(0.0, 0.395, 0.22), 0.022), (vec3(0.0, 0.38, 0.295), 0.008)], Vec3::ONE, 0.008);
    clay.limb(&[(TAIL[0].1, 0.04), (vec3(0.0, 0.2, -0.28), 0.075)], vec3(1.0, 0.2, 1.0), 0.02);
    for (prefix, side) in [("left", Vec3::ONE), ("right", vec3(-1.0, 1.0, 1.0))] {
        chain(&mut bones, prefix, chest, &WING, side);
        chain(&mut bones, prefix, hips, &LEG, side);
        // The feathers trail behind the wing's bones.
        let vane = [(0, 0.075), (1, 0.09), (2, 0.085), (3, 0.055)]
            .map(|(at, chord)| ((WING[at].1 - Vec3::Z * 0.7 * chord) * side, chord));
        clay.limb(&[&vane[..], &[(vec3(0.58, 0.32, -0.035) * side, 0.03)]].concat(), vec3(1.0, 0.3, 1.0), 0.02);
        clay.limb(&[(LEG[0].1 * side, 0.036), (LEG[1].1 * side, 0.014)], Vec3::ONE, 0.015);
        clay.limb(&[(LEG[1].1 * side, 0.013), (LEG[2].1 * side, 0.012)], Vec3::ONE, 0.005);
        for toe in [vec3(0.03, 0.011, 0.05), vec3(0.08, 0.011, 0.045), vec3(0.052, 0.011, -0.04)] {
            clay.limb(&[(LEG[2].1.with_y(0.012) * side, 0.012), (toe * side, 0.01)], Vec3::ONE, 0.005);
        }
    }
    let mut mesh = clay.mesh(0.0125)?;
    mesh.colors = mesh.positions.iter().map(|&point| colour(point).extend(1.0)).collect();
    skinned("bird", bones.skeleton()?, mesh, Vec3::ONE)
}
