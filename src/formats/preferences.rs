//! What the viewer remembers between runs. A file that is missing or damaged gives the defaults.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::platform::disk;

const MAX_RECENT: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Preferences {
    /// The newest first.
    pub recent: Vec<PathBuf>,
    /// In points: the window's size, the joint tree's width and the dope sheet's height.
    pub window: [f32; 2],
    pub tree: f32,
    pub sheet: f32,
    pub is_maximized: bool,
}

impl Default for Preferences {
    fn default() -> Self {
        Self { recent: Vec::new(), window: [1280.0, 800.0], tree: 215.0, sheet: 150.0, is_maximized: false }
    }
}

impl Preferences {
    pub fn read(path: &Path) -> Self {
        let read: Self =
            disk::read(path).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok()).unwrap_or_default();
        Self { window: read.window.map(|side| side.clamp(400.0, 8000.0)), ..read }
    }

    pub fn write(&self, path: &Path) -> Result<()> {
        disk::write(path, &serde_json::to_vec_pretty(self).map_err(Error::new)?)
    }

    /// Puts a file first among the recent ones. A name that is not Unicode cannot be kept.
    pub fn note(&mut self, path: &Path) {
        if let Some(path) = disk::absolute(path).ok().filter(|path| path.to_str().is_some()) {
            self.recent.retain(|known| *known != path);
            self.recent.insert(0, path);
            self.recent.truncate(MAX_RECENT);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn recent_files_and_the_layout_come_back() {
        let folder = tempfile::tempdir().unwrap();
        let (path, mut kept) =
            (folder.path().join("sinew/viewer.json"), Preferences { tree: 300.0, ..Default::default() });
        (0..12).chain([5]).for_each(|number| kept.note(&folder.path().join(format!("{number}.glb"))));
        kept.write(&path).unwrap();
        let read = Preferences::read(&path);
        assert!(
            read == kept
                && read.recent.len() == 10
                && read.recent[0].ends_with("5.glb")
                && read.recent[1].ends_with("11.glb")
        );
        std::fs::write(&path, "{").unwrap();
        assert_eq!(Preferences::read(&path), Preferences::default());
    }
}
