//! A character while it is in a world. Dropping it takes it out.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use godot::classes::{CharacterBody3D, Skeleton3D};
use godot::prelude::*;
use sinew_runtime::glam::Vec3;
use sinew_runtime::motion::Character;
use sinew_runtime::ragdoll::{RagdollAsset, RagdollWorld};
use sinew_runtime::skeleton::JointId;
use sinew_runtime::{Error, Result};

use crate::convert::{placement, transform, vector3};
use crate::modifier::{Bone, SinewModifier};
use crate::proxies::{Proxies, knock};
use crate::stage::Stage;

/// It looks for the level's shapes after so many frames, within so many of its own lengths, and sooner if it has gone a third of that.
const LOOK_FRAMES: u64 = 12;
const REACH: f32 = 2.0;
/// A rigid body takes so many frames to bounce off, and gives no second blow meanwhile.
const BOUNCE_FRAMES: u64 = 10;
const SCALE_TOLERANCE: f32 = 0.01;

/// What the node has been set to.
#[derive(Clone, Copy)]
pub struct Settings {
    pub is_animated: bool,
    pub layer: u32,
    pub mask: u32,
}

/// What the node should tell of.
pub enum News {
    Event(Arc<str>, i32),
    /// With its place, its normal and its impulse.
    Contact(i32, Vector3, Vector3, f32),
    State(&'static str),
}

pub struct Live {
    pub character: Character,
    pub skeleton: Gd<Skeleton3D>,
    pub state: &'static str,
    stage: Rc<RefCell<Stage>>,
    modifier: Gd<SinewModifier>,
    /// What is moved with it: a `CharacterBody3D` above it, or else the model.
    mover: Gd<Node3D>,
    /// Each with its bone's number.
    joints: Vec<(JointId, i32)>,
    proxies: Option<Proxies>,
    /// When and where it last looked at the level, and when it was last knocked.
    looked: Option<(u64, Vec3)>,
    knocked: u64,
}

fn data_of(skeleton: &Gd<Skeleton3D>) -> Option<GString> {
    let with_extras = (0..skeleton.get_bone_count()).filter(|&bone| skeleton.has_bone_meta(bone, "extras"));
    let extras = with_extras.filter_map(|bone| skeleton.get_bone_meta(bone, "extras").try_to::<VarDictionary>().ok());
    extras.filter_map(|extras| extras.get(RagdollAsset::GLTF_KEY)).find_map(|data| data.try_to().ok())
}

impl Live {
    /// For the character that `model` is, or holds.
    pub fn new(model: Gd<Node3D>) -> Result<Self> {
        let below = model.find_children_ex("*").type_("Skeleton3D").owned(false).done();
        let mut skeletons = [model.clone().upcast()]
            .into_iter()
            .chain(below.iter_shared())
            .filter_map(|node| node.try_cast::<Skeleton3D>().ok());
        let (data, mut skeleton) =
            skeletons.find_map(|skeleton| Some((data_of(&skeleton)?, skeleton))).ok_or_else(|| {
                Error::new("its parent has no skeleton with runtime data; import a .glb that `sinew export` wrote")
            })?;
        if skeleton.get_global_basis().get_scale().distance_to(Vector3::ONE) > SCALE_TOLERANCE {
            return Err(Error::new("a character cannot be scaled; `sinew export --size` sets its size"));
        }
        let stage = Stage::of(skeleton.get_world_3d().ok_or_else(|| Error::new("it is in no world"))?);
        let (asset, moves) = stage.borrow_mut().model(&data)?;
        let names: Vec<_> =
            (0..skeleton.get_bone_count()).map(|bone| skeleton.get_bone_name(bone).to_string()).collect();
        let joints: Vec<_> =
            Character::find_bones(&asset, &names)?.into_iter().map(|(joint, bone)| (joint, bone as i32)).collect();
        let character =
            Character::new(&mut stage.borrow_mut().world, &asset, &moves, placement(skeleton.get_global_transform()))?;
        let (mut modifier, rest) = (SinewModifier::new_alloc(), asset.skeleton().rest());
        modifier.bind_mut().bones =
            joints.iter().map(|&(joint, number)| Bone { number, animated: rest[joint], shown: rest[joint] }).collect();
        // The tree may be busy adding this very skeleton.
        skeleton.call_deferred("add_child", &[modifier.to_variant()]);
        let mut above = std::iter::successors(Some(model.clone().upcast::<Node>()), |node| node.get_parent());
        let mover = above.find_map(|node| node.try_cast::<CharacterBody3D>().ok()).map_or(model, Gd::upcast);
        Ok(Self {
            character,
            skeleton,
            state: "animated",
            stage,
            modifier,
            mover,
            joints,
            proxies: None,
            looked: None,
            knocked: 0,
        })
    }

