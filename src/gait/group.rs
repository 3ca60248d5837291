//! What the walkers of one ragdoll share. Positions are in model space.

use std::sync::Arc;

use glam::Vec3;

use super::members::{walker, walker_mut};
use super::tag::Tag;
use crate::control::{Gait, Proportions, Walker};
use crate::error::{Result, ensure};
use crate::math::geometry::heading_of;
use crate::ragdoll::{Ragdoll, Spawn};

/// A second player starts here, in figure space and figure lengths.
const OPPONENT: Vec3 = Vec3::new(0.5, 0.0, 1.3);

#[derive(Debug, Clone)]
pub(crate) struct WalkerGroup {
    pub figure: Arc<Proportions>,
    gait: Gait,
    tag: Option<Tag>,
}

impl WalkerGroup {
    pub fn new(ragdoll: &Ragdoll) -> Self {
        Self { figure: Arc::new(Proportions::new(ragdoll.asset.rig.clone())), gait: Gait::default(), tag: None }
    }

    /// Makes each figure that has no walker stand up.
    pub fn enlist(&self, ragdoll: &mut Ragdoll) -> Result<()> {
        for &id in &ragdoll.ids {
            if ragdoll.world.controller::<Walker>(id).is_none() {
                let walker = Walker::rising(&ragdoll.world.figure(id)?, self.figure.clone());
                ragdoll.world.set_controller(id, walker)?;
            }
        }
        Ok(())
    }

    pub fn add(&self, ragdoll: &mut Ragdoll, position: Vec3, forward: Vec3) -> Result<usize> {
        ensure!(position.is_finite() && forward.is_finite(), "the position is not a finite number");
        let walker = Walker::of(
            self.figure.clone(),
            ragdoll.world.surroundings(),
            position / ragdoll.stage.metre,
            heading_of(forward),
        );
        let id = ragdoll.add_figure(&Spawn::new(&walker.pose()).at(walker.placement()))?;
        ragdoll.world.set_controller(id, walker).map(|()| ragdoll.figures() - 1)
    }

    pub fn prepare_step(&mut self, ragdoll: &mut Ragdoll) -> Result<()> {
        self.enlist(ragdoll)?;
        (0..ragdoll.figures()).for_each(|figure| walker_mut(ragdoll, figure).body.gait = self.gait);
        self.tag.iter_mut().for_each(|tag| tag.step(ragdoll));
        Ok(())
    }

    pub fn set_gait(&mut self, gait: Gait) -> Result<()> {
        gait.validate().map(|()| self.gait = gait)
    }

    pub fn go_to(ragdoll: &mut Ragdoll, figure: usize, position: Vec3, speed: f32) {
        let position = position / ragdoll.stage.metre;
        walker_mut(ragdoll, figure).go_to(position, speed);
    }

    pub fn position(ragdoll: &Ragdoll, figure: usize) -> Vec3 {
        walker(ragdoll, figure).position() * ragdoll.stage.metre
    }

    pub fn play_tag(&mut self, ragdoll: &mut Ragdoll, is_on: bool) -> Result<()> {
        let (position, facing) = (Self::position(ragdoll, 0), walker(ragdoll, 0).body.stepper.facing());
        if is_on && ragdoll.figures() < 2 {
            self.add(ragdoll, position + facing * OPPONENT * ragdoll.asset.anatomy.size, facing * Vec3::Z)?;
        }
        self.enlist(ragdoll)?;
        self.tag = is_on.then(|| Tag::new(position / ragdoll.stage.metre));
        for figure in 0..ragdoll.figures() {
            let walker = walker_mut(ragdoll, figure);
            (walker.body.intent.velocity, walker.reaching.0) = (Vec3::ZERO, false);
        }
        Ok(())
    }

    pub fn score(&self) -> Option<(usize, u32)> {
        self.tag.as_ref().map(|tag| (tag.it, tag.touches))
    }

    /// Where the first figure's swinging feet will land, and where it is going.
    pub fn marks(ragdoll: &Ragdoll) -> (impl Iterator<Item = Vec3>, Option<Vec3>) {
        let (Walker { body, destination, .. }, metre) = (walker(ragdoll, 0), ragdoll.stage.metre);
        let footholds =
            body.stepper.feet.iter().filter(|foot| foot.swing.is_some()).map(move |foot| foot.hold.position * metre);
        (footholds, destination.map(|(position, _)| position * metre))
    }
}
