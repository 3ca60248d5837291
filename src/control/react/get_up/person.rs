//! From its front a person pushes up to all fours, and brings a foot forward. From its back it sits, and swings one leg
//! under it with a hand on the floor. Either way it rises from one knee.
//!
//! It kneels on the side that it favours. The other leg leads, and its foot stays where it is first planted.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use super::keys::Keys;
use super::stage::{Foot, Hand, Key, PRESSING, PROPPING, REACHING, SWINGING, Stage, TRAILING};
use super::stiff;
use crate::body::Posture;
use crate::control::gait::Terrain;
use crate::control::locomotion::Locomotion;
use crate::control::posing::Proportions;
use crate::control::react::character::Character;
use crate::math::geometry::heading_of;
use crate::ragdoll::Surroundings;

// Along Z, in thigh lengths.
/// Where the knee is that it kneels on, and its hips as it lies on its front and on its back.
const KNEE: f32 = -0.8;
const PRONE: f32 = KNEE + 1.0;
const SUPINE: f32 = KNEE - 0.4;
/// A foot's pitch on tucked toes, and with its heel on the floor.
const TUCKED: f32 = 1.3;
const ON_ITS_HEEL: f32 = -0.8;
/// From its last key to standing at ease.
const STANDING: f32 = 0.45;

/// In metres.
struct Lengths {
    thigh: f32,
    shin: f32,
    trunk: f32,
    arm: f32,
    /// Half of the distance between the hips, and the shoulders.
    hip: f32,
    shoulder: f32,
    /// The height of the hips when it kneels, and when it stands.
    kneeling: f32,
    standing: f32,
    /// The height of an ankle on tucked toes, and how far it is then ahead of its place.
    tucked: Vec3,
}

impl Lengths {
    fn new(figure: &Proportions) -> Self {
        let (rig, leg) = (&*figure.rig, &figure.rig.legs[0]);
        let thigh = if leg.bones.len() > 1 { leg.bone(0).length() } else { leg.length / 2.0 };
        let trunk = figure.shoulders.distance(rig.pelvis);
        Self {
            shin: leg.length - thigh,
            arm: rig.arms.first().map_or(trunk, |arm| arm.length),
            hip: leg.top().x.abs(),
            shoulder: rig.arms.first().map_or(0.0, |arm| arm.top().x.abs()),
            kneeling: thigh + 0.06 * figure.leg,
            standing: figure.height,
            tucked: figure.legs[0].sole.ankle(TUCKED),
            thigh,
            trunk,
        }
    }

    /// The foot of a leg that kneels at `x`, with its shin along this heading.
    fn kneeling_foot(&self, x: f32, heading: f32) -> Foot {
        let level = (self.shin.powi(2) - (self.tucked.y - (self.kneeling - self.thigh)).powi(2)).max(0.0).sqrt();
        Foot::At(
            Vec3::new(x, 0.0, KNEE * self.thigh) - Quat::from_rotation_y(heading) * Vec3::Z * (level + self.tucked.z),
            TUCKED,
            heading,
            0.0,
        )
    }

