//! The pose that a reaction starts in and comes back to, kept as offsets from standing at ease. So a figure that is
//! tapped keeps its guard up, and one that is shoved drops it and finds it again.

use glam::{Affine3A, Quat, Vec3};

use crate::body::Posture;
use crate::control::locomotion::Locomotion;
use crate::control::posing::relative;
use crate::math::geometry::heading_of;
use crate::math::{Transform, safe_inverse};
use crate::ragdoll::{Placement, Surroundings};
use crate::skeleton::{JointId, Pose};

/// It is on its feet if its hips' up rises this much, and they have the second share of their standing height.
const UPRIGHT: [f32; 2] = [0.35, 0.3];

#[derive(Debug, Clone)]
pub(crate) struct Start {
    pub pose: Pose,
    /// Whether it was on its feet.
    pub is_upright: bool,
    /// Where each foot was, in figure space, and its heading there.
    pub stances: Vec<(Vec3, f32)>,
    /// From standing there: for each node, for the pelvis, and for each ankle and foot, in figure space.
    rotations: Vec<Quat>,
    pelvis: Vec3,
    feet: Vec<(Vec3, Quat)>,
    /// What a posture cannot hold of each node's translation.
    translations: Vec<Vec3>,
    /// Each joint that hangs from one that stays behind, and what keeps it in place when that is not at rest.
    rebased: Vec<(JointId, Affine3A)>,
    /// Where the pose's model space was, from the ground below the hips in figure space.
    placement: Placement,
    /// Room for each ankle's place.
    ankles: Vec<Vec3>,
}

impl Start {
    /// Makes `body` stand where `pose` does, in a model space at `placement`, and leaves it in that pose.
    pub fn new(body: &mut Locomotion, surroundings: Surroundings, pose: Pose, placement: Placement) -> Self {
        let figure = body.figure.clone();
        let (rig, plan, model) = (&*figure.rig, &*figure.rig.plan, figure.rig.skeleton.model_pose(&pose));
        let mut posture = Posture::new(rig);
        posture.read(rig, &model);
        let hips = placement.to_world(posture.pelvis(rig));
        posture.rotate_branch(rig, plan.order[0], placement.rotation);
        posture.solve(rig, hips);

        let trunk = [plan.hips(), plan.chest()].map(|joint| posture.rotation(joint));
        let heading = heading_of((trunk[0] * Vec3::X + trunk[1] * Vec3::X).cross(Vec3::Y));
        let undone = Quat::from_rotation_y(-heading);
        let stance = |chain: &crate::body::LimbChain| {
            let turn = chain
                .end
                .filter(|_| plan.is_upright)
                .map_or(0.0, |foot| heading_of((undone * posture.rotation(foot) * Vec3::X).cross(Vec3::Y)));
            ((undone * (posture.bottom(rig, chain) - hips)).with_y(0.0), turn.clamp(-1.0, 1.0))
        };
        let stances: Vec<_> = rig.legs.iter().take(figure.legs.len()).map(stance).collect();
        body.stepper.stances.clone_from(&stances);
        body.stand(surroundings, hips - Vec3::Y * figure.height / 2.0, heading);
        body.fit();

        let (easy, ground) = (&body.poser.posture, body.position());
        let foot = |chain: &crate::body::LimbChain| {
            (
                undone * (posture.bottom(rig, chain) - easy.bottom(rig, chain)),
                easy.rotation(chain.last()).conjugate() * posture.rotation(chain.last()),
            )
        };
        let rebase = |&node: &JointId| {
            let parent = rig.skeleton[node]
                .parent
                .filter(|&parent| !plan.carries(parent) && model[parent] != plan.reference_model[parent])?;
            Some((node, safe_inverse(&model[parent]) * plan.reference_model[parent]))
        };
        let mut start = Self {
            is_upright: (trunk[0] * Vec3::Y).y > UPRIGHT[0] && hips.y - ground.y >= UPRIGHT[1] * figure.height,
            rotations: rig
                .skeleton
                .nodes()
                .map(|node| relative(rig, easy, node).conjugate() * relative(rig, &posture, node))
                .collect(),
            pelvis: undone * (hips - easy.pelvis(rig)),
            feet: rig.legs.iter().take(stances.len()).map(foot).collect(),
            translations: vec![Vec3::ZERO; rig.skeleton.len()],
            rebased: plan.order.iter().filter_map(rebase).collect(),
            placement: Placement {
                position: undone * (placement.position - ground),
                rotation: undone * placement.rotation,
            },
            ankles: vec![Vec3::ZERO; stances.len()],
            stances,
            pose,
        };
        body.poser.posture = posture;
        let mut written = Pose::default();
        start.write(body, 0.0, &mut written);
        start.translations =
            rig.skeleton.nodes().map(|node| start.pose[node].translation - written[node].translation).collect();
        start
    }

    /// The model space in which the pose is where `body` now stands.
    pub fn placement(&self, body: &Locomotion) -> Placement {
        let facing = body.stepper.facing();
        Placement {
            position: body.position() + facing * self.placement.position,
            rotation: facing * self.placement.rotation,
        }
    }

    /// Adds `share` of the offsets to the body's posture, and less to an arm that is so far `busy`.
    pub fn apply(&mut self, body: &mut Locomotion, share: f32, busy: Option<(usize, f32)>) {
        let (rig, facing, posture) = (&*body.figure.rig, body.stepper.facing(), &mut body.poser.posture);
        for ((ankle, chain), foot) in self.ankles.iter_mut().zip(&rig.legs).zip(&self.feet) {
            *ankle = posture.bottom(rig, chain) + facing * foot.0 * share;
        }
        for &node in &rig.plan.order {
            let is_busy =
                |&(arm, _): &(usize, f32)| rig.plan.ancestry(node).any(|above| above == rig.plan.arms[arm].root());
            let own = share * (1.0 - busy.filter(|busy| busy.1 > 0.0).filter(is_busy).map_or(0.0, |busy| busy.1));
            posture.bend(node, relative(rig, posture, node) * Quat::IDENTITY.slerp(self.rotations[node.index()], own));
        }
        for (end, foot) in rig.legs.iter().zip(&self.feet).filter_map(|(chain, foot)| Some((chain.end?, foot))) {
            posture.set(end, posture.rotation(end) * Quat::IDENTITY.slerp(foot.1, share));
        }
        let hips = posture.pelvis(rig) + facing * self.pelvis * share;
        posture.solve(rig, hips);
        rig.legs.iter().zip(&self.ankles).for_each(|(chain, &ankle)| posture.move_end(rig, chain, ankle));
        posture.solve(rig, hips);
    }

    /// The body's posture in that model space, with all that the posture leaves out as the pose has it.
    pub fn write(&self, body: &Locomotion, share: f32, pose: &mut Pose) {
        let plan = &*body.figure.rig.plan;
        body.write(self.placement(body), pose);
        for &(node, change) in &self.rebased {
            pose[node] = Transform::from_affine(change * pose[node].to_affine());
        }
        for node in body.figure.rig.skeleton.nodes() {
            if !plan.carries(node) {
                pose[node] = self.pose[node];
            } else {
                pose[node].translation += self.translations[node.index()] * share;
            }
        }
        pose.morphs_mut().copy_from_slice(self.pose.morphs());
    }
}
