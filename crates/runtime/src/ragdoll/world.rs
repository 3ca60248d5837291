//! Figures and colliders, stepped together.

use std::any::Any;
use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};
#[cfg(feature = "parallel")]
use rayon::prelude::*;

use super::asset::RagdollAsset;
use super::collider::Collider;
use super::controller::Controller;
use super::drive::Drive;
use super::figure::Figure;
use super::glide::Focus;
use super::ids::{ColliderId, FigureId};
use super::spawn::{MAX_SPEED, Spawn};
use super::state::{Contact, FigureState, Surroundings, Touched};
use crate::clip::Event;
use crate::error::{Error, ErrorKind, Result, ensure, ensure_within};
use crate::math::{EARTH_GRAVITY, Placement, is_in_range};
use crate::skeleton::{JointId, Pose};
use crate::verlet::{self, Group, Isometry, Other, STEP, World};

/// After a stall the world runs slow, and does not try to catch up with more than this many seconds.
const MAX_FRAME: f32 = 0.25;
/// Skin on a dry floor.
pub const USUAL_FRICTION: f32 = 0.8;
const MAX_SUBSTEPS: usize = 256;
/// In m/s².
const MAX_GRAVITY: f32 = 100.0;
const MAX_FRICTION: f32 = 10.0;

/// A collider's id, and where it was at the end of the last frame and is wanted at the end of the next.
#[derive(Debug, Clone, Copy)]
struct Mover {
    id: ColliderId,
    path: [Isometry; 2],
}

/// Any number of figures, of any models, and what they land on. Units are metres, kilograms and seconds, with Y up.
///
/// Time moves in fixed steps, so the same calls give the same poses, on any number of threads.
#[derive(Debug, Clone)]
pub struct RagdollWorld {
    pub(crate) solver: World,
    /// By the solver's slots.
    pub(super) figures: Vec<Option<Figure>>,
    movers: Vec<Option<Mover>>,
    /// The solver's slots of thrown balls, oldest first.
    pub(super) balls: Vec<usize>,
    /// How many ids have been given out.
    pub(super) serial: u64,
    /// Time that has passed and is not yet simulated, in steps. None after [`step`](Self::step).
    owed: Option<f64>,
    has_stepped: bool,
    focus: Option<Focus>,
}

// A panic in a controller leaves the world between two steps, as it may be at any time.
impl std::panic::UnwindSafe for RagdollWorld {}
impl std::panic::RefUnwindSafe for RagdollWorld {}

impl Default for RagdollWorld {
    fn default() -> Self {
        Self::new()
    }
}

fn no_figure() -> Error {
    Error::of(ErrorKind::NotFound, "the figure is not in this world")
}

impl RagdollWorld {
    /// Seconds in one [`step`](Self::step).
    pub const STEP: f32 = STEP as f32;

    /// With Earth's gravity, and nothing in it: not even a floor.
    pub fn new() -> Self {
        let mut solver = World::new(Vec3::NEG_Y * EARTH_GRAVITY);
        solver.friction = USUAL_FRICTION;
        Self {
            solver,
            figures: Vec::new(),
            movers: Vec::new(),
            balls: Vec::new(),
            serial: 0,
            owed: None,
            has_stepped: false,
            focus: None,
        }
    }

    /// In m/s².
    pub fn set_gravity(&mut self, gravity: Vec3) -> Result<()> {
        ensure_within("gravity", gravity.length(), 0.0, MAX_GRAVITY)?;
        self.solver.gravity = gravity;
        self.solver.wake_all();
        Ok(())
    }

    /// The coefficient between a body and a collider.
    pub fn set_friction(&mut self, friction: f32) -> Result<()> {
        ensure_within("friction", friction, 0.0, MAX_FRICTION)?;
        self.solver.friction = friction;
        self.solver.wake_all();
        Ok(())
    }