    fn prone_keys(&self) -> [Key; 4] {
        let Self { thigh, trunk, arm, hip, shoulder, kneeling, .. } = *self;
        // On all fours the trunk slopes from the hips to the top of the arms.
        let pitch = FRAC_PI_2 - ((0.92 * arm - 0.95 * kneeling) / trunk).clamp(-0.15, 0.8).asin();
        let ahead = (KNEE + 0.3) * thigh + trunk * pitch.sin() + 0.15 * arm;
        let hands =
            [1.0, -1.0].map(|side| Hand::Down(PRESSING, Vec3::new(side * (shoulder + 0.18 * arm), 0.0, ahead), 0.0));
        let feet = [hip, -hip].map(|x| self.kneeling_foot(x, 0.0));
        let at = |x: f32, y: f32, z: f32| Vec3::new(x * hip, y * kneeling, z * thigh);
        let level = |pitch: f32| [0.0, pitch, 0.0];
        [
            Key {
                time: 0.5,
                hips: at(0.0, 0.0, PRONE),
                pelvis: level(1.5),
                chest: level(1.3),
                head: level(1.25),
                feet,
                hands,
            },
            Key {
                time: 0.35,
                hips: at(0.0, 0.5, KNEE + 0.88),
                pelvis: level(1.3),
                chest: level(1.05),
                head: level(1.3),
                feet,
                hands,
            },
            Key {
                time: 0.4,
                hips: at(0.2, 0.95, KNEE + 0.25),
                pelvis: level(pitch - 0.1),
                chest: level(pitch + 0.1),
                head: level(1.25),
                feet,
                hands,
            },
            Key {
                time: 0.45,
                hips: at(0.6, 1.02, KNEE + 0.1),
                pelvis: [0.2, pitch - 0.4, 0.0],
                chest: [0.1, pitch + 0.05, -0.1],
                head: level(0.85),
                feet: [feet[0], Foot::Home],
                hands,
            },
        ]
    }

    /// `lean` is the share of a lean that it can afford.
    fn supine_keys(&self, lean: f32) -> [Key; 4] {
        let Self { thigh, shin, trunk, arm, hip, shoulder, kneeling, .. } = *self;
        let at = |x: f32, y: f32, z: f32| Vec3::new(x * hip, y * kneeling, z * thigh);
        let down =
            |side: f32, z: f32| Hand::Down(PROPPING, Vec3::new(side * (shoulder + 0.3 * arm), 0.0, z), side * 0.9);
        let (behind, beside) = (SUPINE * thigh - 0.45 * trunk, (SUPINE + 0.3) * thigh);
        let stretched =
            Foot::At(Vec3::new(1.5 * hip, 0.0, SUPINE * thigh + 0.9 * (thigh + shin)), ON_ITS_HEEL, 0.3, 0.3);
        let folded = Foot::At(Vec3::new(0.2 * hip, 0.0, SUPINE * thigh + 0.35 * (thigh + shin)), 0.6, 0.7, 1.1);
        let (lead, kneels) = (Foot::Home, self.kneeling_foot(1.4 * hip, 0.55));
        [
            Key {
                time: 0.45,
                hips: at(0.0, 0.0, SUPINE),
                pelvis: [0.0, -1.4, 0.0],
                chest: [0.1, -1.05, 0.0],
                head: [0.1, -0.55, 0.0],
                feet: [stretched, lead],
                hands: [down(1.0, behind), down(-1.0, behind)],
            },
            Key {
                time: 0.45,
                hips: at(0.0, 0.0, SUPINE),
                pelvis: [0.15, -0.75, -0.1],
                chest: [0.35, -0.15, -0.15],
                head: [0.2, 0.2, 0.0],
                feet: [stretched, lead],
                hands: [down(1.0, behind), Hand::Free(REACHING)],
            },
            Key {
                time: 0.4,
                hips: at(0.3, 0.0, SUPINE),
                pelvis: [0.35, -0.25, -0.3],
                chest: [0.6, 0.45 * lean, -0.45 * lean],
                head: [0.5, 0.5 * lean, -0.1],
                feet: [folded, lead],
                hands: [down(1.0, beside), Hand::OnTheKnee],
            },
            Key {
                time: 0.5,
                hips: at(0.6, 0.85, KNEE - 0.2),
                pelvis: [0.5, 0.65 * lean, -0.35 * lean],
                chest: [0.65, 1.05 * lean, -0.45 * lean],
                head: [0.35, 0.7 * lean, -0.1],
                feet: [kneels, lead],
                hands: [down(1.0, beside), Hand::OnTheKnee],
            },
        ]
    }

