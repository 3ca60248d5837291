//! Ropes and capes that hang from joints. They follow the figure, and do not pull on it.

use std::sync::Arc;

use glam::Vec3;

use crate::ragdoll::{Capsule, RagdollBodies};
use crate::settings::{Drape, SecondarySettings, Stage};
use crate::skeleton::{JointId, ModelPose, Pose, Skeleton};
use crate::verlet::{PointId, Solid, Web};

/// Across and down.
const CAPE_POINTS: [usize; 2] = [17, 26];
const ROPE_LINKS: usize = 24;
/// In kg/m².
const CAPE_DENSITY: f32 = 0.6;
/// A capsule lies inside the skin, so cloth keeps further off by this factor.
const PADDING: f32 = 1.12;
/// In kg/m.
const ROPE_DENSITY: f32 = 0.2;
/// The coefficient against the body, and the share of its speed that air takes from cloth each second.
const FRICTION: f32 = 0.2;
const DRAG: f32 = 1.0;
/// A cape's hem is wider than its top by twice this share.
const FLARE: f32 = 0.6;
/// In the back's radii: how far its top is behind the joints and above them, and how far its corners come forward.
const COLLAR_BEHIND: f32 = 1.1;
const COLLAR_ABOVE: f32 = 0.35;
const COLLAR_CURVE: f32 = 0.6;
/// As shares of its width: how far its hem is behind its top, and the depth of its pleats.
const HEM_BEHIND: f32 = 0.5;
const PLEAT_DEPTH: f32 = 0.1;
/// The pleats' phase at its edge, in radians from its middle.
const PLEAT_PHASE: f32 = 11.0;

#[derive(Debug, Clone)]
pub(crate) struct Drapes {
    skeleton: Arc<Skeleton>,
    ragdoll: Arc<RagdollBodies>,
    /// In model space, scaled to metres.
    pub web: Web,
    /// Each pin's position at rest, in model space, and its share between its two joints.
    pins: Vec<(PointId, Vec3, [JointId; 2], f32)>,
    stage: Vec<Solid>,
}

impl Drapes {
    pub fn new(
        skeleton: Arc<Skeleton>,
        ragdoll: Arc<RagdollBodies>,
        settings: &SecondarySettings,
        (stage, gravity): (&Stage, f32),
        pose: &Pose,
    ) -> Self {
        let mut web = Web::default();
        (web.gravity, web.friction, web.drag) = (Vec3::NEG_Y * gravity, FRICTION, DRAG);
        let stage = stage.solids();
        let mut made = Self { skeleton, ragdoll, web, pins: Vec::new(), stage };
        settings.drapes.iter().for_each(|drape| made.add(drape, &made.skeleton.model_pose(pose)));
        made
    }

    fn add(&mut self, drape: &Drape, model: &ModelPose) {
        let (skeleton, metre, first) = (self.skeleton.clone(), self.ragdoll.metre, self.web.points().len());
        let position = |joint| skeleton.rest_model().position(joint);
        let (joints, tops) = match drape.other {
            None => {
                let link =
                    |at| position(drape.joint) / metre + Vec3::NEG_Y * drape.length * at as f32 / ROPE_LINKS as f32;
                (
                    [drape.joint; 2],
                    self.web.add_rope((0..=ROPE_LINKS).map(link), ROPE_DENSITY * drape.length)[..1].to_vec(),
                )
            }
            Some(other) => {
                ([drape.joint, other], self.add_cape([position(drape.joint), position(other)], drape.length))
            }
        };
        // A cape lies on the back, so it goes with what its two joints hang from, and not with the arms.
        let carriers = joints.map(|joint| skeleton.parent(joint).filter(|_| drape.other.is_some()).unwrap_or(joint));
        for (at, &top) in tops.iter().enumerate() {
            self.pins.push((top, self.web.position(top) * metre, carriers, at as f32 / (tops.len() - 1).max(1) as f32));
        }
        let motion = skeleton.motion(model, carriers[0]);
        for point in self.web.points().skip(first) {
            self.web.put(point, motion.transform_point3(self.web.position(point) * metre) / metre);
        }
    }

    /// Returns its top row.
    fn add_cape(&mut self, [from, to]: [Vec3; 2], length: f32) -> Vec<PointId> {
        let ([columns, rows], metre, back) = (CAPE_POINTS, self.ragdoll.metre, -self.ragdoll.plan.forward);
        let nearest = self
            .ragdoll
            .bodies
            .iter()
            .min_by(|a, b| a.gap_to(from.midpoint(to)).total_cmp(&b.gap_to(from.midpoint(to))));
        let (depth, width) = (nearest.map_or(0.0, |body| PADDING * body.capsule.radius), from.distance(to));
        let cloth = self.web.add_cloth(columns, rows, CAPE_DENSITY * (1.0 + FLARE) * length * width / metre, |at| {
            // It curves round the neck, and flares and falls in pleats toward its hem.
            let across = 2.0 * at.x - 1.0;
            let behind = depth * (COLLAR_BEHIND - COLLAR_CURVE * across * across * (1.0 - at.y))
                + width * at.y * (HEM_BEHIND + PLEAT_DEPTH * (PLEAT_PHASE * across).cos());
            let top = from.midpoint(to)
                + (to - from) * across * (0.5 + FLARE * at.y)
                + back * behind
                + Vec3::Y * COLLAR_ABOVE * depth;
            top / metre + Vec3::NEG_Y * length * at.y
        });
        cloth[..columns].to_vec()
    }

    /// Follows a jump of the whole figure, in model units, without swinging.
    pub fn carry(&mut self, shift: Vec3) {
        self.web.carry(shift / self.ragdoll.metre);
    }

    /// Moves on one step, to where the figure is in `pose`.
    pub fn step(&mut self, pose: &Pose) {
        let (model, metre) = (self.skeleton.model_pose(pose), self.ragdoll.metre);
        for &(point, rest, joints, share) in &self.pins {
            let [a, b] = joints.map(|joint| self.skeleton.motion(&model, joint).transform_point3(rest));
            self.web.pin_at(point, a.lerp(b, share) / metre);
        }
        // A rope starts inside the limb that holds it.
        let holds_rope = |body: JointId| {
            let body_of = |joint: JointId| self.ragdoll.body_of[joint.index()];
            self.pins.iter().any(|pin| !self.web.is_cloth(pin.0) && body_of(pin.2[0]) == body_of(body))
        };
        let capsules = self.ragdoll.capsules(&self.skeleton, &model).filter(|(joint, _)| !holds_rope(*joint));
        let padded = capsules.map(|(_, c)| Capsule { radius: PADDING * c.radius, ..c }.solid(Vec3::ZERO, metre));
        let solids = padded.chain(self.stage.iter().copied()).collect();
        self.web.set_solids(solids);
        self.web.step();
    }
}
