//! Whether a clip ends in the pose that it starts in, and how far it has gone by then.

use glam::Vec3;

use super::Clip;
use crate::math::Travel;
use crate::skeleton::Skeleton;

/// A joint is back where it started to within this share of the skeleton's size.
const MAX_GAP: f32 = 0.02;
/// This share of the moving joints speaks for all, since a tail or a cape may still be swinging.
const QUORUM: f32 = 0.9;
/// A joint that has not moved at any of these shares of the clip's length stays behind, as a root or a helper may.
const PROBES: [f32; 3] = [0.3, 0.65, 1.0];
/// In radians. A smaller turn in one round is no turn.
const MIN_TURN: f32 = 0.02;

impl Clip {
    /// What takes the first pose to the last, in model space, if the two are the same pose.
    #[doc(hidden)]
    pub fn cycle(&self, skeleton: &Skeleton) -> Option<Travel> {
        let pose = |share: f32| skeleton.model_pose(&self.pose_at(skeleton, share * self.seconds()));
        let (first, later, near) = (pose(0.0), PROBES.map(pose), MAX_GAP * skeleton.bounds().size());
        let moving = skeleton.joints().filter(|&joint| later.iter().any(|model| model[joint] != first[joint]));
        let ends: Vec<_> = moving.map(|joint| [&first, &later[2]].map(|model| model.position(joint))).collect();
        let Some(&[from, to]) = ends.get(ends.len() / 2) else { return skeleton.base().map(|_| Travel::default()) };
        let fits = |travel: &Travel| {
            let agreeing = ends.iter().filter(|[from, to]| travel.apply(*from).distance(*to) < near);
            agreeing.count() as f32 >= QUORUM * ends.len() as f32
        };
        let shifted = Travel { turn: 0.0, shift: to - from };
        let turned = Some(best_fit(&ends)).filter(|travel| travel.turn.abs() > MIN_TURN && !fits(&Travel::default()));
        // A gentle curve moves no joint far from where a straight path would have it, so the closer fit decides.
        let error = |travel: &Travel| ends.iter().map(|[from, to]| travel.apply(*from).distance(*to)).sum::<f32>();
        let turned = turned.filter(|turned| error(turned) < error(&shifted) / 2.0);
        let straight = if shifted.shift.length() < near { Travel::default() } else { shifted };
        turned.filter(fits).or(fits(&shifted).then_some(straight))
    }

    /// How far it travels in one round, in model units, if it ends in the pose and with the heading that it starts with.
    #[doc(hidden)]
    pub fn loop_travel(&self, skeleton: &Skeleton) -> Option<Vec3> {
        self.cycle(skeleton).filter(|travel| travel.turn == 0.0).map(|travel| travel.shift)
    }
}

/// The least-squares fit of the first point of each pair to the second.
fn best_fit(pairs: &[[Vec3; 2]]) -> Travel {
    let [from, to] = [0, 1].map(|end| pairs.iter().map(|pair| pair[end]).sum::<Vec3>() / pairs.len() as f32);
    let levers = || pairs.iter().map(|pair| [pair[0] - from, pair[1] - to].map(|lever| lever.with_y(0.0)));
    let (sine, cosine): (f32, f32) = (levers().map(|[a, b]| a.cross(b).y).sum(), levers().map(|[a, b]| a.dot(b)).sum());
    Travel::between(from, to, sine.atan2(cosine))
}
