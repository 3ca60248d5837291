//! Finding and reading files safely.

use std::path::{Path, PathBuf};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};

use super::bundle::{Bundle, folded};
use crate::document::Provenance;
use crate::error::{Error, ErrorKind, Result, bail, ensure};
use crate::platform::disk::{self, read};
use crate::platform::folder_of;

/// Where a model's bytes came from.
#[derive(Debug, Clone, Copy)]
pub(super) enum Location<'a> {
    /// With the record of the files that are read.
    Disk(&'a Path, &'a Provenance),
    /// Among other files that are in memory.
    Bundle(&'a Path, &'a Bundle),
    /// With a file name. Nothing is beside it.
    Memory(&'a Path),
    /// A save that is being checked, whose images are not looked at.
    Check,
}

/// What a side file is for, which decides where it may be.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Reach {
    Buffer,
    Image,
    Materials,
}

impl<'a> Location<'a> {
    /// The file's name without its ending.
    pub fn stem(self) -> std::borrow::Cow<'a, str> {
        let (Self::Disk(path, _) | Self::Bundle(path, _) | Self::Memory(path)) = self else { return "".into() };
        path.file_stem().unwrap_or_default().to_string_lossy()
    }

    /// The side file that the model means by `name`.
    pub fn find(self, name: &str, reach: Reach) -> Result<PathBuf> {
        match (self, reach) {
            (Self::Disk(path, _), Reach::Buffer) => find_buffer(folder_of(path), name),
            (Self::Disk(path, _), Reach::Image) => find_image(folder_of(path), name),
            (Self::Disk(path, _), Reach::Materials) => find_beside(folder_of(path), name),
            (Self::Bundle(path, bundle), _) => bundle.find(folder_of(path), name),
            _ => bail!(NotFound: "\"{name}\" is a separate file, and the model was not opened from a folder"),
        }
    }

    /// That of one of its side files, which may name others.
    pub fn of_side_file(self, path: &'a Path) -> Self {
        match self {
            Self::Disk(_, provenance) => Self::Disk(path, provenance),
            Self::Bundle(_, bundle) => Self::Bundle(path, bundle),
            other => other,
        }
    }

    /// The bytes of a side file, which no output may then replace.
    pub fn read_side_file(self, path: &Path) -> Result<Vec<u8>> {
        match self {
            Self::Bundle(_, bundle) => return bundle.read(path),
            Self::Disk(_, provenance) => provenance.add_input(path),
            _ => {}
        }
        read(path)
    }
}

/// Refuses what failed downloads and checkouts leave in place of a model.
pub(crate) fn ensure_real(bytes: &[u8]) -> Result<()> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(256)]).to_lowercase();
    let start = start.trim_start_matches('\u{feff}').trim_start();
    ensure!(!start.is_empty() || bytes.len() > 256, "the file is empty");
    ensure!(
        !start.starts_with("version https://git-lfs"),
        "this is a Git LFS pointer; fetch the file with `git lfs pull`"
    );
    ensure!(
        !start.starts_with("<!doctype") && !start.starts_with("<html"),
        "this is a web page; download the file itself"
    );
    ensure!(!bytes.starts_with(b"PK\x03\x04"), "this is a ZIP archive; end its name in .zip");
    Ok(())
}

/// Text in whatever encoding it was saved in, with every kind of line end made `\n`.
pub(crate) fn decode_text(bytes: &[u8]) -> String {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    let text = detector.guess(None, Utf8Detection::Allow).decode(bytes).0;
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}

/// Where a path that a script in `folder` names is. Away from Windows its backslashes part folders too, if those exist.
pub(crate) fn resolve(folder: &Path, path: &Path) -> PathBuf {
    let (typed, parted) = (folder.join(path), folder.join(path.to_string_lossy().replace('\\', "/")));
    if disk::exists(&typed) || cfg!(windows) || !disk::is_folder(folder_of(&parted)) { typed } else { parted }
}

/// Whether two paths lead to one file that exists.
pub(crate) fn is_same(a: &Path, b: &Path) -> bool {
    disk::real_path(a).is_ok_and(|a| disk::real_path(b).is_ok_and(|b| a == b))
}

