//! Springy chains. The end of each bone is a point of a web, on a spring to where the clip has it.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Affine3A, Quat, Vec3};

use crate::math::{Axis, rotation_of};
use crate::ragdoll::{Capsule, RagdollBodies};
use crate::settings::{SecondarySettings, SpringJoint, Stage};
use crate::skeleton::{JointId, ModelPose, Pose, Skeleton};
use crate::verlet::{PointId, Solid, StickId, Web};

/// In hertz: how fast a chain's tip swings with no stiffness, and with all.
const MIN_FREQUENCY: f32 = 0.25;
const MAX_FREQUENCY: f32 = 5.0;
/// How far a chain keeps from the body, as a share of the figure's size.
const CLEARANCE: f32 = 0.012;
/// A link's stiffness falls as this power of its share of the way along the chain, which counts as at least the second.
const STIFFNESS_FALLOFF: f32 = 1.5;
const MIN_ALONG: f32 = 0.05;
/// The damping ratio at a setting of 0.
const MIN_DAMPING: f32 = 0.05;

/// A joint that swings.
#[derive(Debug, Clone, Copy)]
struct Member {
    /// The first joint of its chain.
    chain: JointId,
    settings: SpringJoint,
    /// Where its bone ends, in model space at rest.
    tip: Vec3,
    /// From the chain's start to there, in model units.
    along: f32,
}

#[derive(Debug, Clone)]
struct Link {
    member: Member,
    group: usize,
    /// The end of the link before, or else a pin.
    pivot: PointId,
    end: PointId,
    /// A pin where the clip has the end.
    goal: PointId,
    bone: StickId,
    /// The link whose pivot is the pin that this one hangs from.
    first: usize,
    /// In the group's space: how far the pivot has been swung from where the clip has it.
    offset: Vec3,
}

/// The chains that share a centre and colliders. Its web is in metres, in a space that rides on the centre.
#[derive(Debug, Clone)]
struct Group {
    web: Web,
    center: Option<JointId>,
    /// With none, the chains keep out of the figure's bodies.
    colliders: Vec<(JointId, Capsule)>,
    /// From model space, in the pose of this step.
    to_web: Affine3A,
}

#[derive(Debug, Clone)]
pub(crate) struct Springs {
    skeleton: Arc<Skeleton>,
    ragdoll: Arc<RagdollBodies>,
    groups: Vec<Group>,
    /// Parents first.
    links: Vec<Link>,
    is_springy: Vec<bool>,
    stage: Vec<Solid>,
    gravity: f32,
}

/// For each node, how it swings if it does.
fn members(skeleton: &Skeleton, settings: &SecondarySettings) -> Vec<Option<Member>> {
    let (mut members, position) = (vec![None::<Member>; skeleton.len()], |node| skeleton.rest_model().position(node));
    for joint in skeleton.joints() {
        let above = skeleton.parent(joint).and_then(|parent| members[parent.index()]);
        let start = settings.springs.contains_key(&joint).then_some((joint, 0.0));
        let Some((chain, before)) = start.or(above.map(|above| (above.chain, above.along))) else { continue };
        let (chosen, rig) = (settings.springs[&chain], settings.spring_rigs.get(&chain));
        let listed = rig.map_or(&[][..], |rig| &rig.joints);
        let (at, tail) = (listed.iter().position(|own| own.joint == joint), rig.and_then(|rig| rig.tail));
        let tip = match (tail, at) {
            (Some(tail), Some(at)) => position(listed.get(at + 1).map_or(tail, |next| next.joint)),
            // A joint that the list skips is carried, and passes the chain on.
            (Some(_), None) => position(joint),
            (None, _) => position(joint) + skeleton.bone(joint),
        };
        let usual = SpringJoint { joint, springiness: chosen, gravity_direction: Vec3::NEG_Y, hit_radius: 0.0 };
        let own = listed.get(at.unwrap_or(0)).map_or(usual, |own| SpringJoint { joint, ..*own });
        // The user's values replace the file's for the whole chain.
        let is_changed = listed.first().is_none_or(|first| first.springiness != chosen);
        let own = SpringJoint { springiness: if is_changed { chosen } else { own.springiness }, ..own };
        members[joint.index()] =
            Some(Member { chain, settings: own, tip, along: before + tip.distance(position(joint)) });
    }
    // The base places the whole figure, and has no angles to swing by.
    for node in skeleton.nodes() {
        members[node.index()].take_if(|member| member.tip == position(node) || skeleton.base() == Some(node));
    }
    members
}

