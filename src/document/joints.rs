//! Editing the skeleton. The mesh stays where it is, and its weights and the clips follow.

use std::sync::Arc;

use glam::{Affine3A, Vec3};

use super::Document;
use super::reshape::{Draft, drafts_of, reshape};
use super::symmetry::{self, mirrored_name, rest_position, tolerance};
use crate::error::{Error, Result, bail, ensure};
use crate::keys::Keying;
use crate::math::geometry::smoothstep;
use crate::math::{MAX_COORDINATE, Mirror, Transform, is_in_range};
use crate::skeleton::{Joint, JointId, Limits, Skeleton, frame_with_x};

/// A new joint's weight fades in over this share of its bone's length.
const WEIGHT_FADE: f32 = 0.6;
/// A new joint within this many tolerances of the plane of symmetry snaps onto it.
const SNAP_TO_PLANE: f32 = 1.5;

fn free_name(document: &Document, wanted: &str) -> String {
    let numbered = (2..).map(|number| format!("{wanted}{number}"));
    let is_free = |name: &String| document.skeleton.joints().all(|joint| document.skeleton[joint].name != *name);
    std::iter::once(wanted.to_owned()).chain(numbered).find(is_free).unwrap_or_default()
}

/// Adds `joint` at `position` below `parent`, and above `child`. It takes over the parent's weight
/// on the vertices beyond it. Every id that was known stays valid unless there is a `child`.
fn graft(
    document: &mut Document,
    joint: Joint,
    parent: Option<JointId>,
    position: Vec3,
    child: Option<JointId>,
) -> Result<Vec<Option<JointId>>> {
    ensure!(is_in_range(position), "the position must be within {MAX_COORDINATE:e} units of the origin");
    let (mut drafts, parent) = (drafts_of(&document.skeleton), parent.or(document.skeleton.base()));
    if parent.is_none() {
        drafts.push(Draft::new(
            Joint { is_plain: true, ..Joint::new("Armature", None, Transform::IDENTITY) },
            None,
            Affine3A::IDENTITY,
        ));
        document.has_automatic_weights = true;
    }
    let above =
        child.and_then(|child| document.skeleton[child].parent).or(parent).map_or(drafts.len() - 1, JointId::index);
    let (model, new) = (Affine3A { translation: position.into(), ..drafts[above].model }, drafts.len());
    drafts.push(Draft::new(Joint { name: free_name(document, &joint.name), ..joint }, Some(above), model));
    if let Some(child) = child {
        drafts[child.index()].parent = Some(new);
    }
    let (start, is_last) = (
        parent.map(|parent| rest_position(document, parent)),
        parent.is_none_or(|p| document.skeleton.children(p).is_empty()),
    );
    let ids = reshape(document, drafts)?;
    if let (Some(start), Some(from), Some(to)) = (start, parent.and_then(|parent| ids[parent.index()]), ids[new]) {
        let (direction, length) = (position - start).normalize_and_length();
        // A new branch takes only what is round it, or it would take half the trunk.
        let reach = if is_last || child.is_some() { f32::INFINITY } else { length };
        // A joint on top of its parent has nothing beyond it.
        document.bindings().hand_over(from, to, |point| match length > 0.0 {
            true => {
                smoothstep(0.5 + (point - position).dot(direction) / (WEIGHT_FADE * length))
                    * smoothstep(2.0 - point.distance(position) / reach)
            }
            false => 0.0,
        });
    }
    Ok(ids)
}

