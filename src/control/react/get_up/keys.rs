//! Key poses, and the way between them. The trunk flows through its keys, and each limb is planted or steps.

use std::f32::consts::PI;

use glam::{FloatExt, Quat, Vec3, Vec4};

use crate::control::posing::{ArmGoal, Goals, LegGoal, Proportions};
use crate::math::geometry::smoothstep;

const MAX_KEYS: usize = 10;
/// An ankle that moves less than this many leg lengths rolls on its toes, and a wrist that moves less than the second stays.
const MIN_STEP: [f32; 2] = [0.24, 0.04];
/// A step is lifted by this share of its length, and by the second number of leg lengths at most.
const LIFT: [f32; 2] = [0.3, 0.1];
/// The head is this far ahead of the trunk, and the chest half as far.
const LEAD: f32 = 0.08;

#[derive(Debug, Clone)]
pub(super) struct Keys {
    /// The first `count` are in use, each with its time.
    keys: Vec<(f32, Goals)>,
    count: usize,
}

impl Keys {
    pub fn new(figure: &Proportions) -> Self {
        Self { keys: vec![(0.0, Goals::new(figure)); MAX_KEYS], count: 0 }
    }

    pub fn clear(&mut self) {
        self.count = 0;
    }

    /// Adds a copy of `goals` this long after the last key, to be changed.
    pub fn add(&mut self, after: f32, goals: &Goals) -> &mut Goals {
        let time = self.count.checked_sub(1).map_or(0.0, |last| self.keys[last].0) + after;
        self.count += 1;
        let key = &mut self.keys[self.count - 1];
        key.0 = time;
        key.1.clone_from(goals);
        &mut key.1
    }

    /// The times of the first and the last.
    pub fn span(&self) -> [f32; 2] {
        [self.keys[0].0, self.keys[self.count - 1].0]
    }

    /// The key before `time`, and how far that is toward the next.
    fn find(&self, time: f32) -> (usize, f32) {
        let at = self.keys[..self.count].partition_point(|key| key.0 <= time).clamp(1, self.count - 1) - 1;
        (at, ((time - self.keys[at].0) / (self.keys[at + 1].0 - self.keys[at].0)).clamp(0.0, 1.0))
    }

    /// A cubic through the keys that never overshoots them (Fritsch and Butland 1984), and starts and ends at rest.
    fn flow(&self, time: f32, value: impl Fn(&Goals, &Goals) -> Vec4) -> Vec4 {
        let (at, done) = self.find(time);
        let own = |key: usize| value(&self.keys[key].1, &self.keys[at].1);
        let slope = |key: usize| (own(key + 1) - own(key)) / (self.keys[key + 1].0 - self.keys[key].0);
        let tangent = |key: usize| {
            let [a, b] = if key == 0 || key + 1 == self.count { [Vec4::ZERO; 2] } else { [slope(key - 1), slope(key)] };
            Vec4::select((a * b).cmpgt(Vec4::ZERO), 2.0 * a * b / (a + b), Vec4::ZERO)
                * (self.keys[at + 1].0 - self.keys[at].0)
        };
        own(at).lerp(own(at + 1), smoothstep(done))
            + (tangent(at) * (1.0 - done) - tangent(at + 1) * done) * done * (1.0 - done)
    }

    pub fn sample(&self, figure: &Proportions, time: f32, goals: &mut Goals) {
        let turn = |lead: f32, part: fn(&Goals) -> Quat| {
            let nearest = |own: &Goals, other: &Goals| Vec4::from(part(own)) * part(own).dot(part(other)).signum();
            Quat::from_vec4(self.flow(time + lead, nearest)).normalize()
        };
        let (at, done) = self.find(time);
        let ((from, to), share) = ((&self.keys[at].1, &self.keys[at + 1].1), smoothstep(done));
        goals.clone_from(to);
        goals.hips = self.flow(time, |own, _| own.hips.extend(0.0)).truncate();
        (goals.pelvis, goals.chest) = (turn(0.0, |own| own.pelvis), turn(LEAD / 2.0, |own| own.chest));
        (goals.neck, goals.head) = (turn(LEAD, |own| own.neck), turn(LEAD, |own| own.head));
        let lift = |from: Vec3, to: Vec3, least: f32| {
            Vec3::Y
                * (LIFT[0] * ((to - from).with_y(0.0).length() - least * figure.leg)).clamp(0.0, LIFT[1] * figure.leg)
                * (PI * done).sin()
        };
        for ((goal, from), to) in goals.legs.iter_mut().zip(&from.legs).zip(&to.legs) {
            *goal = LegGoal {
                ankle: from.ankle.lerp(to.ankle, share) + lift(from.ankle, to.ankle, MIN_STEP[0]),
                foot: from.foot.slerp(to.foot, share),
                toe: from.toe.lerp(to.toe, share),
                knee: from.knee.slerp(to.knee, share),
                curl: from.curl.lerp(to.curl, share),
                floor: from.floor.lerp(to.floor, share),
                ..*to
            };
        }
        for ((goal, from), to) in goals.arms.iter_mut().zip(&from.arms).zip(&to.arms) {
            // A hand that is free has no place of its own.
            let (start, end) = (if from.reach > 0.0 { from } else { to }, if to.reach > 0.0 { to } else { from });
            *goal = ArmGoal {
                angles: from.angles.lerp(to.angles, share),
                reach: from.reach.lerp(to.reach, share),
                wrist: start.wrist.lerp(end.wrist, share) + lift(start.wrist, end.wrist, MIN_STEP[1]),
                press: from.press.lerp(to.press, share),
                palm: start.palm.slerp(end.palm, share),
            };
        }
    }
}
