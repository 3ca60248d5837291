//! Finding a body plan. The evidence is weighed in this order: the user's corrections and a VRM's humanoid table; names,
//! where the tree and the geometry agree with them; and the skin.
//!
//! Skin and joints are measured in the reference pose. Then: the tree that the mesh implies, its plane of symmetry, the
//! paired branches, which of those stand on the floor, which end is the front, and the bones within each limb.

mod branches;
mod characters;
mod facing;
mod fingers;
mod followers;
mod hinges;
mod meetings;
mod reference;
mod segments;
mod skin;
mod symmetry;
mod tree;
mod trunk;

use branches::Pair;
use characters::Cast;
use glam::{Affine3A, Mat3, Quat, Vec3};
use hinges::Axes;
use skin::Skin;
pub(crate) use skin::{prop_meshes, skinned_joints};
use symmetry::Symmetry;
use tree::Tree;
use trunk::Trunk;

use super::names::{Label, Term};
use crate::body::{BodyPart, BodyPlan, Limb, Side};
use crate::error::{Error, ErrorKind, Result, rounded_vector};
use crate::math::Bounds;
use crate::settings::{Corrections, Humanoid};
use crate::skeleton::{JointId, Pose, Skeleton};
use crate::skin::Part;

/// A spine stands up if it is within this many radians of doing so.
const UPRIGHT_ANGLE: f32 = 0.75;
/// A helper above the hips rides with them unless it is within this share of the figure's size of the floor.
const ON_THE_FLOOR: f32 = 0.1;

/// All that is known of a model.
#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub skeleton: &'a Skeleton,
    pub parts: &'a [Part],
    pub humanoid: &'a Humanoid,
    pub corrections: &'a Corrections,
    /// The pose that it stands in, if that is known from elsewhere.
    pub reference: Option<&'a Pose>,
}

fn labels(Evidence { skeleton, humanoid, corrections, .. }: Evidence) -> Vec<Label> {
    let mut labels: Vec<_> = skeleton
        .nodes()
        .map(|node| if skeleton[node].is_plain { Label::default() } else { Label::of(&skeleton[node].name) })
        .collect();
    let limbs = corrections.limbs();
    let is_corrected = |bone: &&String| limbs.keys().any(|role| role.name() == *bone);
    let stated = humanoid.0.iter().filter(|bone| !is_corrected(&bone.0)).map(|(bone, &joint)| (bone.as_str(), joint));
    for (bone, joint) in stated.chain(limbs.iter().map(|(role, &joint)| (role.name(), joint))) {
        labels[joint.index()] = Label { is_certain: true, ..Label::of(bone) };
    }
    for (joint, part) in corrections.parts() {
        let term = match part {
            BodyPart::Trunk => Term::Spine,
            BodyPart::Head => Term::Head,
            BodyPart::Leg => Term::Leg,
            BodyPart::Arm => Term::Arm,
            BodyPart::Finger => Term::Finger(None),
            BodyPart::Wing => Term::Wing,
            BodyPart::Tail => Term::Tail,
            BodyPart::Appendage => Term::Appendage,
            _ => Term::Prop,
        };
        labels[joint.index()] =
            Label { term: Some(term), side: None, is_certain: true, ..labels[joint.index()].clone() };
    }
    labels
}

/// For a skeleton with no mesh: the joints that are neither controls nor a root at its feet.
fn bare_bones(skeleton: &Skeleton, positions: &[Vec3], labels: &[Label]) -> Vec<bool> {
    let mut is_bone: Vec<_> = skeleton.nodes().map(|node| !skeleton[node].is_plain).collect();
    for joint in skeleton.joints() {
        let is_under_control = skeleton
            .parent(joint)
            .is_some_and(|parent| !is_bone[parent.index()] && labels[joint.index()].term.is_none());
        is_bone[joint.index()] =
            labels[joint.index()].is_certain || !(labels[joint.index()].is_control || is_under_control);
    }
    let bounds: Bounds = skeleton.joints().map(|joint| positions[joint.index()]).collect();
    let is_hub = |joint: JointId| skeleton.children(joint).iter().any(|&child| skeleton.children(child).len() > 1);
    for top in skeleton.joints().filter(|&joint| skeleton.ancestry(joint).take(3).count() < 3 && is_hub(joint)) {
        let is_low = positions[top.index()].y < bounds.min.y + ON_THE_FLOOR * bounds.extent().y
            && bounds.extent().y > bounds.size() / 4.0;
        let is_named_root = labels[top.index()].stem.ends_with("root")
            && skeleton.children(top).iter().any(|child| labels[child.index()].is(Term::Hips));
        skeleton.ancestry(top).for_each(|above| is_bone[above.index()] &= !(is_low || is_named_root));
    }
    if is_bone.contains(&true) { is_bone } else { skeleton.nodes().map(|node| !skeleton[node].is_plain).collect() }
}

