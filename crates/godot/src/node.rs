//! The node that a game uses.

use godot::classes::notify::Node3DNotification;
use godot::prelude::*;
use sinew_runtime::motion::{Character, MoveLibrary};
use sinew_runtime::ragdoll::RagdollWorld;
use sinew_runtime::{Error, Result};

use crate::convert::vec3;
use crate::live::{Live, News, Settings};

/// Makes the character above it step, stagger, fall and get up. Put it under a model that `sinew export` wrote.
#[derive(GodotClass)]
#[class(base = Node3D, init)]
pub struct SinewCharacter {
    base: Base<Node3D>,
    /// Whether the game's own clips move it whenever it has nothing else to do.
    #[export]
    #[init(val = true)]
    animated: bool,
    /// The layers that its limbs are on, for rigid bodies.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_layer: u32,
    /// The layers that it stands on and falls against.
    #[export(flags_3d_physics)]
    #[init(val = 1)]
    collision_mask: u32,
    /// None until it is first needed in a tree. An error is told once.
    live: Option<Result<Live>>,
    news: Vec<News>,
}

#[godot_api]
impl INode3D for SinewCharacter {
    fn physics_process(&mut self, seconds: f64) {
        let (settings, mut news) = (self.settings(), std::mem::take(&mut self.news));
        if let Some(Err(error)) = self.live().map(|live| live.step(settings, seconds as f32, &mut news)) {
            self.complain(&error);
            self.live = Some(Err(error));
        }
        for own in news.drain(..) {
            // Whoever hears one may take it out of the tree.
            let Some(Ok(Live { skeleton, .. })) = &self.live else { break };
            let skeleton = skeleton.clone();
            match own {
                News::Event(name, bone) => self.signals().event().emit(&*name, &skeleton.get_bone_name(bone)),
                News::Contact(bone, place, normal, impulse) => {
                    self.signals().contact().emit(&skeleton.get_bone_name(bone), place, normal, impulse)
                }
                News::State(state) => self.signals().state_changed().emit(state),
            }
        }
        self.news = news;
    }

    /// A pool takes a node out of the tree, or disables it.
    fn on_notification(&mut self, what: Node3DNotification) {
        if matches!(what, Node3DNotification::EXIT_TREE | Node3DNotification::DISABLED) {
            self.live = None;
        }
    }
}

#[godot_api]
impl SinewCharacter {
    /// A footstep, a strike, a release, a take-off or a landing.
    #[signal]
    fn event(kind: GString, bone: GString);
    /// A hard contact. The impulse is in newton-seconds.
    #[signal]
    fn contact(bone: GString, position: Vector3, normal: Vector3, impulse: f32);
    #[signal]
    fn state_changed(state: GString);

    /// Goes at this velocity, in metres a second in the world, until it is told otherwise.
    #[func(rename = move)]
    fn steer(&mut self, velocity: Vector3) {
        self.order(|character, world| character.steer(world, vec3(velocity)));
    }

    /// Goes straight there and stops. With no speed it walks.
    #[func]
    fn move_to(&mut self, position: Vector3, #[opt(default = 0.0)] speed: f32) {
        self.order(|character, world| {
            character.go_to(world, vec3(position), Some(speed).filter(|&speed| speed != 0.0))
        });
    }

    /// One of `get_moves`. A loop goes on until `stop`.
    #[func]
    fn play(&mut self, move_name: GString) {
        self.order(|character, world| character.play(world, &move_name.to_string()));
    }

    #[func]
    fn jump(&mut self) {
        self.order(Character::jump);
    }

    #[func]
    fn stop(&mut self) {
        self.order(|character, world| {
            character.stop(world);
            Ok(())
        });
    }

    /// A blow in newton-seconds, on its chest unless a bone is named. It staggers, or falls and gets up.
    #[func]
    fn hit(&mut self, impulse: Vector3, #[opt(default = "")] bone: GString) {
        let joint = self.live().filter(|_| !bone.is_empty()).map(|live| live.joint(&bone)).transpose();
        self.order(|character, world| character.hit(world, joint?, None, vec3(impulse)));
    }

    /// It falls, and stays down until `get_up`.
    #[func]
    fn go_limp(&mut self) {
        self.order(Character::go_limp);
    }

    #[func]
    fn get_up(&mut self) {
        self.order(Character::get_up);
    }

    /// Says where the camera is, for every character of its world, so that those far from it or at ease cost less.
    #[func]
    fn set_focus(&mut self, position: Vector3) {
        self.order(|_, world| world.set_focus(Some(vec3(position))));
    }

    /// Poses them all in every step again, as at first.
    #[func]
    fn clear_focus(&mut self) {
        self.order(|_, world| world.set_focus(None));
    }

    /// "animated" while the game has it, and otherwise such as "walking", "down", "getting-up" or "limp".
    #[func]
    fn get_state(&mut self) -> GString {
        self.live().map_or("animated", |live| live.state).into()
    }

    /// In kilograms.
    #[func]
    fn get_mass(&mut self) -> f32 {
        self.live().map_or(0.0, |live| live.character.asset().mass())
    }

    #[func]
    fn get_moves(&mut self) -> PackedStringArray {
        let names =
            self.live().and_then(|live| MoveLibrary::default().set("all", Some(&live.character.asset().rig)).ok());
        names.iter().flatten().map(GString::from).collect()
    }
}

impl SinewCharacter {
    fn settings(&self) -> Settings {
        Settings { is_animated: self.animated, layer: self.collision_layer, mask: self.collision_mask }
    }

    fn complain(&self, error: &Error) {
        godot_error!("{}: {error}", self.base().get_name());
    }

    fn live(&mut self) -> Option<&mut Live> {
        if self.live.is_none() && self.base().is_inside_tree() {
            let model =
                self.base().get_parent_node_3d().ok_or_else(|| Error::new("its parent must be the character's model"));
            self.live = Some(model.and_then(Live::new).inspect_err(|error| self.complain(error)));
        }
        self.live.as_mut()?.as_mut().ok()
    }

    fn order(&mut self, order: impl FnOnce(&Character, &mut RagdollWorld) -> Result<()>) {
        let (settings, is_inside) = (self.settings(), self.base().is_inside_tree());
        match self.live().map(|live| live.order(settings, order)) {
            Some(Err(error)) => self.complain(&error),
            None if !is_inside => self.complain(&Error::new("it is not in the scene tree")),
            _ => {}
        }
    }
}
