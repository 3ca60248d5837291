use glam::Vec3;

use super::*;
use crate::math::Angles;
use crate::samples::arm;
use crate::skeleton::Pose;

const SIDES: u32 = 8;
const RINGS: u32 = 13;
const RADIUS: f32 = 0.2;

/// A tube along the arm, with a ring each quarter unit. `weigh` gives the influences at each z.
pub(crate) fn sleeve(arm: &Skeleton, weigh: impl Fn(f32) -> Vec<(u16, f32)>) -> Part {
    let position = |v: u32| {
        (glam::Vec2::from_angle((v % SIDES) as f32 / SIDES as f32 * std::f32::consts::TAU) * RADIUS)
            .extend((v / SIDES) as f32 / 4.0)
    };
    let quad = |v: u32| {
        let beside = v - v % SIDES + (v + 1) % SIDES;
        [[v, beside, beside + SIDES], [v, beside + SIDES, v + SIDES]]
    };
    let mut mesh =
        Mesh::new((0..SIDES * RINGS).map(position).collect(), (0..SIDES * (RINGS - 1)).flat_map(quad).collect());
    mesh.smooth_normals();
    let mut weights = Weights::new(mesh.positions.len(), 4);
    mesh.positions.iter().enumerate().for_each(|(v, p)| assert!(weights.set(v, &mut weigh(p.z))));
    let binding = Binding { skin: Arc::new(Skin::at_rest(arm, Affine3A::IDENTITY)), weights: Arc::new(weights) };
    Part { binding: Some(binding), ..Part::new("sleeve", mesh) }
}

/// Base and shoulder share the ring at the shoulder equally, and blend on either side.
fn blended(z: f32) -> Vec<(u16, f32)> {
    let share = (z - 0.5).clamp(0.0, 1.0);
    vec![(0, 1.0 - share), (1, share)]
}

fn posed(arm: &Skeleton, shoulder: Angles) -> Pose {
    let mut pose = arm.rest().clone();
    arm.set_angles(&mut pose, JointId::new(1), shoulder);
    arm.set_angles(&mut pose, JointId::new(2), Angles::new(70.0, 0.0, 0.0));
    pose
}

fn points(arm: &Skeleton, part: &Part, pose: &Pose, skinning: Skinning) -> Vec<Vec3> {
    part.deform(arm, pose, &arm.model_pose(pose), skinning).positions
}

#[test]
fn all_modes_agree_when_each_vertex_has_one_joint() {
    let arm = arm();
    let (part, mut pose) = (sleeve(&arm, |z| vec![(z as u16, 1.0)]), posed(&arm, Angles::new(30.0, 20.0, 50.0)));
    pose[JointId::new(1)].scale = Vec3::new(1.5, 0.7, 1.0);
    let linear = points(&arm, &part, &pose, Skinning::Linear);
    assert_eq!(points(&arm, &part, &pose, Skinning::Rigid), linear);
    let dual = points(&arm, &part, &pose, Skinning::DualQuaternion);
    assert!(dual.iter().zip(&linear).all(|(a, b)| a.abs_diff_eq(*b, 1e-5)));
}

#[test]
fn no_junction_cracks() {
    let arm = arm();
    let (part, pose) = (sleeve(&arm, |z| vec![(z as u16, 1.0)]), posed(&arm, Angles::new(80.0, -40.0, 90.0)));
    let tree = FaceTree::new(&arm, &part);
    assert_eq!(tree.junction_faces().len(), 3 * 2 * SIDES as usize);
    // Every face that uses a vertex, on a joint or at a junction, must put it at one position.
    let (mut placed, mut corners) = (std::collections::HashMap::new(), 0);
    tree.for_each_corner(&part, &part.palette(&arm.model_pose(&pose)), |vertex, matrix| {
        let position = matrix.transform_point3(part.mesh.positions[vertex]);
        assert_eq!(*placed.entry(vertex).or_insert(position), position);
        corners += 1;
    });
    assert_eq!(corners, 3 * part.mesh.triangles.len());
    assert_eq!(tree.junction_path(&arm, 8 * SIDES), Some([0, 1, 2].map(JointId::new).to_vec()));
}

#[test]
fn a_twist_thins_a_linear_limb_but_not_a_dual_quaternion_one() {
    let arm = arm();
    let (part, pose) = (sleeve(&arm, blended), posed(&arm, Angles::new(0.0, 0.0, 90.0)));
    let radius = |skinning| points(&arm, &part, &pose, skinning)[4 * SIDES as usize].truncate().length();
    assert!((radius(Skinning::Linear) - RADIUS * 0.5f32.sqrt()).abs() < 1e-5);
    assert!((radius(Skinning::DualQuaternion) - RADIUS).abs() < 1e-5);
}

#[test]
fn weights_are_merged_sorted_and_scaled_to_one() {
    let mut weights = Weights::new(1, 2);
    assert!(weights.set(0, &mut [(4, 1.5), (7, 2.0), (4, 4.5), (9, 0.1)]));
    assert!(!weights.set(0, &mut [(1, 0.0)]));
    assert_eq!(weights.of(0).collect::<Vec<_>>(), [(4, 0.75), (7, 0.25)]);
}
