//! The text of the scene. In its root's space the figure stands on the origin and faces +Z, in metres.

use std::collections::HashMap;

use glam::{Affine3A, Mat3, Quat, Vec3};

use super::SCENE_MARK;
use super::model::{SIMULATOR, SKELETON, node_name};
use super::text::{listed, quoted};
use super::tree::Tree;
use crate::body::BodyPart;
use crate::document::standing;
use crate::formats::ragdoll_bodies::{BodyDescription, describe};
use crate::math::safe_inverse;
use crate::ragdoll::RagdollAsset;
use crate::skeleton::JointId;

/// Bodies are on the second layer, where a character's own capsule does not meet them. They meet that and the first.
const LAYER: u32 = 2;
const MASK: u32 = 3;

/// A joint is a hinge if its other two ranges are each within this many degrees, and the second share of its widest.
const HINGE: [f32; 2] = [30.0, 0.25];
/// A bone that is welded to a body has this share of its mass, and is a ball of the second share of its radius.
const WELDED: [f32; 2] = [0.15, 0.8];
/// A pivot within this share of the figure's size of its bone is on it.
const ON_THE_BONE: f32 = 1e-3;
/// Godot's values of `PhysicalBone3D.JointType`.
const HINGE_JOINT: u32 = 3;
const SIX_DOF_JOINT: u32 = 5;

/// Godot lists a basis row by row.
fn transform(own: Affine3A) -> String {
    format!(
        "Transform3D({})",
        listed(own.matrix3.transpose().to_cols_array().into_iter().chain(own.translation.to_array()))
    )
}

/// A body, or a bone that must follow one that it does not hang from.
struct Bone {
    body: BodyDescription,
    is_welded: bool,
}

fn bones(asset: &RagdollAsset) -> Vec<Bone> {
    let (skeleton, bodies) = (asset.skeleton(), describe(asset));
    let is_stray = |&joint: &JointId| {
        let is_ik_bone = asset.plan().followers.contains(&joint) && asset.plan().part(joint) == BodyPart::Helper;
        asset.ragdoll.is_loose(skeleton, joint) && asset.ragdoll.body_at(joint).is_none() && !is_ik_bone
    };
    let weld = |joint: JointId| {
        let (parent, pivot) = (asset.body_of(joint)?, skeleton.rest_model().position(joint) / asset.units_per_metre());
        let BodyDescription { mass, centre, capsule, .. } = bodies[parent];
        let capsule = crate::ragdoll::Capsule { from: centre, to: centre, radius: WELDED[1] * capsule.radius };
        let (hull, ignores, limits) = Default::default();
        let own = BodyDescription {
            joint,
            parent: Some(parent),
            mass: WELDED[0] * mass,
            capsule,
            hull,
            pivot,
            limits,
            ignores,
            ..bodies[parent]
        };
        Some(Bone { body: own, is_welded: true })
    };
    let welded: Vec<_> = skeleton.joints().filter(is_stray).filter_map(weld).collect();
    bodies.into_iter().map(|body| Bone { body, is_welded: false }).chain(welded).collect()
}

/// Godot twists about X, and measures each angle the other way round. These are its axes, and its ranges about them.
fn six_dof(body: &BodyDescription) -> (Quat, [[f32; 2]; 3]) {
    let [x, y, z] = body.limits.map(|[low, high]| [-high, -low]);
    (body.frame * Quat::from_mat3(&Mat3::from_cols(Vec3::Z, Vec3::X, Vec3::Y)), [z, x, y])
}

/// Its axes, of which Z is the hinge's, and its range.
fn hinge(body: &BodyDescription) -> Option<(Quat, [f32; 2])> {
    let [x, y, z] = body.limits.map(|[low, high]| high - low);
    let (axes, [low, high]) = match x > y {
        true => (Mat3::from_cols(Vec3::Y, Vec3::Z, Vec3::X), body.limits[0]),
        false => (Mat3::from_cols(Vec3::Z, Vec3::X, Vec3::Y), body.limits[1]),
    };
    let slack = x.min(y).max(z);
    (slack <= HINGE[0] && slack < HINGE[1] * x.max(y)).then(|| (body.frame * Quat::from_mat3(&axes), [-high, -low]))
}

/// The lines of a joint that the `PhysicalBone3D` has itself.
fn own_joint(body: &BodyDescription) -> String {
    let offset = |axes: Quat| transform(Affine3A::from_rotation_translation(axes, body.pivot - body.centre));
    let limits = |group: &str, [low, high]: [f32; 2]| {
        let key = format!("joint_constraints/{group}angular_limit");
        format!("{key}_enabled = true\n{key}_upper = {high:?}\n{key}_lower = {low:?}\n")
    };
    if let Some((axes, range)) = hinge(body) {
        return format!("joint_type = {HINGE_JOINT}\njoint_offset = {}\n{}", offset(axes), limits("", range));
    }
    let (axes, ranges) = six_dof(body);
    let ranges: String = ["x/", "y/", "z/"].into_iter().zip(ranges).map(|(axis, range)| limits(axis, range)).collect();
    format!("joint_type = {SIX_DOF_JOINT}\njoint_offset = {}\n{ranges}", offset(axes))
}

/// The lines of a joint node under the body, for one that Godot would tie to the wrong parent or at the wrong place.
fn separate_joint(body: &BodyDescription, parent: &str) -> String {
    let (axes, ranges) = six_dof(body);
    let limits = |(axis, range): (&str, [f32; 2])| {
        let [low, high] = range.map(f32::to_radians);
        format!("angular_limit_{axis}/upper_angle = {high:?}\nangular_limit_{axis}/lower_angle = {low:?}\n")
    };
    format!(
        "transform = {}\nnode_a = NodePath({})\nnode_b = NodePath(\"..\")\n{}",
        transform(Affine3A::from_rotation_translation(axes, body.pivot - body.centre)),
        quoted(&format!("../../{parent}")),
        ["x", "y", "z"].into_iter().zip(ranges).map(limits).collect::<String>()
    )
}

