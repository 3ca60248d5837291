//! Editing the skeleton. The mesh stays where it is, and its weights and the clips follow.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::Document;
use super::reshape::Draft;
use crate::error::{Error, Result, bail, ensure};
use crate::math::geometry::smoothstep;
use crate::math::{Bounds, MAX_COORDINATE, Mirror, Transform, is_in_range};
use crate::skeleton::{Joint, JointId, Limits, Skeleton, frame_with_x};

/// Places within this share of the model's size are each other's mirror image.
const SAME_PLACE: f32 = 0.012;
/// The mirror plane is found from this many vertices at most.
const MIRROR_SAMPLES: usize = 20_000;

impl Document {
    /// The model's plane of symmetry. `bounds` are its own at rest.
    pub(crate) fn mirror(&self, bounds: Bounds) -> Mirror {
        let stride = self.vertex_count().div_ceil(MIRROR_SAMPLES).max(1);
        let mut points = Vec::new();
        for part in &self.parts {
            let palette = part.palette(self.skeleton.rest_model());
            let vertices = part.mesh.positions.iter().enumerate().step_by(stride);
            points.extend(vertices.map(|(vertex, &position)| part.blend(&palette, vertex).transform_point3(position)));
        }
        if points.is_empty() {
            return Mirror { normal: Vec3::X, offset: self.skeleton.base().map_or(0.0, |base| self.place(base).x) };
        }
        let normal = Mirror::of(&points).0.normal;
        // Props put the box off centre. A rigged figure's base is on its plane.
        let base = self
            .skeleton
            .base()
            .filter(|_| !self.has_automatic_weights && self.parts.iter().any(|part| part.binding.is_some()));
        Mirror { normal, offset: base.map_or(bounds.centre(), |base| self.place(base)).dot(normal) }
    }

    fn place(&self, joint: JointId) -> Vec3 {
        self.skeleton.rest_model().position(joint)
    }

    fn near(&self) -> f32 {
        SAME_PLACE * self.bounds(self.skeleton.rest()).size()
    }

    /// The joint at the mirror image of `joint`: itself if it is on the plane.
    pub(super) fn twin(&self, joint: JointId, mirror: &Mirror) -> Option<JointId> {
        let (image, near) = (mirror.point(self.place(joint)), self.near());
        let depth = |joint| self.skeleton.ancestry(joint).count();
        let away = |other: JointId| self.place(other).distance(image);
        // Rigs stack helpers at one place, and the twin is the one at the same depth.
        let cost = |other: JointId| away(other) + near * f32::from(depth(other) != depth(joint));
        self.skeleton.joints().filter(|&other| away(other) <= 2.0 * near).min_by(|&a, &b| cost(a).total_cmp(&cost(b)))
    }

