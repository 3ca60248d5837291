//! A figure in an engine that has a skeleton and clips of its own. The bindings for three.js and Godot are glue over this.

use std::sync::Arc;

use glam::Vec3;

use super::gait::{Pace, State};
use super::moves::Repertoire;
use super::walker::Walker;
use crate::error::{Error, ErrorKind, Result, ensure};
use crate::math::{Placement, Transform, is_in_range};
use crate::ragdoll::{Contact, Controller, Drive, FigureId, FigureState, Hit, RagdollAsset, RagdollWorld, Spawn};
use crate::skeleton::{JointId, Pose};

/// It leaves the game's animation in the first time, and goes back to it in the second.
const FADES_S: [f32; 2] = [0.08, 0.35];
/// A figure that the game moves further than this many of its lengths at once has been put somewhere else.
const TELEPORT: f32 = 1.0;
/// A knock takes it out of the game's animation if it is as hard as this many m/s of its whole mass.
const MIN_KNOCK_M_S: f32 = 0.2;
/// A contact is an impact if it stops its body from this speed, beyond bearing the whole figure.
const IMPACT_M_S: f32 = 1.0;

/// Holds the game's pose exactly, and remembers the hardest knock.
#[derive(Debug, Clone)]
struct Puppet {
    knock: Option<Hit>,
}

impl Controller for Puppet {
    fn update(&mut self, figure: &FigureState, drive: &mut Drive) {
        let strength = |hit: &Hit| hit.impulse.length();
        let hard = figure.hits().iter().copied().filter(|hit| strength(hit) > MIN_KNOCK_M_S * figure.asset().mass());
        self.knock = hard.chain(self.knock).max_by(|a, b| strength(a).total_cmp(&strength(b)));
        drive.go_limp();
        drive.strengths.fill(1.0);
        (drive.is_kinematic, drive.relaxes_limits) = (true, true);
    }
}

/// One figure, which the game's own animation and Sinew take turns to move. Sinew has it from an order or a blow until it
/// stands at ease again. In each frame call [`follow`](Self::follow), advance the world, and call [`show`](Self::show).
///
/// Positions are in the world, in metres.
#[derive(Debug, Clone)]
pub struct Character {
    /// Whether the game animates it. If not, Sinew has it all the time.
    pub is_animated: bool,
    asset: Arc<RagdollAsset>,
    moves: Arc<Repertoire>,
    figure: FigureId,
    game_pose: Pose,
    shown: Pose,
    /// Where it was last seen, or put.
    placement: Placement,
    /// Of what is shown, the share that is Sinew's.
    weight: f32,
}

fn spawn(world: &mut RagdollWorld, asset: &Arc<RagdollAsset>, pose: &Pose, placement: Placement) -> Result<FigureId> {
    let figure = world.spawn(asset, &Spawn::new(pose).at(placement))?;
    world.set_controller(figure, Puppet { knock: None }).map(|()| figure)
}

impl Character {
    /// In its rest pose, with its model's origin at `placement`. A crowd should share `moves`.
    pub fn new(
        world: &mut RagdollWorld,
        asset: &Arc<RagdollAsset>,
        moves: &Arc<Repertoire>,
        placement: Placement,
    ) -> Result<Self> {
        let pose = asset.skeleton().rest().clone();
        let (figure, asset, moves) = (spawn(world, asset, &pose, placement)?, asset.clone(), moves.clone());
        Ok(Self {
            is_animated: false,
            asset,
            moves,
            figure,
            game_pose: pose.clone(),
            shown: pose,
            placement,
            weight: 0.0,
        })
    }

    /// What it was made from.
    pub fn asset(&self) -> &Arc<RagdollAsset> {
        &self.asset
    }

    /// Its figure in the world. That is another once the game has put it somewhere else.
    pub fn figure(&self) -> FigureId {
        self.figure
    }

