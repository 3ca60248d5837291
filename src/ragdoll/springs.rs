//! Springy chains. The end of each bone is a point of a web, on a spring to where the clip has it.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::{Quat, Vec3};

use super::{Anatomy, Physics, Stage};
use crate::math::Axis;
use crate::skeleton::{JointId, ModelPose, Pose, Skeleton};
use crate::verlet::{PointId, Solid, StickId, Web};

/// In hertz: how fast a chain's tip swings with no stiffness, and with all.
const PITCHES: [f32; 2] = [0.25, 5.0];
/// How far a chain keeps from the body, as a share of the figure's size.
const CLEARANCE: f32 = 0.012;

#[derive(Debug, Clone)]
struct Link {
    joint: JointId,
    /// The end of the link before, or else a pin.
    pivot: PointId,
    end: PointId,
    /// A pin where the clip has the end.
    goal: PointId,
    bone: StickId,
    /// The link whose pivot is the pin that this one hangs from.
    first: usize,
    /// In metres: how far the pivot has been swung from where the clip has it.
    offset: Vec3,
    /// The share of gravity that the end feels.
    weight: f32,
}

#[derive(Debug, Clone)]
pub(crate) struct Springs {
    skeleton: Arc<Skeleton>,
    anatomy: Arc<Anatomy>,
    web: Web,
    /// Parents first.
    links: Vec<Link>,
    is_springy: Vec<bool>,
    stage: Vec<Solid>,
    gravity: f32,
}

impl Springs {
    /// At rest in `pose`.
    pub fn new(skeleton: Arc<Skeleton>, anatomy: Arc<Anatomy>, physics: &Physics, pose: &Pose) -> Self {
        // For each springy joint: its chain's first joint, and how far along the chain its bone ends.
        let (mut chains, mut lengths) = (vec![None; skeleton.len()], vec![0.0f32; skeleton.len()]);
        for joint in skeleton.joints() {
            let above = skeleton.parent(joint).and_then(|parent| chains[parent.index()]);
            let own = physics.springs.contains_key(&joint).then_some((joint, 0.0)).or(above);
            chains[joint.index()] = own.map(|(first, along): (_, f32)| (first, along + skeleton.bone(joint).length()));
            chains[joint.index()]
                .iter()
                .for_each(|&(first, along)| lengths[first.index()] = lengths[first.index()].max(along));
        }
        let mut web = Web::default();
        (web.gravity, web.friction) = (Vec3::ZERO, 0.0);
        let (mut links, mut link_of) = (Vec::<Link>::new(), vec![None::<usize>; skeleton.len()]);
        let radius = CLEARANCE * anatomy.size / anatomy.metre;
        // The base places the whole figure, and has no angles to swing by.
        for joint in
            skeleton.joints().filter(|&joint| skeleton.base() != Some(joint) && skeleton.bone(joint) != Vec3::ZERO)
        {
            let Some((chain, along)) = chains[joint.index()] else { continue };
            let (spring, start) = (physics.springs[&chain], skeleton.rest_model().position(joint));
            let mut point = |place: Vec3| web.add_point(place / anatomy.metre, 1.0, radius);
            let parent = skeleton.parent(joint).filter(|&parent| skeleton.next_in_limb(parent) == Some(joint));
            let before =
                parent.and_then(|parent| link_of[parent.index()]).map(|link| (links[link].end, links[link].first));
            let (pivot, first) = before.unwrap_or_else(|| (point(start), links.len()));
            let [end, goal] = [0; 2].map(|_| point(start + skeleton.bone(joint)));
            // As in a beam, what is near the root is stiffer.
            let pitch = PITCHES[0] + (PITCHES[1] - PITCHES[0]) * spring.stiffness * spring.stiffness;
            let pull = (TAU * pitch * Web::STEP).powi(2) / (along / lengths[chain.index()]).max(0.05).powf(1.5);
            let stick = web.add_spring(goal, end, pull / (1.0 + pull));
            web.stick_mut(stick).damping = 0.05 + 0.95 * spring.damping;
            let bone = web.add_stick(pivot, end);
            link_of[joint.index()] = Some(links.len());
            links.push(Link { joint, pivot, end, goal, bone, first, offset: Vec3::ZERO, weight: spring.gravity });
        }
        let (is_springy, stage) =
            (chains.iter().map(Option::is_some).collect(), Stage::new(physics, anatomy.bounds).solids());
        let mut made = Self { skeleton, anatomy, web, links, is_springy, stage, gravity: physics.gravity };
        made.web.set_solids(made.solids(made.skeleton.rest_model()));
        made.web.tolerate_overlaps();
        made.web.carry(Vec3::ZERO);
        let model = made.skeleton.model_pose(pose);
        for link in &made.links {
            let [start, end] = made.ends(&model, link.joint);
            [(link.pivot, start), (link.end, end), (link.goal, end)]
                .into_iter()
                .for_each(|(point, place)| made.web.put(point, place));
        }
        made
    }

