//! A biped's measurements. Unless they say otherwise they are in metres, in a frame in which the
//! figure stands at rest with Y up, facing +Z, and its left is +X.

use glam::{Quat, Vec2, Vec3};

use super::GRAVITY;
use crate::error::{Result, ensure};
use crate::ragdoll::Anatomy;
use crate::skeleton::{Biped, JointId, Limb, Skeleton};
use crate::skin::{Part, Skinning};

/// The roll of a foot is measured at this many angles on either side of flat, this many radians apart.
const ROLLS: usize = 30;
const ROLL_STEP: f32 = 0.04;

#[derive(Debug, Clone)]
pub(crate) struct Leg {
    pub limb: Limb,
    /// In model space at rest: the ankle, or with none the bottom of the leg.
    pub end: Vec3,
    /// The hip joint, from the pelvis.
    pub socket: Vec3,
    /// The place below the ankle when it stands, from that below the pelvis.
    pub stance: Vec3,
    /// How much nearer the middle it can be put in full stride.
    pub narrowing: f32,
    /// The most that its heel lifts, in radians. A long foot on a short leg would fold that leg up.
    pub most_pitch: f32,
    /// How far the sole reaches behind the ankle, and before it.
    pub sole: [f32; 2],
    pub half_width: f32,
    /// How far forward and up the ankle is from the place below it, as the foot rolls over its sole.
    rolls: Vec<Vec2>,
}

#[derive(Debug, Clone)]
pub(crate) struct Build {
    pub(crate) biped: Biped,
    /// In model space at rest: between the hip joints.
    pub(crate) pelvis: Vec3,
    pub(crate) legs: [Leg; 2],
    /// From a hip joint to its ankle, when the leg is straight.
    pub(crate) leg: f32,
    /// The same, as far as a step uses it.
    pub(crate) reach: f32,
    /// The height of the pelvis when it stands.
    pub(crate) height: f32,
    /// The figure's longest side.
    pub(crate) size: f32,
    /// Where the arms hang from.
    pub(crate) chest: Option<JointId>,
    /// For each arm, the turn that lowers it to the side.
    pub(crate) lowerings: [Quat; 2],
    /// In radians, below 0: how far it can swing back before what it holds comes near the ground.
    pub(crate) backswings: [f32; 2],
}

impl Leg {
    /// The ankle, from the place below it when the foot is flat. A positive `pitch` lifts the heel.
    pub fn ankle(&self, pitch: f32) -> Vec3 {
        let at = (pitch / ROLL_STEP + ROLLS as f32).clamp(0.0, 2.0 * ROLLS as f32 - 1e-3);
        let roll = self.rolls[at as usize].lerp(self.rolls[at as usize + 1], at.fract());
        Vec3::new(0.0, roll.y, roll.x)
    }
}

/// Rolls an outline (forward and up from the ankle) both ways from flat, about whichever point is lowest.
fn rolls(outline: &[Vec2], height: f32) -> Vec<Vec2> {
    let turned = |point: Vec2, pitch: f32| Vec2::from_angle(-pitch).rotate(point);
    let mut rolls = vec![Vec2::Y * height; 2 * ROLLS + 1];
    for (way, step) in [-1, 1].into_iter().flat_map(|way| (1..=ROLLS as isize).map(move |step| (way, step))) {
        let [before, now] = [step - 1, step].map(|step| (way * step) as f32 * ROLL_STEP);
        let lowest =
            outline.iter().copied().min_by(|&a, &b| turned(a, now).y.total_cmp(&turned(b, now).y)).unwrap_or_default();
        let at = |step: isize| ROLLS.wrapping_add_signed(way * step);
        rolls[at(step)] =
            Vec2::new(rolls[at(step - 1)].x + turned(lowest, before).x - turned(lowest, now).x, -turned(lowest, now).y);
    }
    rolls
}

