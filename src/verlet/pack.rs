//! Groups of one build, held in lanes for the substeps of one step.

use super::H;
use super::body::WideBody;
use super::ground::{Footing, Nearness};
use super::island::{Member, Setting};
use super::joint::WideJoint;
use super::lanes::{Lanes, Mask, Real};
use super::pairs::WideOwn;

pub(super) struct Pack<R> {
    /// The member of the island that is in each lane.
    members: Vec<usize>,
    pub bodies: Vec<WideBody<R>>,
    joints: Vec<([usize; 2], WideJoint<R>)>,
    has_muscles: bool,
    needs_return_sweep: bool,
    pairs: WideOwn<R>,
    /// By body and then by solid.
    footings: Vec<Option<Footing<R>>>,
    /// The share of its motion that a body keeps in a substep.
    keep: R,
    grip: R,
    is_posed: R,
}

impl<R: Real> Pack<R> {
    #[inline(always)]
    pub fn load(zero: R, chosen: &[usize], members: &[Member], setting: &Setting) -> Self {
        let (count, each) = (chosen.len(), |lane: usize| &members[chosen[lane]]);
        let number = |of: fn(&Member) -> f64| {
            let all: Vec<_> = (0..count).map(|lane| of(each(lane))).collect();
            R::of(zero, count, |lane| &all[lane])
        };
        let bodies: Vec<_> =
            (0..each(0).bodies.len()).map(|at| WideBody::of(zero, count, |lane| &each(lane).bodies[at])).collect();
        let joint = |at: usize| (each(0).joints[at].bodies, WideJoint::of(zero, count, |lane| &each(lane).joints[at]));
        Self {
            members: chosen.to_vec(),
            joints: (0..each(0).joints.len()).map(joint).collect(),
            has_muscles: (0..count).flat_map(|lane| each(lane).joints.iter()).any(|joint| joint.is_working()),
            needs_return_sweep: each(0).group.needs_return_sweep,
            pairs: WideOwn::gather(&bodies, count, |lane| &each(lane).group.pairs, setting.size),
            footings: (0..bodies.len() * setting.solids.len()).map(|_| None).collect(),
            bodies,
            keep: number(|member| 1.0 - member.group.sleep.drag() * H),
            grip: number(|member| member.group.sleep.grip()),
            is_posed: number(|member| f64::from(member.group.is_posed)),
        }
    }

    pub fn store(&self, members: &mut [Member], solids: usize) {
        for (lane, &member) in self.members.iter().enumerate() {
            let Member { group, bodies, joints, contacts } = &mut members[member];
            self.bodies.iter().zip(&mut **bodies).for_each(|(wide, body)| wide.store(lane, body));
            self.joints.iter().zip(&mut **joints).for_each(|((_, wide), joint)| wide.store(lane, joint));
            self.pairs.store(lane, &mut group.pairs);
            for (at, footing) in self.footings.iter().enumerate() {
                footing.iter().for_each(|footing| footing.store(lane, &mut contacts[at / solids]));
            }
        }
    }

    /// The start of a substep: moves the bodies on, and joins them again.
    #[inline(always)]
    pub fn advance(&mut self, setting: &Setting) {
        for body in &mut self.bodies {
            body.advance(setting.gravity, self.keep);
        }
        for (pair, joint) in self.joints.iter_mut().take_while(|_| self.has_muscles) {
            if let Ok(both) = self.bodies.get_disjoint_mut(*pair) {
                joint.keep_effort(both);
            }
        }
        for (pair, joint) in &mut self.joints {
            if let Ok(both) = self.bodies.get_disjoint_mut(*pair) {
                joint.solve(both, self.grip);
            }
        }
        for (pair, joint) in self.joints.iter().rev().take_while(|_| self.needs_return_sweep) {
            if let Ok(both) = self.bodies.get_disjoint_mut(*pair) {
                joint.close(both);
            }
        }
    }

    /// The end of the substep that is number `now`: keeps the bodies out of each other and of the solids.
    #[inline(always)]
    pub fn settle(&mut self, members: &[Member], setting: &Setting, now: f64) {
        self.pairs.solve(&mut self.bodies, self.is_posed.is_above(0.0), setting.friction);
        let footings = self.footings.chunks_exact_mut(setting.solids.len().max(1));
        for (at, (body, footings)) in self.bodies.iter_mut().zip(footings).enumerate() {
            let travel = body.moved().rough_length() + body.turned().rough_length() * body.reach;
            for (number, (solid, footing)) in setting.solids.iter().zip(footings).enumerate() {
                let nearness = Nearness::new(body, travel, solid);
                if nearness.mask.any() {
                    let each = |lane: usize| {
                        (&members[self.members[lane]].bodies[at], &members[self.members[lane]].contacts[at])
                    };
                    let footing =
                        footing.get_or_insert_with(|| Footing::load(travel, self.members.len(), each, number, solid));
                    footing.solve(body, solid, nearness, setting, now);
                }
            }
        }
        for (pair, joint) in self.joints.iter_mut().take_while(|_| self.has_muscles) {
            if let Ok(both) = self.bodies.get_disjoint_mut(*pair) {
                joint.adjust_effort(both);
            }
        }
    }
}