    /// The joints that it turns.
    pub fn joints(&self) -> impl Iterator<Item = JointId> {
        self.links.iter().map(|link| link.joint)
    }

    /// Of a bone, in metres.
    fn ends(&self, model: &ModelPose, joint: JointId) -> [Vec3; 2] {
        let end = self.skeleton.rest_model().position(joint) + self.skeleton.bone(joint);
        [model.position(joint), self.skeleton.motion(model, joint).transform_point3(end)]
            .map(|place| place / self.anatomy.metre)
    }

    fn solids(&self, model: &ModelPose) -> Vec<Solid> {
        let firm = self.anatomy.capsules(&self.skeleton, model).filter(|(joint, _)| !self.is_springy[joint.index()]);
        firm.map(|(_, capsule)| capsule.solid(Vec3::ZERO, self.anatomy.metre))
            .chain(self.stage.iter().copied())
            .collect()
    }

    /// Follows a jump of the whole figure, in model units, without swinging.
    pub fn carry(&mut self, shift: Vec3) {
        self.web.carry(shift / self.anatomy.metre);
    }

    pub fn top_speed(&self) -> f32 {
        self.web.top_speed()
    }

    /// Moves on one step, to where the clip has `pose`, and swings the chains in it.
    pub fn step(&mut self, pose: &mut Pose) {
        let (skeleton, clip) = (&self.skeleton, self.skeleton.model_pose(pose));
        for (at, link) in self.links.iter().enumerate() {
            let ([start, end], offset) = (self.ends(&clip, link.joint), self.links[link.first].offset);
            if link.first == at {
                self.web.pin_at(link.pivot, start + offset);
            }
            self.web.pin_at(link.goal, end + offset);
            self.web.stick_mut(link.bone).length = start.distance(end);
            self.web.push(link.end, Vec3::NEG_Y * self.gravity * link.weight * Web::STEP);
        }
        self.web.set_solids(self.solids(&clip));
        self.web.step();

        let (mut model, mut next) = (clip.clone(), 0);
        for node in skeleton.nodes() {
            let above = model.or_identity(skeleton[node].parent);
            model.matrices[node.index()] = above * pose[node].to_affine();
            let Some(link) = self.links.get(next).filter(|link| link.joint == node) else { continue };
            let ([start, end], point) = (self.ends(&model, node), link.end);
            if let Some((now, wanted)) =
                (end - start).try_normalize().zip((self.web.position(point) - start).try_normalize())
            {
                // A clip plays as it was made, so the limits make room for it.
                let (own, mut limits) = (skeleton.angles(pose, node), skeleton.limits(node));
                Axis::ALL.into_iter().for_each(|a| limits[a] = [limits[a][0].min(own[a]), limits[a][1].max(own[a])]);
                skeleton.turn_by(pose, &model, node, Quat::from_rotation_arc(now, wanted));
                let angles = skeleton.angles(pose, node);
                if limits.excess(angles) > 0.0 {
                    pose[node].rotation = skeleton.rotation_for(node, limits.clamp(angles));
                }
                model.matrices[node.index()] = above * pose[node].to_affine();
                if limits.excess(angles) > 0.0 {
                    // It stops at the limit, and loses the speed that it had toward it.
                    let held = self.ends(&model, node)[1];
                    let back = (held - self.web.position(point)).normalize_or_zero();
                    let speed = (self.web.velocity(link.pivot) - self.web.velocity(point)).dot(back);
                    self.web.put(point, held);
                    self.web.push(point, back * speed.max(0.0));
                }
            }
            self.links[next].offset = start - clip.position(node) / self.anatomy.metre;
            next += 1;
        }
    }
}