    /// For each joint of its skeleton, which of an engine's `bones` it is. Engines change the marks in a name, so only letters
    /// and digits count.
    pub fn find_bones(asset: &RagdollAsset, bones: &[impl AsRef<str>]) -> Result<Vec<(JointId, usize)>> {
        let plain = |name: &str| name.chars().filter(|letter| letter.is_alphanumeric()).collect::<String>();
        let mut free: Vec<_> = bones.iter().map(|name| Some((name.as_ref(), plain(name.as_ref())))).collect();
        let find = |joint: JointId| {
            let (name, wanted) = (&*asset.skeleton()[joint].name, plain(&asset.skeleton()[joint].name));
            let exact = free.iter().position(|own| own.as_ref().is_some_and(|own| own.0 == name));
            let bone = exact.or_else(|| free.iter().position(|own| own.as_ref().is_some_and(|own| own.1 == wanted)));
            let lack = || {
                Error::of(ErrorKind::NotFound, format!("the model has no bone \"{name}\", which it was exported with"))
            };
            bone.inspect(|&bone| free[bone] = None).map(|bone| (joint, bone)).ok_or_else(lack)
        };
        asset.skeleton().joints().map(find).collect()
    }

    /// Takes the transforms that the game's animation gives its joints, and where the game has its model's origin.
    pub fn follow(
        &mut self,
        world: &mut RagdollWorld,
        locals: impl Iterator<Item = (JointId, Transform)>,
        placement: Placement,
    ) -> Result<()> {
        placement.validate()?;
        locals.filter(|own| own.1.is_finite()).for_each(|(joint, local)| self.game_pose[joint] = local);
        if placement.position.distance(self.placement.position) > TELEPORT * self.asset.size() {
            world.despawn(self.figure)?;
            (self.figure, self.weight) = (spawn(world, &self.asset, &self.game_pose, placement)?, 0.0);
        }
        if let Some(knock) = world.controller::<Puppet>(self.figure).map(|puppet| puppet.knock) {
            let drive = world.drive_mut(self.figure)?;
            drive.target.clone_from(&self.game_pose);
            (drive.placement, self.placement) = (placement, placement);
            match knock {
                Some(Hit { joint, position, impulse }) => self.hit(world, Some(joint), Some(position), impulse)?,
                None if !self.is_animated => _ = self.walker(world)?,
                None => {}
            }
        }
        Ok(())
    }

    /// Returns the pose to show `seconds` after the last call, and where the model's origin goes. With none, the game's stand.
    pub fn show(&mut self, world: &mut RagdollWorld, seconds: f32) -> Result<Option<(&Pose, Placement)>> {
        if world.controller::<Puppet>(self.figure).is_some() {
            return Ok(None);
        }
        let is_over = self.is_animated && world.controller::<Walker>(self.figure).is_some_and(Walker::is_at_ease);
        let change = seconds.max(0.0) / if is_over { -FADES_S[1] } else { FADES_S[0] };
        self.weight = if self.is_animated { (self.weight + change).clamp(0.0, 1.0) } else { 1.0 };
        world.pose_into(self.figure, &mut self.shown)?;
        self.shown.blend(&self.game_pose, crate::math::geometry::smoothstep(1.0 - self.weight));
        self.placement = world.placement(self.figure)?;
        if is_over && self.weight == 0.0 {
            world.set_controller(self.figure, Puppet { knock: None })?;
        }
        Ok(Some((&self.shown, self.placement)))
    }