    /// The quality: how many substeps each step has. The cost grows in step with it, and joints' errors shrink faster.
    pub fn set_substeps(&mut self, substeps: usize) -> Result<()> {
        ensure!((1..=MAX_SUBSTEPS).contains(&substeps), "a step has from 1 to {MAX_SUBSTEPS} substeps, not {substeps}");
        self.solver.substeps = substeps;
        Ok(())
    }

    /// Says where the camera is, in each frame, so that a crowd costs less. A walker that is far from it, or at ease, is then posed
    /// only every 2 to 12 steps, and glides between. A far one takes an order or a blow up to 0.1 s late, and reports its events
    /// as much early. With none, as at first, every figure is posed in every step.
    pub fn set_focus(&mut self, position: Option<Vec3>) -> Result<()> {
        ensure!(position.is_none_or(is_in_range), "the focus is not a finite number");
        self.focus = position.map(|position| Focus { position, step: self.focus.map_or(0, |focus| focus.step) });
        Ok(())
    }

    /// Whether a crowd is shared out among rayon's threads. At first it is not.
    #[cfg(feature = "parallel")]
    pub fn set_parallel(&mut self, is_on: bool) {
        self.solver.is_parallel = is_on;
    }

    /// Adds a limp figure.
    pub fn spawn(&mut self, asset: &Arc<RagdollAsset>, spawn: &Spawn) -> Result<FigureId> {
        spawn.validate(asset.skeleton())?;
        self.serial += 1;
        let (mut figure, group) =
            Figure::new(FigureId { slot: 0, serial: self.serial }, asset, spawn, self.solver.gravity);
        figure.id.slot = self.add_group(group);
        Ok(self.figures[figure.id.slot].insert(figure).id)
    }

    pub(super) fn add_group(&mut self, group: Group) -> usize {
        let slot = self.solver.add_group(group);
        self.figures.resize_with(self.solver.groups.len(), || None);
        slot
    }

    /// Takes a figure away.
    pub fn despawn(&mut self, figure: FigureId) -> Result<()> {
        self.parts(figure)?;
        self.figures[figure.slot] = None;
        self.solver.remove_group(figure.slot);
        Ok(())
    }

    /// All of them.
    pub fn figures(&self) -> impl Iterator<Item = FigureId> {
        self.figures.iter().flatten().map(|figure| figure.id)
    }

    pub(super) fn parts(&self, id: FigureId) -> Result<(&Figure, &Group)> {
        let figure = self.figures.get(id.slot).and_then(Option::as_ref).filter(|figure| figure.id == id);
        figure.and_then(|figure| Some((figure, self.solver.groups[id.slot].as_ref()?))).ok_or_else(no_figure)
    }

    pub(super) fn parts_mut(&mut self, id: FigureId) -> Result<(&mut Figure, &mut Group)> {
        let figure = self.figures.get_mut(id.slot).and_then(Option::as_mut).filter(|figure| figure.id == id);
        figure.and_then(|figure| Some((figure, self.solver.groups[id.slot].as_mut()?))).ok_or_else(no_figure)
    }

    /// A figure whose drive or controller is about to be changed.
    fn take_over(&mut self, id: FigureId) -> Result<&mut Figure> {
        let (figure, group) = self.parts_mut(id)?;
        figure.stop_gliding(group);
        Ok(figure)
    }

