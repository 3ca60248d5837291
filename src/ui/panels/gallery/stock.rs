//! What the gallery can show, and the clips of that, which are made a few at a time.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::Ui;
use web_time::Instant;

use crate::bake::{self, Baker, MoveSet};
use crate::clip::Clip;
use crate::control::MoveLibrary;
use crate::document::{Document, Retarget};
use crate::editor::Editor;
use crate::error::{Error, Result};
use crate::formats;
use crate::keys::ClipEdit;
use crate::platform::disk;
use crate::progress::Progress;
use crate::ragdoll::RagdollAsset;
use crate::skeleton::Skeleton;
use crate::ui::task::Task;

/// How often the user's move files are looked at.
const WATCH_INTERVAL: Duration = Duration::from_millis(300);
/// A batch of clips ends after this time, or with this many. A browser makes it between two frames.
const BATCH: (Duration, usize) = (Duration::from_millis(25), 4);
/// So many seconds of another file's clip are shown.
const BORROWED_SECONDS: f32 = 8.0;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(super) enum Item {
    /// A clip of the model's.
    Own(usize),
    Move(String),
    /// A clip of one of [`Stock::sources`].
    Borrowed(usize, usize),
}

/// All that the moves depend on.
#[derive(Clone, PartialEq)]
struct Inputs {
    revision: u64,
    set: MoveSet,
    /// Each move file, and when it last changed.
    files: Vec<(PathBuf, Option<u128>)>,
}

pub(super) struct Catalogue {
    revision: u64,
    document: Document,
    pub asset: Arc<RagdollAsset>,
    baker: Baker,
    pub set: MoveSet,
    pub library: MoveLibrary,
    /// The moves that the body can do, and those of them that the model has no clip for.
    pub moves: Vec<String>,
    pub lacking: Vec<String>,
    pub energy: f32,
    /// Each set's name, and its moves.
    pub sets: Vec<(String, Vec<String>)>,
}

type Batch = Vec<(Item, Result<Arc<Clip>>)>;

#[derive(Default)]
pub(super) struct Stock {
    pub catalogue: Option<Arc<Catalogue>>,
    /// Other files, whose clips are offered.
    pub sources: Vec<(PathBuf, Arc<Document>)>,
    /// Why the move files as they are now do not play. The last that worked go on meanwhile.
    pub error: Option<Error>,
    inputs: Option<Inputs>,
    looked: Option<Instant>,
    listing: Option<Task<Catalogue>>,
    baking: Option<Task<Batch>>,
    /// Each with whether it is of the present catalogue. One that is not plays until it has been made again.
    clips: HashMap<Item, (bool, Result<Arc<Clip>>)>,
    /// The one that those are for.
    skeleton: Arc<Skeleton>,
}

impl Catalogue {
    fn new(document: Document, asset: Option<Arc<RagdollAsset>>, inputs: &Inputs) -> Result<Self> {
        let ((library, set), asset) =
            (formats::open_library(&inputs.set)?, asset.map_or_else(|| document.ragdoll_asset(), Ok)?);
        let of_set = |name: &str| library.set(name, Some(&asset.rig));
        let mut sets = library.sets().map(|name| Ok((name.to_owned(), of_set(name)?))).collect::<Result<Vec<_>>>()?;
        sets.sort_by_key(|set| set.1.len());
        let (moves, baker) = (of_set("all")?, document.baker_with(asset.clone(), &set, &library)?);
        let lacking = bake::lacking(&document.clips, &library, moves.clone())?;
        Ok(Self {
            revision: inputs.revision,
            energy: baker.energy(),
            document,
            asset,
            baker,
            set,
            library,
            moves,
            lacking,
            sets,
        })
    }

    /// The moves of a set that the model has no clip for.
    pub fn lacking_of<'a>(&'a self, set: &'a str) -> impl Iterator<Item = &'a String> {
        self.sets
            .iter()
            .filter(move |own| own.0 == set)
            .flat_map(|own| &own.1)
            .filter(|name| self.lacking.contains(name))
    }