    /// "animated" while the game has it, "limp" after [`go_limp`](Self::go_limp), and otherwise the name of a [`State`].
    pub fn state(&self, world: &RagdollWorld) -> &'static str {
        match world.controller::<Walker>(self.figure) {
            Some(walker) => walker.state().name(),
            None if world.controller::<Puppet>(self.figure).is_some() => "animated",
            None => "limp",
        }
    }

    /// Whether one of its contacts is hard enough to be heard.
    pub fn is_impact(&self, contact: &Contact) -> bool {
        let body = &self.asset.bodies()[self.asset.carrier(contact.joint)];
        contact.impulse > IMPACT_M_S * body.mass + crate::math::EARTH_GRAVITY * RagdollWorld::STEP * self.asset.mass()
    }

    /// Takes it from the game, with the speed that it has. None while it is limp.
    fn walker<'a>(&self, world: &'a mut RagdollWorld) -> Result<Option<&'a mut Walker>> {
        if world.controller::<Puppet>(self.figure).is_some() {
            self.take_over(world)?;
        }
        Ok(world.controller_mut(self.figure))
    }

    fn take_over(&self, world: &mut RagdollWorld) -> Result<()> {
        let figure = world.figure(self.figure)?;
        let mut walker = Walker::taking_over(&figure, &self.moves)?;
        if walker.state() != State::Limp {
            walker.animator.stepper.velocity =
                figure.velocity().with_y(0.0).clamp_length_max(walker.usual_speed(Pace::Run));
        }
        world.set_controller(self.figure, walker)
    }

    /// Makes it go at this velocity until it is told otherwise.
    pub fn steer(&self, world: &mut RagdollWorld, velocity: Vec3) -> Result<()> {
        ensure!(is_in_range(velocity), "the velocity is not a finite number");
        let walker = if velocity == Vec3::ZERO { world.controller_mut(self.figure) } else { self.walker(world)? };
        walker.into_iter().for_each(|walker: &mut Walker| walker.steer(velocity));
        Ok(())
    }

    /// Makes it go straight there and stop, at so many m/s or with none at its walk.
    pub fn go_to(&self, world: &mut RagdollWorld, position: Vec3, speed: Option<f32>) -> Result<()> {
        ensure!(is_in_range(position), "the position is not a finite number");
        ensure!(speed.is_none_or(|speed| speed.is_finite() && speed > 0.0), "the speed must be above zero");
        self.walker(world)?
            .into_iter()
            .for_each(|walker| walker.go_to(position, speed.unwrap_or(walker.usual_speed(Pace::Walk))));
        Ok(())
    }

    /// Plays one of its moves. A loop goes on until [`stop`](Self::stop).
    pub fn play(&self, world: &mut RagdollWorld, name: &str) -> Result<()> {
        self.moves.get(name, false)?;
        self.walker(world)?.map_or(Ok(()), |walker| walker.play(name))
    }

    /// Makes it jump once.
    pub fn jump(&self, world: &mut RagdollWorld) -> Result<()> {
        self.walker(world).map(|walker| walker.into_iter().for_each(Walker::jump))
    }

    /// Ends its move, and its going.
    pub fn stop(&self, world: &mut RagdollWorld) {
        if let Some(walker) = world.controller_mut::<Walker>(self.figure) {
            walker.steer(Vec3::ZERO);
            walker.stop();
        }
    }

    /// Strikes a joint, or with none its chest, with so many newton-seconds. It staggers, or falls and gets up.
    pub fn hit(
        &self,
        world: &mut RagdollWorld,
        joint: Option<JointId>,
        position: Option<Vec3>,
        impulse: Vec3,
    ) -> Result<()> {
        ensure!(is_in_range(impulse), "the impulse is not a finite number");
        let joint = joint.unwrap_or(self.asset.plan().chest());
        let position = position.unwrap_or(world.figure(self.figure)?.body(joint).position);
        self.walker(world)?;
        world.push(self.figure, joint, position, impulse)
    }

    /// It falls with the motion that it had, and stays down until [`get_up`](Self::get_up).
    pub fn go_limp(&self, world: &mut RagdollWorld) -> Result<()> {
        world.go_limp(self.figure)
    }

    /// Ends [`go_limp`](Self::go_limp).
    pub fn get_up(&self, world: &mut RagdollWorld) -> Result<()> {
        if self.state(world) == "limp" { self.take_over(world) } else { Ok(()) }
    }
}
