//! The runtime as numbers and handles, which `package/index.js` wraps. A frame's data passes through buffers that both sides keep.

use std::collections::BTreeMap;
use std::sync::Arc;

use sinew_runtime::glam::{Quat, Vec3};
use sinew_runtime::math::{Placement, Transform};
use sinew_runtime::motion::{Character, MoveLibrary, MoveSettings, Repertoire};
use sinew_runtime::ragdoll::{Collider, ColliderId, RagdollAsset, RagdollWorld};
use sinew_runtime::skeleton::JointId;
use sinew_runtime::verlet::Solid;
use wasm_bindgen::prelude::{JsError, wasm_bindgen};

type Result<T> = std::result::Result<T, JsError>;

/// A position and a rotation are so many numbers.
const ROW: usize = 7;

fn placement(row: &[f32]) -> Placement {
    Placement { position: Vec3::from_slice(row), rotation: Quat::from_slice(&row[3..]).normalize() }
}

fn write(row: &mut [f32], position: Vec3, rotation: Quat) {
    position.write_to_slice(row);
    rotation.write_to_slice(&mut row[3..]);
}

/// What all characters of one model share.
#[wasm_bindgen]
pub struct Model {
    asset: Arc<RagdollAsset>,
    moves: Arc<Repertoire>,
}

#[wasm_bindgen]
impl Model {
    #[wasm_bindgen(constructor)]
    pub fn new(bytes: &[u8]) -> Result<Model> {
        let asset = RagdollAsset::from_bytes(bytes)?;
        Ok(Self { moves: Repertoire::new(&asset, &MoveLibrary::default(), MoveSettings::default())?, asset })
    }

    /// For each of its joints, an index into `names`.
    pub fn bones(&self, names: Vec<String>) -> Result<Vec<usize>> {
        Ok(Character::find_bones(&self.asset, &names)?.into_iter().map(|pair| pair.1).collect())
    }

    pub fn moves(&self) -> Result<Vec<String>> {
        Ok(MoveLibrary::default().set("all", Some(&self.asset.rig))?)
    }

    pub fn mass(&self) -> f32 {
        self.asset.mass()
    }
}

struct Member {
    character: Character,
    joints: Vec<JointId>,
    /// The origin's row and then each joint's: as the game has them, and after those as they are to be shown. The last number
    /// is 1 if they are to be.
    rows: Vec<f32>,
    state: &'static str,
}

/// Something that happened in the last frame.
struct News {
    character: u32,
    /// Which of [`World::name`]'s names it has.
    name: usize,
    joint: Option<JointId>,
    position: Vec3,
    impulse: f32,
}

#[wasm_bindgen]
#[derive(Default)]
pub struct World {
    world: RagdollWorld,
    members: BTreeMap<u32, Member>,
    colliders: BTreeMap<u32, ColliderId>,
    last_handle: u32,
    news: Vec<News>,
    /// Each once, so that the page makes a string only for a new one.
    names: Vec<String>,
}

fn number(names: &mut Vec<String>, name: &str) -> usize {
    names.iter().position(|own| own == name).unwrap_or_else(|| {
        names.push(name.to_owned());
        names.len() - 1
    })
}

impl World {
    fn add(&mut self, collider: impl Into<Collider>) -> u32 {
        self.last_handle += 1;
        self.colliders.insert(self.last_handle, self.world.add_collider(collider));
        self.last_handle
    }

    fn collider(&self, handle: u32) -> Result<ColliderId> {
        self.colliders.get(&handle).copied().ok_or_else(|| JsError::new("the collider has been removed"))
    }

    fn order(
        &mut self,
        handle: u32,
        order: impl FnOnce(&mut Member, &mut RagdollWorld) -> sinew_runtime::Result<()>,
    ) -> Result<()> {
        let member = self.members.get_mut(&handle).ok_or_else(|| JsError::new("the character has been removed"))?;
        Ok(order(member, &mut self.world)?)
    }
}

#[wasm_bindgen]
impl World {
    #[wasm_bindgen(constructor)]
    pub fn new() -> World {
        Self::default()
    }

    pub fn add_floor(&mut self, height: f32) -> u32 {
        self.add(Solid::floor(height))
    }

    pub fn add_mesh(&mut self, positions: &[f32], corners: &[u32]) -> Result<u32> {
        let positions: Vec<_> = positions.as_chunks().0.iter().copied().map(Vec3::from_array).collect();
        Ok(self.add(Collider::mesh(&positions, corners.as_chunks().0)?))
    }

    #[expect(clippy::too_many_arguments, reason = "an array would be allocated in each frame")]
    pub fn move_collider(
        &mut self,
        handle: u32,
        is_at_once: bool,
        x: f32,
        y: f32,
        z: f32,
        i: f32,
        j: f32,
        k: f32,
        w: f32,
    ) -> Result<()> {
        let (collider, to) = (self.collider(handle)?, placement(&[x, y, z, i, j, k, w]));
        Ok(if is_at_once { self.world.place_collider(collider, to) } else { self.world.move_collider(collider, to) }?)
    }

    pub fn remove_collider(&mut self, handle: u32) -> Result<()> {
        self.world.remove_collider(self.collider(handle)?)?;
        self.colliders.remove(&handle);
        Ok(())
    }

    pub fn add_character(&mut self, model: &Model, origin: &[f32]) -> Result<u32> {
        let character = Character::new(&mut self.world, &model.asset, &model.moves, placement(origin))?;
        let joints: Vec<_> = model.asset.skeleton().joints().collect();
        self.last_handle += 1;
        let rows = vec![0.0; 2 * ROW * (1 + joints.len()) + 1];
        self.members.insert(self.last_handle, Member { state: character.state(&self.world), character, joints, rows });
        Ok(self.last_handle)
    }

