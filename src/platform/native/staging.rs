//! Writing files so that each holds its old bytes or all of the new, and a set appears together or not at all.

use std::fs::{File, Metadata, OpenOptions};
use std::io::Write;
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use super::interrupt::Deferral;
use crate::error::{Error, Result, bail, ensure};
use crate::platform::folder_of;

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

/// New bytes beside the file that they will replace. Dropping it leaves no trace.
struct Staged {
    temporary: TempPath,
    target: PathBuf,
    /// As the user named it.
    path: PathBuf,
}

fn cannot_write(path: &Path) -> impl Fn(Error) -> Error {
    move |error| error.at("cannot write").in_file(path)
}

/// Where `path` leads, even if nothing is there yet. Saving through a link keeps the link.
fn follow_links(path: &Path) -> Result<PathBuf> {
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        let Ok(next) = std::fs::read_link(&target) else { return Ok(target) };
        target = folder_of(&target).join(next);
    }
    bail!("it is a link that leads in a circle")
}

/// The file that is at `target`, if there is one and it can be replaced.
fn replaced_file(target: &Path) -> Result<Option<Metadata>> {
    let old = std::fs::metadata(target).ok();
    ensure!(old.as_ref().is_none_or(|old| old.is_file()), "this is not an ordinary file");
    ensure!(old.as_ref().is_none_or(|old| !old.permissions().readonly()), "the file is read-only");
    Ok(old)
}

/// Fails if no file could be written at `path`. A folder that is missing can be made, and is not made yet.
pub(crate) fn ensure_possible(path: &Path) -> Result<()> {
    let probe = || {
        let (target, _deferral) = (std::path::absolute(follow_links(path)?)?, Deferral::new());
        replaced_file(&target)?;
        let nearest = target.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(&target);
        ensure!(nearest.is_dir(), "{} is not a folder", nearest.display());
        // The error would name the temporary file, which means nothing to the user.
        tempfile::tempfile_in(nearest).map(drop).map_err(|error| std::io::Error::from(error.kind()).into())
    };
    probe().map_err(cannot_write(path))
}

impl Staged {
    fn new(path: &Path, bytes: &[u8]) -> Result<Self> {
        let stage = || -> Result<Self> {
            let target = follow_links(path)?;
            let old = replaced_file(&target)?;
            std::fs::create_dir_all(folder_of(&target))?;
            // A new file gets the user's usual permissions. A copy of an old one is private until it has the old one's.
            let mut options = OpenOptions::new();
            options.write(true).create_new(true);
            #[cfg(unix)]
            std::os::unix::fs::OpenOptionsExt::mode(&mut options, if old.is_some() { 0o600 } else { 0o666 });
            let mut file =
                tempfile::Builder::new().prefix(".sinew-").make_in(folder_of(&target), |p| options.open(p))?;
            file.write_all(bytes)?;
            if let Some(old) = old {
                file.as_file().set_permissions(old.permissions())?;
            }
            file.as_file().sync_all()?;
            Ok(Self { temporary: file.into_temp_path(), target, path: path.to_owned() })
        };
        stage().map_err(cannot_write(path))
    }

    fn commit(self) -> Result<()> {
        self.temporary.persist(self.target).map_err(|failed| cannot_write(&self.path)(failed.error.into()))
    }
}

/// Replaces a file that is no model's output, such as the preferences, in one step.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<()> {
    let _deferral = Deferral::new();
    Staged::new(path, bytes)?.commit()
}

/// Writes every file in order, or else none that is new. `check` may refuse them, and runs while they go to the disk.
/// `guard` may refuse the last file's path, just before that is replaced.
pub(crate) fn write_all(
    files: &[(PathBuf, Vec<u8>)],
    check: impl FnOnce() -> Result<()>,
    guard: impl FnOnce(&Path) -> Result<()>,
) -> Result<()> {
    let deferral = Deferral::new();
    let (staged, checked) = std::thread::scope(|scope| {
        let staging =
            scope.spawn(|| files.iter().map(|(path, bytes)| Staged::new(path, bytes)).collect::<Result<Vec<_>>>());
        let checked = check();
        (staging.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), checked)
    });
    let staged = checked.and(staged)?;
    let Some(named) = staged.last() else { return Ok(()) };
    // Where a folder can be locked, no other save comes between the test and the rename.
    let _lock = File::open(folder_of(&named.target)).inspect(|folder| _ = folder.lock());
    guard(&named.path)?;
    deferral.ensure_not_interrupted()?;
    let mut created = Vec::new();
    for file in staged {
        created.extend((!file.target.exists()).then(|| file.target.clone()));
        file.commit().inspect_err(|_| created.iter().for_each(|path| _ = std::fs::remove_file(path)))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_refused_write_leaves_the_old_file_and_no_other() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.obj");
        write(&path, b"old").unwrap();

        assert!(write_all(&[(path.clone(), b"new".to_vec())], || Err(Error::new("damaged")), |_| Ok(())).is_err());
        let mut locked = std::fs::metadata(&path).unwrap().permissions();
        locked.set_readonly(true);
        std::fs::set_permissions(&path, locked).unwrap();
        let files = [(path.with_extension("mtl"), b"side".to_vec()), (path.clone(), b"new".to_vec())];
        assert!(write_all(&files, || Ok(()), |_| Ok(())).unwrap_err().to_string().contains("read-only"));
        assert_eq!(std::fs::read(&path).unwrap(), b"old");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }

    #[cfg(unix)]
    #[test]
    fn a_dangling_link_is_followed_and_a_private_file_stays_private() {
        use std::os::unix::fs::{PermissionsExt, symlink};
        let folder = tempfile::tempdir().unwrap();
        let (link, real) = (folder.path().join("link.glb"), folder.path().join("real.glb"));
        symlink("real.glb", &link).unwrap();
        write(&link, b"one").unwrap();
        assert!(link.is_symlink() && std::fs::read(&real).unwrap() == b"one");
        std::fs::set_permissions(&real, PermissionsExt::from_mode(0o600)).unwrap();
        let staged = Staged::new(&link, b"two").unwrap();
        assert_eq!(staged.temporary.metadata().unwrap().permissions().mode() & 0o777, 0o600);
        symlink("circle.glb", folder.path().join("circle.glb")).unwrap();
        assert!(write(&folder.path().join("circle.glb"), b"").unwrap_err().to_string().contains("circle"));
    }
}
