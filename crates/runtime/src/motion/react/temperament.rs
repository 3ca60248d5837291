//! How a figure takes a blow.

use serde::{Deserialize, Serialize};

use crate::error::{Result, ensure_within};

/// How a figure takes a blow. Each value is from 0 to 1, and 0.5 is ordinary.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Temperament {
    /// From a dazed body that barely shields itself and dies at once, to one that fights and writhes.
    pub alive: f32,
    /// How little a blow moves it, and how soon it is up again.
    pub tough: f32,
    /// How far it throws its arms, twists and sprawls.
    pub dramatic: f32,
}

impl Default for Temperament {
    fn default() -> Self {
        Self { alive: 0.5, tough: 0.5, dramatic: 0.5 }
    }
}

impl Temperament {
    /// These three are factors that are 1 for an ordinary figure.
    pub(crate) fn drama(&self) -> f32 {
        0.5 + self.dramatic
    }

    pub(crate) fn vigour(&self) -> f32 {
        0.4 + 1.2 * self.alive
    }

    pub(crate) fn toughness(&self) -> f32 {
        (2.0 * self.tough - 1.0).exp2()
    }
    #[doc(hidden)]
    pub fn validate(&self) -> Result<()> {
        ensure_within("how alive it is", self.alive, 0.0, 1.0)?;
        ensure_within("how tough it is", self.tough, 0.0, 1.0)?;
        ensure_within("how dramatic it is", self.dramatic, 0.0, 1.0)
    }
}
