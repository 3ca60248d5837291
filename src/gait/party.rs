//! Walkers in one world, and the ways to direct them.

use glam::Vec3;

use super::build::Build;
use super::stepper::Stepper;
use super::tag::Tag;
use super::terrain::Terrain;
use super::walker::Walker;
use super::{Gait, State};
use crate::error::{Result, ensure};
use crate::ragdoll::{Launch, Ragdoll};
use crate::skeleton::Pose;

/// The minds of the first figures of a ragdoll. Places are in model space.
#[derive(Debug, Clone)]
pub(crate) struct Party {
    pub build: Build,
    pub gait: Gait,
    walkers: Vec<Walker>,
    tag: Option<Tag>,
    metre: f32,
}

fn terrain(ragdoll: &Ragdoll, build: &Build) -> Terrain {
    Terrain { solids: ragdoll.stage.solids(), headroom: build.height + 0.3 * build.leg }
}

impl Party {
    /// Its figures stand up from wherever they are.
    pub fn new(ragdoll: &Ragdoll, build: Build) -> Self {
        let walkers = (0..ragdoll.figures())
            .map(|figure| Walker::rising(ragdoll, figure, &build, &terrain(ragdoll, &build)))
            .collect();
        Self { build, gait: Gait::default(), walkers, tag: None, metre: ragdoll.anatomy.metre }
    }

    /// Adds a figure that stands at `place` and faces along `forward`.
    pub fn add(&mut self, ragdoll: &mut Ragdoll, place: Vec3, forward: Vec3) -> Result<usize> {
        ensure!(place.is_finite() && forward.is_finite(), "the place is not a finite number");
        let terrain = terrain(ragdoll, &self.build);
        self.walkers.extend(
            (self.walkers.len()..ragdoll.figures())
                .map(|figure| Walker::rising(ragdoll, figure, &self.build, &terrain))
                .collect::<Vec<_>>(),
        );
        let mut walker =
            Walker::standing(Stepper::new(&self.build, &terrain, place / self.metre, forward.x.atan2(forward.z)));
        (0..30).for_each(|_| walker.posture.step(&self.build, &walker.stepper, &self.gait));
        let pose = walker.posture.pose(&ragdoll.skeleton, &ragdoll.anatomy, &self.build, &mut walker.stepper);
        ragdoll.add_figure(&Launch { pose, motion: None, push: Vec3::ZERO, spin: Vec3::ZERO, seed: None });
        self.walkers.push(walker);
        Ok(self.walkers.len() - 1)
    }

    /// Sets every walker's muscles and strings for the ragdoll's next step.
    pub fn drive(&mut self, ragdoll: &mut Ragdoll) {
        let terrain = terrain(ragdoll, &self.build);
        self.tag.iter_mut().for_each(|tag| tag.step(&mut self.walkers, ragdoll, &self.build));
        for (figure, walker) in self.walkers.iter_mut().enumerate() {
            walker.drive(ragdoll, figure, &self.build, &terrain, &self.gait);
        }
    }

    pub fn steer(&mut self, figure: usize, velocity: Vec3) {
        let walker = &mut self.walkers[figure];
        (walker.intent.velocity, walker.destination) = (if velocity.is_finite() { velocity } else { Vec3::ZERO }, None);
    }

    pub fn go_to(&mut self, figure: usize, place: Vec3, speed: f32) {
        self.walkers[figure].destination = (place.is_finite() && speed > 0.0).then_some((place / self.metre, speed));
    }

    pub fn crouch(&mut self, figure: usize, is_on: bool) {
        self.walkers[figure].intent.is_crouching = is_on;
    }

    pub fn jump(&mut self, figure: usize) {
        self.walkers[figure].intent.wants_jump = !matches!(self.state(figure), State::Limp | State::GettingUp);
    }

    /// Starts or ends a game between the first two figures. A second is added if there is none.
    pub fn play_tag(&mut self, ragdoll: &mut Ragdoll, is_on: bool) -> Result<()> {
        let (place, forward) = (self.place(0), self.walkers[0].stepper.forward());
        if is_on && self.walkers.len() < 2 {
            self.add(ragdoll, place + (forward + 0.4 * Vec3::Y.cross(forward)) * 1.3 * ragdoll.anatomy.size, forward)?;
        }
        self.tag = is_on.then(|| Tag::new(place / self.metre));
        for walker in &mut self.walkers {
            (walker.intent.velocity, walker.posture.is_reaching) = (Vec3::ZERO, false);
        }
        Ok(())
    }