/// With the reference pose, whether it has no mesh, whether each node moves any, and the file's characters.
fn tree(evidence: Evidence, base: JointId) -> (Tree, Pose, bool, Vec<bool>, Cast) {
    let Evidence { skeleton, parts, .. } = evidence;
    let mut moves_skin = skin::skinned_joints(skeleton, parts);
    let mut counts = if parts.is_empty() { vec![true; skeleton.len()] } else { moves_skin.clone() };
    parts.iter().filter_map(|part| part.owner(skeleton, 0)).for_each(|joint| counts[joint.index()] = true);
    let cast = characters::find(skeleton, parts, &counts, evidence.corrections.character);
    let drop_outsiders =
        |flags: &mut [bool]| flags.iter_mut().zip(&cast.is_outside).for_each(|(own, out)| *own &= !out);
    drop_outsiders(&mut moves_skin);
    let flesh: Vec<_> = parts.iter().filter(|part| !skin::is_prop_mesh(skeleton, part, &moves_skin)).collect();
    let pose = evidence.reference.cloned().or_else(|| reference::bind_pose(skeleton, parts, &moves_skin));
    let pose = pose.unwrap_or_else(|| skeleton.rest().clone());
    flesh.iter().filter_map(|part| part.owner(skeleton, 0)).for_each(|joint| moves_skin[joint.index()] = true);
    // In units of the skeleton's size, so that no scale of model overflows or vanishes.
    let mut model = skeleton.model_pose(&pose);
    let unit = unit_space(skeleton, parts).inverse();
    model.matrices.iter_mut().for_each(|matrix| *matrix = unit * *matrix);
    let (mut positions, labels): (Vec<_>, _) =
        (skeleton.nodes().map(|node| model.position(node)).collect(), labels(evidence));
    let mut skin = Skin::of_meshes(skeleton, &flesh, &model);
    let is_bare = skin.patches.iter().all(|patch| patch.area == 0.0);
    if is_bare {
        moves_skin = bare_bones(skeleton, &positions, &labels);
        skin = Skin::of_bones(skeleton, &model, &moves_skin);
    }
    skin.drop_nodes(&cast.is_outside);
    // A finger that moves no skin is still a finger: an engine may hang a glove or a ring on it.
    let mut is_in_hand = vec![false; skeleton.len()];
    for (joint, parent) in skeleton.joints().filter_map(|joint| Some((joint, skeleton.parent(joint)?))) {
        let label = &labels[joint.index()];
        is_in_hand[joint.index()] = label.is(Term::Hand) || is_in_hand[parent.index()];
        moves_skin[joint.index()] |= is_in_hand[parent.index()]
            && matches!(label.term, Some(Term::Finger(Some(_))))
            && !(label.is_tip || label.is_control)
            && !skeleton.children(joint).is_empty();
    }
    // So is a head that only marks the top of the skull, which the last joint of the neck carries.
    let heads =
        || skeleton.joints().filter(|joint| labels[joint.index()].is(Term::Head) && !labels[joint.index()].is_control);
    let is_on_neck = |head: &JointId| {
        skeleton.parent(*head).is_some_and(|above| moves_skin[above.index()] && labels[above.index()].is(Term::Neck))
    };
    let marker = heads().find(is_on_neck).filter(|_| heads().all(|head| !moves_skin[head.index()]));
    marker.into_iter().for_each(|head| moves_skin[head.index()] = true);
    drop_outsiders(&mut moves_skin);
    let brought_in = meetings::bring_in(skeleton, &skin, &mut positions);
    let mut tree = Tree::new(skeleton, positions, skin, &moves_skin, labels, cast.chosen.unwrap_or(base));
    meetings::settle(&mut tree, brought_in);
    parts.iter().filter_map(|part| part.owner(skeleton, 0)).for_each(|joint| moves_skin[joint.index()] = true);
    drop_outsiders(&mut moves_skin);
    (tree, pose, is_bare, moves_skin, cast)
}