    /// A figure's bodies, contacts and hits.
    pub fn figure(&self, figure: FigureId) -> Result<FigureState<'_>> {
        self.parts(figure).map(|(figure, group)| figure.state(group, self.surroundings(), self.solver.gravity))
    }

    /// Gives a figure to a controller, in place of the one that had it.
    pub fn set_controller(&mut self, figure: FigureId, controller: impl Controller) -> Result<()> {
        ensure!(controller.fits(&self.parts(figure)?.0.asset), "the controller was made for another figure");
        self.take_over(figure)?.controller = Some(Box::new(controller));
        Ok(())
    }

    /// Takes away a figure's controller and all its strength. It falls with the motion that it had.
    pub fn go_limp(&mut self, figure: FigureId) -> Result<()> {
        let figure = self.take_over(figure)?;
        figure.controller = None;
        figure.drive.go_limp();
        Ok(())
    }

    /// A figure's controller, if it is of this type.
    pub fn controller<C: Controller>(&self, figure: FigureId) -> Option<&C> {
        (self.parts(figure).ok()?.0.controller.as_deref()? as &dyn Any).downcast_ref()
    }

    /// The same, to direct it.
    pub fn controller_mut<C: Controller>(&mut self, figure: FigureId) -> Option<&mut C> {
        (self.parts_mut(figure).ok()?.0.controller.as_deref_mut()? as &mut dyn Any).downcast_mut()
    }

    /// Whether a figure's controller has nothing more to do, or with none whether the figure sleeps.
    pub fn is_finished(&self, figure: FigureId) -> Result<bool> {
        let (state, controller) = (self.figure(figure)?, &self.parts(figure)?.0.controller);
        Ok(controller.as_ref().map_or(state.is_asleep(), |controller| controller.is_finished(&state)))
    }

    /// What a figure is asked to do, for a game that drives it with no controller.
    pub fn drive_mut(&mut self, figure: FigureId) -> Result<&mut Drive> {
        self.take_over(figure).map(|figure| &mut figure.drive)
    }

    /// Strikes the body that carries `joint`, at `position`, with an impulse in newton-seconds.
    pub fn push(&mut self, figure: FigureId, joint: JointId, position: Vec3, impulse: Vec3) -> Result<()> {
        let (figure, group) = self.parts_mut(figure)?;
        ensure!(joint.index() < figure.asset.skeleton.len(), NotFound: "there is no such joint");
        ensure!(position.is_finite(), "the position is not a finite number");
        ensure_within("the speed that a push gives, in m/s,", impulse.length() / group.mass(), 0.0, MAX_SPEED)?;
        figure.push(group, figure.asset.carrier(joint), position, impulse);
        Ok(())
    }

    /// Adds a collider, with its own space at the world's origin. Bodies that are inside it ease out.
    pub fn add_collider(&mut self, collider: impl Into<Collider>) -> ColliderId {
        self.serial += 1;
        let id = ColliderId {
            slot: self.solver.add_collider(verlet::Collider::new(collider.into().0)),
            serial: self.serial,
        };
        self.movers.resize(self.solver.colliders.len(), None);
        self.movers[id.slot] = Some(Mover { id, path: Default::default() });
        id
    }

    fn mover(&mut self, id: ColliderId) -> Result<&mut Mover> {
        let mover = self.movers.get_mut(id.slot).and_then(Option::as_mut).filter(|mover| mover.id == id);
        mover.ok_or_else(|| Error::of(ErrorKind::NotFound, "the collider is not in this world"))
    }

    /// Moves a collider there in the course of the next frame, carrying and pushing what it meets.
    pub fn move_collider(&mut self, collider: ColliderId, to: Placement) -> Result<()> {
        to.validate().and(self.mover(collider)).map(|mover| mover.path[1] = Isometry::from(to))
    }

    /// Puts a collider there at once.
    pub fn place_collider(&mut self, collider: ColliderId, at: Placement) -> Result<()> {
        at.validate().and(self.mover(collider))?.path = [Isometry::from(at); 2];
        self.solver.place_collider(collider.slot, Isometry::from(at));
        Ok(())
    }

    /// Says that a collider is a thing to shove aside, and no ground. Bodies still meet it, but rays and walkers pass through.
    pub fn mark_loose(&mut self, collider: ColliderId) -> Result<()> {
        self.mover(collider)?;
        self.solver.colliders[collider.slot].iter_mut().for_each(|own| own.is_loose = true);
        Ok(())
    }

    /// Takes a collider away.
    pub fn remove_collider(&mut self, collider: ColliderId) -> Result<()> {
        self.mover(collider)?;
        self.movers[collider.slot] = None;
        self.solver.remove_collider(collider.slot);
        Ok(())
    }

    /// The colliders, to cast rays at.
    pub fn surroundings(&self) -> Surroundings<'_> {
        Surroundings(&self.solver.colliders)
    }

    /// Lets one frame of any length pass. Poses are then interpolated between the last two steps, so they are smooth at
    /// any frame rate, and one step late.
    pub fn advance(&mut self, seconds: f32) {
        let seconds = if seconds > 0.0 { seconds.min(MAX_FRAME) } else { 0.0 };
        let (before, frame) = (self.owed.unwrap_or(0.0), f64::from(seconds / Self::STEP));
        let steps = (before + frame) as usize;
        (1..=steps).for_each(|step| self.run_step((step as f64 - before) / frame, step == 1));
        self.end_frame(Some((before + frame).fract()), steps > 0);
    }

    /// Lets exactly [`STEP`](Self::STEP) seconds pass. Poses are then those at its end.
    pub fn step(&mut self) {
        self.run_step(1.0, true);
        self.end_frame(None, true);
    }

    fn end_frame(&mut self, owed: Option<f64>, has_stepped: bool) {
        self.movers.iter_mut().flatten().for_each(|mover| mover.path[0] = mover.path[1]);
        (self.owed, self.has_stepped) = (owed, has_stepped);
    }

    /// `done` is the share of the frame that has passed at the step's end.
    fn run_step(&mut self, done: f64, is_new_frame: bool) {
        let World { groups, colliders, gravity, is_parallel, .. } = &mut self.solver;
        for (collider, mover) in
            colliders.iter_mut().zip(&self.movers).filter_map(|pair| pair.0.as_mut().zip(pair.1.as_ref()))
        {
            collider.next = mover.path[0].toward(&mover.path[1], done);
        }
        let prepare = |pair: (&mut Option<Figure>, &mut Option<Group>)| {
            if let (Some(figure), Some(group)) = pair {
                figure.events.truncate(if is_new_frame { 0 } else { usize::MAX });
                figure.prepare_step(group, Surroundings(colliders), *gravity, self.focus);
            }
        };
        /// Controllers are shared out among threads in runs of at least this many figures.
        const MIN_FIGURES_A_THREAD: usize = 8;
        match *is_parallel && groups.len() > MIN_FIGURES_A_THREAD {
            #[cfg(feature = "parallel")]
            true => self.figures.par_iter_mut().zip(groups).with_min_len(MIN_FIGURES_A_THREAD).for_each(prepare),
            _ => self.figures.iter_mut().zip(groups).for_each(prepare),
        }
        self.solver.step();
        self.focus.iter_mut().for_each(|focus| focus.step += 1);
        for slot in 0..self.figures.len() {
            let Some((group, (before, [Some(figure), after @ ..]))) =
                self.solver.groups[slot].as_ref().map(|group| (group, self.figures.split_at_mut(slot)))
            else {
                continue;
            };
            figure.finish_step(group, is_new_frame, |other| match other {
                Other::Collider(at) => self.movers[at].map(|mover| (Touched::Collider(mover.id), false)),
                Other::Body(at, body) => {
                    let other = if at < slot { &before[at] } else { &after[at - slot - 1] };
                    Some((
                        other
                            .as_ref()
                            .map_or(Touched::Ball, |other| Touched::Figure(other.id, other.asset.bodies()[body].joint)),
                        true,
                    ))
                }
            });
        }
    }

    /// What pushed on any body in the steps of the last frame. Sleeping figures report the contacts that they lie on.
    pub fn contacts(&self) -> impl Iterator<Item = &Contact> {
        self.figures.iter().flatten().filter(|_| self.has_stepped).flat_map(|figure| &figure.contacts)
    }

    /// What the figures' controllers reported in the steps of the last frame: footsteps, strikes and so on.
    pub fn events(&self) -> impl Iterator<Item = (FigureId, &Event)> {
        let figures = self.figures.iter().flatten().filter(|_| self.has_stepped);
        figures.flat_map(|figure| figure.events.iter().map(|event| (figure.id, event)))
    }

    /// One figure's [`contacts`](Self::contacts).
    pub fn contacts_of(&self, figure: FigureId) -> &[Contact] {
        self.parts(figure).ok().filter(|_| self.has_stepped).map_or(&[], |own| &own.0.contacts)
    }

    /// One figure's [`events`](Self::events).
    pub fn events_of(&self, figure: FigureId) -> &[Event] {
        self.parts(figure).ok().filter(|_| self.has_stepped).map_or(&[], |own| &own.0.events)
    }

    /// Makes the bodies of a figure's legs harder to turn, as a geared motor's rotor would: as if all its mass were `lever`
    /// figure lengths from each one's axis.
    #[doc(hidden)]
    pub fn add_armature(&mut self, figure: FigureId, lever: f32) -> Result<()> {
        let (Figure { asset, .. }, group) = self.parts_mut(figure)?;
        let least = group.mass() * (lever * group.size).powi(2);
        let legs = group.bodies.iter_mut().zip(asset.bodies());
        for (body, _) in legs.filter(|(_, own)| asset.plan().part(own.joint) == crate::body::BodyPart::Leg) {
            body.inertia = body.inertia.max(least);
        }
        Ok(())
    }

    /// Where the model space of a figure's pose is in the world. A controller may move it along with the figure.
    pub fn placement(&self, figure: FigureId) -> Result<Placement> {
        let Figure { glide, drive, .. } = self.parts(figure)?.0;
        Ok(Some(glide.placement(drive, self.share_shown())).filter(Placement::is_sound).unwrap_or_default())
    }

    /// The share of the last step that poses show.
    fn share_shown(&self) -> f32 {
        self.owed.unwrap_or(1.0) as f32
    }

    /// Writes a figure's pose, in the model's own units, into a buffer that the caller reuses.
    pub fn pose_into(&self, figure: FigureId, pose: &mut Pose) -> Result<()> {
        let (state, Figure { earlier, glide, drive, .. }) = (self.figure(figure)?, self.parts(figure)?.0);
        if glide.pose_into(drive, self.share_shown(), pose) {
            return Ok(());
        }
        let between = |(from, to): ((DVec3, Quat), (DVec3, Quat)), share: f64| {
            (from.0.lerp(to.0, share), from.1.lerp(to.1, share as f32))
        };
        let shown = |body: usize| state.group.shown()[body];
        let body = |at: usize| {
            self.owed
                .filter(|_| earlier[at] != shown(at))
                .map_or(shown(at), |share| between((earlier[at], shown(at)), share))
        };
        state.read_pose(self.placement(figure)?, body, pose);
        Ok(())
    }

    /// Whether everything has come to exact rest.
    pub fn is_asleep(&self) -> bool {
        self.solver.is_asleep()
    }

    /// Wakes every figure. The benchmarks keep them from settling with this, as their peers' are kept from sleeping.
    #[doc(hidden)]
    pub fn wake_all(&mut self) {
        self.solver.wake_all();
    }

    /// Each body's centre and rotation inside the solver, with the gaps that a pose hides.
    #[doc(hidden)]
    pub fn solver_bodies(&self) -> impl Iterator<Item = (Vec3, Quat)> {
        let bodies = self.solver.groups.iter().flatten().flat_map(|group| &group.bodies);
        bodies.map(|body| (body.position.as_vec3(), body.orientation))
    }

    /// Kinetic plus potential energy in joules, from a height of zero.
    pub fn energy(&self) -> f64 {
        self.solver.energy()
    }
}
