//! Every public item of release 0.1.0, as rustdoc listed it: each function is called with its own signature, and each
//! field, variant and trait is named. If this stops compiling, so does a user's program.
#![allow(dead_code, clippy::all)]

use std::collections::BTreeMap;
use std::fmt::Debug;
use std::fmt::Display;
use std::hash::Hash;
use std::ops::Index;
use std::ops::IndexMut;
use std::panic::RefUnwindSafe;
use std::panic::UnwindSafe;
use std::path::Path;
use std::sync::Arc;

use sinew::clip::{Clip, Interpolation, Property, Track};
use sinew::formats::Opened;
use sinew::gait::{Gait, State, Walkers};
use sinew::glam::{Affine2, Affine3A, DQuat, DVec3, Quat, Vec2, Vec3, Vec4};
use sinew::ik::Chain;
use sinew::math::{Angles, Axis, Bounds, Transform};
use sinew::mesh::{Alpha, Image, Material, Mesh, Morph, Texture, Wrap};
use sinew::ragdoll::{BodyEdit, Capsule, Handle, Obstacle, ObstacleKind, Physics, Ragdoll, Springiness};
use sinew::rigging::{Sculpt, Template};
use sinew::skeleton::{Joint, JointId, Limits, ModelPose, Pose, Skeleton};
use sinew::skin::{Binding, Deformed, FaceTree, Part, Skin, Skinning, Weights};
use sinew::verlet::{Effort, Limb, Marionette, PointId, Puppet, Solid, Stick, StickId, Web};
use sinew::{Document, Error, Fall, Progress, Result, Walk};

trait Plain: Debug + Clone + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe {}
impl<T: Debug + Clone + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe> Plain for T {}

#[rustfmt::skip]
mod functions {
    use super::*;
    fn main() -> std::process::ExitCode { sinew::cli::main() }
    fn open(a: impl AsRef<Path>) -> Result<Opened> { sinew::formats::open(a) }
    fn open_with_skeleton(a: impl AsRef<Path>, b: impl AsRef<Path>) -> Result<Opened> { sinew::formats::open_with_skeleton(a, b) }
    fn mannequin() -> Document { sinew::formats::mannequin() }
    fn save(a: &Document, b: impl AsRef<Path>) -> Result<()> { sinew::formats::save(a, b) }
    fn save_posed(a: &Document, b: &Pose, c: Skinning, d: impl AsRef<Path>) -> Result<()> { sinew::formats::save_posed(a, b, c, d) }
    fn result<T>(a: Result<T>) -> std::result::Result<T, Error> { a }
}

#[rustfmt::skip]
mod angles {
    use super::*;
    fn traits(a: Angles) -> impl Plain + Copy + PartialEq + Default + Index<Axis, Output = f32> + IndexMut<Axis> { a }
    fn fields(Angles { horizontal, vertical, twist }: Angles) -> (f32, f32, f32) { (horizontal, vertical, twist) }
    const fn new(a: f32, b: f32, c: f32) -> Angles { Angles::new(a, b, c) }
    fn from_rotation(a: Quat) -> Angles { Angles::from_rotation(a) }
    fn to_rotation(a: Angles) -> Quat { Angles::to_rotation(a) }
    fn swing(a: Angles) -> f32 { Angles::swing(a) }
}

#[rustfmt::skip]
mod axis {
    use super::*;
    fn traits(a: Axis) -> impl Plain + Copy + PartialEq + Eq { a }
    fn variants(a: Axis) { match a { Axis::Horizontal | Axis::Vertical | Axis::Twist => () } }
    const ALL: [Axis; 3] = Axis::ALL;
    fn name(a: Axis) -> &'static str { Axis::name(a) }
}

#[rustfmt::skip]
mod bounds {
    use super::*;
    fn traits(a: Bounds) -> impl Plain + Copy + PartialEq + FromIterator<Vec3> { a }
    fn fields(Bounds { min, max }: Bounds) -> (Vec3, Vec3) { (min, max) }
    const EMPTY: Bounds = Bounds::EMPTY;
    fn include(a: &mut Bounds, b: Vec3) { Bounds::include(a, b) }
    fn is_empty(a: &Bounds) -> bool { Bounds::is_empty(a) }
    fn centre(a: &Bounds) -> Vec3 { Bounds::centre(a) }
    fn extent(a: &Bounds) -> Vec3 { Bounds::extent(a) }
    fn size(a: &Bounds) -> f32 { Bounds::size(a) }
    fn corners(a: &Bounds) -> [Vec3; 8] { Bounds::corners(a) }
}

#[rustfmt::skip]
mod transform {
    use super::*;
    fn traits(a: Transform) -> impl Plain + Copy + PartialEq + Default { a }
    fn fields(Transform { translation, rotation, scale }: Transform) -> (Vec3, Quat, Vec3) { (translation, rotation, scale) }
    const IDENTITY: Transform = Transform::IDENTITY;
    fn from_translation(a: Vec3) -> Transform { Transform::from_translation(a) }
    fn from_affine(a: Affine3A) -> Transform { Transform::from_affine(a) }
    fn to_affine(a: &Transform) -> Affine3A { Transform::to_affine(a) }
    fn blend(a: &Transform, b: &Transform, c: f32) -> Transform { Transform::blend(a, b, c) }
    fn is_finite(a: &Transform) -> bool { Transform::is_finite(a) }
}

