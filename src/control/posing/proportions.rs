//! What posing needs to know of a figure, measured once. Vectors are in figure space.

use std::sync::Arc;

use glam::{Quat, Vec3};

use super::sole::Sole;
use crate::body::{BodyPart, Limb, LimbChain, Rig, frame};
use crate::math::geometry::ramp;
use crate::skeleton::JointId;

/// A standing leg is this near to its full reach.
const STANDING_REACH: f32 = 0.994;
/// A leg of one bone stretches by this share.
const STRETCH: f32 = 0.05;
/// A person's ankles stand at most this many leg lengths outside the hips, and before or behind them.
const MAX_SPLAY: Vec3 = Vec3::new(0.05, 0.0, 0.06);
/// How far a planted foot travels under the body at most, in leg lengths.
const SWEEP: Sweeps = Sweeps { person: 1.02, stiff: 0.85, animal: 0.85, sprawling: 0.42 };
/// A hanging arm stands out from the body by between these angles. It clears the skin below the second share of its length.
const ABDUCTION: [f32; 2] = [0.1, 1.0];
const ARMPIT: f32 = 0.4;
/// A figure hovers if it has wings and its legs are shorter than this share of its size.
const FLIER_LEGS: f32 = 0.1;

struct Sweeps {
    person: f32,
    stiff: f32,
    animal: f32,
    sprawling: f32,
}

/// How a figure gets about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Build {
    Person,
    /// A bird or a dinosaur.
    LevelBiped,
    Quadruped,
    ManyLegged,
    /// It undulates, hovers or glides.
    Legless,
}

#[derive(Debug, Clone)]
pub(crate) struct Leg {
    /// 1 on the left, and −1 on the right.
    pub side: f32,
    /// Which pair it is of, from the back.
    pub pair: usize,
    pub is_fore: bool,
    pub is_sprawling: bool,
    pub has_foot: bool,
    /// Its top, from the pelvis.
    pub top: Vec3,
    /// From top to ankle at most.
    pub reach: f32,
    /// From top to ground, when straight.
    pub length: f32,
    /// The ground below its ankle when it stands.
    pub stance: Vec3,
    /// From 0 for a flat foot to 1 for a long one on tiptoe, which leans with the leg.
    pub digitigrade: f32,
    pub sole: Sole,
}

#[derive(Debug, Clone)]
pub(crate) struct Arm {
    pub side: f32,
    /// Takes the reference pose to the one that goals start from: hanging, if it is a person's.
    pub neutral: Quat,
    /// How far it must stand out from hanging to clear the body.
    pub abduction: f32,
    /// Rolls the palm toward the thigh.
    pub wrist: Quat,
    /// Lays the hand palm down, with its fingers along +Z.
    pub flat: Quat,
    /// The wrist's height then.
    pub palm_depth: f32,
    /// Each finger joint, its rotation for a fist, and how much of that it has in the reference pose.
    pub knuckles: Vec<(JointId, Vec3, f32)>,
    /// Whether there is a prop in its hand.
    pub is_holding: bool,
}

#[derive(Debug)]
pub(crate) struct Proportions {
    pub rig: Arc<Rig>,
    pub build: Build,
    pub legs: Vec<Leg>,
    pub arms: Vec<Arm>,
    /// Of the pelvis when it stands.
    pub height: f32,
    /// The length of a leg, on the mean. With none, a share of its size.
    pub leg: f32,
    /// How far a planted foot travels under the body at most.
    pub sweep: f32,
    /// From the hindmost legs' tops to the foremost, along Z.
    pub wheelbase: f32,
    /// Between the tops of its arms, or else of its forelegs, or else the top of its chest.
    pub shoulders: Vec3,
    /// About how high its hips are when it lies on the ground.
    pub girth: f32,
}