    /// From one knee, with the foot that is `behind`. `lean` is the share of a lean that it can afford.
    fn rising(&self, behind: Foot, lean: f32) -> [Key; 3] {
        let Self { thigh, hip, kneeling, standing, .. } = *self;
        let at = |x: f32, up: f32, z: f32| Vec3::new(x * hip, kneeling + (standing - kneeling) * up, z * thigh);
        let [pelvis, chest] = [[0.45, 0.6, 0.25], [0.65, 0.85, 0.4]].map(|pitches| pitches.map(|pitch| pitch * lean));
        [
            Key {
                time: 0.4,
                hips: at(0.3, 0.0, KNEE + 0.08),
                pelvis: [0.2, pelvis[0], 0.0],
                chest: [0.05, chest[0], 0.05],
                head: [0.0, 0.3 * lean, 0.0],
                feet: [behind, Foot::Home],
                hands: [Hand::Free(SWINGING), Hand::OnTheKnee],
            },
            Key {
                time: 0.4,
                hips: at(-0.3, 0.45, KNEE + 0.3),
                pelvis: [0.15, pelvis[1], 0.0],
                chest: [-0.05, chest[1], 0.1],
                head: [0.0, 0.35 * lean, 0.0],
                feet: [behind, Foot::Home],
                hands: [Hand::Free(SWINGING), Hand::OnTheKnee],
            },
            Key {
                time: 0.42,
                hips: at(-0.3, 0.92, -0.15),
                pelvis: [0.0, pelvis[2], 0.0],
                chest: [0.0, chest[2], 0.0],
                head: [0.0, 0.2 * lean, 0.0],
                feet: [Foot::Home; 2],
                hands: [Hand::Free(TRAILING); 2],
            },
        ]
    }
}

pub(super) fn plan(
    body: &mut Locomotion,
    surroundings: Surroundings,
    (lying, character): (&Posture, &Character),
    keys: &mut Keys,
) {
    let figure = body.figure.clone();
    let (rig, lengths) = (&*figure.rig, Lengths::new(&figure));
    let [pelvis, chest] = [rig.plan.hips(), rig.plan.chest()].map(|joint| lying.rotation(joint));
    let (front, up) = (pelvis * Vec3::Z + chest * Vec3::Z, pelvis * Vec3::Y + chest * Vec3::Y);
    // One that is already sitting or kneeling faces the way that it does.
    let is_prone = front.y < 0.0;
    let ahead = (front + if is_prone { up } else { -up }).with_y(0.0).normalize_or(Vec3::Z);
    // It kneels on the side that it lies toward.
    let lowest = -(pelvis * Vec3::X).y;
    let side = if lowest.abs() > 0.2 { lowest.signum() } else { -character.side };
    let is_stiff = rig.legs.iter().all(|leg| leg.bones.len() == 1);
    let start = if is_stiff { stiff::start(&figure) } else { lengths.thigh * if is_prone { PRONE } else { SUPINE } };
    let origin = lying.pelvis(rig) - ahead * start;
    body.stand(surroundings, origin, heading_of(ahead));
    let stage = Stage {
        figure: &figure,
        terrain: Terrain::new(surroundings, &figure),
        origin: body.position(),
        heading: heading_of(ahead),
        side,
    };
    let mut add = |key: &Key| stage.pose(key, &mut body.poser, keys.add(key.time, &body.goals));
    if is_stiff {
        let pitch = up.dot(ahead).atan2(up.y);
        if is_prone {
            stiff::prone_keys(&figure, pitch).iter().for_each(&mut add);
        } else {
            stiff::supine_keys(&figure, pitch).iter().for_each(&mut add);
        }
        stiff::hopping_keys(&figure).iter().for_each(add);
    } else {
        let first = if is_prone { lengths.prone_keys() } else { lengths.supine_keys(figure.lightness().powi(2)) };
        first.iter().chain(&lengths.rising(first[3].feet[0], figure.lightness())).for_each(add);
    }
    keys.add(STANDING, &body.goals);
}
