//! The user's hand in a session: shoving, grabbing, nailing, hanging and throwing. Places are in model space.

use glam::Vec3;

use super::figures::Figures;
use super::text::Touch;
use crate::error::{Result, ensure};
use crate::ragdoll::Handle;
use crate::verlet::{Solid, Web};

/// A grab goes this share of its way to the pointer in each step, so that it glides between frames.
const GRAB_GLIDE: f32 = 0.5;
/// It has arrived within this share of the figure's size.
const GRAB_ARRIVAL: f32 = 1e-5;
const ROPE_LINKS: usize = 16;
const ROPE_KG: f32 = 0.3;
/// The share of a rope's speed that air takes each second.
const ROPE_DRAG: f32 = 2.0;

#[derive(Debug)]
struct Grab {
    handle: Handle,
    /// Where it holds now, and where the pointer wants it.
    at: Vec3,
    wanted: Vec3,
}

#[derive(Debug, Default)]
pub(crate) struct Handling {
    grab: Option<Grab>,
    /// Each with the rope that it hangs from, if any. A rope is in metres, and only for show: the world's hold bears the load.
    nails: Vec<(Handle, Option<Web>)>,
    /// What ropes lie on, and their gravity in m/s².
    ground: Vec<Solid>,
    gravity: f32,
}

/// Strikes a part hard enough to give the whole figure `velocity` in m/s.
pub(super) fn shove(figures: &mut Figures, at: Touch, velocity: Vec3) -> Result<()> {
    figures.world.push(figures.id(at.figure)?, at.joint, at.place / figures.metre(), velocity * figures.asset.mass())
}

pub(super) fn throw(figures: &mut Figures, from: Vec3, to: Vec3, mass: f32, speed: f32) -> Result<()> {
    figures.world.throw(from / figures.metre(), to / figures.metre(), mass, speed)
}

impl Handling {
    pub(super) fn set_ground(&mut self, ground: Vec<Solid>, gravity: f32) {
        for rope in self.nails.iter_mut().filter_map(|nail| nail.1.as_mut()) {
            rope.gravity = Vec3::NEG_Y * gravity;
            rope.set_solids(ground.clone());
        }
        (self.ground, self.gravity) = (ground, gravity);
    }

    /// Nails a part where it is, or ties it to a `hook`.
    pub(super) fn nail(&mut self, figures: &mut Figures, at: Touch, hook: Option<Vec3>) -> Result<()> {
        let (id, place) = (figures.id(at.figure)?, at.place / figures.metre());
        let Some(hook) = hook.map(|hook| hook / figures.metre()) else {
            return figures.world.pin(id, at.joint, place).map(|handle| self.nails.push((handle, None)));
        };
        let (handle, mut rope) = (figures.world.hang(id, at.joint, place, hook)?, Web::default());
        (rope.gravity, rope.drag) = (Vec3::NEG_Y * self.gravity, ROPE_DRAG);
        let points =
            rope.add_rope((0..=ROPE_LINKS).map(|link| hook.lerp(place, link as f32 / ROPE_LINKS as f32)), ROPE_KG);
        rope.pin(points[0]);
        rope.set_solids(self.ground.clone());
        self.nails.push((handle, Some(rope)));
        Ok(())
    }

    pub(super) fn unnail(&mut self, figures: &mut Figures, number: Option<usize>) -> Result<()> {
        let count = self.nails.len();
        let chosen = number.map_or(0..count, |number| number..number.saturating_add(1));
        ensure!(chosen.end <= count, NotFound: "there is no nail {}: the figure has {count}, counted from 0", chosen.start);
        self.nails.drain(chosen).try_for_each(|nail| figures.world.release(nail.0))
    }

    /// Where the nails hold the figures.
    pub fn pins(&self, figures: &Figures) -> impl Iterator<Item = Vec3> {
        self.nails.iter().filter_map(|nail| Some(figures.world.held_point(nail.0).ok()? * figures.metre()))
    }

    pub fn ropes(&self) -> impl Iterator<Item = &Web> {
        self.nails.iter().filter_map(|nail| nail.1.as_ref())
    }

    pub(super) fn take_hold(&mut self, figures: &mut Figures, at: Touch) -> Result<()> {
        let handle = figures.world.grab(figures.id(at.figure)?, at.joint, at.place / figures.metre())?;
        self.let_go(figures).map(|()| self.grab = Some(Grab { handle, at: at.place, wanted: at.place }))
    }

    pub(super) fn drag_to(&mut self, position: Vec3) {
        self.grab.iter_mut().filter(|_| crate::math::is_in_range(position)).for_each(|grab| grab.wanted = position);
    }

    pub(super) fn let_go(&mut self, figures: &mut Figures) -> Result<()> {
        self.grab.take().map_or(Ok(()), |grab| figures.world.release(grab.handle))
    }

    pub(super) fn is_grabbing(&self) -> bool {
        self.grab.is_some()
    }

    /// The held point of the body, and where it is pulled to.
    pub fn grab(&self, figures: &Figures) -> Option<[Vec3; 2]> {
        self.grab
            .as_ref()
            .and_then(|grab| Some([figures.world.held_point(grab.handle).ok()? * figures.metre(), grab.wanted]))
    }

    pub(super) fn prepare_step(&mut self, figures: &mut Figures) -> Result<()> {
        let Some(Grab { handle, at, wanted }) = &mut self.grab else { return Ok(()) };
        *at = if at.abs_diff_eq(*wanted, GRAB_ARRIVAL * figures.asset.ragdoll.size) {
            *wanted
        } else {
            at.lerp(*wanted, GRAB_GLIDE)
        };
        figures.world.drag(*handle, *at / figures.metre())
    }

    /// After a step of the world.
    pub(super) fn step_ropes(&mut self, figures: &Figures) {
        for (handle, rope) in self.nails.iter_mut().filter_map(|(handle, rope)| Some((*handle, rope.as_mut()?))) {
            if let Some((held, end)) = figures.world.held_point(handle).ok().zip(rope.points().last()) {
                rope.pin_at(end, held);
                rope.step();
            }
        }
    }
}