    pub fn joint(&self, bone: &GString) -> Result<JointId> {
        let number = self.skeleton.find_bone(bone);
        self.joints
            .iter()
            .find(|own| own.1 == number)
            .map(|own| own.0)
            .ok_or_else(|| Error::new(format!("there is no bone \"{bone}\"")))
    }

    /// Gives an order, to the character as the game has it now.
    pub fn order(
        &mut self,
        settings: Settings,
        order: impl FnOnce(&Character, &mut RagdollWorld) -> Result<()>,
    ) -> Result<()> {
        self.follow(settings)?;
        order(&self.character, &mut self.stage.borrow_mut().world)
    }

    fn follow(&mut self, settings: Settings) -> Result<()> {
        let (Stage { world, level, .. }, here) =
            (&mut *self.stage.borrow_mut(), placement(self.skeleton.get_global_transform()));
        let reach = REACH * self.character.asset().size();
        let centre = world.figure(self.character.figure())?.centre_of_mass();
        // A limp body may slide far from its origin.
        let centre = if self.state == "limp" { centre } else { here.position };
        if self
            .looked
            .is_none_or(|(frame, place)| level.frame >= frame + LOOK_FRAMES || place.distance(centre) > reach / 3.0)
        {
            level.look(world, centre, reach, settings.mask);
            self.looked = Some((level.frame, centre));
        }
        let mut modifier = self.modifier.bind_mut();
        (self.character.is_animated, modifier.reads) = (settings.is_animated, settings.is_animated);
        self.character.follow(
            world,
            self.joints.iter().zip(&modifier.bones).map(|(own, bone)| (own.0, bone.animated)),
            here,
        )
    }

    pub fn step(&mut self, settings: Settings, seconds: f32, news: &mut Vec<News>) -> Result<()> {
        self.follow(settings)?;
        let stage = self.stage.clone();
        let stage = &mut *stage.borrow_mut();
        stage.advance(seconds);
        let shown = self.character.show(&mut stage.world, seconds)?;
        let mut modifier = self.modifier.bind_mut();
        modifier.writes = shown.is_some();
        if let Some((pose, origin)) = shown {
            modifier.bones.iter_mut().zip(&self.joints).for_each(|(bone, own)| bone.shown = pose[own.0]);
            let within = self.skeleton.get_global_transform().affine_inverse() * self.mover.get_global_transform();
            self.mover.set_global_transform((transform(origin) * within).orthonormalized());
        }
        drop(modifier);
        let (figure, bone) =
            (self.character.figure(), |joint| self.joints.iter().find(|own| own.0 == joint).map_or(0, |own| own.1));
        news.extend(
            stage.world.events_of(figure).iter().map(|event| News::Event(event.name.clone(), bone(event.joint))),
        );
        let impacts = stage.world.contacts_of(figure).iter().filter(|contact| self.character.is_impact(contact));
        news.extend(
            impacts.map(|own| News::Contact(bone(own.joint), vector3(own.position), vector3(own.normal), own.impulse)),
        );
        let state = self.character.state(&stage.world);
        news.extend((std::mem::replace(&mut self.state, state) != state).then_some(News::State(state)));
        self.meet_rigid_bodies(stage, settings.layer)
    }

    fn meet_rigid_bodies(&mut self, stage: &mut Stage, layer: u32) -> Result<()> {
        let figure = stage.world.figure(self.character.figure())?;
        let mut near = stage.loose.iter().filter(|loose| {
            loose.centre.distance(figure.centre_of_mass()) < REACH * figure.asset().size() + loose.radius
        });
        // One that is down meets them through its contacts.
        let is_up = !["limp", "down"].contains(&self.state);
        match self.skeleton.get_world_3d().filter(|_| is_up && near.clone().any(|loose| loose.is_light)) {
            Some(world) => {
                self.proxies.get_or_insert_with(|| Proxies::new(&figure, world.get_space(), layer)).follow(&figure)
            }
            None => self.proxies = None,
        }
        let Some((joint, position, impulse)) =
            near.find_map(|loose| knock(&figure, loose)).filter(|_| is_up && stage.level.frame > self.knocked)
        else {
            return Ok(());
        };
        self.knocked = stage.level.frame + BOUNCE_FRAMES;
        self.character.hit(&mut stage.world, Some(joint), Some(position), impulse)
    }
}

impl Drop for Live {
    fn drop(&mut self) {
        let _ = self.stage.borrow_mut().world.despawn(self.character.figure());
        if self.modifier.is_instance_valid() {
            self.modifier.set_active(false);
            self.modifier.queue_free();
        }
    }
}
