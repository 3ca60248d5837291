//! Why a file is asked for, and what follows when the open model is left.

use std::path::PathBuf;

use crate::formats::film::FilmKind;
use crate::formats::{Format, Sample};

/// What takes the place of the open model.
#[derive(Debug, Clone)]
pub(super) enum Next {
    AskToOpen,
    AskForFolder,
    TypeToOpen,
    Open(PathBuf),
    Sample(Sample),
    Empty,
    Close,
}

/// What a path is being asked for.
#[derive(Debug, Clone)]
pub(super) enum Purpose {
    Open,
    /// A download that has been unpacked.
    OpenFolder,
    Skeleton,
    /// With what to do once it is saved.
    Save(Option<Next>),
    ExportSkeleton,
    ExportPose,
    ExportClip,
    ExportMove,
    ExportRagdoll,
    /// A copy for an engine, with this ending. The panel writes it.
    Export(&'static str),
    /// A file to retarget clips from, or a folder of them.
    Motion,
    MotionFolder,
    /// A file that the open dialog wants to read, with the title to ask by.
    ForDialog(&'static str),
    /// For the gallery: a model to show the moves on, a file of clips, or a folder of clips or move files.
    OtherBody,
    Library,
    LibraryFolder,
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
            Self::Export(_) => "Export for an engine",
            Self::Motion => "Retarget clips from a file",
            Self::MotionFolder => "Retarget every clip in a folder",
            Self::ForDialog(title) => title,
            Self::OpenFolder => "Open the model in a folder",
            Self::OtherBody => "Show the moves on another model too",
            Self::Library => "Show the clips of a file",
            Self::LibraryFolder => "Show the clips or the move files of a folder",
            Self::ExportMove => "Save the clip as a move",
            Self::ExportRagdoll => "Export the runtime data",
            Self::Script => "Save the log as a script",
            Self::Film(_) => "Export the clip as pictures",
        }
    }

    pub fn is_folder(&self) -> bool {
        matches!(self, Self::OpenFolder | Self::MotionFolder | Self::LibraryFolder)
    }

    /// That of the file to be written; none for one to be read.
    pub fn ending(&self) -> Option<&'static str> {
        match self {
            Self::Open | Self::Skeleton | Self::Motion | Self::MotionFolder | Self::ForDialog(_) => None,
            Self::OpenFolder | Self::OtherBody | Self::Library | Self::LibraryFolder => None,
            Self::ExportMove => Some("move.toml"),
            Self::ExportRagdoll => Some("ragdoll"),
            Self::ExportClip => Some("bvh"),
            Self::Export(ending) => Some(ending),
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