impl Springs {
    /// At rest in `pose`.
    pub fn new(
        skeleton: Arc<Skeleton>,
        ragdoll: Arc<RagdollBodies>,
        settings: &SecondarySettings,
        (stage, gravity): (&Stage, f32),
        pose: &Pose,
    ) -> Self {
        let (members, mut lengths) = (members(&skeleton, settings), vec![0.0f32; skeleton.len()]);
        for member in members.iter().flatten() {
            lengths[member.chain.index()] = lengths[member.chain.index()].max(member.along);
        }
        let (is_springy, stage) = (members.iter().map(Option::is_some).collect(), stage.solids());
        let (groups, links) = Default::default();
        let mut made = Self { skeleton, ragdoll, groups, links, is_springy, stage, gravity };
        let mut link_of = vec![None; members.len()];
        for member in members.into_iter().flatten() {
            let joint = member.settings.joint;
            let above = made.skeleton.parent(joint).and_then(|parent| link_of[parent.index()]);
            link_of[joint.index()] = Some(made.links.len());
            made.add_link(member, above, settings, lengths[member.chain.index()]);
        }
        let skeleton = made.skeleton.clone();
        made.follow(skeleton.rest_model());
        for group in &mut made.groups {
            group.web.tolerate_overlaps();
            group.web.carry(Vec3::ZERO);
        }
        let model = skeleton.model_pose(pose);
        made.follow(&model);
        for link in &made.links {
            let [start, end] = made.ends(&model, link);
            for (point, position) in [(link.pivot, start), (link.end, end), (link.goal, end)] {
                made.groups[link.group].web.put(point, position);
            }
        }
        made
    }

    /// `above` is the link of its parent joint, and `length` that of its chain.
    fn add_link(&mut self, member: Member, above: Option<usize>, settings: &SecondarySettings, length: f32) {
        let rig = settings.spring_rigs.get(&member.chain);
        let (center, colliders) = (rig.and_then(|rig| rig.center), rig.map_or(&[][..], |rig| &rig.colliders));
        let known = self.groups.iter().position(|group| group.center == center && group.colliders == colliders);
        let group = known.unwrap_or_else(|| {
            let mut web = Web::default();
            (web.gravity, web.friction) = (Vec3::ZERO, 0.0);
            self.groups.push(Group { web, center, colliders: colliders.to_vec(), to_web: Affine3A::IDENTITY });
            self.groups.len() - 1
        });
        let (web, metre, spring) = (&mut self.groups[group].web, self.ragdoll.metre, member.settings.springiness);
        let radius = if colliders.is_empty() { CLEARANCE * self.ragdoll.size } else { member.settings.hit_radius };
        let start = self.skeleton.rest_model().position(member.settings.joint);
        let mut point = |position: Vec3| web.add_point(position / metre, 1.0, radius / metre);
        let is_joined = |link: &&Link| link.group == group && link.member.tip.distance(start) <= 1e-4 * length;
        let before = above.map(|link| &self.links[link]).filter(is_joined).map(|link| (link.end, link.first));
        let (pivot, first) = before.unwrap_or_else(|| (point(start), self.links.len()));
        let [end, goal] = [0; 2].map(|_| point(member.tip));
        // As in a beam, what is near the root is stiffer.
        let frequency = MIN_FREQUENCY + (MAX_FREQUENCY - MIN_FREQUENCY) * spring.stiffness * spring.stiffness;
        let pull =
            (TAU * frequency * Web::STEP).powi(2) / (member.along / length).max(MIN_ALONG).powf(STIFFNESS_FALLOFF);
        let stick = web.add_spring(goal, end, pull / (1.0 + pull));
        web.stick_mut(stick).damping = MIN_DAMPING + (1.0 - MIN_DAMPING) * spring.damping;
        let bone = web.add_stick(pivot, end);
        self.links.push(Link { member, group, pivot, end, goal, bone, first, offset: Vec3::ZERO });
    }