    fn make(&self, item: &Item, sources: &[(PathBuf, Arc<Document>)], progress: &Progress) -> Result<Clip> {
        match *item {
            Item::Own(at) => Ok((*self.document.clips[at]).clone()),
            Item::Move(ref name) => Ok(self.document.clip_of_keys(name, self.baker.bake(name)?)),
            Item::Borrowed(source, at) => {
                let mut source = (*sources[source].1).clone();
                if source.clips[at].seconds() > BORROWED_SECONDS {
                    source.clips.edit(at, |clip| clip.trim(0.0, BORROWED_SECONDS))?;
                }
                Ok(self
                    .document
                    .retarget_all(&source, &Retarget { clips: vec![at], ..Retarget::default() }, progress)?
                    .remove(0))
            }
        }
    }
}

impl Stock {
    /// None until it has been made.
    pub fn clip<'a>(&'a self, editor: &'a Editor, item: &Item) -> Option<std::result::Result<&'a Clip, &'a Error>> {
        match item {
            Item::Own(at) => editor.document().clips.get(*at).map(|clip| Ok(&**clip)),
            _ if !Arc::ptr_eq(&self.skeleton, &editor.document().skeleton) => None,
            _ => self.clips.get(item).map(|made| made.1.as_deref()),
        }
    }

    /// Follows the model, `set` and its files. Then makes the first few of `wanted` that are missing or out of date.
    pub fn update<'a>(&mut self, ui: &Ui, editor: &Editor, set: MoveSet, wanted: impl Iterator<Item = &'a Item>) {
        let skeleton = &editor.document().skeleton;
        if !Arc::ptr_eq(&self.skeleton, skeleton)
            && std::mem::replace(&mut self.skeleton, skeleton.clone()).rest() != skeleton.rest()
        {
            (self.catalogue, self.inputs, self.listing, self.baking, self.clips) = Default::default();
        }
        self.update_catalogue(ui, editor, set);
        if let Some(batch) = self.baking.as_ref().and_then(|task| task.poll(ui)) {
            self.clips.extend(batch.into_iter().flatten().map(|(item, clip)| (item, (true, clip))));
            self.baking = None;
        }
        let Some(catalogue) = self.catalogue.clone().filter(|_| self.baking.is_none()) else { return };
        let mut due = Vec::new();
        for item in
            wanted.filter(|item| !matches!(item, Item::Own(_)) && self.clips.get(item).is_none_or(|made| !made.0))
        {
            due.extend((due.len() < BATCH.1 && !due.contains(item)).then(|| item.clone()));
        }
        let sources = self.sources.clone();
        self.baking = (!due.is_empty()).then(|| {
            Task::brief(ui, move |progress| {
                let since = Instant::now();
                let timely = due.into_iter().enumerate().take_while(|(at, _)| *at == 0 || since.elapsed() < BATCH.0);
                Ok(timely
                    .map(|(_, item)| (item.clone(), catalogue.make(&item, &sources, progress).map(Arc::new)))
                    .collect())
            })
        });
    }

    fn update_catalogue(&mut self, ui: &Ui, editor: &Editor, set: MoveSet) {
        let mut files = self.inputs.as_ref().map_or_else(Vec::new, |inputs| inputs.files.clone());
        if self.looked.is_none_or(|looked| looked.elapsed() > WATCH_INTERVAL) {
            files =
                formats::files_of(&set).into_iter().flatten().map(|path| (path.clone(), disk::stamp(&path))).collect();
            self.looked = Some(Instant::now());
        }
        let inputs = Inputs { revision: editor.revision(), set, files };
        if self.listing.is_none() && self.inputs.as_ref() != Some(&inputs) {
            let asset = self
                .catalogue
                .as_ref()
                .filter(|known| known.revision == inputs.revision)
                .map(|known| known.asset.clone());
            let document = editor.document().clone();
            self.inputs = Some(inputs.clone());
            self.listing = Some(Task::brief(ui, move |_| Catalogue::new(document, asset, &inputs)));
        }
        if let Some(outcome) = self.listing.as_ref().and_then(|task| task.poll(ui)) {
            self.error = outcome.map(|catalogue| self.catalogue = Some(Arc::new(catalogue))).err();
            self.clips.values_mut().for_each(|made| made.0 &= self.error.is_some());
            (self.listing, self.baking) = (None, None);
        }
    }
}
