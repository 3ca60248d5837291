//! Crouching and jumping: the hips sink on a spring, push off, fly and land.

use crate::control::posing::{GRAVITY, STEP, Spring};

// In leg lengths.
/// How far the hips sink to crouch, and to gather for a jump; and the most that a landing takes.
const CROUCH: f32 = 0.38;
const GATHER: f32 = 0.3;
const MAX_DEPTH: f32 = 0.5;
/// How far they rise on the toes before the feet leave.
const EXTENSION: f32 = 0.05;
/// The height of a jump, and the least as a share of the figure's size.
const HEIGHT: [f32; 2] = [0.45, 0.2];
/// The spring's rate, and the time spent gathering, in the figure's time units.
const RATE: f32 = 3.2;
const GATHERING: f32 = 1.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Stage {
    /// With the seconds so far.
    Gathering(f32),
    Pushing,
    /// With the upward speed.
    Flying(f32),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Jump {
    pub stage: Option<Stage>,
    /// How far the hips are lowered.
    pub sink: Spring<f32>,
    /// With which it leaves the ground, in m/s.
    pub speed: f32,
    /// How far its legs let the hips sink, as a leg length.
    travel: f32,
    time_unit: f32,
}

impl Jump {
    pub fn new(travel: f32, size: f32, time_unit: f32) -> Self {
        let speed = (2.0 * GRAVITY * (HEIGHT[0] * travel).max(HEIGHT[1] * size)).sqrt();
        Self { stage: None, sink: Spring::default(), speed, travel, time_unit }
    }

    /// From 0 upright to 1 in a full crouch.
    pub fn depth(&self) -> f32 {
        self.sink.value.max(0.0) / (CROUCH * self.travel)
    }

    /// In flight.
    pub fn rising(&self) -> Option<f32> {
        if let Some(Stage::Flying(rising)) = self.stage { Some(rising) } else { None }
    }

    /// On the move there is no time to gather.
    pub fn start(&mut self, is_moving: bool) {
        self.stage = self.stage.or(Some(if is_moving { Stage::Flying(self.speed) } else { Stage::Gathering(0.0) }));
    }

    pub fn land(&mut self) {
        (self.sink.velocity, self.stage) = (-self.rising().unwrap_or(0.0), None);
    }

    /// `crouch` is from 0 to 1.
    pub fn step(&mut self, crouch: f32) {
        if self.stage == Some(Stage::Pushing) {
            self.sink.velocity -= self.speed.powi(2) / (2.0 * GATHER * self.travel) * STEP;
            self.sink.value = (self.sink.value + self.sink.velocity * STEP).max(-EXTENSION * self.travel);
        } else {
            let low = self
                .stage
                .map_or(CROUCH * crouch, |stage| if matches!(stage, Stage::Gathering(_)) { GATHER } else { 0.0 });
            self.sink.follow(low * self.travel, RATE / self.time_unit, 0.8);
            self.sink.value = self.sink.value.min(MAX_DEPTH * self.travel);
        }
        self.stage = self.stage.map(|stage| match stage {
            Stage::Gathering(seconds) if seconds < GATHERING * self.time_unit => Stage::Gathering(seconds + STEP),
            Stage::Pushing if self.sink.value <= -EXTENSION * self.travel => {
                self.sink.velocity = 0.0;
                Stage::Flying(self.speed)
            }
            Stage::Flying(rising) => Stage::Flying(rising - GRAVITY * STEP),
            _ => Stage::Pushing,
        });
    }
}
