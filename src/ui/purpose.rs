//! Why a file is asked for, and what follows when the open model is left.

use std::path::PathBuf;

use crate::formats::Format;
use crate::formats::film::FilmKind;

/// What takes the place of the open model.
#[derive(Debug, Clone)]
pub(super) enum Next {
    AskToOpen,
    TypeToOpen,
    Open(PathBuf),
    Mannequin,
    Empty,
    Close,
}

/// What a path is being asked for.
#[derive(Debug, Clone)]
pub(super) enum Purpose {
    Open,
    Skeleton,
    /// With what to do once it is saved.
    Save(Option<Next>),
    ExportSkeleton,
    ExportPose,
    ExportClip,
    ExportMove,
    ExportRagdoll,
    ExportScene,
    /// A file to retarget clips from, or a folder of them.
    Motion,
    MotionFolder,
    /// A file that the open dialog wants to read, with the title to ask by.
    ForDialog(&'static str),
    /// The same for the panel that is shown.
    ForPanel(&'static str),
    MoveFolder,
    Script,
    Film(FilmKind),
}

impl Purpose {
    pub fn title(&self) -> &'static str {
        match self {
            Self::Open => "Open a model",
            Self::Skeleton => "Take a skeleton from a file",
            Self::Save(_) => "Save as glTF",
            Self::ExportSkeleton => "Export the skeleton",
            Self::ExportPose => "Export the posed mesh",
            Self::ExportClip => "Export the clip as BVH",
            Self::ExportScene => "Export a Godot scene with a ragdoll",
            Self::Motion => "Retarget clips from a file",
            Self::MotionFolder => "Retarget every clip in a folder",
            Self::ForDialog(title) | Self::ForPanel(title) => title,
            Self::MoveFolder => "Use the move files of a folder",
            Self::ExportMove => "Save the clip as a move",
            Self::ExportRagdoll => "Export the runtime data",
            Self::Script => "Save the log as a script",
            Self::Film(_) => "Export the clip as pictures",
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::MotionFolder | Self::MoveFolder)
    }

    /// That of the file to be written; none for one to be read.
    pub fn ending(&self) -> Option<&'static str> {
        match self {
            Self::Open | Self::Skeleton | Self::Motion | Self::MotionFolder | Self::ForDialog(_) => None,
            Self::ForPanel(_) | Self::MoveFolder => None,
            Self::ExportMove => Some("move.toml"),
            Self::ExportRagdoll => Some("ragdoll"),
            Self::ExportClip => Some("bvh"),
            Self::ExportScene => Some("tscn"),
            Self::Script => Some("sinew"),
            Self::Film(FilmKind::Gif) => Some("gif"),
            Self::Film(_) => Some("png"),
            Self::Save(_) => Some("glb"),
            Self::ExportSkeleton => Some("rig.toml"),
            Self::ExportPose => Some("obj"),
        }
    }

    /// `path`, with the ending added unless it has one that suits.
    pub fn complete(&self, path: PathBuf) -> PathBuf {
        match (self, Format::of(&path), self.ending()) {
            (Self::Save(_), Ok(Format::Glb | Format::Gltf), _)
            | (Self::ExportSkeleton, Ok(Format::Rig), _)
            | (Self::ExportMove, Ok(Format::Move), _)
            | (Self::ExportPose, Ok(Format::Obj), _)
            | (.., None) => path,
            (.., Some(ending)) if path.extension().is_some_and(|own| own.eq_ignore_ascii_case(ending)) => path,
            (.., Some(ending)) => path.with_added_extension(ending),
        }
    }
}
