//! One step of some groups that may touch each other, and touch no others. Islands share nothing,
//! so they can be solved on any threads in any order with the same result.

use glam::DVec3;

use super::ground::Contacts;
use super::pairs::Allowance;
use super::{Body, Group, H, Joint, Pull, SUBSTEPS, Solid};

/// A member, and a body of it.
type Seat = (usize, usize);

pub(super) struct Member<'a> {
    pub group: &'a mut Group,
    pub bodies: &'a mut [Body],
    pub joints: &'a mut [Joint],
    pub contacts: &'a mut [Contacts],
}

#[derive(Default)]
pub(super) struct Island<'a> {
    pub members: Vec<Member<'a>>,
    pub pairs: Vec<([Seat; 2], &'a mut Allowance)>,
    pub pulls: Vec<(Seat, &'a Pull)>,
}

pub(super) struct Setting<'a> {
    pub gravity: DVec3,
    pub friction: f64,
    pub size: f64,
    pub solids: &'a [Solid],
    /// How many substeps there have been before this step.
    pub substeps: u64,
}

impl Island<'_> {
    pub fn step(&mut self, setting: &Setting) {
        let is_awake = |member: &&mut Member| !member.group.sleep.is_asleep();
        for substep in 1..=SUBSTEPS {
            for Member { group, bodies, joints, .. } in self.members.iter_mut().filter(is_awake) {
                let (keep, grip) = (1.0 - group.sleep.drag() * H, group.sleep.grip());
                bodies.iter_mut().for_each(|body| body.advance(setting.gravity, keep));
                joints.iter_mut().for_each(|joint| joint.keep_effort(bodies));
                super::joint::solve_all(joints, bodies, grip);
            }
            for &((member, body), pull) in &self.pulls {
                if !self.members[member].group.sleep.is_asleep() {
                    pull.solve(&mut self.members[member].bodies[body], substep as f64 / SUBSTEPS as f64);
                }
            }
            self.solve_pairs(setting.friction);
            for Member { bodies, joints, contacts, .. } in self.members.iter_mut().filter(is_awake) {
                let now = setting.substeps + substep as u64;
                bodies.iter_mut().zip(&mut **contacts).for_each(|(body, contacts)| contacts.solve(body, setting, now));
                joints.iter_mut().for_each(|joint| joint.adjust_effort(bodies));
            }
        }
        for Member { group, bodies, joints, .. } in self.members.iter_mut().filter(is_awake) {
            let mut shown: Vec<_> = bodies.iter().map(|body| body.orientation).collect();
            for joint in joints.iter_mut() {
                let [parent, child] = joint.bodies;
                shown[child] = joint.show(shown[parent], shown[child]);
            }
            group.sleep.update(bodies, setting.size, setting.gravity.length());
        }
    }

    fn solve_pairs(&mut self, friction: f64) {
        for ([(first, a), (second, b)], allowance) in &mut self.pairs {
            let are_awake = [*first, *second].map(|member| !self.members[member].group.sleep.is_asleep());
            let is_posed = first == second && self.members[*first].group.is_posed;
            let both = if first == second {
                self.members[*first].bodies.get_disjoint_mut([*a, *b]).ok()
            } else {
                let members = self.members.get_disjoint_mut([*first, *second]).ok();
                members.map(|[first, second]| [&mut first.bodies[*a], &mut second.bodies[*b]])
            };
            both.into_iter().for_each(|both| allowance.solve(both, are_awake, is_posed, friction));
        }
    }
}
