//! What an export is asked for.

use crate::bake::RootMotion;
use crate::error::{Error, Result};
use crate::rigging::Naming;

/// The engine that an export is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub enum Engine {
    /// A person's bones get the names of its humanoid profile, and a loop's name gets the ending that its importer reads.
    Godot,
    /// A person's bones get Mixamo's names, from which it makes an avatar.
    Unity,
    /// A person's bones get its mannequin's names, and travel goes on a root bone.
    Unreal,
    /// three.js. Bones keep their names.
    Three,
}

impl Engine {
    /// Each of them.
    pub const ALL: [Self; 4] = [Self::Godot, Self::Unity, Self::Unreal, Self::Three];

    /// As the command line spells it.
    pub fn name(self) -> &'static str {
        ["godot", "unity", "unreal", "three"][self as usize]
    }

    /// The one of this name, in any letter case.
    pub fn named(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|own| own.name().eq_ignore_ascii_case(name));
        found.ok_or_else(|| Error::unknown("engine", name, Self::ALL.map(Self::name)))
    }

    pub(super) fn naming(self) -> Option<Naming> {
        [Some(Naming::Godot), Some(Naming::Mixamo), Some(Naming::Unreal), None][self as usize]
    }
}

/// How [`formats::export`](crate::formats::export) makes its copy.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Export {
    /// It sets the names and the root motion, where those are not given.
    pub engine: Option<Engine>,
    /// How many metres the model's longest side is. With none its saved size holds, or else a guess.
    pub size: Option<f32>,
    /// By name or index. With none, all of them.
    pub clips: Vec<String>,
    pub(crate) names: Option<Naming>,
    pub(crate) root_motion: Option<RootMotion>,
    /// The most joints that move one vertex.
    pub influences: usize,
    /// How many metres the skin may stray when keys are thinned. With none, 3 mm for each 1.8 m of the figure.
    pub error: Option<f32>,
    /// Keeps the joints that carry nothing.
    pub keeps_joints: bool,
    /// Leaves out the meshes.
    pub is_clips_only: bool,
    /// Writes a file for each clip, with no mesh, beside the model's own.
    pub splits_clips: bool,
    /// Writes a Godot project round a scene.
    pub has_project: bool,
}

impl Default for Export {
    fn default() -> Self {
        Self {
            engine: None,
            size: None,
            clips: Vec::new(),
            names: None,
            root_motion: None,
            influences: 4,
            error: None,
            keeps_joints: false,
            is_clips_only: false,
            splits_clips: false,
            has_project: false,
        }
    }
}