    /// The joints that it turns.
    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        self.links.iter().map(|link| link.member.settings.joint)
    }

    /// Of a link's bone, in its group's space.
    fn ends(&self, model: &ModelPose, link: &Link) -> [Vec3; 2] {
        let joint = link.member.settings.joint;
        [model.position(joint), self.skeleton.motion(model, joint).transform_point3(link.member.tip)]
            .map(|position| self.groups[link.group].to_web.transform_point3(position))
    }

    /// Moves each group's space and colliders to where `model` has them.
    fn follow(&mut self, model: &ModelPose) {
        let (skeleton, metre) = (&self.skeleton, self.ragdoll.metre);
        for group in &mut self.groups {
            let ride = group.center.map_or(Affine3A::IDENTITY, |center| {
                Affine3A::from_translation(skeleton.rest_model().position(center))
                    * Affine3A::from_quat(skeleton.turn(model, center).inverse())
                    * Affine3A::from_translation(-model.position(center))
            });
            group.to_web = Affine3A::from_scale(Vec3::splat(metre.recip())) * ride;
            let own = group.colliders.iter().map(|&(node, shape)| Capsule {
                from: model[node].transform_point3(shape.from),
                to: model[node].transform_point3(shape.to),
                radius: shape.radius * model[node].matrix3.x_axis.length(),
            });
            let is_firm = |joint: JointId| group.colliders.is_empty() && !self.is_springy[joint.index()];
            let bodies = self.ragdoll.capsules(skeleton, model).filter(|body| is_firm(body.0)).map(|body| body.1);
            let solid = |shape: Capsule| {
                let [from, to] = [shape.from, shape.to].map(|end| group.to_web.transform_point3(end));
                Solid::capsule(from, to, shape.radius / metre)
            };
            // In a centre's space the ground would sweep through the chains.
            let ground = self.stage.iter().copied().filter(|_| group.center.is_none());
            let solids = own.chain(bodies).map(solid).chain(ground).collect();
            group.web.set_solids(solids);
        }
    }

    /// Follows a jump of the whole figure, in model units, without swinging.
    pub fn carry(&mut self, shift: Vec3) {
        for group in self.groups.iter_mut().filter(|group| group.center.is_none()) {
            group.web.carry(shift / self.ragdoll.metre);
        }
    }

    pub fn top_speed(&self) -> f32 {
        self.groups.iter().map(|group| group.web.top_speed()).fold(0.0, f32::max)
    }

    /// Moves on one step, to where the clip has `pose`, and swings the chains in it.
    pub fn step(&mut self, pose: &mut Pose) {
        let (skeleton, clip) = (self.skeleton.clone(), self.skeleton.model_pose(pose));
        self.follow(&clip);
        for (at, link) in self.links.iter().enumerate() {
            let ([start, end], offset) = (self.ends(&clip, link), self.links[link.first].offset);
            let (Group { web, to_web, .. }, settings) = (&mut self.groups[link.group], &link.member.settings);
            if link.first == at {
                web.pin_at(link.pivot, start + offset);
            }
            web.pin_at(link.goal, end + offset);
            web.stick_mut(link.bone).length = start.distance(end);
            let down = rotation_of(to_web) * settings.gravity_direction;
            web.push(link.end, down * self.gravity * settings.springiness.gravity * Web::STEP);
        }
        self.groups.iter_mut().for_each(|group| group.web.step());

        let (mut model, mut next) = (clip.clone(), 0);
        for node in skeleton.nodes() {
            model.matrices[node.index()] = model.or_identity(skeleton[node].parent) * pose[node].to_affine();
            if self.links.get(next).is_some_and(|link| link.member.settings.joint == node) {
                self.aim(next, pose, &mut model);
                let link = &mut self.links[next];
                link.offset =
                    self.groups[link.group].to_web.transform_vector3(model.position(node) - clip.position(node));
                next += 1;
            }
        }
    }

    /// Points a link's bone at its point of the web, as far as its limits allow.
    fn aim(&mut self, link: usize, pose: &mut Pose, model: &mut ModelPose) {
        let (skeleton, link) = (&self.skeleton, &self.links[link]);
        let (joint, [start, end], group) =
            (link.member.settings.joint, self.ends(model, link), &self.groups[link.group]);
        let direction = |to: Vec3| (rotation_of(&group.to_web).inverse() * (to - start)).try_normalize();
        let Some((now, wanted)) = direction(end).zip(direction(group.web.position(link.end))) else { return };
        // A clip plays as it was made, so the limits make room for it.
        let (own, mut limits) = (skeleton.angles(pose, joint), skeleton.limits(joint));
        Axis::ALL.into_iter().for_each(|a| limits[a] = [limits[a][0].min(own[a]), limits[a][1].max(own[a])]);
        skeleton.turn_by(pose, model, joint, Quat::from_rotation_arc(now, wanted));
        let angles = skeleton.angles(pose, joint);
        let is_stopped = limits.excess(angles) > 0.0;
        if is_stopped {
            pose[joint].rotation = skeleton.rotation_for(joint, limits.clamp(angles));
        }
        model.matrices[joint.index()] = model.or_identity(skeleton[joint].parent) * pose[joint].to_affine();
        if is_stopped {
            // It loses the speed that it had toward the limit.
            let held = self.ends(model, link)[1];
            let web = &mut self.groups[link.group].web;
            let back = (held - web.position(link.end)).normalize_or_zero();
            let speed = (web.velocity(link.pivot) - web.velocity(link.end)).dot(back);
            web.put(link.end, held);
            web.push(link.end, back * speed.max(0.0));
        }
    }
}
