//! What all the characters of one Godot world share.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use godot::classes::{Engine, Marshalls, World3D};
use godot::prelude::*;
use sinew_runtime::Result;
use sinew_runtime::motion::{MoveLibrary, MoveSettings, Repertoire};
use sinew_runtime::ragdoll::{RagdollAsset, RagdollWorld, Touched};

use crate::level::{Level, Loose};

thread_local! {
    /// A stage ends with its last character.
    static STAGES: RefCell<HashMap<InstanceId, Weak<RefCell<Stage>>>> = RefCell::default();
}

pub struct Stage {
    pub world: RagdollWorld,
    pub level: Level,
    /// The rigid bodies that are near any character.
    pub loose: Vec<Loose>,
    /// By their runtime data, in base64.
    models: HashMap<String, (Arc<RagdollAsset>, Arc<Repertoire>)>,
    stepped_frame: Option<u64>,
}

impl Stage {
    pub fn of(world: Gd<World3D>) -> Rc<RefCell<Self>> {
        STAGES.with_borrow_mut(|stages| {
            stages.retain(|_, stage| stage.strong_count() > 0);
            let known = stages.entry(world.instance_id()).or_default();
            known.upgrade().unwrap_or_else(|| {
                let (loose, models, stepped_frame) = Default::default();
                let stage = Rc::new(RefCell::new(Self {
                    world: RagdollWorld::new(),
                    level: Level::new(world),
                    loose,
                    models,
                    stepped_frame,
                }));
                *known = Rc::downgrade(&stage);
                stage
            })
        })
    }

    pub fn model(&mut self, data: &GString) -> Result<(Arc<RagdollAsset>, Arc<Repertoire>)> {
        if let Some(known) = self.models.get(&data.to_string()) {
            return Ok(known.clone());
        }
        let asset = RagdollAsset::from_bytes(Marshalls::singleton().base64_to_raw(data).as_slice())?;
        let moves = Repertoire::new(&asset, &MoveLibrary::default(), MoveSettings::default())?;
        self.models.insert(data.to_string(), (asset.clone(), moves.clone()));
        Ok((asset, moves))
    }

    /// The first call in each of Godot's physics frames advances all the characters.
    pub fn advance(&mut self, seconds: f32) {
        let frame = Engine::singleton().get_physics_frames();
        if self.stepped_frame.replace(frame) == Some(frame) {
            return;
        }
        self.level.follow(&mut self.world);
        self.level.list_loose(&mut self.loose);
        self.world.advance(seconds);
        for contact in self
            .world
            .contacts()
            .filter(|contact| !self.loose.is_empty() && matches!(contact.other, Touched::Collider(_)))
        {
            self.world
                .figure(contact.figure)
                .iter()
                .for_each(|figure| self.level.push_back(contact, figure.asset().mass()));
        }
    }
}