fn leg(rig: &Rig, at: usize) -> Leg {
    let (plan, limb, chain) = (&*rig.plan, &rig.plan.legs[at], &rig.legs[at]);
    let (sole, side) = (Sole::new(rig, limb, chain), limb.side.sign());
    let pair = plan.legs[at + 1..].iter().filter(|other| other.side == limb.side).count();
    let (reach, ankle) = (chain.reach() * if chain.bones.len() == 1 { 1.0 + STRETCH } else { 1.0 }, sole.ankle(0.0).y);
    // A figure that was modelled in mid-stride stands evenly.
    let twin = plan.legs.iter().position(|other| other.bones[0] == plan.twin(limb.bones[0])).filter(|&twin| twin != at);
    let span = |chain: &LimbChain| (chain.bottom() - chain.top()).with_y(0.0);
    let mut splay = twin.map_or(span(chain), |twin| span(chain).midpoint(span(&rig.legs[twin]).reflect(Vec3::X)));
    if plan.is_person() {
        let apart = (sole.print.extent().x / 2.0 - side * chain.top().x).max(0.0);
        splay = splay
            .clamp(-MAX_SPLAY * reach, MAX_SPLAY * reach)
            .with_x(side * (side * splay.x).min(MAX_SPLAY.x * reach).max(apart));
    }
    if limb.is_sprawling {
        let level = (reach * reach - (chain.top().y - ankle).powi(2)).max(0.0).sqrt();
        let stroke = SWEEP.sprawling * reach / 2.0 * splay.normalize_or_zero().z.abs().max(0.5);
        splay = splay.clamp_length_max((level - stroke).max(level / 2.0));
    }
    Leg {
        side,
        pair,
        is_fore: pair > 0 && at < 2,
        is_sprawling: limb.is_sprawling,
        has_foot: limb.end.is_some(),
        top: chain.top() - rig.pelvis,
        length: chain.reach() + ankle,
        stance: chain.top().with_y(0.0) + splay,
        digitigrade: if plan.is_person() { 0.0 } else { ramp(ankle / (reach + ankle), 0.1, 0.3) },
        reach,
        sole,
    }
}

fn knuckles(rig: &Rig, limb: &Limb) -> Vec<(JointId, Vec3, f32)> {
    /// For a fist, from the knuckle outward: a finger's angles, and a thumb's.
    const FIST: [[f32; 3]; 2] = [[1.25, 1.55, 1.0], [0.3, 0.6, 0.7]];
    /// Each finger curls this much more than the one before it.
    const CASCADE: f32 = 0.13;
    let (palm, mut found) = (rig.direction(limb.palm), Vec::new());
    for finger in &limb.fingers {
        let points: Vec<_> =
            finger.joints.iter().map(|joint| rig.points[joint.index()]).chain([rig.point(finger.tip)]).collect();
        let (order, first) = (finger.name as usize, points[1] - points[0]);
        for (at, &joint) in finger.joints.iter().enumerate() {
            let (axis, fist) = (
                first.cross(palm).normalize_or_zero(),
                FIST[usize::from(order == 0)][at] * (1.0 + CASCADE * (order.max(1) as f32 - 2.0)),
            );
            let (before, own) = (points[at.max(1)] - points[at.max(1) - 1], points[at + 1] - points[at]);
            found.push((joint, axis * fist, (before.cross(own).dot(axis).atan2(before.dot(own)) / fist).max(0.0)));
        }
    }
    found
}

fn arm(rig: &Rig, at: usize) -> Arm {
    let (limb, chain) = (&rig.plan.arms[at], &rig.arms[at]);
    let (side, top, palm) = (limb.side.sign(), chain.top(), rig.direction(limb.palm));
    let (forearm, last) = (chain.bone(chain.bones.len() - 1).normalize_or(Vec3::X), chain.bones[chain.bones.len() - 1]);
    let thickness = rig
        .hull(last)
        .iter()
        .map(|point| (point.position - rig.points[last.index()]).reject_from_normalized(forearm).length());
    let radius = thickness.sum::<f32>() / rig.hull(last).len().max(1) as f32;
    let fingers = Some(rig.point(limb.tip) - chain.bottom())
        .filter(|_| limb.end.is_some())
        .and_then(Vec3::try_normalize)
        .unwrap_or(forearm);
    let flanks = rig
        .segments
        .iter()
        .filter(|segment| matches!(segment.part, BodyPart::Trunk | BodyPart::Leg))
        .flat_map(|segment| &segment.hull);
    let beside =
        flanks.map(|point| point.position - top).filter(|point| (ARMPIT..1.2).contains(&(-point.y / chain.length)));
    let needed = beside.map(|point| (side * point.x + radius).atan2(-point.y)).fold(ABDUCTION[0], f32::max);
    let modelled = (side * chain.bone(0).x).atan2(-chain.bone(0).y);
    let (neutral, flat) = (
        frame(Vec3::NEG_Y, Vec3::NEG_X) * frame(chain.bone(0), chain.hinges[0]).conjugate(),
        frame(Vec3::Z, Vec3::NEG_Y) * frame(fingers, palm).conjugate(),
    );
    let is_hanging = rig.plan.is_upright;
    Arm {
        side,
        is_holding: rig.is_holding(chain),
        neutral: if is_hanging { neutral } else { Quat::IDENTITY },
        abduction: if is_hanging { needed.min(ABDUCTION[1]).min(modelled.max(ABDUCTION[0])) } else { 0.0 },
        wrist: if is_hanging && !limb.fingers.is_empty() {
            frame(forearm, chain.hinges[0] * side) * frame(forearm, palm).conjugate()
        } else {
            Quat::IDENTITY
        },
        palm_depth: limb.end.map_or(radius, |end| {
            rig.hull(end).iter().map(|point| -(flat * (point.position - chain.bottom())).y).fold(0.0, f32::max)
        }),
        flat,
        knuckles: knuckles(rig, limb),
    }
}