#[rustfmt::skip]
mod joint {
    use super::*;
    fn traits(a: Joint) -> impl Plain + PartialEq { a }
    fn fields(Joint { name, parent, rest, is_plain, limits, is_inferred, frame, radius, morphs, .. }: Joint) -> (String, Option<JointId>, Transform, bool, Option<Limits>, bool, Option<Quat>, Option<f32>, Vec<f32>) { (name, parent, rest, is_plain, limits, is_inferred, frame, radius, morphs) }
    fn new(a: impl Into<String>, b: Option<JointId>, c: Transform) -> Joint { Joint::new(a, b, c) }
    fn with_limits(a: Joint, b: Limits) -> Joint { Joint::with_limits(a, b) }
}

#[rustfmt::skip]
mod joint_id {
    use super::*;
    fn traits(a: JointId) -> impl Plain + Copy + PartialEq + Eq + PartialOrd + Ord + Hash { a }
    fn new(a: usize) -> JointId { JointId::new(a) }
    fn index(a: JointId) -> usize { JointId::index(a) }
}

#[rustfmt::skip]
mod limits {
    use super::*;
    fn traits(a: Limits) -> impl Plain + Copy + PartialEq + Index<Axis, Output = [f32; 2]> + IndexMut<Axis> { a }
    fn fields(Limits { horizontal, vertical, twist }: Limits) -> ([f32; 2], [f32; 2], [f32; 2]) { (horizontal, vertical, twist) }
    const FREE: Limits = Limits::FREE;
    const fn new(a: [f32; 2], b: [f32; 2], c: [f32; 2]) -> Limits { Limits::new(a, b, c) }
    fn clamp(a: &Limits, b: Angles) -> Angles { Limits::clamp(a, b) }
    fn excess(a: &Limits, b: Angles) -> f32 { Limits::excess(a, b) }
    fn validate(a: &Limits) -> Result<()> { Limits::validate(a) }
}

#[rustfmt::skip]
mod model_pose {
    use super::*;
    fn traits(a: ModelPose) -> impl Plain + PartialEq + Default + Index<JointId, Output = Affine3A> { a }
    fn position(a: &ModelPose, b: JointId) -> Vec3 { ModelPose::position(a, b) }
    fn or_identity(a: &ModelPose, b: Option<JointId>) -> Affine3A { ModelPose::or_identity(a, b) }
}

#[rustfmt::skip]
mod pose {
    use super::*;
    fn traits(a: Pose) -> impl Plain + PartialEq + Default + Index<JointId, Output = Transform> + IndexMut<JointId> { a }
    fn blend(a: &mut Pose, b: &Pose, c: f32) { Pose::blend(a, b, c) }
    fn is_finite(a: &Pose) -> bool { Pose::is_finite(a) }
}

#[rustfmt::skip]
mod skeleton {
    use super::*;
    fn traits(a: Skeleton) -> impl Plain + PartialEq + Default + Index<JointId, Output = Joint> { a }
    fn new(a: Vec<Joint>) -> Result<Skeleton> { Skeleton::new(a) }
    fn len(a: &Skeleton) -> usize { Skeleton::len(a) }
    fn is_empty(a: &Skeleton) -> bool { Skeleton::is_empty(a) }
    fn nodes(a: &Skeleton) -> impl DoubleEndedIterator<Item = JointId> + Clone + use<> { Skeleton::nodes(a) }
    fn joints(a: &Skeleton) -> impl DoubleEndedIterator<Item = JointId> + Clone { Skeleton::joints(a) }
    fn parent(a: &Skeleton, b: JointId) -> Option<JointId> { Skeleton::parent(a, b) }
    fn children(a: &Skeleton, b: JointId) -> &[JointId] { Skeleton::children(a, b) }
    fn roots(a: &Skeleton) -> &[JointId] { Skeleton::roots(a) }
    fn base(a: &Skeleton) -> Option<JointId> { Skeleton::base(a) }
    fn carrier(a: &Skeleton, b: JointId) -> Option<JointId> { Skeleton::carrier(a, b) }
    fn ancestry(a: &Skeleton, b: JointId) -> impl Iterator<Item = JointId> { Skeleton::ancestry(a, b) }
    fn find(a: &Skeleton, b: &str) -> Result<JointId> { Skeleton::find(a, b) }
    fn traverse<T: Clone>(a: &Skeleton, b: T, c: impl FnMut(JointId, &T) -> T) { Skeleton::traverse(a, b, c) }
    fn outline(a: &Skeleton) -> Vec<(JointId, usize)> { Skeleton::outline(a) }
    fn rest(a: &Skeleton) -> &Pose { Skeleton::rest(a) }
    fn rest_model(a: &Skeleton) -> &ModelPose { Skeleton::rest_model(a) }
    fn bounds(a: &Skeleton) -> Bounds { Skeleton::bounds(a) }
    fn model_pose(a: &Skeleton, b: &Pose) -> ModelPose { Skeleton::model_pose(a, b) }
    fn model_pose_into(a: &Skeleton, b: &Pose, c: &mut ModelPose) { Skeleton::model_pose_into(a, b, c) }
    fn next_in_limb(a: &Skeleton, b: JointId) -> Option<JointId> { Skeleton::next_in_limb(a, b) }
    fn bone(a: &Skeleton, b: JointId) -> Vec3 { Skeleton::bone(a, b) }
    fn frame(a: &Skeleton, b: JointId) -> Quat { Skeleton::frame(a, b) }
    fn limits(a: &Skeleton, b: JointId) -> Limits { Skeleton::limits(a, b) }
    fn angles(a: &Skeleton, b: &Pose, c: JointId) -> Angles { Skeleton::angles(a, b, c) }
    fn set_angles(a: &Skeleton, b: &mut Pose, c: JointId, d: Angles) -> Angles { Skeleton::set_angles(a, b, c, d) }
    fn place(a: &Skeleton, b: &mut Pose, c: Vec3, d: Quat, e: Vec3) { Skeleton::place(a, b, c, d, e) }
    fn set_limits(a: &mut Skeleton, b: JointId, c: Limits) -> Result<()> { Skeleton::set_limits(a, b, c) }
    fn set_frame(a: &mut Skeleton, b: JointId, c: Option<Quat>) -> Result<()> { Skeleton::set_frame(a, b, c) }
    fn to_joints(a: &Skeleton) -> Vec<Joint> { Skeleton::to_joints(a) }
}