/// From a space in which the skeleton is about 1 long, around the origin, to model space.
fn unit_space(skeleton: &Skeleton, parts: &[Part]) -> Affine3A {
    let bounds = skeleton.bounds();
    let of_mesh = |part: &Part| {
        part.mesh
            .positions
            .iter()
            .take(64)
            .map(|&point| part.bind_to_rest(skeleton).transform_point3(point))
            .collect::<Bounds>()
            .size()
    };
    let size = if bounds.extent() == Vec3::ZERO { parts.first().map_or(1.0, of_mesh) } else { bounds.size() };
    Affine3A::from_translation(bounds.centre()) * Affine3A::from_scale(Vec3::splat(size))
}

/// Fails only if there is no skeleton.
pub(crate) fn find_plan(evidence: Evidence) -> Result<BodyPlan> {
    let (skeleton, no_skeleton) =
        (evidence.skeleton, || Error::of(ErrorKind::Unsupported, "the model has no skeleton; `sinew rig` makes one"));
    let (mut tree, pose, is_bare, moves_skin, cast) = tree(evidence, skeleton.base().ok_or_else(no_skeleton)?);
    let (mut symmetry, mut doubts) = (Symmetry::find(&tree, evidence.corrections), Vec::new());
    let mut pairs = branches::pairs(&tree, &mut symmetry);
    let (across, name) = (symmetry.mirror.normal, |joint: JointId| format!("\"{}\"", skeleton[joint].name));
    if let Some(chosen) = cast.chosen.filter(|_| !cast.tops.is_empty() && evidence.corrections.character.is_none()) {
        let others: Vec<_> = cast.tops.iter().filter(|&&top| top != chosen).map(|&top| skeleton.label(top)).collect();
        doubts.push(format!(
            "the file holds {} characters, and only the one with the joint {} is moved; `--character JOINT` chooses \
             another: {}",
            cast.tops.len(),
            skeleton.label(chosen),
            others.join(", ")
        ));
    }
    let up = evidence.corrections.up.map_or_else(|| branches::up_axis(&tree, &pairs, across), Vec3::normalize);
    let list = |pairs: &[Pair], part: BodyPart| {
        pairs.iter().filter(|pair| pair.part == part).map(|pair| name(pair.roots[0])).collect::<Vec<_>>().join(", ")
    };
    let are_legs_given = tree.labels.iter().filter(|label| label.is_certain && label.is(Term::UpperLeg)).count() > 1;
    if branches::find_legs(&tree, &symmetry, &mut pairs, up, are_legs_given) {
        doubts.push(format!(
            "the legs are taken to start at {}; `--limb leg=JOINT` or `appendage=JOINT` corrects that",
            list(&pairs, BodyPart::Leg)
        ));
    }
    if branches::find_arms(&tree, &symmetry, &mut pairs, up) {
        doubts.push(format!(
            "the arms are taken to start at {}; `--limb arm=JOINT` or `appendage=JOINT` corrects that",
            list(&pairs, BodyPart::Arm)
        ));
    }
    trunk::attach_limbs(&mut tree, &symmetry, &mut pairs);

    let count = |part: BodyPart| pairs.iter().filter(|pair| pair.part == part).count();
    let front = pairs.iter().find(|pair| pair.part == BodyPart::Arm).map(|pair| pair.start(&tree));
    let hind =
        pairs.iter().find(|pair| pair.part == BodyPart::Leg).map_or(tree.position(tree.root), |pair| pair.start(&tree));
    // A bare skeleton's legs outweigh its trunk, so its top shows how it stands.
    let highest = tree.whole().points().max_by(|a, b| a.dot(up).total_cmp(&b.dot(up))).filter(|_| is_bare);
    let is_upright = (count(BodyPart::Leg) < 2
        || are_legs_given
        || pairs.iter().any(|pair| pair.roots[0] == pair.roots[1]))
        && (front.or(highest).unwrap_or(tree.centre(tree.root)) - hind).normalize_or(up).dot(up) > UPRIGHT_ANGLE.cos()
        && tree.whole().furthest(up) + tree.whole().furthest(-up)
            > (tree.whole().furthest(across.cross(up)) + tree.whole().furthest(up.cross(across))) / 1.5;
    let limbs = |part: BodyPart| {
        let sides = pairs.iter().filter(move |pair| pair.part == part).flat_map(|pair| {
            pair.roots.into_iter().skip(usize::from(pair.roots[0] == pair.roots[1])).map(|root| (root, pair.attachment))
        });
        let limb = |(root, attachment)| match part {
            BodyPart::Leg => segments::leg(&tree, root, attachment, [up, across], is_upright),
            BodyPart::Arm => segments::arm(&tree, root, attachment, across),
            _ => segments::wing(&tree, root, attachment),
        };
        sides.map(limb).collect::<Vec<_>>()
    };
    let [mut legs, mut arms, mut wings] = [BodyPart::Leg, BodyPart::Arm, BodyPart::Wing].map(limbs);

    let ahead = across.cross(up).normalize();
    let vote = facing::vote(&tree, &symmetry, &pairs, &legs, [up, ahead]);
    let given = evidence.corrections.forward.and_then(|forward| forward.reject_from_normalized(up).try_normalize());
    let forward = given.unwrap_or(ahead * 1f32.copysign(vote)) + Vec3::ZERO;
    let is_facing_sure = given.is_some() || vote.abs() >= facing::MIN_MARGIN || legs.is_empty();
    if !is_facing_sure {
        doubts.push(format!(
            "little shows which way it faces, and {} is a guess; `--forward X,Y,Z` corrects that",
            rounded_vector(forward)
        ));
    }
    if up != Vec3::Y && evidence.corrections.up.is_none() {
        doubts.push("it lies down at rest, and is stood up to move; `--up y` says that it stands already".into());
    }
    let axes = Axes { left: up.cross(forward), up, forward };
    let Trunk { spine, neck, head, tail } = Trunk::find(&tree, &symmetry, &pairs, up, forward);
    for limbs in [&mut legs, &mut arms, &mut wings] {
        limbs.iter_mut().for_each(|limb| limb.girdle.retain(|joint| !symmetry.is_central[joint.index()]));
        arrange(&tree, &symmetry, limbs, axes);
        limbs.chunks_exact_mut(2).for_each(|pair| make_alike(&tree, &symmetry, pair));
    }
    let has_forelegs = legs.len() > 2;
    for (at, leg) in legs.iter_mut().enumerate() {
        let is_fore = has_forelegs && at < 2;
        if is_fore && hinges::starts_at_blade(&tree, leg, axes) {
            leg.girdle.push(leg.bones.remove(0));
        }
        leg.hinges = hinges::of_leg(&tree, leg, axes, is_fore, is_upright);
    }
    for arm in &mut arms {
        arm.hinges = hinges::of_arm(&tree, arm, axes, false);
        fingers::find(&tree, arm, axes, is_bare);
    }
    wings.iter_mut().for_each(|wing| wing.hinges = hinges::of_arm(&tree, wing, axes, true));
    let is_thigh = |&joint: &JointId| tree.label(joint).is(Term::UpperLeg) && tree.share(joint) > 0.01;
    let is_in_leg =
        |joint: JointId| tree.ancestry(joint).any(|above| legs.iter().chain(&arms).any(|limb| limb.root() == above));
    if let Some(lost) = tree.order.iter().copied().filter(is_thigh).find(|&joint| !is_in_leg(joint) && !are_legs_given)
    {
        doubts.push(format!(
            "{} is not taken for a leg, whatever its name says; `--limb leg=JOINT` corrects that",
            name(lost)
        ));
    }

    if legs.len() % 2 == 1 {
        doubts.push(format!(
            "an odd number of legs is found, {}; `--limb leg=JOINT` or `appendage=JOINT` corrects that",
            legs.len()
        ));
    } else if legs.is_empty() && pairs.iter().filter(|pair| pair.named.is_none() && pair.may_be_limb(&tree)).count() > 1
    {
        doubts.push("it has limbs, and none is taken for a leg; `--limb leg=JOINT` corrects that".into());
    } else if legs.is_empty() && is_upright && !arms.is_empty() {
        doubts.push("it stands upright, and no legs are found; `--limb leg=JOINT` corrects that".into());
    }

    let (facing, count) = (Quat::from_mat3(&Mat3::from_cols(axes.left, up, forward)).normalize(), skeleton.len());
    let (reference_model, twins) = (skeleton.model_pose(&pose), symmetry.twins);
    let (parts, parents, pivots, order) =
        (vec![BodyPart::Helper; count], tree.parents.clone(), tree.pivots.clone(), Vec::new());
    let mut plan = BodyPlan {
        forward,
        up,
        spine,
        neck,
        head,
        tail,
        legs,
        arms,
        wings,
        is_upright,
        is_facing_sure,
        doubts,
        characters: cast.tops,
        bystanders: cast.is_outside,
        followers: Vec::new(),
        parts,
        parents,
        pivots,
        twins,
        order,
        reference: pose,
        reference_model,
        facing,
    };
    label_parts(&mut plan, &tree);
    adopt_riders(&mut plan, skeleton, &tree, &moves_skin);
    stand_up(&mut plan, skeleton, unit_space(skeleton, evidence.parts));
    followers::attach_all(&mut plan, skeleton, &moves_skin, &cast.copies);
    for node in skeleton.nodes() {
        plan.bystanders[node.index()] &= !plan.carries(node);
    }
    Ok(plan)
}

