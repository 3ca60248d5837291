//! A leg's measurements, in figure space.

use std::ops::Deref;

use glam::Vec3;

use super::chain::LimbChain;
use super::plan::BodyPlan;
use super::sole::Sole;
use crate::math::geometry::ramp;

/// A leg of one bone may slide out of its body by this share of its length.
const STIFF_LEG_STRETCH: f32 = 0.05;
// A person's ankles stand at most so many leg lengths from under the hips.
const MAX_STANCE_OUT: f32 = 0.05;
const MAX_STANCE_AHEAD: f32 = 0.06;
// How far a planted foot travels under the body at most, in leg lengths.
const PERSON_SWEEP: f32 = 1.02;
const STIFF_OR_ANIMAL_SWEEP: f32 = 0.85;
const SPRAWLING_SWEEP: f32 = 0.42;
// An animal's ankle is at these shares of its leg's height if it walks on flat feet, and if it walks on its toes.
const PLANTIGRADE_ANKLE: f32 = 0.1;
const DIGITIGRADE_ANKLE: f32 = 0.3;

/// A foreleg hangs from muscle alone, so its top slides down by this share of its length as it reaches out.
const FORELEG_STRETCH: f32 = 0.05;

#[derive(Debug, Clone)]
pub struct Leg {
    pub chain: LimbChain,
    /// Which pair it is of, from the back.
    pub pair: usize,
    pub is_fore: bool,
    pub is_sprawling: bool,
    /// From top to ankle at most, with what its top slides.
    pub extension: f32,
    /// From top to ground, when straight.
    pub height: f32,
    /// How far its foot travels under the body at most, while it is planted.
    pub sweep: f32,
    /// The ground below its ankle when it stands square.
    pub stance: Vec3,
    /// From 0 for a flat foot to 1 for a long one on tiptoe, which leans with the leg.
    pub digitigrade: f32,
    pub sole: Sole,
}

impl Deref for Leg {
    type Target = LimbChain;

    fn deref(&self) -> &LimbChain {
        &self.chain
    }
}

impl Leg {
    /// Leg number `at` of the plan, whose legs have these `chains`.
    pub(super) fn new(plan: &BodyPlan, chains: &[LimbChain], at: usize, sole: Sole) -> Self {
        let (limb, chain, is_person) = (&plan.legs[at], chains[at].clone(), plan.is_person());
        let pair = plan.legs[at + 1..].iter().filter(|other| other.side == limb.side).count();
        let is_fore = pair > 0 && at < 2;
        let stretch = if chain.has_hinge() {
            FORELEG_STRETCH * f32::from(is_fore && !limb.is_sprawling)
        } else {
            STIFF_LEG_STRETCH
        };
        let extension = chain.reach * (1.0 + stretch);
        let (ankle, side) = (sole.ankle(0.0).y, chain.side);
        // A figure that was modelled in mid-stride stands evenly.
        let span = |chain: &LimbChain| (chain.bottom() - chain.top()).with_y(0.0);
        let twin = chains.iter().find(|other| other.bones[0] == plan.twin(limb.bones[0]) && other.side != side);
        let mut splay = twin.map_or(span(&chain), |twin| span(&chain).midpoint(span(twin).reflect(Vec3::X)));
        if is_person {
            let touching = (sole.print.extent().x / 2.0 - side * chain.top().x).max(0.0);
            splay.x = side * (side * splay.x).min(MAX_STANCE_OUT * extension).max(touching);
            splay.z = splay.z.min(MAX_STANCE_AHEAD * extension).max(-MAX_STANCE_AHEAD * extension);
        }
        if limb.is_sprawling {
            // It stands near enough to have room for its stroke.
            let level = (extension.powi(2) - (chain.top().y - ankle).powi(2)).max(0.0).sqrt();
            let stroke = SPRAWLING_SWEEP * extension / 2.0 * splay.normalize_or_zero().z.abs().max(0.5);
            splay = splay.clamp_length_max((level - stroke).max(level / 2.0));
        }
        let sweep = match () {
            () if limb.is_sprawling => SPRAWLING_SWEEP,
            () if is_person && chain.has_hinge() && limb.end.is_some() => PERSON_SWEEP,
            () => STIFF_OR_ANIMAL_SWEEP,
        };
        let on_tiptoe = ramp(ankle / (extension + ankle), PLANTIGRADE_ANKLE, DIGITIGRADE_ANKLE);
        Self {
            pair,
            is_fore,
            is_sprawling: limb.is_sprawling,
            extension,
            height: chain.reach + ankle,
            sweep: sweep * (chain.reach + ankle),
            stance: chain.top().with_y(0.0) + splay,
            digitigrade: if is_person { 0.0 } else { on_tiptoe },
            sole,
            chain,
        }
    }

    pub fn has_foot(&self) -> bool {
        self.end.is_some()
    }

    /// Whether its foot rolls from heel to toe as it steps.
    pub fn rolls(&self) -> bool {
        self.has_foot() && !self.is_sprawling
    }
}
