//! Bodies that are jointed together and sleep together: one figure, or one loose thing.

use std::sync::Arc;

use glam::{DVec3, Quat, Vec3};

use super::DT;
use super::body::{Body, ContactSphere};
use super::joint::Joint;
use super::pull::Pull;
use super::sleep::Sleep;
use super::tendon::Tendon;

/// Bodies within this share of a figure's length of meeting in a step are candidates for it, and wake each other.
pub(super) const PAIR_MARGIN: f32 = 0.03;

/// Two bodies of one group that can collide.
#[derive(Debug, Clone, Copy)]
pub(crate) struct OwnPair {
    pub bodies: [usize; 2],
    /// How deep they may always be in each other.
    pub allowed: f32,
}

/// What is remembered from step to step between a contact sphere and a collider.
#[derive(Debug, Clone, Copy)]
pub(super) struct CachedContact {
    /// The body, the collider, the side of it and the sphere. The cache is in this order.
    pub key: [u32; 4],
    /// How deep it may be, because it started that deep.
    pub allowed: f32,
    /// The way back out, if it has sunk deeper than that.
    pub way_out: Vec3,
    /// How hard it was pressed in the last substep, as mass × distance.
    pub load: f32,
    /// The slip that friction has not yet undone.
    pub slip: Vec3,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Other {
    Collider(usize),
    /// A group, and a body of it.
    Body(usize, usize),
}

/// Something that pushed on a body in the last step.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Touch {
    pub body: usize,
    pub other: Other,
    pub point: DVec3,
    /// Toward the body.
    pub normal: Vec3,
    /// Along the normal, in newton-seconds.
    pub impulse: f32,
}

#[derive(Debug, Clone)]
pub(crate) struct Group {
    /// Its length. Every tolerance is a share of it.
    pub size: f32,
    pub bodies: Vec<Body>,
    pub spheres: Vec<ContactSphere>,
    /// A body's joint to its parent comes before its joints to its children.
    pub joints: Vec<Joint>,
    pub tendons: Vec<Tendon>,
    pub pulls: Vec<Pull>,
    /// The same, for the next step alone.
    pub holds: Vec<Pull>,
    pub touches: Vec<Touch>,
    /// How many steps have been undone because they left the finite numbers.
    pub rollbacks: u32,
    pub(super) pairs: Arc<[OwnPair]>,
    /// For each pair, how deep it is allowed for now. That shrinks as the two part, and never pushes them.
    pub(super) tolerated: Vec<f32>,
    pub(super) cache: Vec<CachedContact>,
    pub(super) sleep: Sleep,
    /// Whether it has just been put where it is. Whatever rule it breaks is then eased into, since solving it at once
    /// would launch the figure.
    pub(super) is_placed: bool,
    /// Whether it has yet to take a step.
    pub(super) is_new: bool,
    /// Whether all of it is kinematic in this step.
    pub(super) is_inert: bool,
    /// The lowest and the highest corner of a box that its capsules stay in, for this step.
    pub(super) bounds: [DVec3; 2],
    /// Whether its bodies' sweeps are those of this step. An inert group seldom needs them.
    has_sweeps: bool,
    /// Each body's centre and orientation as it is shown: with no gap at any joint, and none far past its limits.
    shown: Vec<(DVec3, Quat)>,
}

impl Group {
    /// Room is made for so many holds at the start, so that a step need not allocate.
    pub const USUAL_HOLDS: usize = 8;

    pub fn new(
        size: f32,
        bodies: Vec<Body>,
        spheres: Vec<ContactSphere>,
        mut joints: Vec<Joint>,
        pairs: Arc<[OwnPair]>,
    ) -> Self {
        let mut depths = vec![0; bodies.len()];
        for joint in &mut joints {
            joint.depth = depths[joint.bodies[0]];
            depths[joint.bodies[1]] = joint.depth + 1;
        }
        let mut group = Self {
            size,
            sleep: Sleep::new(&bodies),
            shown: vec![Default::default(); bodies.len()],
            bodies,
            spheres,
            joints,
            tendons: Vec::new(),
            pulls: Vec::new(),
            holds: Vec::with_capacity(Self::USUAL_HOLDS),
            touches: Vec::new(),
            rollbacks: 0,
            tolerated: vec![0.0; pairs.len()],
            pairs,
            cache: Vec::new(),
            is_placed: true,
            is_new: true,
            is_inert: false,
            bounds: Default::default(),
            has_sweeps: false,
        };
        group.admit();
        group
    }

    /// Makes room for the contacts of any likely fall, so that a step need not allocate.
    pub fn reserve(&mut self) {
        self.cache.reserve(self.spheres.len());
        self.touches.reserve(self.spheres.len());
        self.holds.reserve(Self::USUAL_HOLDS);
    }

    /// Tolerates the pose that the bodies have been put in, and shows it.
    pub fn admit(&mut self) {
        self.shown.iter_mut().zip(&self.bodies).for_each(|(shown, body)| *shown = (body.position, body.orientation));
        self.is_placed = true;
        self.wake();
    }

    pub fn is_asleep(&self) -> bool {
        self.sleep.is_asleep()
    }

    pub fn wake(&mut self) {
        self.sleep.wake();
    }

    pub fn shown(&self) -> &[(DVec3, Quat)] {
        &self.shown
    }

    pub fn mass(&self) -> f32 {
        self.bodies.iter().map(|body| body.mass).sum()
    }

    /// What its bodies' positions are counted from in a step, where they are `f32`.
    pub(super) fn origin(&self) -> DVec3 {
        self.bodies[0].position
    }