/// Finds a file that a model in `folder` names. Exporters write backslashes, the wrong letter
/// case and their own computer's folders, so leading folders are dropped until something matches.
pub(crate) fn find_beside(folder: &Path, name: &str) -> Result<PathBuf> {
    if name.contains("://") && !name.starts_with("file://") {
        bail!("\"{name}\" is a web address, and Sinew fetches nothing");
    }
    let steps: Vec<_> = name.split(['/', '\\']).filter(|step| !step.is_empty() && !step.ends_with(':')).collect();
    let tails = (0..steps.len()).map(|first| steps[first..].to_vec());
    // A pack keeps its textures in a folder beside the model, or beside the folder that the model is in.
    let in_pack = steps.last().into_iter().flat_map(|&file| [vec!["textures", file], vec!["..", "textures", file]]);
    let found = tails.chain(in_pack).find_map(|tail| tail.into_iter().try_fold(folder.to_owned(), step_into));
    found.ok_or_else(|| Error::of(ErrorKind::NotFound, format!("the file \"{name}\" is missing")))
}

/// Side files are embedded in a save, so a model must not be able to name an unrelated one. Raw
/// bytes cannot be judged by their content: they must be in the model's folder, and named as a buffer.
fn find_buffer(folder: &Path, name: &str) -> Result<PathBuf> {
    let path = find_beside(folder, name)?;
    let real = disk::real_path(&path)?;
    ensure!(
        real.starts_with(disk::real_path(folder)?),
        "\"{name}\" is outside the model's folder; move it in beside the model"
    );
    let ending = real.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    ensure!(
        ["bin", "glbin", "glbuf"].contains(&ending.as_str()),
        "\"{name}\" is not read as a buffer: its name must end in .bin"
    );
    Ok(path)
}

/// An image may also be in a folder of textures that is up to two levels further out.
pub(crate) fn find_image(folder: &Path, name: &str) -> Result<PathBuf> {
    let (path, folder) = (find_beside(folder, name)?, disk::real_path(folder)?);
    let real = disk::real_path(&path)?;
    let direction = folder.ancestors().take(3).find_map(|above| real.parent()?.strip_prefix(above).ok());
    let direction = direction.map(|direction| direction.to_string_lossy().to_lowercase()).unwrap_or_default();
    let is_texture =
        real.starts_with(&folder) || ["tex", "material", "maps"].iter().any(|word| direction.contains(word));
    ensure!(is_texture, "\"{name}\" is outside the model's folder; move it in beside the model");
    Ok(path)
}

fn step_into(folder: PathBuf, name: &str) -> Option<PathBuf> {
    let exact = folder.join(name);
    if disk::exists(&exact) {
        return Some(exact);
    }
    let wanted = folded(name);
    disk::entries(&folder)
        .ok()?
        .into_iter()
        .find(|path| folded(&path.file_name().unwrap_or_default().to_string_lossy()) == wanted)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_gives_the_same_text() {
        let utf16: Vec<u8> = "\u{feff}épaule\r\nb".encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [&utf16[..], b"\xe9paule\rb", "\u{feff}épaule\nb".as_bytes()] {
            assert_eq!(decode_text(bytes), "épaule\nb");
        }
        assert_eq!(decode_text(b"JOINT c\x9cur\x92s\n"), "JOINT cœur’s\n");
        assert_eq!(
            decode_text(&encoding_rs::SHIFT_JIS.encode("JOINT 左ひざ\nJOINT センター").0),
            "JOINT 左ひざ\nJOINT センター"
        );
    }

    #[test]
    fn a_packs_texture_is_found_beside_the_source_folder_however_its_accents_are_written() {
        let pack = tempfile::tempdir().unwrap();
        ["source", "Textures"].iter().for_each(|name| std::fs::create_dir(pack.path().join(name)).unwrap());
        for (on_disk, named) in [("te\u{302}te.png", "t\u{ea}te.png"), ("\u{e9}p\u{e9}e.png", "e\u{301}pe\u{301}e.png")]
        {
            std::fs::write(pack.path().join("Textures").join(on_disk), on_disk).unwrap();
            let found = find_image(&pack.path().join("source"), &format!(r"C:\art\{named}")).unwrap();
            assert_eq!(read(&found).unwrap(), on_disk.as_bytes());
        }
    }

    #[test]
    fn a_texture_is_found_under_another_computers_path() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("Maps")).unwrap();
        std::fs::write(folder.path().join("Maps/Skin.png"), "x").unwrap();
        assert!(find_beside(folder.path(), r"C:\Users\me\maps\skin.PNG").unwrap().is_file());
        assert!(find_beside(folder.path(), "https://example.com/Maps/Skin.png").is_err());
    }
}