/// Gives limbs their sides, and puts them in order.
fn arrange(tree: &Tree, symmetry: &Symmetry, limbs: &mut [Limb], axes: Axes) {
    let middle = |joint: JointId| tree.position(joint).midpoint(tree.centre(joint));
    for limb in limbs.iter_mut() {
        let (top, twin) = (limb.bones[0], symmetry.twin(limb.bones[0]));
        let other = if twin == top { symmetry.mirror.point(middle(top)) } else { middle(twin) };
        limb.side = if (middle(top) - other).dot(axes.left) >= 0.0 { Side::Left } else { Side::Right };
    }
    let lead = |limb: &Limb| (middle(limb.bones[0]) + middle(symmetry.twin(limb.bones[0]))).dot(axes.forward);
    let twins_first = |a: &Limb, b: &Limb| {
        symmetry.twin(a.root()) == b.root() && a.girdle.len() == b.girdle.len() && symmetry.twin(a.last()) == b.last()
    };
    limbs.sort_by(|a, b| lead(b).total_cmp(&lead(a)).then(a.side.name().cmp(b.side.name())));
    // A pair stays together, left first, even if its two sides are rigged differently.
    for at in (1..limbs.len()).step_by(2) {
        if limbs[at - 1].side == Side::Right
            && (limbs[at].side == Side::Left || twins_first(&limbs[at - 1], &limbs[at]))
        {
            limbs.swap(at - 1, at);
        }
    }
}