    pub fn is_kinematic(&self) -> bool {
        self.bodies.iter().all(Body::is_kinematic)
    }

    pub(super) fn prepare_step(&mut self) {
        self.touches.clear();
        self.measure_bounds();
        if self.is_inert {
            return;
        }
        self.measure_sweeps();
        if self.is_placed {
            self.cache.clear();
        }
        let is_driven = self.joints.iter().any(Joint::has_motor) || self.bodies.iter().any(Body::is_kinematic);
        for tendon in &mut self.tendons {
            tendon.allowed = if self.is_placed { f32::INFINITY } else { tendon.allowed };
            tendon.prepare(&self.bodies, is_driven, self.size);
        }
        for joint in &mut self.joints {
            let [parent, child] = joint.bodies;
            self.bodies[child].pivot = Some(joint.anchors[1]);
            if self.is_placed {
                joint.admit(self.bodies[parent].orientation.conjugate() * self.bodies[child].orientation);
            }
        }
    }

    fn measure_bounds(&mut self) {
        let (mut low, mut high, mut most) = (DVec3::INFINITY, DVec3::NEG_INFINITY, Vec3::ZERO);
        (self.is_inert, self.has_sweeps) = (true, false);
        for body in &self.bodies {
            (low, high) = (low.min(body.position), high.max(body.position));
            most = most.max(Vec3::new(body.reach, body.velocity.length_squared(), body.spin.length_squared()));
            self.is_inert &= body.is_kinematic();
        }
        let [reach, speed, spin] = [most.x, most.y.sqrt(), most.z.sqrt()];
        let margin = f64::from(reach + (speed + spin * reach) * DT + 0.5 * PAIR_MARGIN * self.size);
        self.bounds = [low - margin, high + margin];
    }

    pub(super) fn measure_sweeps(&mut self) {
        if !std::mem::replace(&mut self.has_sweeps, true) {
            self.bodies.iter_mut().for_each(|body| body.measure_sweep(0.5 * PAIR_MARGIN * self.size));
        }
    }

    /// After the solver has moved its bodies.
    pub(super) fn finish_step(&mut self, gravity: f32) {
        if self.is_inert {
            for (body, shown) in self.bodies.iter_mut().zip(&mut self.shown) {
                *shown = body.destination.take().unwrap_or(*shown);
                (body.position, body.orientation) = *shown;
            }
            // A body that is let go is not where physics would have it.
            self.is_placed = true;
            self.wake();
        } else {
            self.settle(gravity);
        }
        self.is_new = false;
        self.pulls.iter_mut().for_each(|pull| pull.previous_target = pull.target);
        self.holds.clear();
    }

    /// After a step in which physics moved any of it.
    fn settle(&mut self, gravity: f32) {
        for body in &mut self.bodies {
            (body.position, body.orientation) = body.destination.unwrap_or((body.position, body.orientation));
        }
        // A step that was undone leaves it placed, and shown, as it was.
        if !self.is_placed {
            self.show();
        }
        let is_held = !(self.touches.is_empty() && self.pulls.is_empty() && self.holds.is_empty());
        match self.bodies.iter().any(Body::is_kinematic) {
            true => self.wake(),
            false => self.sleep.update(&mut self.bodies, is_held, self.size, gravity),
        }
        self.bodies.iter_mut().for_each(|body| body.destination = None);
        if self.is_asleep() {
            self.measure_bounds();
            self.measure_sweeps();
        }
        // A target that is not renewed has stopped moving.
        self.joints.iter_mut().for_each(|joint| joint.motor.target_spin = Vec3::ZERO);
    }

    fn show(&mut self) {
        self.shown.iter_mut().zip(&self.bodies).for_each(|(shown, body)| *shown = (body.position, body.orientation));
        for joint in &mut self.joints {
            let (above, child) = (self.shown[joint.bodies[0]], &self.bodies[joint.bodies[1]]);
            let relative = above.1.conjugate() * child.orientation;
            if child.is_kinematic() {
                joint.admit(relative);
                continue;
            }
            joint.show(relative);
            let orientation = above.1 * joint.shown;
            let centre = above.0 + (above.1 * joint.anchors[0] - orientation * joint.anchors[1]).as_dvec3();
            self.shown[joint.bodies[1]] = (centre, orientation);
        }
        // Closing the gaps must not move a free figure as a whole.
        if !self.bodies.iter().any(Body::is_kinematic) {
            let moments = self
                .bodies
                .iter()
                .zip(&self.shown)
                .map(|(body, shown)| (shown.0 - body.position).as_vec3() * body.mass);
            let drift = (moments.sum::<Vec3>() / self.mass()).as_dvec3();
            self.shown.iter_mut().for_each(|shown| shown.0 -= drift);
        }
    }

    /// The widest gap in any joint, in metres, and the most that any is past a limit, in radians, inside the solver.
    pub fn joint_errors(&self) -> [f32; 2] {
        let errors = self.joints.iter().filter(|_| !self.is_placed).map(|joint| {
            let [parent, child] = joint.bodies.map(|body| &self.bodies[body]);
            let now = joint.angles(parent.orientation.conjugate() * child.orientation);
            let past = |i: usize| (joint.allowed[i][0] - now[i]).max(now[i] - joint.allowed[i][1]);
            let gap = parent.point(joint.anchors[0]).distance(child.point(joint.anchors[1])) as f32;
            [gap, (0..3).map(past).fold(0.0, f32::max)]
        });
        errors.fold([0.0; 2], |worst, error| [worst[0].max(error[0]), worst[1].max(error[1])])
    }
}