/// The resource, and where it is on its body.
fn shape(body: &BodyDescription, number: usize) -> (String, Affine3A) {
    if !body.hull.is_empty() {
        let points = listed(body.hull.iter().flat_map(|&point| (point - body.centre).to_array()));
        let text = format!(
            "[sub_resource type=\"ConvexPolygonShape3D\" id=\"{number}\"]\npoints = PackedVector3Array({points})\nmargin = 0.01\n"
        );
        return (text, Affine3A::IDENTITY);
    }
    let (along, radius) = (body.capsule.to - body.capsule.from, body.capsule.radius);
    let height = along.length() + 2.0 * radius;
    let text =
        format!("[sub_resource type=\"CapsuleShape3D\" id=\"{number}\"]\nradius = {radius:?}\nheight = {height:?}\n");
    let rotation = Quat::from_rotation_arc(Vec3::Y, along.normalize_or(Vec3::Y));
    (text, Affine3A::from_rotation_translation(rotation, body.capsule.from + along / 2.0 - body.centre))
}

/// `names` has the bone of each of the skeleton's nodes, and `files` are the model and the script.
pub(super) fn write(
    (asset, floor): (&RagdollAsset, Option<f32>),
    names: &[String],
    title: &str,
    files: &[String; 2],
    tree: Tree,
) -> String {
    let (skeleton, bones, scale) = (asset.skeleton(), bones(asset), asset.units_per_metre().recip());
    let to_metres = Affine3A::from_scale(Vec3::splat(scale));
    let (node, simulator) =
        (|at: usize| node_name(&names[bones[at].body.joint.index()]), format!("Model/{SKELETON}/{SIMULATOR}"));
    let numbers: HashMap<_, _> = bones.iter().enumerate().map(|(at, bone)| (bone.body.joint, at)).collect();
    let root = crate::bake::root_bone(skeleton, asset.plan()).map_or("", |root| &names[root.index()]);
    let mut resources = vec![
        "[gd_scene format=3]\n".to_owned(),
        format!("[ext_resource type=\"PackedScene\" path={} id=\"model\"]\n", quoted(&files[0])),
        format!("[ext_resource type=\"Script\" path={} id=\"script\"]\n", quoted(&files[1])),
    ];
    let mut nodes = vec![
        format!(
            "[node name={} type=\"Node3D\"]\nscript = ExtResource(\"script\")\nhips = {}\nroot_bone = {}\n{}{SCENE_MARK} = 1\n",
            quoted(&node_name(title)),
            quoted(&names[asset.bodies()[asset.carrier(asset.plan().hips())].joint.index()]),
            quoted(root),
            tree.settings,
        ),
        format!(
            "[node name=\"Model\" parent=\".\" instance=ExtResource(\"model\")]\ntransform = {}\n",
            transform(standing(&asset.rig, asset.ragdoll.dimensions, floor) * to_metres)
        ),
        format!("[node name=\"{SIMULATOR}\" type=\"PhysicalBoneSimulator3D\" parent=\"Model/{SKELETON}\"]\n"),
    ];
    for (at, Bone { body, is_welded }) in bones.iter().enumerate() {
        // A body has no scale, whatever its bone has.
        let (bone, placed) = (to_metres * skeleton.rest_model()[body.joint], Affine3A::from_translation(body.centre));
        let above = skeleton.ancestry(body.joint).skip(1).find_map(|joint| numbers.get(&joint).copied());
        let is_own = above == body.parent && body.pivot.distance(bone.translation.into()) < ON_THE_BONE * asset.size();
        let ignored: Vec<_> = body.ignores.iter().map(|&other| quoted(&node(other))).collect();
        let [layer, mask] = [LAYER, MASK].map(|bits| bits * u32::from(!is_welded));
        nodes.push(format!(
            "[node name={} type=\"PhysicalBone3D\" parent=\"{simulator}\"]\ntransform = {}\ncollision_layer = {layer}\ncollision_mask = {mask}\n\
             body_offset = {}\nmass = {:?}\nangular_damp = {:?}\nbone_name = {}\n{}metadata/ignores = PackedStringArray({})\n",
            quoted(&node(at)),
            transform(to_metres.inverse() * placed),
            transform(safe_inverse(&bone) * placed),
            body.mass,
            body.damping,
            quoted(&names[body.joint.index()]),
            body.parent.filter(|_| is_own).map_or_else(String::new, |_| own_joint(body)),
            ignored.join(", "),
        ));
        let ((resource, offset), path) = (shape(body, at + 1), quoted(&format!("{simulator}/{}", node(at))));
        resources.push(resource);
        nodes.push(format!(
            "[node name=\"Shape\" type=\"CollisionShape3D\" parent={path}]\ntransform = {}\nshape = SubResource(\"{}\")\n",
            transform(offset),
            at + 1
        ));
        nodes.extend(body.parent.filter(|_| !is_own).map(|parent| {
            format!(
                "[node name=\"Joint\" type=\"Generic6DOFJoint3D\" parent={path}]\n{}",
                separate_joint(body, &node(parent))
            )
        }));
    }
    nodes.extend(Some(tree.node).filter(|node| !node.is_empty()));
    [resources, tree.resources, nodes, vec!["[editable path=\"Model\"]\n".to_owned()]].concat().join("\n")
}