#[rustfmt::skip]
mod alpha {
    use super::*;
    fn traits(a: Alpha) -> impl Plain + Copy + PartialEq { a }
    const _: fn(f32) -> Alpha = Alpha::Cutout;
    fn variants(a: Alpha) { match a { Alpha::Opaque | Alpha::Cutout(..) | Alpha::Blend => () } }
}

#[rustfmt::skip]
mod image {
    use super::*;
    fn traits(a: Image) -> impl Plain + PartialEq { a }
    fn fields(Image { name, bytes, .. }: Image) -> (String, Vec<u8>) { (name, bytes) }
    fn new(a: impl Into<String>, b: Vec<u8>) -> Image { Image::new(a, b) }
}

#[rustfmt::skip]
mod material {
    use super::*;
    fn traits(a: Material) -> impl Plain + PartialEq + Default { a }
    fn fields(Material { name, color, color_map, metallic, roughness, metal_rough_map, normal_map, normal_scale, emissive, emissive_map, alpha, is_double_sided, is_unlit, .. }: Material) -> (String, Vec4, Option<Texture>, f32, f32, Option<Texture>, Option<Texture>, f32, Vec3, Option<Texture>, Alpha, bool, bool) { (name, color, color_map, metallic, roughness, metal_rough_map, normal_map, normal_scale, emissive, emissive_map, alpha, is_double_sided, is_unlit) }
}

#[rustfmt::skip]
mod texture {
    use super::*;
    fn traits(a: Texture) -> impl Plain + PartialEq { a }
    fn fields(Texture { image, uv_set, transform, wrap, is_pixelated, .. }: Texture) -> (Arc<Image>, usize, Affine2, [Wrap; 2], bool) { (image, uv_set, transform, wrap, is_pixelated) }
    fn new(a: Arc<Image>) -> Texture { Texture::new(a) }
}

#[rustfmt::skip]
mod wrap {
    use super::*;
    fn traits(a: Wrap) -> impl Plain + Copy + PartialEq + Eq { a }
    fn variants(a: Wrap) { match a { Wrap::Repeat | Wrap::Mirror | Wrap::Clamp => () } }
}

#[rustfmt::skip]
mod mesh {
    use super::*;
    fn traits(a: Mesh) -> impl Plain + PartialEq + Default { a }
    fn fields(Mesh { positions, normals, uvs, colors, triangles, morphs, material, .. }: Mesh) -> (Vec<Vec3>, Vec<Vec3>, [Vec<Vec2>; 2], Vec<Vec4>, Vec<[u32; 3]>, Vec<Morph>, Arc<Material>) { (positions, normals, uvs, colors, triangles, morphs, material) }
    fn new(a: Vec<Vec3>, b: Vec<[u32; 3]>) -> Mesh { Mesh::new(a, b) }
    fn smooth_normals(a: &mut Mesh) { Mesh::smooth_normals(a) }
}

#[rustfmt::skip]
mod morph {
    use super::*;
    fn traits(a: Morph) -> impl Plain + PartialEq + Default { a }
    fn fields(Morph { positions, normals, .. }: Morph) -> (Vec<Vec3>, Vec<Vec3>) { (positions, normals) }
}

#[rustfmt::skip]
mod interpolation {
    use super::*;
    fn traits(a: Interpolation) -> impl Plain + Copy + PartialEq + Eq { a }
    fn variants(a: Interpolation) { match a { Interpolation::Step | Interpolation::Linear | Interpolation::Cubic => (), _ => () } }
}

#[rustfmt::skip]
mod property {
    use super::*;
    fn traits(a: Property) -> impl Plain + Copy + PartialEq + Eq + PartialOrd + Ord + Hash { a }
    fn variants(a: Property) { match a { Property::Translation | Property::Rotation | Property::Scale | Property::Morphs => (), _ => () } }
}

#[rustfmt::skip]
mod track {
    use super::*;
    fn traits(a: Track) -> impl Plain + PartialEq { a }
    fn new(a: &Skeleton, b: (JointId, Property), c: Interpolation, d: Vec<f32>, e: Vec<f32>) -> Result<Track> { Track::new(a, b, c, d, e) }
    fn joint(a: &Track) -> JointId { Track::joint(a) }
    fn property(a: &Track) -> Property { Track::property(a) }
    fn times(a: &Track) -> &[f32] { Track::times(a) }
}

