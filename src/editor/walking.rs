//! A session's figures as walkers.

use std::sync::Arc;

use glam::Vec3;

use super::figures::Figures;
use super::tag::Tag;
use crate::control::{Gait, Repertoire, Walker};
use crate::error::Result;
use crate::ragdoll::Spawn;

/// A second player starts here, in figure space and figure lengths.
const OPPONENT: Vec3 = Vec3::new(0.5, 0.0, 1.3);

#[derive(Debug)]
pub(crate) struct Walking {
    moves: Arc<Repertoire>,
    gait: Gait,
    pub tag: Option<Tag>,
}

impl Walking {
    pub(super) fn new(moves: Arc<Repertoire>) -> Self {
        Self { moves, gait: Gait::default(), tag: None }
    }

    /// Makes each figure that has no walker stand up.
    pub(super) fn enlist(&self, figures: &mut Figures) -> Result<()> {
        for &id in &figures.ids {
            if figures.world.controller::<Walker>(id).is_none() {
                let mut walker = Walker::taking_over(&figures.world.figure(id)?, &self.moves)?;
                walker.set_gait(self.gait)?;
                figures.world.set_controller(id, walker)?;
            }
        }
        Ok(())
    }

    pub(super) fn prepare_step(&mut self, figures: &mut Figures) -> Result<()> {
        self.enlist(figures)?;
        self.tag.iter_mut().for_each(|tag| tag.step(figures));
        Ok(())
    }

    pub(super) fn set_gait(&mut self, figures: &mut Figures, gait: Gait) -> Result<()> {
        (0..figures.ids.len())
            .try_for_each(|figure| figures.walker_mut(figure).set_gait(gait))
            .map(|()| self.gait = gait)
    }

    /// Starts or ends a game of tag between the first two figures. A second is added if there is none.
    pub(super) fn play_tag(&mut self, figures: &mut Figures, is_on: bool) -> Result<()> {
        let anchor = figures.walker(0).animator.anchor();
        if is_on && figures.ids.len() < 2 {
            let (position, forward) = (anchor.to_world(OPPONENT * figures.asset.size()), anchor.rotation * Vec3::Z);
            let mut walker = Walker::with_moves(&self.moves, figures.world.surroundings(), position, forward)?;
            walker.set_gait(self.gait)?;
            let id = figures.add(&Spawn::new(&walker.pose()).at(walker.placement()))?;
            figures.world.set_controller(id, walker)?;
        }
        self.tag = is_on.then(|| Tag::new(anchor.position));
        (0..figures.ids.len()).for_each(|figure| figures.walker_mut(figure).steer(Vec3::ZERO));
        Ok(())
    }
}