impl Proportions {
    /// From 1 down: the share of a lean that it can afford. A top-heavy figure leans less.
    pub fn lightness(&self) -> f32 {
        (2.0 * self.leg / self.rig.bounds.max.y).min(1.0)
    }

    /// The angle by which its tail hangs below level.
    pub fn tail_droop(&self) -> f32 {
        let [Some(root), Some(tip)] = [self.rig.plan.tail.first(), self.rig.plan.tail.last()] else { return 0.0 };
        let along = self.rig.points[tip.index()] - self.rig.points[root.index()];
        (-along.y).atan2(along.z.abs()).max(0.0)
    }

    pub fn new(rig: Arc<Rig>) -> Self {
        let mut legs: Vec<_> = (0..rig.legs.len()).map(|at| leg(&rig, at)).collect();
        let leg = legs.iter().map(|leg| leg.length).sum::<f32>() / legs.len().max(1) as f32;
        let build = match legs.len() {
            0 | 1 => Build::Legless,
            _ if !rig.wings.is_empty() && leg < FLIER_LEGS * rig.bounds.extent().z.max(rig.bounds.max.y) => {
                Build::Legless
            }
            2 if rig.plan.is_upright => Build::Person,
            2 => Build::LevelBiped,
            3 | 4 => Build::Quadruped,
            _ => Build::ManyLegged,
        };
        legs.retain(|_| build != Build::Legless);
        let sweep = |(leg, chain): (&Leg, &LimbChain)| match () {
            () if leg.is_sprawling => leg.length * SWEEP.sprawling,
            () if chain.bones.len() == 1 || (build == Build::Person && !leg.has_foot) => leg.length * SWEEP.stiff,
            () => leg.length * if build == Build::Person { SWEEP.person } else { SWEEP.animal },
        };
        let highest = |(leg, chain): (&Leg, &LimbChain)| {
            let aside = (leg.stance - chain.top()).with_y(0.0).length_squared();
            leg.sole.ankle(0.0).y + ((STANDING_REACH * leg.reach).powi(2) - aside).max(0.0).sqrt() - leg.top.y
        };
        let tops = || {
            rig.arms
                .iter()
                .take(2)
                .chain(rig.legs.iter().take(2 * usize::from(rig.arms.is_empty() && rig.legs.len() > 2)))
        };
        let nape = rig.plan.neck.first().copied().or(rig.plan.head).unwrap_or(rig.plan.chest());
        let trunk: crate::math::Bounds = rig
            .segments
            .iter()
            .filter(|segment| segment.part == BodyPart::Trunk)
            .flat_map(|segment| &segment.hull)
            .map(|point| point.position)
            .collect();
        Self {
            girth: if trunk.is_empty() { 0.0 } else { trunk.extent().min_element() / 2.0 },
            shoulders: tops()
                .map(|limb| limb.top().with_x(0.0) / tops().count() as f32)
                .reduce(|a, b| a + b)
                .unwrap_or(rig.points[nape.index()]),
            height: legs
                .iter()
                .zip(&rig.legs)
                .filter(|pair| pair.0.pair == 0)
                .map(highest)
                .fold(rig.pelvis.y, f32::min),
            leg: if legs.is_empty() { rig.size() / 4.0 } else { leg },
            sweep: legs.iter().zip(&rig.legs).map(sweep).reduce(f32::min).unwrap_or(rig.size() / 3.0),
            wheelbase: legs.iter().filter(|leg| leg.is_fore).map(|leg| leg.top.z / 2.0).sum(),
            arms: (0..rig.arms.len()).map(|at| arm(&rig, at)).collect(),
            build,
            legs,
            rig,
        }
    }
}
