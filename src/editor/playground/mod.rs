//! Points and sticks to play with. A playground stands beside the open model, and changes nothing in it.

mod scenes;

use glam::{Affine3A, Vec3};
pub(crate) use scenes::Toy;

use super::state::State;
use crate::error::{Error, Result, ensure, ensure_within};
use crate::ragdoll::Capsule;
use crate::skeleton::Pose;
use crate::verlet::{Effort, Limb, Marionette, PointId, Puppet, Solid, Web};

/// The model is taken to be this many metres long, so that the toys suit it.
const MODEL_SIZE: f32 = 1.8;
/// A hand goes this share of its way to the pointer in each step, so that it glides between frames.
const GLIDE: f32 = 0.35;
const MAX_POINTS: usize = 20_000;
/// A capsule lies inside the skin, so cloth keeps off it by this factor and these metres more.
const PADDING: [f32; 2] = [1.15, 0.015];
/// It rests after this many steps slower than this many m/s.
const STILL_STEPS: u32 = 30;
const STILL_SPEED: f32 = 0.01;

/// Positions are in the playground's metres.
#[derive(Debug, Clone)]
pub(crate) enum Play {
    Open(Option<Toy>),
    Pause(bool),
    /// With a stick from another point.
    AddPoint(Vec3, Option<PointId>),
    Join(PointId, PointId),
    Pin(PointId, bool),
    Grab(PointId),
    DragTo(Vec3),
    Release,
    Cut {
        eye: Vec3,
        from: Vec3,
        to: Vec3,
    },
    Wind(Vec3),
    AddPuppet,
    /// Of every puppet.
    Work(Limb, Effort),
}

#[derive(Debug)]
pub(crate) struct Playground {
    pub toy: Toy,
    pub web: Web,
    /// What is drawn and landed on, beside the floor and the model.
    pub solids: Vec<Solid>,
    pub puppets: Vec<Puppet>,
    pub efforts: [Effort; 4],
    pub is_paused: bool,
    marionette: Option<Marionette>,
    /// Where the pointer wants the grabbed point.
    wanted: Vec3,
    still_steps: u32,
}

impl Playground {
    pub fn shows_model(&self) -> bool {
        self.toy == Toy::Sheet
    }

    pub(super) fn is_moving(&self) -> bool {
        !self.is_paused && self.still_steps < STILL_STEPS
    }

    fn point(&self, point: PointId) -> Result<PointId> {
        ensure!(point.0 < self.web.points().len(), "there is no point {}", point.0);
        Ok(point)
    }

    fn apply(&mut self, action: Play) -> Result<()> {
        let is_adding = matches!(action, Play::AddPoint(..) | Play::AddPuppet);
        ensure!(!is_adding || self.web.points().len() < MAX_POINTS, LimitExceeded: "a playground holds {MAX_POINTS} points at most");
        match action {
            Play::Open(_) => {}
            Play::Pause(is_on) => self.is_paused = is_on,
            Play::AddPoint(position, from) => {
                let from = from.map(|from| self.point(from)).transpose()?;
                let point = self.web.add_point(position.max(Vec3::new(f32::MIN, 0.03, f32::MIN)), 0.3, 0.028);
                from.into_iter().for_each(|from| _ = self.web.add_stick(from, point));
            }
            Play::Join(a, b) => {
                ensure!(self.point(a)? != self.point(b)?, "a stick joins two different points");
                self.web.add_stick(a, b);
            }
            Play::Pin(point, true) => self.web.pin(self.point(point)?),
            Play::Pin(point, false) => self.web.unpin(self.point(point)?),
            Play::Grab(point) => {
                self.web.grab(self.point(point)?);
                self.wanted = self.web.position(point);
            }
            Play::DragTo(position) => {
                self.wanted = position;
                self.web
                    .grabbed()
                    .filter(|_| self.is_paused)
                    .into_iter()
                    .for_each(|point| self.web.put(point, position));
            }
            Play::Release => self.web.release(),
            Play::Cut { eye, from, to } => _ = self.web.cut(eye, from, to),
            Play::Wind(wind) => {
                ensure_within("the wind in m/s", wind.length(), 0.0, 100.0).map(|()| self.web.wind = wind)?
            }
            Play::AddPuppet => self.add_puppet(),
            Play::Work(limb, effort) => self.efforts[limb as usize] = effort,
        }
        for (puppet, limb) in self.puppets.iter().flat_map(|puppet| Limb::ALL.map(|limb| (puppet, limb))) {
            puppet.work(&mut self.web, limb, self.efforts[limb as usize]);
        }
        self.still_steps = 0;
        Ok(())
    }

    /// `pose` is the model's.
    pub(super) fn step(&mut self, state: &State, pose: impl FnOnce() -> Pose) {
        let mut solids = [&self.solids[..], &[Solid::floor(0.0)]].concat();
        if let Some(ragdoll) = state.ragdoll.as_ref().filter(|_| self.shows_model()) {
            let (skeleton, (origin, metre)) = (&state.document.skeleton, placement(state));
            let padded =
                |capsule: Capsule| Capsule { radius: PADDING[0] * capsule.radius + PADDING[1] * metre, ..capsule };
            solids.extend(
                ragdoll
                    .capsules(skeleton, &skeleton.model_pose(&pose()))
                    .map(|(_, capsule)| padded(capsule).solid(origin, metre)),
            );
        }
        let Self { web, marionette, wanted, still_steps, .. } = self;
        let is_stirred = web.solids() != solids || web.grabbed().is_some() || web.wind != Vec3::ZERO;
        web.set_solids(solids);
        marionette.iter().for_each(|marionette| marionette.dance(web));
        if let Some(point) = web.grabbed() {
            web.drag_to(web.position(point).lerp(*wanted, GLIDE));
        }
        web.step();
        *still_steps = if is_stirred || web.top_speed() > STILL_SPEED { 0 } else { *still_steps + 1 };
    }
}

/// Where the playground's origin is in model space, and how long its metre is there.
fn placement(State { bounds, document, .. }: &State) -> (Vec3, f32) {
    match bounds.is_empty() {
        true => (Vec3::ZERO, 1.0),
        false => {
            (bounds.centre().with_y(document.physics.world.floor.unwrap_or(bounds.min.y)), bounds.size() / MODEL_SIZE)
        }
    }
}

/// From the playground's metres to model space.
pub(super) fn to_model(state: &State) -> Affine3A {
    let (origin, metre) = placement(state);
    Affine3A::from_translation(origin) * Affine3A::from_scale(Vec3::splat(metre))
}

pub(super) fn play(playground: &mut Option<Playground>, action: Play) -> Result<()> {
    let Play::Open(toy) = action else {
        return playground.as_mut().ok_or_else(|| Error::new("no scene is open"))?.apply(action);
    };
    *playground = toy.map(|toy| {
        let (web, solids, puppets, is_paused, marionette, wanted, still_steps) = Default::default();
        Playground {
            toy,
            web,
            solids,
            puppets,
            efforts: [Effort::Relax; 4],
            is_paused,
            marionette,
            wanted,
            still_steps,
        }
    });
    playground.iter_mut().for_each(Playground::build);
    Ok(())
}
