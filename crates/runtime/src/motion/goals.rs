//! The one description of a pose: a few channels for each part, which any body can take. A key of a move file sets the same
//! channels by the same names.
//!
//! Angles are degrees. All are 0 when the figure stands square, with its arms hanging. A positive pitch leans forward, or lifts
//! a heel; a positive turn or roll is toward the figure's left. Places are in the anchor's space: figure space, set on the ground
//! where the figure is.

use glam::{Quat, Vec3};

use crate::body::Rig;
use crate::math::Placement;

/// Room for the channels of any part.
pub type Row = [f32; 20];

/// One that a file may set.
#[derive(Debug, Clone, Copy)]
pub struct Channel {
    /// With underscores where a file has hyphens.
    pub name: &'static str,
    /// Whether it changes sign in a mirror.
    pub is_lateral: bool,
}

pub trait Channels: Copy {
    const CHANNELS: &[Channel];

    fn row(&self) -> Row;

    fn from_row(row: &Row) -> Self;

    /// With `weight` times `other` added.
    fn plus(&self, other: &Self, weight: f32) -> Self {
        let (own, other) = (self.row(), other.row());
        Self::from_row(&std::array::from_fn(|at| own[at] + other[at] * weight))
    }

    fn lerp(&self, other: &Self, share: f32) -> Self {
        self.plus(&other.plus(self, -1.0), share)
    }
}

