//! The figures of each gait and style. A gait at any moment is a weighted sum of these rows.
//!
//! Lengths are in leg lengths, angles in radians, and times in cycles of a leg from the moment that it lands. A person's
//! angles follow recordings of walking and running, a little enlarged, as an animator would.

use super::{Gait, Style};
use crate::control::posing::Build;

macro_rules! manner {
    ($($(#[$doc:meta])* $field:ident,)*) => {
        #[derive(Debug, Clone, Copy)]
        pub(crate) struct Manner {
            $($(#[$doc])* pub $field: f32,)*
        }

        const NONE: Manner = Manner { $($field: 0.0,)* };

        impl Manner {
            fn plus(self, other: &Self, weight: f32) -> Self {
                Self { $($field: self.$field + other.$field * weight,)* }
            }
        }
    };
}

manner! {
    /// The share of the cycle that a foot is down, at most and at least.
    duty,
    min_duty,
    /// By what share the cycle is longer, and the usual speed greater, than a plain gait's.
    slowness,
    haste,
    /// The share of a foot's travel under the body that lies ahead of where it would stand.
    lead,
    /// How far outside its stance a foot lands.
    width,
    /// A foot's pitch as it lands and as it leaves, and the share of its time down at which the heel starts to rise.
    heel_strike,
    toe_off,
    heel_off,
    /// How high an ankle swings, and at what share of its swing.
    lift,
    lift_peak,
    /// The share of the body's speed with which a foot leaves the ground.
    follow_through,
    /// How far a foreleg's wrist folds in its swing, and how far any foot points.
    curl,
    droop,
    /// How much lower the hips are than when standing.
    crouch,
    /// They fall by this much with each step, and are lowest at this time.
    bounce,
    low_time,
    /// Hips and shoulders each rise and fall by this much once a cycle, where a pair of legs moves together.
    bound,
    /// The spine arches by this much then.
    flex,
    /// Toward the foot that is down, as a share of how far out that is.
    sway,
    /// Of the pelvis.
    roll,
    yaw,
    /// Of the chest: against the pelvis's yaw, and toward the foot that is down.
    twist,
    list,
    /// Of the trunk, forward; of the chest beyond that; and of the neck and the head.
    lean,
    hunch,
    neck,
    look_down,
    /// Of the chest and the head, with each step.
    nod,
    /// Each arm swings by the first angle about the second, and its elbow by the third about the fourth.
    arm_swing,
    arm_flexion,
    elbow_swing,
    elbow,
    abduction,
    arm_twist,
    grip,
    /// How far the tail is raised, and by what share of how far it hangs at rest.
    tail,
    streaming,
    /// From 0 to 1: how lame the right leg is.
    lameness,
}

const STAND: Manner = Manner { arm_flexion: -0.04, elbow: 0.28, abduction: 0.03, arm_twist: 0.25, grip: 0.28, ..NONE };

const WALK: Manner = Manner {
    duty: 0.61,
    min_duty: 0.58,
    lead: 0.39,
    width: -0.03,
    heel_strike: -0.33,
    toe_off: 0.95,
    heel_off: 0.52,
    lift: 0.045,
    lift_peak: 0.3,
    droop: 0.1,
    bounce: 0.04,
    low_time: 0.03,
    sway: 0.24,
    roll: 0.065,
    yaw: 0.09,
    twist: 0.09,
    list: 0.012,
    lean: 0.04,
    hunch: 0.02,
    nod: 0.012,
    arm_swing: 0.36,
    arm_flexion: -0.08,
    elbow_swing: 0.2,
    elbow: 0.42,
    abduction: 0.05,
    arm_twist: 0.2,
    grip: 0.33,
    ..NONE
};

const RUN: Manner = Manner {
    duty: 0.32,
    min_duty: 0.2,
    lead: 0.36,
    width: -0.045,
    heel_strike: -0.12,
    toe_off: 0.95,
    heel_off: 0.4,
    lift: 0.36,
    lift_peak: 0.38,
    follow_through: 0.56,
    droop: 0.4,
    crouch: 0.0,
    bounce: 0.085,
    low_time: 0.14,
    sway: 0.12,
    roll: 0.07,
    yaw: 0.09,
    twist: 0.32,
    list: 0.02,
    lean: 0.36,
    hunch: 0.07,
    look_down: 0.05,
    nod: 0.03,
    arm_swing: 0.8,
    arm_flexion: -0.15,
    elbow_swing: 0.3,
    elbow: 1.6,
    abduction: 0.18,
    arm_twist: 0.35,
    grip: 0.75,
    tail: 0.25,
    ..NONE
};

const SPRINT: Manner = Manner {
    duty: 0.28,
    lift: 0.45,
    lift_peak: 0.4,
    follow_through: 0.62,
    heel_strike: 0.1,
    low_time: 0.1,
    bounce: 0.07,
    lean: 0.42,
    hunch: 0.1,
    arm_swing: 0.95,
    arm_flexion: -0.05,
    elbow_swing: 0.35,
    ..RUN
};

/// A bird's or a dinosaur's.
const STALK: Manner = Manner {
    lead: 0.47,
    heel_strike: -0.08,
    toe_off: 0.6,
    heel_off: 0.6,
    lift: 0.14,
    lift_peak: 0.45,
    droop: 0.5,
    crouch: 0.01,
    bounce: 0.035,
    low_time: 0.08,
    sway: 0.3,
    roll: 0.04,
    yaw: 0.08,
    twist: 0.03,
    lean: 0.03,
    hunch: 0.0,
    nod: 0.03,
    arm_swing: 0.1,
    arm_flexion: 0.0,
    elbow_swing: 0.08,
    elbow: 0.1,
    abduction: 0.0,
    arm_twist: 0.0,
    grip: 0.0,
    ..WALK
};

const STRIDE: Manner = Manner {
    duty: 0.42,
    min_duty: 0.25,
    lead: 0.44,
    lift: 0.28,
    follow_through: 0.3,
    crouch: 0.03,
    bounce: 0.06,
    low_time: 0.18,
    sway: 0.15,
    lean: 0.12,
    neck: 0.12,
    elbow: 0.35,
    tail: 0.1,
    ..STALK
};

/// On four legs or more.
const AMBLE: Manner = Manner {
    duty: 0.64,
    min_duty: 0.6,
    lead: 0.48,
    width: -0.015,
    heel_strike: -0.1,
    toe_off: 0.65,
    heel_off: 0.68,
    lift: 0.13,
    lift_peak: 0.4,
    curl: 0.8,
    droop: 0.45,
    bounce: 0.018,
    low_time: 0.06,
    sway: 0.1,
    roll: 0.035,
    yaw: 0.05,
    lean: 0.0,
    neck: 0.1,
    look_down: 0.04,
    nod: 0.035,
    tail: -0.25,
    streaming: 0.45,
    ..STALK
};

const TROT: Manner = Manner {
    duty: 0.42,
    min_duty: 0.33,
    lift: 0.19,
    follow_through: 0.15,
    curl: 1.2,
    droop: 0.6,
    crouch: 0.0,
    bounce: 0.045,
    low_time: 0.21,
    sway: 0.03,
    roll: 0.02,
    yaw: 0.03,
    neck: 0.08,
    nod: 0.025,
    tail: 0.0,
    ..AMBLE
};

const GALLOP: Manner = Manner {
    duty: 0.25,
    min_duty: 0.18,
    lift: 0.3,
    lift_peak: 0.45,
    lead: 0.44,
    follow_through: 0.72,
    curl: 1.4,
    droop: 0.7,
    toe_off: 0.9,
    bounce: 0.0,
    bound: 0.055,
    flex: 0.24,
    sway: 0.0,
    roll: 0.0,
    yaw: 0.0,
    neck: 0.28,
    look_down: 0.08,
    nod: 0.0,
    tail: 0.15,
    streaming: 0.8,
    ..TROT
};

/// Six legs or more, which never all leave the ground.
const CRAWL: Manner = Manner {
    duty: 0.6,
    min_duty: 0.57,
    lead: 0.5,
    lift: 0.1,
    lift_peak: 0.5,
    bounce: 0.006,
    roll: 0.015,
    yaw: 0.02,
    neck: 0.0,
    nod: 0.01,
    ..NONE
};

const SCURRY: Manner =
    Manner { duty: 0.56, min_duty: 0.55, lift: 0.12, crouch: 0.02, bounce: 0.012, tail: 0.15, ..CRAWL };

// What each style adds.
const SNEAKING: Manner = Manner {
    duty: 0.05,
    slowness: 0.35,
    haste: -0.42,
    lead: 0.08,
    width: 0.04,
    heel_strike: 0.6,
    toe_off: -0.15,
    lift: 0.09,
    lift_peak: 0.15,
    crouch: 0.17,
    bounce: 0.01,
    low_time: 0.08,
    sway: 0.25,
    lean: 0.33,
    hunch: 0.22,
    neck: 0.2,
    look_down: -0.02,
    arm_swing: -0.15,
    arm_flexion: 0.35,
    elbow_swing: -0.1,
    elbow: 1.05,
    abduction: 0.2,
    tail: -0.15,
    ..NONE
};

const HEAVY: Manner = Manner {
    duty: 0.04,
    slowness: 0.22,
    haste: -0.22,
    width: 0.1,
    heel_strike: 0.12,
    toe_off: -0.3,
    lift: 0.04,
    lift_peak: 0.2,
    crouch: 0.02,
    bounce: 0.025,
    low_time: 0.07,
    sway: 0.2,
    roll: -0.03,
    twist: 0.1,
    list: 0.075,
    lean: 0.04,
    hunch: 0.14,
    neck: 0.1,
    nod: 0.035,
    arm_flexion: 0.15,
    elbow: 0.25,
    abduction: 0.25,
    arm_twist: 0.35,
    grip: 0.5,
    ..NONE
};

const LIMPING: Manner = Manner {
    slowness: 0.15,
    haste: -0.42,
    width: 0.03,
    toe_off: -0.2,
    crouch: 0.015,
    lean: 0.1,
    hunch: 0.12,
    look_down: 0.1,
    arm_swing: -0.08,
    abduction: 0.08,
    elbow: 0.15,
    grip: 0.25,
    tail: -0.25,
    lameness: 1.0,
    ..NONE
};

const SHAMBLING: Manner = Manner {
    duty: 0.06,
    slowness: 0.45,
    haste: -0.6,
    width: 0.07,
    heel_strike: 0.3,
    toe_off: -0.35,
    lift: -0.02,
    crouch: 0.04,
    sway: 0.2,
    twist: 0.1,
    list: 0.1,
    lean: 0.08,
    hunch: 0.28,
    neck: 0.25,
    look_down: 0.12,
    nod: 0.04,
    arm_swing: -0.2,
    arm_flexion: 1.45,
    elbow_swing: -0.05,
    elbow: 0.05,
    arm_twist: 0.9,
    tail: -0.3,
    lameness: 0.55,
    ..NONE
};

impl Manner {
    /// With `weights` for the slow, the middle and the fast pace, which sum to 1.
    pub fn of(build: Build, weights: [f32; 3], gait: &Gait) -> Self {
        let rows = match build {
            Build::Person => [WALK, RUN, SPRINT],
            Build::LevelBiped => [STALK, STRIDE, Self { duty: 0.34, lift: 0.36, ..STRIDE }],
            Build::Quadruped => [AMBLE, TROT, GALLOP],
            Build::ManyLegged | Build::Legless => [CRAWL, SCURRY, SCURRY],
        };
        let mut own = rows
            .iter()
            .zip(weights)
            .fold(NONE, |sum, (row, weight)| sum.plus(row, weight))
            .plus(&Self::style(build, gait.style), 1.0);
        (own.bounce, own.bound) = (own.bounce * gait.bounce, own.bound * gait.bounce);
        (own.arm_swing, own.elbow_swing) = (own.arm_swing * gait.arm_swing, own.elbow_swing * gait.arm_swing.min(1.0));
        [&mut own.sway, &mut own.roll, &mut own.list, &mut own.nod]
            .into_iter()
            .for_each(|value| *value /= gait.posture.sqrt());
        own
    }

    /// Of a figure that stands, and does `activity` of what this has it do.
    pub fn easing_in(&self, build: Build, style: Style, activity: f32) -> Self {
        let standing = if build == Build::Person { STAND } else { NONE }.plus(&Self::style(build, style), 1.0);
        NONE.plus(&standing, 1.0 - activity).plus(self, activity)
    }

    fn style(build: Build, style: Style) -> Self {
        let row = [NONE, SNEAKING, HEAVY, LIMPING, SHAMBLING][style as usize];
        if build == Build::Person {
            return row;
        }
        // A level trunk cannot lean, and hangs its head.
        Self {
            lean: 0.0,
            hunch: 0.0,
            neck: row.neck + row.hunch,
            heel_strike: 0.0,
            list: row.list / 2.0,
            twist: 0.0,
            width: row.width / 2.0,
            arm_flexion: 0.0,
            arm_twist: 0.0,
            elbow: 0.0,
            ..row
        }
    }
}
