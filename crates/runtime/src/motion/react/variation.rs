//! What makes one variation of a reaction differ from another.

use super::temperament::Temperament;

/// The choices that an actor makes afresh each time.
#[derive(Debug, Clone, Copy)]
pub(super) struct Variation {
    pub temperament: Temperament,
    /// 1 if it favours its left, and −1 if its right.
    pub side: f32,
    // Each from 0 to 1.
    /// How long it takes over each stage.
    pub delay: f32,
    /// How far it turns as it goes.
    pub twist: f32,
    /// Chooses between ways of doing a thing.
    pub whim: f32,
    /// Of its arms' circling and its tottering, in cycles.
    pub phase: f32,
}

impl Variation {
    pub fn new(temperament: Temperament, random: &mut fastrand::Rng) -> Self {
        let (side, [delay, twist, whim, phase]) =
            (if random.bool() { 1.0 } else { -1.0 }, [(); 4].map(|()| random.f32()));
        Self { temperament, side, delay, twist, whim, phase }
    }
}

impl std::ops::Deref for Variation {
    type Target = Temperament;

    fn deref(&self) -> &Temperament {
        &self.temperament
    }
}