/// Declares structs of `f32` channels. A channel that is followed by `lateral` changes sign in a mirror, and those after a
/// semicolon are worked out by the player and cannot be keyed.
macro_rules! channels {
    ($($(#[$about:meta])* $part:ident {
        $($(#[$doc:meta])* $field:ident $($lateral:ident)?,)* $(; $($(#[$derived_doc:meta])* $derived:ident,)*)?
    })*) => {$(
        $(#[$about])*
        #[derive(Debug, Clone, Copy, Default, PartialEq)]
        pub struct $part {
            $($(#[$doc])* pub $field: f32,)*
            $($($(#[$derived_doc])* pub $derived: f32,)*)?
        }

        impl $crate::motion::goals::Channels for $part {
            const CHANNELS: &[$crate::motion::goals::Channel] = &[$($crate::motion::goals::Channel {
                name: stringify!($field),
                is_lateral: !stringify!($($lateral)?).is_empty(),
            }),*];

            fn row(&self) -> $crate::motion::goals::Row {
                let (mut row, own) = ($crate::motion::goals::Row::default(), [$(self.$field,)* $($(self.$derived,)*)?]);
                row[..own.len()].copy_from_slice(&own);
                row
            }

            fn from_row(row: &$crate::motion::goals::Row) -> Self {
                let [$($field,)* $($($derived,)*)? ..] = *row;
                Self { $($field,)* $($($derived,)*)? }
            }
        }
    )*};
}
pub(super) use channels;

channels! {
    /// Carries the whole body, but not a planted foot. Lengths are in the figure's longest side.
    Root {
        left lateral,
        up,
        ahead,
        turn lateral,
    }
    /// Lengths are in leg lengths, but an `up` of −1 is on the floor.
    Hips {
        left lateral,
        up,
        ahead,
        pitch,
        turn lateral,
        roll lateral,
        /// About the trunk's own vertical, after the others.
        twist lateral,
    }
    /// Against the hips.
    Chest {
        pitch,
        turn lateral,
        roll lateral,
        /// A pitch of the middle of the spine alone.
        waist,
        /// How far a level trunk's front end is raised, in heights of the hips.
        up,
        /// The share by which the spine is longer.
        stretch,
    }
    /// Against the chest.
    Head {
        pitch,
        turn lateral,
        roll lateral,
        /// A pitch of the neck alone.
        neck,
        /// From 0 to 1: how far the head's angles are counted from the root instead, so that the eyes stay level.
        steady,
        jaw,
        /// How far the ears are laid back.
        ears,
    }
    Tail {
        raise,
        /// How much further the tip is raised.
        curl,
        sweep lateral,
        /// How much further the tip sweeps.
        whip lateral,
        /// From 1 for a tail that hangs by its own weight to −1 for one that streams level.
        hang,
    }
    /// A wave that runs from the head to the tail.
    Wave {
        /// Its amplitudes.
        side lateral,
        up,
        /// How many waves there are along the body.
        count,
        /// From 0 if it grows toward the tail, as in a fish, to 1 if all of the body winds alike.
        whole,
        /// A steady curve from head to tail.
        bend lateral,
        /// How steeply a snake's front half rises, under a level head.
        rear,
        ;
        /// In cycles.
        phase,
    }
    /// What drives the ragdoll. Each is from 0 to 1.
    Muscles {
        /// At 0 the figure is posed exactly, and at 1 it is limp.
        slack,
        /// How firmly a helping torque turns the trunk as the hips are keyed.
        steer,
        /// How much the legs slow the hips' landing, and the arms the chest's.
        cushion,
        brace,
        /// How far the hands reach for the ground, and how far one stays on a wound.
        catch,
        clutch,
    }
    /// Its angles are from stretched out level.
    WingGoal {
        raise,
        /// Backward.
        sweep,
        /// Leading edge down.
        twist,
        /// How much further the tip is raised, and swept back.
        tip,
        trail,
        /// From 0 for folded to 1 for spread.
        open,
    }
    /// Against the chest, alike for either side. An animal's arm starts as it was modelled.
    ArmGoal {
        /// The upper arm goes forward, and out to the side.
        swing,
        spread,
        /// About the upper arm; positive turns the forearm inward.
        twist,
        elbow,
        /// The shoulder goes up, and forward.
        shrug,
        hunch,
        /// The hand rolls its thumb inward, bends toward its palm, and tilts toward its thumb.
        roll,
        bend,
        tilt,
        /// From 0 for a flat hand to 1 for a fist.
        grip,
        /// From 0 to 1: how straight the index finger is.
        point,
        /// From 0 to 1: how far the hand joins the other on its weapon.
        hold,
        ;
        /// From 0 to 1: how far the wrist leaves where the angles have it, for the place `x`, `y`, `z` in metres.
        reach, x, y, z,
        /// The same for the hand's rotation, and a rotation vector in radians from palm down with the fingers ahead.
        press, palm_x, palm_y, palm_z,
    }
    /// Alike for either side.
    LegGoal {
        /// Where the foot is, from where it stands square, in leg lengths.
        out,
        up,
        ahead,
        pitch,
        /// The toes turn outward, and the sole's outer edge lifts.
        turn,
        roll,
        /// The knee swings outward.
        splay,
        /// More flexion of a hock, or of a foreleg's wrist.
        curl,
        /// From 0 to 1: how far the leg leaves that place, for the next three angles against the trunk.
        free,
        swing,
        spread,
        knee,
        /// From 0 to 1: how far the foot hangs from the shin, as a free leg's does, and its pitch there.
        loose,
        ankle,
        ;
        /// The ground's normal under the foot.
        slope_x, slope_z,
        /// From 0 to 1: how far the sole must keep `margin` leg lengths above the foot's place, even if the leg is free.
        swinging, margin,
    }
}

/// A part that has channels. Wings and arms are numbered 0 for the left and 1 for the right, and legs as in the plan.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Part {
    Root,
    Hips,
    Chest,
    Head,
    Tail,
    Wave,
    Muscles,
    Wing(usize),
    Arm(usize),
    Leg(usize),
}

impl Part {
    /// All but the legs.
    const FIXED: [Self; 11] = {
        use Part::*;
        [Root, Hips, Chest, Head, Tail, Wave, Muscles, Wing(0), Wing(1), Arm(0), Arm(1)]
    };

    /// Of a figure with so many legs, in the order of [`index`](Self::index).
    pub fn all(legs: usize) -> impl Iterator<Item = Self> + Clone {
        Self::FIXED.into_iter().chain((0..legs).map(Self::Leg))
    }

    pub fn index(self) -> usize {
        match self {
            Self::Leg(at) => Self::FIXED.len() + at,
            _ => Self::FIXED.iter().take_while(|&&other| other != self).count(),
        }
    }

    pub fn channels(self) -> &'static [Channel] {
        match self {
            Self::Root => Root::CHANNELS,
            Self::Hips => Hips::CHANNELS,
            Self::Chest => Chest::CHANNELS,
            Self::Head => Head::CHANNELS,
            Self::Tail => Tail::CHANNELS,
            Self::Wave => Wave::CHANNELS,
            Self::Muscles => Muscles::CHANNELS,
            Self::Wing(_) => WingGoal::CHANNELS,
            Self::Arm(_) => ArmGoal::CHANNELS,
            Self::Leg(_) => LegGoal::CHANNELS,
        }
    }
}

/// The number of the wing or the arm on a side, which is 1 for the left and −1 for the right.
pub fn side_index(side: f32) -> usize {
    usize::from(side < 0.0)
}

#[derive(Debug, Default, PartialEq)]
pub struct Goals {
    pub root: Root,
    pub hips: Hips,
    pub chest: Chest,
    pub head: Head,
    pub tail: Tail,
    pub wave: Wave,
    pub muscles: Muscles,
    pub wings: [WingGoal; 2],
    pub arms: [ArmGoal; 2],
    pub legs: Vec<LegGoal>,
}

impl Clone for Goals {
    fn clone(&self) -> Self {
        Self { legs: self.legs.clone(), ..*self }
    }

    /// Allocates nothing if the two are of one figure.
    fn clone_from(&mut self, other: &Self) {
        *self = Self { legs: std::mem::take(&mut self.legs), ..*other };
        self.legs.clone_from(&other.legs);
    }
}

impl Goals {
    /// Standing square.
    pub fn new(rig: &Rig) -> Self {
        Self { legs: vec![LegGoal::default(); rig.legs.len()], ..Self::default() }
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> + Clone + use<> {
        Part::all(self.legs.len())
    }

    pub fn row(&self, part: Part) -> Row {
        match part {
            Part::Root => self.root.row(),
            Part::Hips => self.hips.row(),
            Part::Chest => self.chest.row(),
            Part::Head => self.head.row(),
            Part::Tail => self.tail.row(),
            Part::Wave => self.wave.row(),
            Part::Muscles => self.muscles.row(),
            Part::Wing(at) => self.wings[at].row(),
            Part::Arm(at) => self.arms[at].row(),
            Part::Leg(at) => self.legs[at].row(),
        }
    }

    pub fn set_row(&mut self, part: Part, row: &Row) {
        match part {
            Part::Root => self.root = Channels::from_row(row),
            Part::Hips => self.hips = Channels::from_row(row),
            Part::Chest => self.chest = Channels::from_row(row),
            Part::Head => self.head = Channels::from_row(row),
            Part::Tail => self.tail = Channels::from_row(row),
            Part::Wave => self.wave = Channels::from_row(row),
            Part::Muscles => self.muscles = Channels::from_row(row),
            Part::Wing(at) => self.wings[at] = Channels::from_row(row),
            Part::Arm(at) => self.arms[at] = Channels::from_row(row),
            Part::Leg(at) => self.legs[at] = Channels::from_row(row),
        }
    }

    /// Sets each channel to `mix` of its part, its own value and `other`'s.
    pub fn combine(&mut self, other: &Self, mix: impl Fn(Part, f32, f32) -> f32) {
        for part in self.parts() {
            let (own, other) = (self.row(part), other.row(part));
            self.set_row(part, &std::array::from_fn(|at| mix(part, own[at], other[at])));
        }
    }

    /// Takes each part its `share` of the way to `other`, the short way round.
    pub fn blend(&mut self, other: &Self, share: impl Fn(Part) -> f32) {
        self.unwrap_near(other);
        self.combine(other, |part, own, other| own + (other - own) * share(part));
    }

    /// Adds whole turns, which change no pose, to bring the hips' angles and the wave's phase near `other`'s.
    pub fn unwrap_near(&mut self, other: &Self) {
        for (own, other) in [
            (&mut self.hips.pitch, other.hips.pitch),
            (&mut self.hips.turn, other.hips.turn),
            (&mut self.hips.roll, other.hips.roll),
            (&mut self.hips.twist, other.hips.twist),
        ] {
            *own += 360.0 * ((other - *own) / 360.0).round();
        }
        self.wave.phase += (other.wave.phase - self.wave.phase).round();
    }

    /// Keeps the pose where it is, and counts it from an anchor that is at `placement` in the present anchor's space.
    pub fn move_anchor(&mut self, rig: &Rig, placement: Placement) {
        let turn = crate::math::yaw_of(placement.rotation).to_degrees();
        let [left, up, ahead] = (placement.to_local(self.root.placement(rig).position) / rig.size()).to_array();
        self.root = Root { left, up, ahead, turn: self.root.turn - turn };
        for (goal, leg) in self.legs.iter_mut().zip(&rig.legs) {
            goal.set_place(rig, leg, placement.to_local(goal.place(rig, leg)));
            goal.turn -= turn * leg.side;
        }
        for goal in &mut self.arms {
            goal.set_wrist(placement.to_local(goal.wrist()), placement.rotation.conjugate() * goal.palm());
        }
    }
}

/// Turns, and then leans: so a figure that lies down can still face any way.
pub fn rotation(pitch: f32, turn: f32, roll: f32) -> Quat {
    Quat::from_rotation_y(turn.to_radians()) * Quat::from_scaled_axis(Vec3::new(pitch, 0.0, -roll).map(f32::to_radians))
}

impl Root {
    /// In the anchor's space.
    pub fn placement(&self, rig: &Rig) -> Placement {
        let position = Vec3::new(self.left, self.up, self.ahead) * rig.size();
        Placement { position, rotation: Quat::from_rotation_y(self.turn.to_radians()) }
    }
}

impl ArmGoal {
    pub fn wrist(&self) -> Vec3 {
        Vec3::new(self.x, self.y, self.z)
    }

    pub fn palm(&self) -> Quat {
        Quat::from_scaled_axis(Vec3::new(self.palm_x, self.palm_y, self.palm_z))
    }

    pub fn set_wrist(&mut self, place: Vec3, palm: Quat) {
        [self.x, self.y, self.z] = place.to_array();
        [self.palm_x, self.palm_y, self.palm_z] = crate::math::rotation_vector(palm).to_array();
    }
}

impl LegGoal {
    /// The point below the ankle of the flat foot, in metres.
    pub fn place(&self, rig: &Rig, leg: &crate::body::Leg) -> Vec3 {
        leg.stance + Vec3::new(leg.side * self.out, self.up, self.ahead) * rig.leg_length
    }

    pub fn set_place(&mut self, rig: &Rig, leg: &crate::body::Leg, place: Vec3) {
        let offset = (place - leg.stance) / rig.leg_length;
        (self.out, self.up, self.ahead) = (leg.side * offset.x, offset.y, offset.z);
    }

    /// The rotation of the foot when it lies flat on its ground.
    pub fn flat(&self, side: f32) -> Quat {
        let rise = (1.0 - self.slope_x.powi(2) - self.slope_z.powi(2)).max(0.0).sqrt();
        crate::math::arc(Vec3::Y, Vec3::new(self.slope_x, rise, self.slope_z))
            * Quat::from_rotation_y(side * self.turn.to_radians())
    }
}