/// Gives the two sides of a symmetric pair the same bones. A sword in one hand can tip a close call on that side alone.
fn make_alike(tree: &Tree, symmetry: &Symmetry, pair: &mut [Limb]) {
    let depth = |limb: &Limb| tree.ancestry(limb.last()).count();
    let rank = |limb: &Limb| (limb.joints().count(), std::cmp::Reverse(depth(limb)));
    let model = usize::from(rank(&pair[1]) > rank(&pair[0]));
    let (own, other) = (pair[model].clone(), &mut pair[1 - model]);
    let has_twin = |joint: JointId| tree.ancestry(symmetry.twin(joint)).any(|above| above == other.root());
    let is_stated = |joint: JointId| tree.label(joint).is_certain;
    if own.girdle.iter().copied().chain(own.joints()).all(has_twin) && !other.joints().any(is_stated) {
        let twins = |joints: &[JointId]| joints.iter().map(|&joint| symmetry.twin(joint)).collect();
        let toe = own.toe.filter(|&toe| has_twin(toe)).map(|toe| symmetry.twin(toe)).or(other.toe);
        (other.girdle, other.bones, other.toe) = (twins(&own.girdle), twins(&own.bones), toe);
        other.end = own.end.map(|end| symmetry.twin(end));
    }
}