impl Build {
    pub fn new(skeleton: &Skeleton, parts: &[Part], anatomy: &Anatomy, biped: Biped) -> Result<Self> {
        let place = |joint| skeleton.rest_model().position(joint);
        let pelvis = place(biped.legs[0].top).midpoint(place(biped.legs[1].top));
        let seen = |point: Vec3| biped.facing.inverse() * (point - pelvis) / anatomy.metre;
        let skin = skin(skeleton, parts, anatomy);
        let below = |top: JointId| {
            let is_below: Vec<_> =
                skeleton.nodes().map(|node| skeleton.ancestry(node).any(|above| above == top)).collect();
            skin.iter().filter(move |point| is_below[point.0.index()]).map(|point| seen(point.1))
        };
        let [left, right] = biped.legs.map(|limb| {
            let foot: Vec<_> = below(limb.last()).chain([seen(place(limb.last()))]).collect();
            let floor = foot.iter().map(|point| point.y).fold(f32::MAX, f32::min);
            let sole: crate::math::Bounds = foot.iter().copied().filter(|point| point.y < 0.88 * floor).collect();
            let ankle = limb.end.map_or(sole.centre().with_y(floor), |end| seen(place(end)));
            let outline: Vec<_> = foot.iter().map(|&point| Vec2::new(point.z - ankle.z, point.y - ankle.y)).collect();
            // Feet that are planted far apart at rest come in under the hips, but never touch.
            let socket = seen(place(limb.top));
            let across = ankle.x.abs().min(1.15 * socket.x.abs()).max(0.6 * sole.extent().x).copysign(socket.x);
            Leg {
                limb,
                end: pelvis + biped.facing * ankle * anatomy.metre,
                socket,
                stance: Vec3::new(across, 0.0, ankle.z.clamp(0.08 * floor.min(0.0), -0.08 * floor.min(0.0))),
                narrowing: (across.abs() - 0.62 * sole.extent().x).clamp(0.0, 0.22 * across.abs()).copysign(across),
                most_pitch: (0.3 * (socket.y - ankle.y) / (sole.max.z - ankle.z).max(1e-4)).powf(1.6).clamp(0.05, 1.0),
                sole: [(ankle.z - sole.min.z).max(0.0), (sole.max.z - ankle.z).max(0.0)],
                half_width: sole.extent().x / 2.0,
                rolls: rolls(&outline, ankle.y - floor),
            }
        });
        let way = [Some(left.limb.top), left.limb.middle]
            .into_iter()
            .flatten()
            .map(place)
            .chain([left.end])
            .collect::<Vec<_>>();
        let leg = way.windows(2).map(|pair| pair[0].distance(pair[1])).sum::<f32>() / anatomy.metre;
        let drop = -seen(left.end).y;
        ensure!(
            drop > 0.3 * leg && leg > 0.03 * anatomy.size / anatomy.metre,
            "it is no biped: its legs do not reach down"
        );
        // A locked knee could not take up the last few millimetres.
        let reach = (leg - 0.0035 * anatomy.size / anatomy.metre).max(0.95 * leg);
        let height = drop.max(0.93 * leg).min(reach - 0.002 * leg) + left.ankle(0.0).y;

        let chest = biped.arms.and_then(|[a, b]| {
            skeleton.ancestry(a.top).find(|&above| skeleton.ancestry(b.top).any(|other| other == above))
        });
        let lowering = |arm: Limb| {
            let (top, own): (_, Vec<_>) = (seen(place(arm.top)), below(arm.top).collect());
            let along = arm
                .middle
                .map_or_else(|| own.iter().sum::<Vec3>() / own.len().max(1) as f32, |middle| seen(place(middle)))
                - top;
            let (along, length) = (
                along.normalize_or(Vec3::NEG_Y),
                own.iter().map(|point| (*point - top).dot(along.normalize_or_zero())).fold(1e-3, f32::max),
            );
            // It hangs just clear of whatever is beside it.
            let is_arm =
                |joint| biped.arms.iter().flatten().any(|arm| skeleton.ancestry(joint).any(|above| above == arm.top));
            let is_arm: Vec<_> = skeleton.nodes().map(is_arm).collect();
            let beside = skin.iter().filter(|point| !is_arm[point.0.index()]).map(|point| seen(point.1) - top);
            let beside =
                beside.filter(|point| (0.35..1.0).contains(&(-point.y / length)) && point.z.abs() < 0.3 * length);
            let out = beside
                .map(|point| (point.x * top.x.signum() + 0.075 * length).atan2(-point.y))
                .fold(0.1, f32::max)
                .min(0.9);
            let lowered =
                |out: f32| Quat::from_rotation_arc(along, Vec3::new(out.sin().copysign(top.x), -out.cos(), 0.0));
            // A long arm, or what it holds, is kept off the ground too.
            let is_clear = |turn: Quat| {
                own.iter().all(|&point| (top + turn * (point - top)).y > 0.08 * anatomy.size / anatomy.metre - height)
            };
            let lowering = lowered(
                (0..10).map(|more| out + 0.07 * more as f32).find(|&out| is_clear(lowered(out))).unwrap_or(out + 0.7),
            );
            let swings = (1..=20)
                .map(|back| -0.05 * back as f32)
                .take_while(|&swing| is_clear(Quat::from_rotation_x(-swing) * lowering));
            (lowering, swings.last().unwrap_or(0.0))
        };
        let arms = biped.arms.map_or([(Quat::IDENTITY, 0.0); 2], |arms| arms.map(lowering));
        let (lowerings, backswings) = (arms.map(|arm| arm.0), arms.map(|arm| arm.1));
        Ok(Self {
            biped,
            pelvis,
            legs: [left, right],
            leg,
            reach,
            height,
            size: anatomy.size / anatomy.metre,
            chest,
            lowerings,
            backswings,
        })
    }

    /// In m/s. Figures that go at the same multiple of this move alike, whatever their size.
    pub fn natural_speed(&self) -> f32 {
        (GRAVITY * self.leg).sqrt()
    }

    pub(crate) fn has_knees(&self) -> bool {
        self.biped.legs[0].middle.is_some()
    }

    pub fn top_speed(&self) -> f32 {
        2.2 * self.natural_speed()
    }

    /// The speed from which it runs. Very short legs patter, well past where long ones would run.
    pub fn running_speed(&self) -> f32 {
        (0.76 * self.natural_speed()).max(self.size.sqrt())
    }
}

/// Each vertex at rest, with its joint. A bare skeleton has the ends of its capsules.
fn skin(skeleton: &Skeleton, parts: &[Part], anatomy: &Anatomy) -> Vec<(JointId, Vec3)> {
    let mut skin = Vec::new();
    for part in parts {
        let places = part.deform(skeleton, skeleton.rest(), skeleton.rest_model(), Skinning::Linear).positions;
        skin.extend(
            places.into_iter().enumerate().filter_map(|(vertex, place)| Some((part.owner(skeleton, vertex)?, place))),
        );
    }
    for body in anatomy.bodies.iter().filter(|body| anatomy.is_bare || body.has_own_capsule) {
        let ball = |end: Vec3| {
            crate::math::geometry::sphere_directions(60).map(move |out| (body.joint, end + out * body.capsule.radius))
        };
        skin.extend(ball(body.capsule.from).chain(ball(body.capsule.to)));
    }
    skin
}