    /// Who chases, and how many touches there have been.
    pub fn score(&self) -> Option<(usize, u32)> {
        self.tag.as_ref().map(|tag| (tag.it, tag.touches))
    }

    pub fn state(&self, figure: usize) -> State {
        self.walkers[figure].state()
    }

    pub fn place(&self, figure: usize) -> Vec3 {
        self.walkers[figure].stepper.root * self.metre
    }

    /// The first figure's reference point, its next footholds, and where it is going.
    pub fn marks(&self) -> (Vec3, impl Iterator<Item = Vec3>, Option<Vec3>) {
        let Walker { stepper, destination, .. } = &self.walkers[0];
        let footholds =
            stepper.feet.iter().filter(|foot| foot.swing.is_some()).map(|foot| foot.hold.place * self.metre);
        (stepper.reference() * self.metre, footholds, destination.map(|(place, _)| place * self.metre))
    }

    /// Whether the first figure has just lifted its left foot.
    pub fn is_round_starting(&self) -> bool {
        (self.walkers[0].stepper.last, self.walkers[0].stepper.clock) == (0, 0)
    }
}

/// Copies of a biped that walk in one world. [`Document::walkers`](crate::Document::walkers) makes the first.
///
/// Figures count from 0, and naming one that is not there panics. Places are in model space, and velocities in m/s.
#[derive(Debug, Clone)]
pub struct Walkers {
    pub(crate) ragdoll: Ragdoll,
    pub(crate) party: Party,
}

impl Walkers {
    /// One figure, standing where the model does. `ragdoll` must have none yet.
    pub(crate) fn new(mut ragdoll: Ragdoll, build: Build) -> Result<Self> {
        let (place, forward) = (build.pelvis.with_y(ragdoll.stage.origin.y), build.biped.facing * Vec3::Z);
        let mut party = Party::new(&ragdoll, build);
        party.add(&mut ragdoll, place, forward)?;
        Ok(Self { ragdoll, party })
    }

    /// Adds a figure that stands at `place` and faces along `forward`, and returns its number.
    pub fn add(&mut self, place: Vec3, forward: Vec3) -> Result<usize> {
        self.party.add(&mut self.ragdoll, place, forward)
    }

    /// Changes the manner of all of them.
    pub fn set_gait(&mut self, gait: Gait) -> Result<()> {
        gait.validate().map(|()| self.party.gait = gait)
    }

    /// Makes a figure turn and go at this velocity: it runs if that is fast, and stops if it is zero.
    pub fn steer(&mut self, figure: usize, velocity: Vec3) {
        self.party.steer(figure, velocity);
    }

    /// Makes it go straight to `place`, and stop there.
    pub fn go_to(&mut self, figure: usize, place: Vec3, speed: f32) {
        self.party.go_to(figure, place, speed);
    }

    /// Lowers its hips, or raises them.
    pub fn crouch(&mut self, figure: usize, is_on: bool) {
        self.party.crouch(figure, is_on);
    }

    /// Makes it jump once.
    pub fn jump(&mut self, figure: usize) {
        self.party.jump(figure);
    }

    /// Starts or ends a game of tag between the first two figures. A second is added if there is none.
    pub fn play_tag(&mut self, is_on: bool) -> Result<()> {
        self.party.play_tag(&mut self.ragdoll, is_on)
    }

    /// In a game of tag: the figure that chases, and how many touches there have been.
    pub fn score(&self) -> Option<(usize, u32)> {
        self.party.score()
    }

    /// The bodies, to shove them or to throw things at them.
    pub fn ragdoll(&mut self) -> &mut Ragdoll {
        &mut self.ragdoll
    }

    /// Advances by [`Ragdoll::STEP`] seconds.
    pub fn step(&mut self) {
        self.party.drive(&mut self.ragdoll);
        self.ragdoll.step();
    }

    /// What a figure is doing.
    pub fn state(&self, figure: usize) -> State {
        self.party.state(figure)
    }

    /// The ground below its hips.
    pub fn place(&self, figure: usize) -> Vec3 {
        self.party.place(figure)
    }

    /// Its pose now.
    pub fn pose(&self, figure: usize) -> Pose {
        self.ragdoll.pose(figure)
    }
}
