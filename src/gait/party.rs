//! Walkers in one world, and the ways to direct them.

use glam::Vec3;

use super::tag::Tag;
use crate::control::{Build, Gait, State, Walker};
use crate::error::{Result, ensure};
use crate::ragdoll::{Ragdoll, Spawn};
use crate::skeleton::Pose;

#[derive(Debug, Clone)]
pub(crate) struct Party {
    pub build: Build,
    pub gait: Gait,
    tag: Option<Tag>,
}

pub(super) fn walker(ragdoll: &Ragdoll, figure: usize) -> &Walker {
    ragdoll.world.controller(ragdoll.ids[figure]).expect("each figure of a party has a walker")
}

pub(super) fn walker_mut(ragdoll: &mut Ragdoll, figure: usize) -> &mut Walker {
    ragdoll.world.controller_mut(ragdoll.ids[figure]).expect("each figure of a party has a walker")
}

impl Party {
    pub fn new(ragdoll: &mut Ragdoll, build: Build) -> Result<Self> {
        let party = Self { build, gait: Gait::default(), tag: None };
        party.enlist(ragdoll).map(|()| party)
    }

    pub fn enlist(&self, ragdoll: &mut Ragdoll) -> Result<()> {
        for &id in &ragdoll.ids {
            if ragdoll.world.controller::<Walker>(id).is_none() {
                let walker = Walker::rising(&ragdoll.world.figure(id)?, &self.build);
                ragdoll.world.set_controller(id, walker)?;
            }
        }
        Ok(())
    }

    pub fn add(&mut self, ragdoll: &mut Ragdoll, place: Vec3, forward: Vec3) -> Result<usize> {
        ensure!(place.is_finite() && forward.is_finite(), "the place is not a finite number");
        let (walker, pose) = Walker::at(
            &ragdoll.asset,
            &self.build,
            ragdoll.world.surroundings(),
            place / ragdoll.stage.metre,
            forward.x.atan2(forward.z),
        );
        let id = ragdoll.add_figure(&Spawn::new(&pose))?;
        ragdoll.world.set_controller(id, walker).map(|()| ragdoll.figures() - 1)
    }

    pub fn prepare_step(&mut self, ragdoll: &mut Ragdoll) -> Result<()> {
        self.enlist(ragdoll)?;
        (0..ragdoll.figures()).for_each(|figure| walker_mut(ragdoll, figure).gait = self.gait);
        self.tag.iter_mut().for_each(|tag| tag.step(ragdoll, &self.build));
        Ok(())
    }

    pub fn set_gait(&mut self, gait: Gait) -> Result<()> {
        gait.validate().map(|()| self.gait = gait)
    }

    pub fn steer(&self, ragdoll: &mut Ragdoll, figure: usize, velocity: Vec3) -> Result<()> {
        let walker = walker_mut(ragdoll, figure);
        (walker.intent.velocity, walker.destination) = (if velocity.is_finite() { velocity } else { Vec3::ZERO }, None);
        Ok(())
    }

    pub fn go_to(&self, ragdoll: &mut Ragdoll, figure: usize, place: Vec3, speed: f32) -> Result<()> {
        let place = place / ragdoll.stage.metre;
        walker_mut(ragdoll, figure).destination = (place.is_finite() && speed > 0.0).then_some((place, speed));
        Ok(())
    }

    pub fn crouch(&self, ragdoll: &mut Ragdoll, figure: usize, is_on: bool) -> Result<()> {
        walker_mut(ragdoll, figure).intent.is_crouching = is_on;
        Ok(())
    }

    pub fn jump(&self, ragdoll: &mut Ragdoll, figure: usize) -> Result<()> {
        let walker = walker_mut(ragdoll, figure);
        walker.intent.wants_jump = !matches!(walker.state(), State::Limp | State::GettingUp);
        Ok(())
    }

    pub fn play_tag(&mut self, ragdoll: &mut Ragdoll, is_on: bool) -> Result<()> {
        let (place, forward) = (self.place(ragdoll, 0), walker(ragdoll, 0).stepper.forward());
        if is_on && ragdoll.figures() < 2 {
            self.add(
                ragdoll,
                place + (forward + 0.4 * Vec3::Y.cross(forward)) * 1.3 * ragdoll.asset.anatomy.size,
                forward,
            )?;
        }
        self.enlist(ragdoll)?;
        self.tag = is_on.then(|| Tag::new(place / ragdoll.stage.metre));
        for figure in 0..ragdoll.figures() {
            let walker = walker_mut(ragdoll, figure);
            (walker.intent.velocity, walker.posture.is_reaching) = (Vec3::ZERO, false);
        }
        Ok(())
    }

    pub fn score(&self) -> Option<(usize, u32)> {
        self.tag.as_ref().map(|tag| (tag.it, tag.touches))
    }

    pub fn state(&self, ragdoll: &Ragdoll, figure: usize) -> State {
        walker(ragdoll, figure).state()
    }

    pub fn place(&self, ragdoll: &Ragdoll, figure: usize) -> Vec3 {
        walker(ragdoll, figure).stepper.root * ragdoll.stage.metre
    }

    pub fn marks(&self, ragdoll: &Ragdoll) -> (Vec3, impl Iterator<Item = Vec3>, Option<Vec3>) {
        let (Walker { stepper, destination, .. }, metre) = (walker(ragdoll, 0), ragdoll.stage.metre);
        let footholds =
            stepper.feet.iter().filter(|foot| foot.swing.is_some()).map(move |foot| foot.hold.place * metre);
        (stepper.reference() * metre, footholds, destination.map(|(place, _)| place * metre))
    }

    pub fn is_round_starting(&self, ragdoll: &Ragdoll) -> bool {
        (walker(ragdoll, 0).stepper.last, walker(ragdoll, 0).stepper.clock) == (0, 0)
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
        let mut party = Party::new(&mut ragdoll, build)?;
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
        let _ = self.party.steer(&mut self.ragdoll, figure, velocity);
    }

    /// Makes it go straight to `place`, and stop there.
    pub fn go_to(&mut self, figure: usize, place: Vec3, speed: f32) {
        let _ = self.party.go_to(&mut self.ragdoll, figure, place, speed);
    }

    /// Lowers its hips, or raises them.
    pub fn crouch(&mut self, figure: usize, is_on: bool) {
        let _ = self.party.crouch(&mut self.ragdoll, figure, is_on);
    }

    /// Makes it jump once.
    pub fn jump(&mut self, figure: usize) {
        let _ = self.party.jump(&mut self.ragdoll, figure);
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
        let _ = self.party.prepare_step(&mut self.ragdoll);
        self.ragdoll.step();
    }

    /// What a figure is doing.
    pub fn state(&self, figure: usize) -> State {
        self.party.state(&self.ragdoll, figure)
    }

    /// The ground below its hips.
    pub fn place(&self, figure: usize) -> Vec3 {
        self.party.place(&self.ragdoll, figure)
    }

    /// Its pose now.
    pub fn pose(&self, figure: usize) -> Pose {
        self.ragdoll.pose(figure)
    }
}
