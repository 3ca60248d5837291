//! Walkers in one world, and the ways to direct them.

use glam::{Quat, Vec3};

use super::group::WalkerGroup;
use super::members::{walker, walker_mut};
use crate::control::{Gait, State};
use crate::error::Result;
use crate::ragdoll::Ragdoll;
use crate::skeleton::Pose;

/// Copies of a figure that walk in one world. [`Document::walkers`](crate::Document::walkers) makes the first.
///
/// Figures count from 0, and naming one that is not there panics. Places are in model space, and velocities in m/s.
#[derive(Debug, Clone)]
pub struct Walkers {
    pub(crate) ragdoll: Ragdoll,
    group: WalkerGroup,
}

impl Walkers {
    /// One figure, standing where the model does. `ragdoll` must have none yet.
    pub(crate) fn new(mut ragdoll: Ragdoll) -> Result<Self> {
        let (group, rig) = (WalkerGroup::new(&ragdoll), ragdoll.asset.rig.clone());
        let position = (rig.home * rig.metre).with_y(ragdoll.stage.origin.y);
        group.add(&mut ragdoll, position, Quat::from_rotation_y(rig.heading()) * Vec3::Z)?;
        Ok(Self { ragdoll, group })
    }

    /// Adds a figure that stands at `place` and faces along `forward`, and returns its number.
    pub fn add(&mut self, place: Vec3, forward: Vec3) -> Result<usize> {
        self.group.add(&mut self.ragdoll, place, forward)
    }

    /// Changes the manner of all of them.
    pub fn set_gait(&mut self, gait: Gait) -> Result<()> {
        self.group.set_gait(gait)
    }

    /// Makes a figure turn and go at this velocity: it runs if that is fast, and stops if it is zero.
    pub fn steer(&mut self, figure: usize, velocity: Vec3) {
        walker_mut(&mut self.ragdoll, figure).steer(velocity);
    }

    /// Makes it go straight to `place`, and stop there.
    pub fn go_to(&mut self, figure: usize, place: Vec3, speed: f32) {
        WalkerGroup::go_to(&mut self.ragdoll, figure, place, speed);
    }

    /// Lowers its hips, or raises them.
    pub fn crouch(&mut self, figure: usize, is_on: bool) {
        walker_mut(&mut self.ragdoll, figure).crouch(is_on);
    }

    /// Makes it jump once.
    pub fn jump(&mut self, figure: usize) {
        walker_mut(&mut self.ragdoll, figure).jump();
    }

    /// Starts or ends a game of tag between the first two figures. A second is added if there is none.
    pub fn play_tag(&mut self, is_on: bool) -> Result<()> {
        self.group.play_tag(&mut self.ragdoll, is_on)
    }

    /// In a game of tag: the figure that chases, and how many touches there have been.
    pub fn score(&self) -> Option<(usize, u32)> {
        self.group.score()
    }

    /// The bodies, to shove them or to throw things at them.
    pub fn ragdoll(&mut self) -> &mut Ragdoll {
        &mut self.ragdoll
    }

    /// Advances by [`Ragdoll::STEP`] seconds.
    pub fn step(&mut self) {
        let _ = self.group.prepare_step(&mut self.ragdoll);
        self.ragdoll.step();
    }

    /// What a figure is doing.
    pub fn state(&self, figure: usize) -> State {
        walker(&self.ragdoll, figure).state()
    }

    /// The ground below its hips.
    pub fn place(&self, figure: usize) -> Vec3 {
        WalkerGroup::position(&self.ragdoll, figure)
    }

    /// Its pose now.
    pub fn pose(&self, figure: usize) -> Pose {
        self.ragdoll.pose(figure)
    }
}