#[rustfmt::skip]
mod clip {
    use super::*;
    fn traits(a: Clip) -> impl Plain + PartialEq + Default { a }
    fn fields(Clip { name, tracks, .. }: Clip) -> (String, Vec<Track>) { (name, tracks) }
    fn reduce(a: &mut Clip, b: &Skeleton, c: f32, d: f32) { Clip::reduce(a, b, c, d) }
    fn new(a: impl Into<String>) -> Clip { Clip::new(a) }
    fn from_poses<'a>(a: impl Into<String>, b: &Skeleton, c: &[Pose], d: f32, e: impl IntoIterator<Item = &'a Clip>) -> Clip { Clip::from_poses(a, b, c, d, e) }
    fn seconds(a: &Clip) -> f32 { Clip::seconds(a) }
    fn key_count(a: &Clip) -> usize { Clip::key_count(a) }
    fn pose_at(a: &Clip, b: &Skeleton, c: f32) -> Pose { Clip::pose_at(a, b, c) }
    fn sample(a: &Clip, b: &Skeleton, c: f32, d: &mut Pose) { Clip::sample(a, b, c, d) }
    fn key_pose(a: &mut Clip, b: &Skeleton, c: f32, d: &Pose) { Clip::key_pose(a, b, c, d) }
    fn key_times(a: &Clip, b: Option<JointId>) -> Vec<f32> { Clip::key_times(a, b) }
}

#[rustfmt::skip]
mod chain {
    use super::*;
    fn traits(a: Chain) -> impl Plain + PartialEq { a }
    fn to(a: &Skeleton, b: JointId) -> Chain { Chain::to(a, b) }
    fn to_point(a: &Skeleton, b: JointId, c: Vec3) -> Chain { Chain::to_point(a, b, c) }
    fn joints(a: &Chain) -> &[JointId] { Chain::joints(a) }
    fn reach(a: &Chain, b: &Skeleton, c: &mut Pose, d: Vec3, e: Option<Vec3>) -> f32 { Chain::reach(a, b, c, d, e) }
    fn follow(a: &Chain, b: &Skeleton, c: &mut Pose, d: Vec3, e: Option<Vec3>) -> f32 { Chain::follow(a, b, c, d, e) }
}

#[rustfmt::skip]
mod deformed {
    use super::*;
    fn traits(a: Deformed) -> impl Plain + Default { a }
    fn fields(Deformed { positions, normals, .. }: Deformed) -> (Vec<Vec3>, Vec<Vec3>) { (positions, normals) }
}

#[rustfmt::skip]
mod skinning {
    use super::*;
    fn traits(a: Skinning) -> impl Plain + Copy + PartialEq + Eq + Default { a }
    fn variants(a: Skinning) { match a { Skinning::Rigid | Skinning::Linear | Skinning::DualQuaternion => (), _ => () } }
}

#[rustfmt::skip]
mod face_tree {
    use super::*;
    fn traits(a: FaceTree) -> impl Plain { a }
    fn new(a: &Skeleton, b: &Part) -> FaceTree { FaceTree::new(a, b) }
    fn faces_by_joint(a: &FaceTree) -> impl Iterator<Item = (Option<JointId>, &[u32])> { FaceTree::faces_by_joint(a) }
    fn junction_faces(a: &FaceTree) -> &[u32] { FaceTree::junction_faces(a) }
    fn junction_path(a: &FaceTree, b: &Skeleton, c: u32) -> Option<Vec<JointId>> { FaceTree::junction_path(a, b, c) }
}

#[rustfmt::skip]
mod weights {
    use super::*;
    fn traits(a: Weights) -> impl Plain + PartialEq { a }
    fn new(a: usize, b: usize) -> Weights { Weights::new(a, b) }
    fn set(a: &mut Weights, b: usize, c: &mut [(u16, f32)]) -> bool { Weights::set(a, b, c) }
    fn of(a: &Weights, b: usize) -> impl Iterator<Item = (usize, f32)> { Weights::of(a, b) }
    fn vertices(a: &Weights) -> usize { Weights::vertices(a) }
    fn most_influences(a: &Weights) -> usize { Weights::most_influences(a) }
}

#[rustfmt::skip]
mod skin {
    use super::*;
    fn traits(a: Skin) -> impl Plain + PartialEq { a }
    fn fields(Skin { joints, inverse_binds, .. }: Skin) -> (Vec<JointId>, Vec<Affine3A>) { (joints, inverse_binds) }
    fn at_rest(a: &Skeleton, b: Affine3A) -> Skin { Skin::at_rest(a, b) }
}

#[rustfmt::skip]
mod binding {
    use super::*;
    fn traits(a: Binding) -> impl Plain + PartialEq { a }
    fn fields(Binding { skin, weights }: Binding) -> (Arc<Skin>, Arc<Weights>) { (skin, weights) }
}

