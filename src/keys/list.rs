//! A model's clips, with an index that keeps adding one from depending on how many there are.

use std::collections::{BTreeMap, HashMap};
use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use crate::clip::{Channel, Clip};

#[derive(Debug, Clone, Default)]
pub(crate) struct ClipList {
    clips: Vec<Arc<Clip>>,
    /// Made when it is first needed.
    index: OnceLock<Arc<Index>>,
}

#[derive(Debug, Clone, Default)]
struct Index {
    /// How many clips have each name, and animate each channel.
    names: HashMap<String, isize>,
    channels: BTreeMap<Channel, isize>,
    /// For a name that has been numbered, a number below which none is free.
    numbers: HashMap<String, usize>,
}

impl Index {
    /// Counts a clip in, with 1, or out, with -1.
    fn count(&mut self, clip: &Clip, by: isize) {
        *self.names.entry(clip.name.clone()).or_default() += by;
        clip.tracks.iter().for_each(|track| *self.channels.entry((track.joint, track.property)).or_default() += by);
    }

    fn is_taken(&self, name: &str) -> bool {
        self.names.get(name).is_some_and(|&count| count > 0)
    }

    fn release(&mut self, name: &str) {
        if let Some((stem, Ok(number))) = name.rsplit_once(' ').map(|(stem, number)| (stem, number.parse::<usize>()))
            && !self.is_taken(name)
            && let Some(lowest) = self.numbers.get_mut(stem)
        {
            *lowest = number.clamp(2, *lowest);
        }
    }
}

impl ClipList {
    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut index = Index::default();
            self.clips.iter().for_each(|clip| index.count(clip, 1));
            Arc::new(index)
        })
    }

    /// Whether any clip has a track for `channel`.
    pub fn animates(&self, channel: Channel) -> bool {
        self.index().channels.get(&channel).is_some_and(|&count| count > 0)
    }

    /// Appends `clip`, with the lowest free number after its name if that is taken. Returns its index.
    pub fn add(&mut self, mut clip: Clip) -> usize {
        self.index();
        if let Some(index) = self.index.get_mut().map(Arc::make_mut) {
            if index.is_taken(&clip.name) {
                let numbered = |number: usize| format!("{} {number}", clip.name);
                let first = index.numbers.get(&clip.name).copied().unwrap_or(2);
                let number = (first..usize::MAX).find(|&number| !index.is_taken(&numbered(number))).unwrap_or(first);
                let name = numbered(number);
                index.numbers.insert(std::mem::replace(&mut clip.name, name), number);
            }
            index.count(&clip, 1);
        }
        self.clips.push(Arc::new(clip));
        self.clips.len() - 1
    }

    pub fn edit<T>(&mut self, at: usize, change: impl FnOnce(&mut Clip) -> T) -> T {
        let clip = Arc::make_mut(&mut self.clips[at]);
        let Some(index) = self.index.get_mut().map(Arc::make_mut) else { return change(clip) };
        let name = clip.name.clone();
        index.count(clip, -1);
        let outcome = change(clip);
        index.count(clip, 1);
        index.release(&name);
        outcome
    }

    /// Merges each clip's layers and pins into its own keys.
    pub fn flatten(&mut self, skeleton: &crate::skeleton::Skeleton) {
        for at in 0..self.clips.len() {
            if self.clips[at].is_layered() {
                self.edit(at, |clip| *clip = clip.flattened(skeleton));
            }
        }
    }

    pub fn remove(&mut self, at: usize) -> Arc<Clip> {
        let clip = self.clips.remove(at);
        if let Some(index) = self.index.get_mut().map(Arc::make_mut) {
            index.count(&clip, -1);
            index.release(&clip.name);
        }
        clip
    }
}

impl Deref for ClipList {
    type Target = [Arc<Clip>];
    fn deref(&self) -> &[Arc<Clip>] {
        &self.clips
    }
}

impl FromIterator<Arc<Clip>> for ClipList {
    fn from_iter<I: IntoIterator<Item = Arc<Clip>>>(clips: I) -> Self {
        Self { clips: clips.into_iter().collect(), index: OnceLock::new() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_taken_name_gets_the_lowest_free_number() {
        let mut list = ClipList::default();
        (0..4).for_each(|_| _ = list.add(Clip::new("fall")));
        list.edit(1, |clip| clip.name = "death".into());
        list.remove(2);
        (0..3).for_each(|_| _ = list.add(Clip::new("fall")));
        let names: Vec<_> = list.iter().map(|clip| clip.name.as_str()).collect();
        assert_eq!(names, ["fall", "death", "fall 4", "fall 2", "fall 3", "fall 5"]);
    }
}