    fn free_name(&self, wanted: &str) -> String {
        let numbered = (2..).map(|number| format!("{wanted}{number}"));
        let is_free = |name: &String| self.skeleton.joints().all(|joint| self.skeleton[joint].name != *name);
        std::iter::once(wanted.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
    }

    /// Adds `joint` at `place` below `parent`, and above `child`. It takes over the parent's weight
    /// on the vertices beyond it. Every id that was known stays valid unless there is a `child`.
    fn graft(
        &mut self,
        joint: Joint,
        parent: Option<JointId>,
        place: Vec3,
        child: Option<JointId>,
    ) -> Result<Vec<Option<JointId>>> {
        ensure!(is_in_range(place), "the place must be within {MAX_COORDINATE:e} units of the origin");
        let (mut drafts, parent) = (self.drafts(), parent.or(self.skeleton.base()));
        if parent.is_none() {
            drafts.push(Draft::new(
                Joint { is_plain: true, ..Joint::new("Armature", None, Transform::IDENTITY) },
                None,
                Affine3A::IDENTITY,
            ));
            self.has_automatic_weights = true;
        }
        let above =
            child.and_then(|child| self.skeleton[child].parent).or(parent).map_or(drafts.len() - 1, JointId::index);
        let (model, new) = (Affine3A { translation: place.into(), ..drafts[above].model }, drafts.len());
        drafts.push(Draft::new(Joint { name: self.free_name(&joint.name), ..joint }, Some(above), model));
        if let Some(child) = child {
            drafts[child.index()].parent = Some(new);
        }
        let (start, is_last) =
            (parent.map(|parent| self.place(parent)), parent.is_none_or(|p| self.skeleton.children(p).is_empty()));
        let ids = self.reshape(drafts)?;
        if let (Some(start), Some(from), Some(to)) = (start, parent.and_then(|parent| ids[parent.index()]), ids[new]) {
            let (way, length) = (place - start).normalize_and_length();
            // A new branch takes only what is round it, or it would take half the trunk.
            let reach = if is_last || child.is_some() { f32::INFINITY } else { length };
            // A joint on top of its parent has nothing beyond it.
            self.hand_over(from, to, |point| match length > 0.0 {
                true => {
                    smoothstep(0.5 + (point - place).dot(way) / (0.6 * length))
                        * smoothstep(2.0 - point.distance(place) / reach)
                }
                false => 0.0,
            });
        }
        Ok(ids)
    }

    /// With a mirror, a place near the plane snaps onto it, and any other gets a twin.
    pub(crate) fn add_joint(
        &mut self,
        parent: Option<JointId>,
        place: Vec3,
        mirror: Option<&Mirror>,
    ) -> Result<JointId> {
        let is_central = mirror.is_some_and(|mirror| mirror.side(place).abs() < 1.5 * self.near())
            && self.skeleton.base().is_some() == parent.is_some();
        let place = mirror.filter(|_| is_central).map_or(place, |mirror| mirror.onto(place));
        let other = mirror.filter(|_| !is_central).and_then(|mirror| Some((mirror, self.twin(parent?, mirror)?)));
        let number = self.skeleton.joints().count() + 1;
        let sided = |mirror: &Mirror| if mirror.side(place) > 0.0 { ".L" } else { ".R" };
        let name = format!("joint{number}{}", other.map_or("", |(mirror, _)| sided(mirror)));
        let new = last(&self.graft(Joint::new(&name, None, Transform::IDENTITY), parent, place, None)?)?;
        if let Some((mirror, parent)) = other {
            self.graft(
                Joint::new(mirrored_name(&name), None, Transform::IDENTITY),
                Some(parent),
                mirror.point(place),
                None,
            )?;
        }
        Ok(new)
    }

    pub(crate) fn insert_joint(&mut self, joint: JointId, share: f32, mirror: Option<&Mirror>) -> Result<JointId> {
        ensure!(share > 0.0 && share < 1.0, "a joint is inserted between the two ends of a bone");
        let Some(parent) = self.skeleton.parent(joint) else {
            bail!("no bone ends at \"{}\"", self.skeleton[joint].name)
        };
        let twin = mirror
            .and_then(|mirror| self.twin(joint, mirror))
            .filter(|&twin| twin != joint && self.skeleton.parent(twin).is_some());
        let new = Joint::new(format!("{}.mid", self.skeleton[parent].name), None, Transform::IDENTITY);
        let ids = self.graft(new, Some(parent), self.place(parent).lerp(self.place(joint), share), Some(joint))?;
        let name = self.skeleton[last(&ids)?].name.clone();
        if let Some(twin) = twin.and_then(|twin| ids[twin.index()]) {
            self.insert_joint(twin, share, None)?;
        }
        self.skeleton.find(&name)
    }

    /// Its children stay where they are.
    pub(crate) fn move_joint(&mut self, joint: JointId, place: Vec3, mirror: Option<&Mirror>) -> Result<JointId> {
        ensure!(is_in_range(place), "the place must be within {MAX_COORDINATE:e} units of the origin");
        let mut drafts = self.drafts();
        drafts[joint.index()].model.translation = place.into();
        if let Some((mirror, twin)) = mirror.and_then(|mirror| Some((mirror, self.twin(joint, mirror)?))) {
            drafts[twin.index()].model.translation =
                if twin == joint { mirror.onto(place) } else { mirror.point(place) }.into();
        }
        self.reshape(drafts).map(|_| joint)
    }

    pub(crate) fn reparent_joint(&mut self, joint: JointId, parent: JointId) -> Result<JointId> {
        let mut drafts = self.drafts();
        drafts[joint.index()].parent = Some(parent.index());
        last(&self.reshape(drafts)?[..=joint.index()])
    }

    /// Its weights go to its parent, and its children hang from there. Returns that parent.
    pub(crate) fn delete_joint(&mut self, joint: JointId) -> Result<Option<JointId>> {
        let skeleton = self.skeleton.clone();
        let heir = skeleton
            .parent(joint)
            .or(skeleton.children(joint).first().copied())
            .or(skeleton.joints().find(|&other| other != joint));
        self.drop_from_skins(joint, heir);
        self.physics.renumber(|other| (other != joint).then_some(other));
        self.humanoid.renumber(|other| (other != joint).then_some(other));
        let mut drafts = self.drafts();
        // It stays as a plain node if the file needs it, or if its children would not move as before without it.
        let is_keyed = self.clips().flat_map(|clip| &clip.tracks).any(|track| track.joint == joint);
        let (scale, has_children) =
            (skeleton[joint].rest.scale, drafts.iter().any(|d| d.parent == Some(joint.index())));
        let is_stretched = !scale.abs_diff_eq(Vec3::splat(scale.x), 1e-5 * scale.x.abs());
        if skeleton[joint].is_pinned
            || has_children && (is_keyed || is_stretched || skeleton[joint].parent.is_none())
            || self.all_parts().any(|part| part.node == Some(joint))
        {
            drafts[joint.index()].joint.is_plain = true;
        } else {
            let above = drafts[joint.index()].parent;
            drafts
                .iter_mut()
                .filter(|draft| draft.parent == Some(joint.index()))
                .for_each(|draft| draft.parent = above);
            drafts[joint.index()].is_removed = true;
        }
        let ids = self.reshape(drafts)?;
        Ok(heir.and_then(|heir| ids[heir.index()]))
    }

    /// Gives `top` and each joint below it a twin, with mirrored limits. Returns the twin of `top`.
    pub(crate) fn mirror_joints(&mut self, top: JointId, mirror: &Mirror) -> Result<JointId> {
        let (old, near) = (self.skeleton.clone(), self.near());
        let subtree: Vec<_> = old.joints().filter(|&joint| old.ancestry(joint).any(|above| above == top)).collect();
        ensure!(
            subtree.iter().any(|&joint| mirror.side(self.place(joint)).abs() > near),
            "these joints are on the plane of symmetry"
        );
        let mut twins: Vec<_> = old.nodes().map(Some).collect();
        if let Some(parent) = old.parent(top) {
            twins[parent.index()] = self.twin(parent, mirror).or(Some(parent));
        }
        for &joint in subtree.iter().filter(|&&joint| mirror.side(old.rest_model().position(joint)).abs() > near) {
            let (name, place) = (mirrored_name(&old[joint].name), mirror.point(self.place(joint)));
            let twin = match self.skeleton.find(&name).ok().or(self.twin(joint, mirror)) {
                Some(twin) => self.move_joint(twin, place, None)?,
                None => last(&self.graft(
                    Joint::new(name, None, Transform::IDENTITY),
                    old.parent(joint).and_then(|p| twins[p.index()]),
                    place,
                    None,
                )?)?,
            };
            twins[joint.index()] = Some(twin);
            // A rotation's axis flips in a mirror, so X is flipped back to keep the sign of the vertical angle.
            let (frame, flip) = (old.frame(joint), |[low, high]: [f32; 2]| [-high, -low]);
            let frame = frame_with_x(mirror.vector(frame * Vec3::Z), -mirror.vector(frame * Vec3::X));
            let limits = old[joint].limits.filter(|_| !old[joint].is_inferred);
            self.change_joint(twin, |twin| {
                twin.limits =
                    limits.map(|limits| Limits::new(flip(limits.horizontal), limits.vertical, flip(limits.twist)));
                (twin.frame, twin.is_inferred, twin.radius) = (limits.map(|_| frame), false, old[joint].radius);
            })?;
        }
        last(&twins[..=top.index()])
    }

    fn change_joint(&mut self, joint: JointId, change: impl FnOnce(&mut Joint)) -> Result<()> {
        let mut joints = self.skeleton.to_joints();
        change(&mut joints[joint.index()]);
        self.skeleton = Arc::new(Skeleton::new(joints)?);
        Ok(())
    }

    pub(crate) fn rename_joint(&mut self, joint: JointId, name: &str) -> Result<()> {
        ensure!(!name.trim().is_empty(), "a joint needs a name");
        ensure!(self.skeleton[joint].name == name || self.free_name(name) == name, "another joint is named \"{name}\"");
        self.change_joint(joint, |joint| joint.name = name.to_owned())
    }

    pub(crate) fn set_radius(&mut self, joint: JointId, radius: Option<f32>) -> Result<()> {
        let is_sound = radius.is_none_or(|radius| radius > 0.0 && radius <= MAX_COORDINATE);
        ensure!(is_sound, "a radius must be above 0, and at most {MAX_COORDINATE:e}");
        self.change_joint(joint, |joint| joint.radius = radius)
    }
}

fn last(ids: &[Option<JointId>]) -> Result<JointId> {
    ids.last().copied().flatten().ok_or_else(|| Error::new("there is no such joint"))
}

/// The name with its left and right swapped, in any of the usual spellings.
fn mirrored_name(name: &str) -> String {
    let both_ways = |pairs: &'static [(&str, &str)]| pairs.iter().flat_map(|&(a, b)| [(a, b), (b, a)]);
    let mut endings = both_ways(&[(".L", ".R"), ("_L", "_R"), (".l", ".r"), ("_l", "_r")]);
    let mut words = both_ways(&[("left", "right"), ("Left", "Right"), ("LEFT", "RIGHT"), (".L.", ".R.")]);
    let by_ending = endings.find_map(|(from, to)| Some(format!("{}{to}", name.strip_suffix(from)?)));
    let by_word = || words.find(|(from, _)| name.contains(from)).map(|(from, to)| name.replacen(from, to, 1));
    by_ending.or_else(by_word).unwrap_or_else(|| format!("{name}.mirror"))
}