#[rustfmt::skip]
mod part {
    use super::*;
    fn traits(a: Part) -> impl Plain + PartialEq { a }
    fn fields(Part { name, mesh, node, binding, .. }: Part) -> (String, Arc<Mesh>, Option<JointId>, Option<Binding>) { (name, mesh, node, binding) }
    fn deform(a: &Part, b: &Skeleton, c: &Pose, d: &ModelPose, e: Skinning) -> Deformed { Part::deform(a, b, c, d, e) }
    fn deform_into(a: &Part, b: &Skeleton, c: &Pose, d: &ModelPose, e: Skinning, f: &mut Deformed) { Part::deform_into(a, b, c, d, e, f) }
    fn new(a: impl Into<String>, b: Mesh) -> Part { Part::new(a, b) }
    fn influences(a: &Part, b: &Skeleton, c: usize) -> impl Iterator<Item = (JointId, f32)> { Part::influences(a, b, c) }
    fn owner(a: &Part, b: &Skeleton, c: usize) -> Option<JointId> { Part::owner(a, b, c) }
}

#[rustfmt::skip]
mod template {
    use super::*;
    fn traits(a: Template) -> impl Plain + Copy + PartialEq + Eq { a }
    fn variants(a: Template) { match a { Template::Biped | Template::Quadruped => (), _ => () } }
}

#[rustfmt::skip]
mod sculpt {
    use super::*;
    fn traits(a: Sculpt) -> impl Plain + Default { a }
    fn limb(a: &mut Sculpt, b: &[(Vec3, f32)], c: Vec3, d: f32) { Sculpt::limb(a, b, c, d) }
    fn lump(a: &mut Sculpt, b: Vec3, c: Vec3, d: f32) { Sculpt::lump(a, b, c, d) }
    fn mesh(a: &Sculpt, b: f32) -> Result<Mesh> { Sculpt::mesh(a, b) }
}

#[rustfmt::skip]
mod effort {
    use super::*;
    fn traits(a: Effort) -> impl Plain + Copy + PartialEq + Eq { a }
    fn variants(a: Effort) { match a { Effort::Flex | Effort::Extend | Effort::Relax => () } }
}

#[rustfmt::skip]
mod limb {
    use super::*;
    fn traits(a: Limb) -> impl Plain + Copy + PartialEq + Eq { a }
    fn variants(a: Limb) { match a { Limb::LeftArm | Limb::RightArm | Limb::LeftLeg | Limb::RightLeg => () } }
    const ALL: [Limb; 4] = Limb::ALL;
}

#[rustfmt::skip]
mod marionette {
    use super::*;
    fn traits(a: Marionette) -> impl Plain { a }
    fn fields(Marionette { puppet, .. }: Marionette) -> (Puppet,) { (puppet,) }
    fn new(a: &mut Web, b: Vec3, c: f32) -> Marionette { Marionette::new(a, b, c) }
    fn dance(a: &Marionette, b: &mut Web) { Marionette::dance(a, b) }
}

#[rustfmt::skip]
mod puppet {
    use super::*;
    fn traits(a: Puppet) -> impl Plain { a }
    fn fields(Puppet { head, shoulder, pelvis, elbows, hands, knees, feet, .. }: Puppet) -> (PointId, PointId, PointId, [PointId; 2], [PointId; 2], [PointId; 2], [PointId; 2]) { (head, shoulder, pelvis, elbows, hands, knees, feet) }
    fn new(a: &mut Web, b: Vec3, c: f32) -> Puppet { Puppet::new(a, b, c) }
    fn work(a: &Puppet, b: &mut Web, c: Limb, d: Effort) { Puppet::work(a, b, c, d) }
    fn head_radii(a: &Puppet) -> [f32; 2] { Puppet::head_radii(a) }
}

#[rustfmt::skip]
mod solid {
    use super::*;
    fn traits(a: Solid) -> impl Plain + Copy + PartialEq { a }
    fn floor_fields(a: Solid) -> Option<(DVec3, DVec3)> { if let Solid::Floor { point, normal, .. } = a { Some((point, normal)) } else { None } }
    fn box_fields(a: Solid) -> Option<(DVec3, DQuat, DVec3)> { if let Solid::Box { centre, orientation, half, .. } = a { Some((centre, orientation, half)) } else { None } }
    fn sphere_fields(a: Solid) -> Option<(DVec3, f64)> { if let Solid::Sphere { centre, radius, .. } = a { Some((centre, radius)) } else { None } }
    fn capsule_fields(a: Solid) -> Option<([DVec3; 2], f64)> { if let Solid::Capsule { ends, radius, .. } = a { Some((ends, radius)) } else { None } }
    fn variants(a: Solid) { match a { Solid::Floor { .. } | Solid::Box { .. } | Solid::Sphere { .. } | Solid::Capsule { .. } => (), _ => () } }
    fn floor(a: f32) -> Solid { Solid::floor(a) }
    fn block(a: Vec3, b: Vec3) -> Solid { Solid::block(a, b) }
    fn sphere(a: Vec3, b: f32) -> Solid { Solid::sphere(a, b) }
    fn capsule(a: Vec3, b: Vec3, c: f32) -> Solid { Solid::capsule(a, b, c) }
}

#[rustfmt::skip]
mod point_id {
    use super::*;
    fn traits(a: PointId) -> impl Plain + Copy + PartialEq + Eq + PartialOrd + Ord + Hash { a }
}

