//! How a foot rolls over its heel, its ball and its toes without slipping. Vectors are in figure space.

use std::f32::consts::FRAC_PI_2;

use glam::{Quat, Vec3};

use super::anatomy::Anatomy;
use super::chain::LimbChain;
use super::plan::Limb;
use crate::math::Bounds;

/// Rows of the table on each side of flat, which reaches a quarter turn.
const ROWS: usize = 24;
/// Toes bend no further, in radians.
const MAX_TOE_BEND: f32 = 0.75;
/// A toe joint bends if it is between these shares of the way from the ankle to the tip.
const BALL_RANGE: std::ops::Range<f32> = 0.2..0.92;
/// The sole is the skin within this share of the leg's length of its lowest point.
const SOLE_HEIGHT: f32 = 0.06;

#[derive(Debug, Clone)]
pub struct Sole {
    /// Its skin from the ankle, and whether each point goes with the toes.
    skin: Vec<(Vec3, bool)>,
    /// The toe joint, from the ankle.
    ball: Option<Vec3>,
    /// Where the ankle of a stiff foot is at each pitch.
    rolls: Vec<Vec3>,
    /// Around what touches the ground, from the ankle.
    pub print: Bounds,
}

impl Sole {
    pub fn new(anatomy: &Anatomy, limb: &Limb, chain: &LimbChain) -> Self {
        let is_toe = |owner| anatomy.plan.ancestry(owner).any(|above| Some(above) == limb.toe);
        let mut skin: Vec<_> = anatomy
            .hull(chain.last())
            .iter()
            .map(|point| (point.position - chain.bottom(), is_toe(point.owner)))
            .collect();
        skin.extend(skin.is_empty().then_some((Vec3::NEG_Y * chain.bottom().y, false)));
        let lowest = |rotation: Quat| {
            skin.iter()
                .map(|point| point.0)
                .min_by(|a, b| (rotation * *a).y.total_cmp(&(rotation * *b).y))
                .unwrap_or_default()
        };
        let flat = Vec3::NEG_Y * lowest(Quat::IDENTITY).y;
        let print: Bounds =
            skin.iter().map(|point| point.0).filter(|point| point.y + flat.y <= SOLE_HEIGHT * chain.length).collect();
        let half = |sign: f32| {
            let rotation = move |row: f32| Quat::from_rotation_x(sign * row / ROWS as f32 * FRAC_PI_2);
            (0..ROWS).map(|row| row as f32).scan(flat, move |ankle, row| {
                let (pivot, next) = (lowest(rotation(row + 0.5)), rotation(row + 1.0));
                *ankle = (*ankle + rotation(row) * pivot - next * pivot).with_y(-(next * lowest(next)).y);
                Some(*ankle)
            })
        };
        let mut rolls: Vec<_> = half(-1.0).collect();
        rolls.reverse();
        rolls.extend([flat].into_iter().chain(half(1.0)));
        let bends = |ball: &Vec3| BALL_RANGE.contains(&(ball.z / print.max.z)) && skin.iter().any(|point| point.1);
        let ball = limb
            .toe
            .filter(|_| limb.end.is_some())
            .map(|toe| anatomy.points[toe.index()] - chain.bottom())
            .filter(bends);
        Self { skin, ball, rolls, print }
    }

    /// How far the toes bend up when the foot is on the ground at this pitch.
    pub fn toe_bend(&self, pitch: f32) -> f32 {
        self.ball.map_or(0.0, |_| pitch.clamp(0.0, MAX_TOE_BEND))
    }

    /// Where the ankle is at this pitch, from the ground below the ankle of the flat foot.
    pub fn ankle(&self, pitch: f32) -> Vec3 {
        let (bend, ball) = (self.toe_bend(pitch), self.ball.unwrap_or_default());
        let row = (((pitch - bend) / FRAC_PI_2).clamp(-1.0, 1.0) + 1.0) * ROWS as f32;
        let below = (row as usize).min(2 * ROWS - 1);
        let stiff = self.rolls[below].lerp(self.rolls[below + 1], row - below as f32);
        stiff + Quat::from_rotation_x(pitch - bend) * (ball - Quat::from_rotation_x(bend) * ball)
    }

    /// How far its lowest skin is below the ankle.
    pub fn depth(&self, rotation: Quat, toe_bend: f32) -> f32 {
        let (down, toes, ball) =
            (rotation.conjugate() * Vec3::NEG_Y, Quat::from_rotation_x(-toe_bend), self.ball.unwrap_or_default());
        let depth =
            |&(point, is_toe): &(Vec3, bool)| down.dot(if is_toe { ball + toes * (point - ball) } else { point });
        self.skin.iter().map(depth).fold(f32::MIN, f32::max)
    }
}