/// With a mirror, a position near the plane snaps onto it, and any other gets a twin.
pub(crate) fn add(
    document: &mut Document,
    parent: Option<JointId>,
    position: Vec3,
    mirror: Option<&Mirror>,
) -> Result<JointId> {
    let is_central = mirror.is_some_and(|mirror| mirror.side(position).abs() < SNAP_TO_PLANE * tolerance(document))
        && document.skeleton.base().is_some() == parent.is_some();
    let position = mirror.filter(|_| is_central).map_or(position, |mirror| mirror.onto(position));
    let other =
        mirror.filter(|_| !is_central).and_then(|mirror| Some((mirror, symmetry::twin(document, parent?, mirror)?)));
    let number = document.skeleton.joints().count() + 1;
    let sided = |mirror: &Mirror| if mirror.side(position) > 0.0 { ".L" } else { ".R" };
    let name = format!("joint{number}{}", other.map_or("", |(mirror, _)| sided(mirror)));
    let new = last(&graft(document, Joint::new(&name, None, Transform::IDENTITY), parent, position, None)?)?;
    if let Some((mirror, parent)) = other {
        graft(
            document,
            Joint::new(mirrored_name(&name), None, Transform::IDENTITY),
            Some(parent),
            mirror.point(position),
            None,
        )?;
    }
    Ok(new)
}

pub(crate) fn insert(document: &mut Document, joint: JointId, share: f32, mirror: Option<&Mirror>) -> Result<JointId> {
    ensure!(share > 0.0 && share < 1.0, "a joint is inserted between the two ends of a bone");
    let Some(parent) = document.skeleton.parent(joint) else {
        bail!("no bone ends at \"{}\"", document.skeleton[joint].name)
    };
    let twin = mirror
        .and_then(|mirror| symmetry::twin(document, joint, mirror))
        .filter(|&twin| twin != joint && document.skeleton.parent(twin).is_some());
    let new = Joint::new(format!("{}.mid", document.skeleton[parent].name), None, Transform::IDENTITY);
    let ids = graft(
        document,
        new,
        Some(parent),
        rest_position(document, parent).lerp(rest_position(document, joint), share),
        Some(joint),
    )?;
    let name = document.skeleton[last(&ids)?].name.clone();
    if let Some(twin) = twin.and_then(|twin| ids[twin.index()]) {
        insert(document, twin, share, None)?;
    }
    document.skeleton.find(&name)
}

/// Its children stay where they are.
pub(crate) fn move_to(
    document: &mut Document,
    joint: JointId,
    position: Vec3,
    mirror: Option<&Mirror>,
) -> Result<JointId> {
    ensure!(is_in_range(position), "the position must be within {MAX_COORDINATE:e} units of the origin");
    let mut drafts = drafts_of(&document.skeleton);
    drafts[joint.index()].model.translation = position.into();
    if let Some((mirror, twin)) = mirror.and_then(|mirror| Some((mirror, symmetry::twin(document, joint, mirror)?))) {
        drafts[twin.index()].model.translation =
            if twin == joint { mirror.onto(position) } else { mirror.point(position) }.into();
    }
    reshape(document, drafts).map(|_| joint)
}

pub(crate) fn reparent(document: &mut Document, joint: JointId, parent: JointId) -> Result<JointId> {
    let mut drafts = drafts_of(&document.skeleton);
    drafts[joint.index()].parent = Some(parent.index());
    last(&reshape(document, drafts)?[..=joint.index()])
}

/// Its weights go to its parent, and its children hang from there. Returns that parent.
pub(crate) fn delete(document: &mut Document, joint: JointId) -> Result<Option<JointId>> {
    let skeleton = document.skeleton.clone();
    let heir = skeleton
        .parent(joint)
        .or(skeleton.children(joint).first().copied())
        .or(skeleton.joints().find(|&other| other != joint));
    document.bindings().drop_joint(joint, heir);
    document.physics.renumber(|other| (other != joint).then_some(other));
    document.humanoid.renumber(|other| (other != joint).then_some(other));
    let mut drafts = drafts_of(&document.skeleton);
    // It stays as a plain node if the file needs it, or if its children would not move as before without it.
    let is_keyed = document.clips().any(|clip| clip.joints().any(|own| own == joint));
    let (scale, has_children) = (skeleton[joint].rest.scale, drafts.iter().any(|d| d.parent == Some(joint.index())));
    let is_stretched = !scale.abs_diff_eq(Vec3::splat(scale.x), 1e-5 * scale.x.abs());
    if skeleton[joint].is_pinned
        || has_children && (is_keyed || is_stretched || skeleton[joint].parent.is_none())
        || document.all_parts().any(|part| part.node == Some(joint))
    {
        drafts[joint.index()].joint.is_plain = true;
    } else {
        let above = drafts[joint.index()].parent;
        drafts.iter_mut().filter(|draft| draft.parent == Some(joint.index())).for_each(|draft| draft.parent = above);
        drafts[joint.index()].is_removed = true;
    }
    let ids = reshape(document, drafts)?;
    Ok(heir.and_then(|heir| ids[heir.index()]))
}