#[rustfmt::skip]
mod stick {
    use super::*;
    fn traits(a: Stick) -> impl Plain + Copy + PartialEq { a }
    fn fields(Stick { length, stiffness, damping, is_string, radius, .. }: Stick) -> (f32, f32, f32, bool, f32) { (length, stiffness, damping, is_string, radius) }
    fn ends(a: &Stick) -> [PointId; 2] { Stick::ends(a) }
}

#[rustfmt::skip]
mod stick_id {
    use super::*;
    fn traits(a: StickId) -> impl Plain + Copy + PartialEq + Eq + Hash { a }
}

#[rustfmt::skip]
mod web {
    use super::*;
    fn traits(a: Web) -> impl Plain + Default { a }
    fn fields(Web { gravity, wind, drag, friction, tears_at, .. }: Web) -> (Vec3, Vec3, f32, f32, f32) { (gravity, wind, drag, friction, tears_at) }
    fn add_rope(a: &mut Web, b: impl IntoIterator<Item = Vec3>, c: f32) -> Vec<PointId> { Web::add_rope(a, b, c) }
    fn add_cloth(a: &mut Web, b: usize, c: usize, d: f32, e: impl Fn(Vec2) -> Vec3) -> Vec<PointId> { Web::add_cloth(a, b, c, d, e) }
    fn add_shape(a: &mut Web, b: impl IntoIterator<Item = Vec3>, c: f32) -> Vec<PointId> { Web::add_shape(a, b, c) }
    fn pin(a: &mut Web, b: PointId) { Web::pin(a, b) }
    fn pin_at(a: &mut Web, b: PointId, c: Vec3) { Web::pin_at(a, b, c) }
    fn unpin(a: &mut Web, b: PointId) { Web::unpin(a, b) }
    fn is_pinned(a: &Web, b: PointId) -> bool { Web::is_pinned(a, b) }
    fn grab(a: &mut Web, b: PointId) { Web::grab(a, b) }
    fn grabbed(a: &Web) -> Option<PointId> { Web::grabbed(a) }
    fn drag_to(a: &mut Web, b: Vec3) { Web::drag_to(a, b) }
    fn release(a: &mut Web) { Web::release(a) }
    fn step(a: &mut Web) { Web::step(a) }
    const STEP: f32 = Web::STEP;
    fn add_point(a: &mut Web, b: Vec3, c: f32, d: f32) -> PointId { Web::add_point(a, b, c, d) }
    fn add_stick(a: &mut Web, b: PointId, c: PointId) -> StickId { Web::add_stick(a, b, c) }
    fn add_spring(a: &mut Web, b: PointId, c: PointId, d: f32) -> StickId { Web::add_spring(a, b, c, d) }
    fn stick_mut(a: &mut Web, b: StickId) -> &mut Stick { Web::stick_mut(a, b) }
    fn points(a: &Web) -> impl ExactSizeIterator<Item = PointId> + use<> { Web::points(a) }
    fn sticks(a: &Web) -> impl Iterator<Item = &Stick> { Web::sticks(a) }
    fn triangles(a: &Web) -> impl Iterator<Item = [PointId; 3]> { Web::triangles(a) }
    fn position(a: &Web, b: PointId) -> Vec3 { Web::position(a, b) }
    fn velocity(a: &Web, b: PointId) -> Vec3 { Web::velocity(a, b) }
    fn radius(a: &Web, b: PointId) -> f32 { Web::radius(a, b) }
    fn push(a: &mut Web, b: PointId, c: Vec3) { Web::push(a, b, c) }
    fn solids(a: &Web) -> &[Solid] { Web::solids(a) }
    fn set_solids(a: &mut Web, b: Vec<Solid>) { Web::set_solids(a, b) }
    fn cut(a: &mut Web, b: Vec3, c: Vec3, d: Vec3) -> usize { Web::cut(a, b, c, d) }
    fn pieces(a: &Web) -> usize { Web::pieces(a) }
    fn advance(a: &mut Web, b: f32) { Web::advance(a, b) }
    fn seconds(a: &Web) -> f32 { Web::seconds(a) }
}

#[rustfmt::skip]
mod walkers {
    use super::*;
    fn traits(a: Walkers) -> impl Plain { a }
    fn add(a: &mut Walkers, b: Vec3, c: Vec3) -> Result<usize> { Walkers::add(a, b, c) }
    fn set_gait(a: &mut Walkers, b: Gait) -> Result<()> { Walkers::set_gait(a, b) }
    fn steer(a: &mut Walkers, b: usize, c: Vec3) { Walkers::steer(a, b, c) }
    fn go_to(a: &mut Walkers, b: usize, c: Vec3, d: f32) { Walkers::go_to(a, b, c, d) }
    fn crouch(a: &mut Walkers, b: usize, c: bool) { Walkers::crouch(a, b, c) }
    fn jump(a: &mut Walkers, b: usize) { Walkers::jump(a, b) }
    fn play_tag(a: &mut Walkers, b: bool) -> Result<()> { Walkers::play_tag(a, b) }
    fn score(a: &Walkers) -> Option<(usize, u32)> { Walkers::score(a) }
    fn ragdoll(a: &mut Walkers) -> &mut Ragdoll { Walkers::ragdoll(a) }
    fn step(a: &mut Walkers) { Walkers::step(a) }
    fn state(a: &Walkers, b: usize) -> State { Walkers::state(a, b) }
    fn place(a: &Walkers, b: usize) -> Vec3 { Walkers::place(a, b) }
    fn pose(a: &Walkers, b: usize) -> Pose { Walkers::pose(a, b) }
}