    pub fn remove_character(&mut self, handle: u32) -> Result<()> {
        self.order(handle, |own, world| world.despawn(own.character.figure()))?;
        self.members.remove(&handle);
        Ok(())
    }

    /// The address of a character's rows, which stays the same.
    pub fn rows(&self, handle: u32) -> usize {
        self.members.get(&handle).map_or(0, |own| own.rows.as_ptr().addr())
    }

    pub fn set_animated(&mut self, handle: u32, is_animated: bool) -> Result<()> {
        self.order(handle, |own, _| {
            own.character.is_animated = is_animated;
            Ok(())
        })
    }

    /// Tells a character of its rows as the game has them.
    pub fn follow(&mut self, handle: u32) -> Result<()> {
        self.order(handle, |Member { character, joints, rows, .. }, world| {
            let asset = character.asset().clone();
            let local = |(&joint, row): (&JointId, &[f32])| {
                let Placement { position, rotation } = placement(row);
                (joint, Transform { translation: position, rotation, ..asset.skeleton()[joint].rest })
            };
            character.follow(world, joints.iter().zip(rows[ROW..].chunks(ROW)).map(local), placement(rows))
        })
    }

    pub fn set_focus(&mut self, is_on: bool, x: f32, y: f32, z: f32) -> Result<()> {
        Ok(self.world.set_focus(is_on.then_some(Vec3::new(x, y, z)))?)
    }

    /// Returns how much news there is.
    pub fn advance(&mut self, seconds: f32) -> Result<usize> {
        let Self { world, members, news, names, .. } = self;
        world.advance(seconds);
        news.clear();
        for (&handle, Member { character, joints, rows, state }) in members {
            let figure = world.figure(character.figure())?;
            for event in world.events_of(character.figure()) {
                let (name, position) = (number(names, &event.name), figure.position(event.joint));
                news.push(News { character: handle, name, joint: Some(event.joint), position, impulse: 0.0 });
            }
            for contact in world.contacts_of(character.figure()).iter().filter(|contact| character.is_impact(contact)) {
                let (name, joint) = (number(names, "contact"), Some(contact.joint));
                news.push(News {
                    character: handle,
                    name,
                    joint,
                    position: contact.position,
                    impulse: contact.impulse,
                });
            }
            let (half, shown) = (rows.len() / 2, character.show(world, seconds)?);
            rows[2 * half] = f32::from(shown.is_some());
            if let Some((pose, origin)) = shown {
                write(&mut rows[half..], origin.position, origin.rotation);
                let locals = joints.iter().map(|&joint| pose[joint]).zip(rows[half + ROW..].chunks_mut(ROW));
                locals.for_each(|(local, row)| write(row, local.translation, local.rotation));
            }
            if std::mem::replace(state, character.state(world)) != *state {
                let position = world.figure(character.figure())?.centre_of_mass();
                news.push(News { character: handle, name: number(names, state), joint: None, position, impulse: 0.0 });
            }
        }
        Ok(news.len())
    }

    /// A field of a piece of news: its character, its name, its joint or −1 for a new state, its impulse, and its position's x, y or z.
    pub fn news(&self, at: usize, field: usize) -> f64 {
        let Some(News { character, name, joint, position, impulse }) = self.news.get(at) else { return f64::NAN };
        let place = |joint| self.members.get(character)?.joints.iter().position(|&own| own == joint);
        match field {
            0 => f64::from(*character),
            1 => *name as f64,
            2 => joint.map_or(-1.0, |joint| place(joint).unwrap_or(0) as f64),
            3 => f64::from(*impulse),
            axis => f64::from(position[(axis - 4) % 3]),
        }
    }

    pub fn name(&self, number: usize) -> Option<String> {
        self.names.get(number).cloned()
    }

    pub fn steer(&mut self, handle: u32, x: f32, y: f32, z: f32) -> Result<()> {
        self.order(handle, |own, world| own.character.steer(world, Vec3::new(x, y, z)))
    }

    pub fn go_to(&mut self, handle: u32, x: f32, y: f32, z: f32, speed: Option<f32>) -> Result<()> {
        self.order(handle, |own, world| own.character.go_to(world, Vec3::new(x, y, z), speed))
    }

    pub fn play(&mut self, handle: u32, name: &str) -> Result<()> {
        self.order(handle, |own, world| own.character.play(world, name))
    }

    pub fn jump(&mut self, handle: u32) -> Result<()> {
        self.order(handle, |own, world| own.character.jump(world))
    }

    pub fn stop(&mut self, handle: u32) -> Result<()> {
        self.order(handle, |own, world| {
            own.character.stop(world);
            Ok(())
        })
    }

    /// `position` has three numbers, or none.
    pub fn hit(&mut self, handle: u32, impulse: &[f32], joint: Option<usize>, position: &[f32]) -> Result<()> {
        let vector = |numbers: &[f32]| numbers.first_chunk().copied().map(Vec3::from_array);
        self.order(handle, |own, world| {
            let joint = joint.and_then(|at| own.joints.get(at).copied());
            own.character.hit(world, joint, vector(position), vector(impulse).unwrap_or(Vec3::NAN))
        })
    }

    pub fn go_limp(&mut self, handle: u32) -> Result<()> {
        self.order(handle, |own, world| own.character.go_limp(world))
    }

    pub fn get_up(&mut self, handle: u32) -> Result<()> {
        self.order(handle, |own, world| own.character.get_up(world))
    }
}
