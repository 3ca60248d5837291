//! What makes one take differ from another.

use crate::settings::Temperament;

/// The choices that an actor makes afresh for each take.
#[derive(Debug, Clone, Copy)]
pub(super) struct Character {
    pub temperament: Temperament,
    /// 1 if it favours its left, and −1 if its right.
    pub side: f32,
    // Each from 0 to 1.
    /// How long it takes over each stage.
    pub delay: f32,
    /// How far it turns as it goes.
    pub twist: f32,
    /// How unlike its two sides are.
    pub asymmetry: f32,
    /// Chooses between ways of doing a thing.
    pub whim: f32,
    /// Of each arm's swing, and each limb's writhing, in cycles.
    pub phases: [f32; 4],
}

impl Character {
    pub fn new(temperament: Temperament, random: &mut fastrand::Rng) -> Self {
        let (side, [delay, twist, asymmetry, whim]) =
            (if random.bool() { 1.0 } else { -1.0 }, [(); 4].map(|()| random.f32()));
        Self { temperament, side, delay, twist, asymmetry, whim, phases: [(); 4].map(|()| random.f32()) }
    }

    /// These three are factors that are 1 for an ordinary figure.
    pub fn drama(&self) -> f32 {
        0.5 + self.temperament.dramatic
    }

    pub fn vigour(&self) -> f32 {
        0.4 + 1.2 * self.temperament.alive
    }

    pub fn toughness(&self) -> f32 {
        (2.0 * self.temperament.tough - 1.0).exp2()
    }
}