#[rustfmt::skip]
mod gait {
    use super::*;
    fn traits(a: Gait) -> impl Plain + Copy + PartialEq + Default { a }
    fn fields(Gait { stride, cadence, bounce, arm_swing, posture, balance, .. }: Gait) -> (f32, f32, f32, f32, f32, f32) { (stride, cadence, bounce, arm_swing, posture, balance) }
}

#[rustfmt::skip]
mod state {
    use super::*;
    fn traits(a: State) -> impl Plain + Copy + PartialEq + Eq { a }
    fn variants(a: State) { match a { State::Standing | State::Crouching | State::Walking | State::Running | State::Turning | State::Stopping | State::Jumping | State::Recovering | State::Limp | State::GettingUp => (), _ => () } }
}

#[rustfmt::skip]
mod body_edit {
    use super::*;
    fn traits(a: BodyEdit) -> impl Plain + Copy + PartialEq + Default { a }
    fn fields(BodyEdit { is_body, mass, capsule, strength, .. }: BodyEdit) -> (Option<bool>, Option<f32>, Option<Capsule>, Option<f32>) { (is_body, mass, capsule, strength) }
}

#[rustfmt::skip]
mod capsule {
    use super::*;
    fn traits(a: Capsule) -> impl Plain + Copy + PartialEq { a }
    fn fields(Capsule { from, to, radius }: Capsule) -> (Vec3, Vec3, f32) { (from, to, radius) }
}

#[rustfmt::skip]
mod obstacle {
    use super::*;
    fn traits(a: Obstacle) -> impl Plain + Copy + PartialEq { a }
    fn fields(Obstacle { kind, position, size, .. }: Obstacle) -> (ObstacleKind, Vec3, Vec3) { (kind, position, size) }
    fn new(a: ObstacleKind, b: Vec3, c: Vec3) -> Obstacle { Obstacle::new(a, b, c) }
}

#[rustfmt::skip]
mod obstacle_kind {
    use super::*;
    fn traits(a: ObstacleKind) -> impl Plain + Copy + PartialEq + Eq { a }
    fn variants(a: ObstacleKind) { match a { ObstacleKind::Box | ObstacleKind::Sphere | ObstacleKind::Stairs => (), _ => () } }
}

#[rustfmt::skip]
mod physics {
    use super::*;
    fn traits(a: Physics) -> impl Plain + PartialEq + Default { a }
    fn fields(Physics { size, floor, slope, obstacles, gravity, friction, damping, strength, stays_up, bodies, springs, .. }: Physics) -> (Option<f32>, Option<f32>, f32, Vec<Obstacle>, f32, f32, f32, f32, bool, BTreeMap<JointId, BodyEdit>, BTreeMap<JointId, Springiness>) { (size, floor, slope, obstacles, gravity, friction, damping, strength, stays_up, bodies, springs) }
    fn real_size(a: &Physics, b: f32) -> f32 { Physics::real_size(a, b) }
    fn validate(a: &Physics) -> Result<()> { Physics::validate(a) }
}

#[rustfmt::skip]
mod springiness {
    use super::*;
    fn traits(a: Springiness) -> impl Plain + Copy + PartialEq + Default { a }
    fn fields(Springiness { stiffness, damping, gravity, .. }: Springiness) -> (f32, f32, f32) { (stiffness, damping, gravity) }
}

#[rustfmt::skip]
mod handle {
    use super::*;
    fn traits(a: Handle) -> impl Plain + Copy + PartialEq + Eq { a }
}

#[rustfmt::skip]
mod ragdoll {
    use super::*;
    fn traits(a: Ragdoll) -> impl Plain { a }
    const STEP: f32 = Ragdoll::STEP;
    fn figures(a: &Ragdoll) -> usize { Ragdoll::figures(a) }
    fn set_physics(a: &mut Ragdoll, b: &Physics) -> Result<()> { Ragdoll::set_physics(a, b) }
    fn chase(a: &mut Ragdoll, b: &Pose) { Ragdoll::chase(a, b) }
    fn step(a: &mut Ragdoll) { Ragdoll::step(a) }
    fn pose(a: &Ragdoll, b: usize) -> Pose { Ragdoll::pose(a, b) }
    fn is_asleep(a: &Ragdoll) -> bool { Ragdoll::is_asleep(a) }
    fn energy(a: &Ragdoll) -> f64 { Ragdoll::energy(a) }
    fn shove(a: &mut Ragdoll, b: usize, c: JointId, d: Vec3, e: Vec3) -> Result<()> { Ragdoll::shove(a, b, c, d, e) }
    fn grab(a: &mut Ragdoll, b: usize, c: JointId, d: Vec3) -> Result<Handle> { Ragdoll::grab(a, b, c, d) }
    fn pin(a: &mut Ragdoll, b: usize, c: JointId, d: Vec3) -> Result<Handle> { Ragdoll::pin(a, b, c, d) }
    fn hang(a: &mut Ragdoll, b: usize, c: JointId, d: Vec3, e: Vec3) -> Result<Handle> { Ragdoll::hang(a, b, c, d, e) }
    fn drag(a: &mut Ragdoll, b: Handle, c: Vec3) { Ragdoll::drag(a, b, c) }
    fn release(a: &mut Ragdoll, b: Handle) { Ragdoll::release(a, b) }
    fn held_point(a: &Ragdoll, b: Handle) -> Option<Vec3> { Ragdoll::held_point(a, b) }
    fn throw(a: &mut Ragdoll, b: Vec3, c: Vec3, d: f32, e: f32) -> Result<()> { Ragdoll::throw(a, b, c, d, e) }
    fn weights(a: &Ragdoll) -> impl Iterator<Item = (Vec3, f32)> { Ragdoll::weights(a) }
}