fn label_parts(plan: &mut BodyPlan, tree: &Tree) {
    let mut parts = std::mem::take(&mut plan.parts);
    let mut mark = |joints: &[JointId], part: BodyPart| joints.iter().for_each(|joint| parts[joint.index()] = part);
    mark(&tree.order, BodyPart::Appendage);
    mark(&[&plan.spine[..], &plan.neck].concat(), BodyPart::Trunk);
    mark(&plan.tail, BodyPart::Tail);
    mark(plan.head.as_slice(), BodyPart::Head);
    let skull =
        plan.neck.last().filter(|_| plan.head.is_some_and(|head| tree.share(head) == 0.0 && !tree.skin.is_bare));
    mark(skull.copied().as_slice(), BodyPart::Head);
    for (limbs, part) in [(&plan.wings, BodyPart::Wing), (&plan.legs, BodyPart::Leg), (&plan.arms, BodyPart::Arm)] {
        for limb in limbs {
            mark(&[&limb.girdle[..], &tree.subtree(limb.bones[0])].concat(), part);
            limb.fingers.iter().for_each(|finger| mark(&finger.joints, BodyPart::Finger));
        }
    }
    tree.order.iter().filter(|joint| tree.is_prop[joint.index()]).for_each(|&joint| mark(&[joint], BodyPart::Prop));
    plan.parts = parts;
}

/// Puts the nodes that are not in the tree where they belong. Most ride on their parent in the file. What is above the
/// figure rides with it if it moves any skin or is off the floor, and otherwise stays behind, as a root does.
fn adopt_riders(plan: &mut BodyPlan, skeleton: &Skeleton, tree: &Tree, moves_skin: &[bool]) {
    let mut root = tree.root;
    // Where the pelvis and the chest are siblings, the chest turns on the pelvis.
    let hips = plan.hips();
    if plan.parents[hips.index()] == Some(root) && skeleton.ancestry(hips).all(|above| above != root) {
        (plan.parents[root.index()], plan.parents[hips.index()], root) = (Some(hips), None, hips);
    }
    let (floor, mut is_above) = (-tree.whole().furthest(-plan.up), vec![false; skeleton.len()]);
    skeleton.ancestry(root).for_each(|above| is_above[above.index()] = true);
    let mut children = vec![Vec::new(); skeleton.len()];
    for node in skeleton.nodes() {
        let rides = |above: JointId| above == root || plan.parents[above.index()].is_some();
        let is_aloft = is_above[node.index()]
            && tree.position(node).dot(plan.up) - floor > ON_THE_FLOOR * tree.size
            && skeleton.parent(node).is_some();
        if !tree.contains(node) {
            let parent = skeleton[node].parent.filter(|&above| rides(above) && !is_above[node.index()]);
            let has_riding_parent = skeleton.parent(node).is_some_and(rides);
            let is_flesh = moves_skin[node.index()] && (skeleton.parent(node).is_some() || !tree.is_prop[node.index()]);
            plan.parents[node.index()] =
                parent.or((is_flesh || is_aloft || (is_above[node.index()] && has_riding_parent)).then_some(root));
            let part =
                parent.filter(|_| moves_skin[node.index()]).map_or(BodyPart::Helper, |above| plan.parts[above.index()]);
            plan.parts[node.index()] = if tree.is_prop[node.index()] { BodyPart::Prop } else { part };
        }
        plan.parents[node.index()].into_iter().for_each(|parent| children[parent.index()].push(node));
    }
    let mut at = 0;
    plan.order = vec![root];
    while let Some(&node) = plan.order.get(at) {
        plan.order.append(&mut children[node.index()]);
        at += 1;
    }
}

/// Takes the plan's points to model space, and its reference pose to Y up.
fn stand_up(plan: &mut BodyPlan, skeleton: &Skeleton, to_model: Affine3A) {
    let (rotation, hips) = (Quat::from_rotation_arc(plan.up, Vec3::Y), plan.reference_model.position(plan.hips()));
    skeleton.place(&mut plan.reference, hips, rotation, Vec3::ZERO);
    (plan.reference_model, plan.facing) = (skeleton.model_pose(&plan.reference), (rotation * plan.facing).normalize());
    let carry = |point: &mut Vec3| *point = hips + rotation * (to_model.transform_point3(*point) - hips);
    plan.pivots.iter_mut().for_each(carry);
    for limb in plan.legs.iter_mut().chain(&mut plan.arms).chain(&mut plan.wings) {
        limb.fingers.iter_mut().map(|finger| &mut finger.tip).chain([&mut limb.tip]).for_each(carry);
        limb.hinges.iter_mut().chain([&mut limb.palm]).for_each(|direction| *direction = rotation * *direction);
    }
}