/// Gives `top` and each joint below it a twin, with mirrored limits. Returns the twin of `top`.
pub(crate) fn mirror_subtree(document: &mut Document, top: JointId, mirror: &Mirror) -> Result<JointId> {
    let (old, near) = (document.skeleton.clone(), tolerance(document));
    let subtree: Vec<_> = old.joints().filter(|&joint| old.ancestry(joint).any(|above| above == top)).collect();
    ensure!(
        subtree.iter().any(|&joint| mirror.side(rest_position(document, joint)).abs() > near),
        "these joints are on the plane of symmetry"
    );
    let mut twins: Vec<_> = old.nodes().map(Some).collect();
    if let Some(parent) = old.parent(top) {
        twins[parent.index()] = symmetry::twin(document, parent, mirror).or(Some(parent));
    }
    for &joint in subtree.iter().filter(|&&joint| mirror.side(old.rest_model().position(joint)).abs() > near) {
        let (name, position) = (mirrored_name(&old[joint].name), mirror.point(rest_position(document, joint)));
        let twin = match document.skeleton.find(&name).ok().or(symmetry::twin(document, joint, mirror)) {
            Some(twin) => move_to(document, twin, position, None)?,
            None => last(&graft(
                document,
                Joint::new(name, None, Transform::IDENTITY),
                old.parent(joint).and_then(|p| twins[p.index()]),
                position,
                None,
            )?)?,
        };
        twins[joint.index()] = Some(twin);
        // A rotation's axis flips in a mirror, so X is flipped back to keep the sign of the vertical angle.
        let (frame, flip) = (old.frame(joint), |[low, high]: [f32; 2]| [-high, -low]);
        let frame = frame_with_x(mirror.vector(frame * Vec3::Z), -mirror.vector(frame * Vec3::X));
        let limits = old[joint].limits.filter(|_| !old[joint].is_inferred);
        change(document, twin, |twin| {
            twin.limits =
                limits.map(|limits| Limits::new(flip(limits.horizontal), limits.vertical, flip(limits.twist)));
            (twin.frame, twin.is_inferred, twin.radius) = (limits.map(|_| frame), false, old[joint].radius);
        })?;
    }
    last(&twins[..=top.index()])
}

fn change(document: &mut Document, joint: JointId, edit: impl FnOnce(&mut Joint)) -> Result<()> {
    let mut joints = document.skeleton.to_joints();
    edit(&mut joints[joint.index()]);
    document.skeleton = Arc::new(Skeleton::new(joints)?);
    Ok(())
}

pub(crate) fn rename(document: &mut Document, joint: JointId, name: &str) -> Result<()> {
    ensure!(!name.trim().is_empty(), "a joint needs a name");
    ensure!(
        document.skeleton[joint].name == name || free_name(document, name) == name,
        "another joint is named \"{name}\""
    );
    change(document, joint, |joint| joint.name = name.to_owned())
}

pub(crate) fn set_radius(document: &mut Document, joint: JointId, radius: Option<f32>) -> Result<()> {
    let is_sound = radius.is_none_or(|radius| radius > 0.0 && radius <= MAX_COORDINATE);
    ensure!(is_sound, "a radius must be above 0, and at most {MAX_COORDINATE:e}");
    change(document, joint, |joint| joint.radius = radius)
}

fn last(ids: &[Option<JointId>]) -> Result<JointId> {
    ids.last().copied().flatten().ok_or_else(|| Error::new("there is no such joint"))
}