#[rustfmt::skip]
mod opened {
    use super::*;
    fn traits(a: Opened) -> impl Debug + Clone + Send + Sync + Unpin { a }
    fn fields(Opened { document, warnings, .. }: Opened) -> (Document, Vec<String>) { (document, warnings) }
}

#[rustfmt::skip]
mod document {
    use super::*;
    fn traits(a: Document) -> impl Debug + Clone + Send + Sync + Unpin + Default { a }
    fn match_joints(a: &Document, b: &Document) -> Vec<(JointId, Option<JointId>)> { Document::match_joints(a, b) }
    fn retarget(a: &Document, b: &Document, c: usize, d: &[(JointId, Option<JointId>)]) -> Result<Clip> { Document::retarget(a, b, c, d) }
    fn ragdoll(a: &Document, b: &Fall) -> Result<Ragdoll> { Document::ragdoll(a, b) }
    fn bake(a: &Document, b: &str, c: &Fall) -> Result<Clip> { Document::bake(a, b, c) }
    fn reduce_keys(a: &Document, b: &mut Clip, c: f32) -> Result<()> { Document::reduce_keys(a, b, c) }
    fn weigh(a: &mut Document, b: &Progress) -> Result<Vec<String>> { Document::weigh(a, b) }
    fn find_skeleton(a: &mut Document, b: Option<Template>, c: &Progress) -> Result<Vec<String>> { Document::find_skeleton(a, b, c) }
    fn grow_mesh(a: &mut Document, b: &Progress) -> Result<Vec<String>> { Document::grow_mesh(a, b) }
    fn bake_springs(a: &Document, b: usize, c: f32) -> Result<Clip> { Document::bake_springs(a, b, c) }
    fn walkers(a: &Document) -> Result<Walkers> { Document::walkers(a) }
    fn bake_walk(a: &Document, b: &str, c: &Walk) -> Result<Clip> { Document::bake_walk(a, b, c) }
    fn record(a: &Document, b: &str, c: &[Pose], d: f32) -> Result<Clip> { Document::record(a, b, c, d) }
    fn new(a: Skeleton, b: Vec<Part>) -> Result<Document> { Document::new(a, b) }
    fn skeleton(a: &Document) -> &Skeleton { Document::skeleton(a) }
    fn parts(a: &Document) -> &[Part] { Document::parts(a) }
    fn clips(a: &Document) -> impl ExactSizeIterator<Item = &Clip> { Document::clips(a) }
    fn find_clip(a: &Document, b: &str) -> Result<usize> { Document::find_clip(a, b) }
    fn add_clip(a: &mut Document, b: Clip) -> Result<usize> { Document::add_clip(a, b) }
    fn physics(a: &Document) -> &Physics { Document::physics(a) }
    fn set_physics(a: &mut Document, b: Physics) -> Result<()> { Document::set_physics(a, b) }
    fn infer_limits(a: &mut Document) { Document::infer_limits(a) }
    fn bounds(a: &Document, b: &Pose) -> Bounds { Document::bounds(a, b) }
}

#[rustfmt::skip]
mod fall {
    use super::*;
    fn traits(a: Fall) -> impl Plain + PartialEq + Default { a }
    fn fields(Fall { clip, time, lift, push, spin, seed, seconds, fps, .. }: Fall) -> (Option<usize>, f32, f32, Vec3, Vec3, u64, Option<f32>, f32) { (clip, time, lift, push, spin, seed, seconds, fps) }
    fn varied(a: &Fall, b: u64) -> Fall { Fall::varied(a, b) }
}

#[rustfmt::skip]
mod walk {
    use super::*;
    fn traits(a: Walk) -> impl Plain + PartialEq + Default { a }
    fn fields(Walk { speed, seconds, is_in_place, fps, gait, .. }: Walk) -> (f32, Option<f32>, bool, f32, Gait) { (speed, seconds, is_in_place, fps, gait) }
}

#[rustfmt::skip]
mod error {
    use super::*;
    fn traits(a: Error) -> impl Plain + PartialEq + Eq + Display + std::error::Error + From<std::io::Error> { a }
    fn new(a: impl Display) -> Error { Error::new(a) }
    fn at(a: Error, b: impl Display) -> Error { Error::at(a, b) }
    fn in_file(a: Error, b: &Path) -> Error { Error::in_file(a, b) }
    fn file(a: &Error) -> Option<&Path> { Error::file(a) }
    fn cause(a: &Error) -> &str { Error::cause(a) }
}

#[rustfmt::skip]
mod progress {
    use super::*;
    fn traits(a: Progress) -> impl Plain + Default { a }
    fn stage(a: &Progress) -> (&'static str, f32) { Progress::stage(a) }
    fn cancel(a: &Progress) { Progress::cancel(a) }
}
