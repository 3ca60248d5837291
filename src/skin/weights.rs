//! Each vertex's share of each joint.

/// For each vertex, skin slots with weights that sum to one, heaviest first.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Weights {
    /// Influences stored for each vertex; the unused ones have no weight.
    stride: usize,
    slots: Vec<u16>,
    shares: Vec<f32>,
    /// The vertices whose weights in the opened file did not sum to one, and those that had none.
    pub(crate) unbalanced: Vec<u32>,
    pub(crate) unweighted: Vec<u32>,
    /// Those with a weight that was not a number, which counts as none.
    pub(crate) not_numbers: Vec<u32>,
}

impl Weights {
    /// Room for `vertices` with up to `most` influences each, all on slot 0 until they are set.
    pub fn new(vertices: usize, most: usize) -> Self {
        let stride = most.max(1);
        let mut shares = vec![0.0; vertices * stride];
        shares.iter_mut().step_by(stride).for_each(|share| *share = 1.0);
        let (unbalanced, unweighted, not_numbers) = Default::default();
        Self { stride, slots: vec![0; vertices * stride], shares, unbalanced, unweighted, not_numbers }
    }

    /// Gives `vertex` the heaviest of `influences` (slot and weight), scaled to sum to one.
    /// If none has any weight it changes nothing, and returns false. Reorders `influences`.
    pub fn set(&mut self, vertex: usize, influences: &mut [(u16, f32)]) -> bool {
        // A slot listed twice counts once, so that the heaviest is the true heaviest.
        for later in 1..influences.len() {
            if let Some(first) = (0..later).find(|&i| influences[i].0 == influences[later].0) {
                influences[first].1 += std::mem::take(&mut influences[later].1);
            }
        }
        influences.sort_by(|a, b| b.1.total_cmp(&a.1));
        let kept = || influences.iter().take(self.stride).filter(|influence| influence.1 > 0.0);
        let total: f32 = kept().map(|influence| influence.1).sum();
        if !total.is_normal() {
            return false;
        }
        let mut kept = kept();
        for at in vertex * self.stride..(vertex + 1) * self.stride {
            (self.slots[at], self.shares[at]) = kept.next().map_or((0, 0.0), |&(slot, share)| (slot, share / total));
        }
        true
    }

    /// The slots that move `vertex`, and their weights.
    pub fn of(&self, vertex: usize) -> impl Iterator<Item = (usize, f32)> {
        let row = vertex * self.stride..(vertex + 1) * self.stride;
        let pairs = self.slots[row.clone()].iter().zip(&self.shares[row]);
        pairs.map(|(&slot, &share)| (usize::from(slot), share)).take_while(|pair| pair.1 > 0.0)
    }

    /// The slots and the weights of some vertices, [`max_influences`](Self::max_influences) for each.
    pub(super) fn rows(&self, vertices: std::ops::Range<usize>) -> (&[u16], &[f32]) {
        let range = vertices.start * self.stride..vertices.end * self.stride;
        (&self.slots[range.clone()], &self.shares[range])
    }

    /// Lets each vertex have at least `most` influences.
    pub(crate) fn make_room(&mut self, most: usize) {
        if self.stride < most {
            let mut wider = Self::new(self.vertices(), most);
            for vertex in 0..self.vertices() {
                wider.set(vertex, &mut self.of(vertex).map(|(slot, share)| (slot as u16, share)).collect::<Vec<_>>());
            }
            (self.stride, self.slots, self.shares) = (wider.stride, wider.slots, wider.shares);
        }
    }

    /// Renumbers the slots after one that has been taken out of the skin.
    pub(crate) fn remove_slot(&mut self, removed: usize) {
        self.slots
            .iter_mut()
            .filter(|slot| usize::from(**slot) >= removed)
            .for_each(|slot| *slot = slot.saturating_sub(1));
    }

    /// Whether every weight is within `tolerance` of the other's.
    pub(crate) fn is_near(&self, other: &Self, tolerance: f32) -> bool {
        let has = |vertex: usize, (slot, share): (usize, f32)| {
            (other.of(vertex).find(|own| own.0 == slot).map_or(0.0, |own| own.1) - share).abs() <= tolerance
        };
        (self.slots == other.slots && self.shares == other.shares)
            || self.vertices() == other.vertices() && (0..self.vertices()).all(|v| self.of(v).all(|own| has(v, own)))
    }

    /// Roughly the memory that it takes.
    pub(crate) fn bytes(&self) -> usize {
        size_of_val(&self.slots[..]) + size_of_val(&self.shares[..])
    }

    /// For each of `slots`, whether any vertex has weight on it.
    pub(crate) fn used_slots(&self, slots: usize) -> Vec<bool> {
        let mut is_used = vec![false; slots];
        (0..self.vertices()).flat_map(|vertex| self.of(vertex)).for_each(|(slot, _)| is_used[slot] = true);
        is_used
    }

    /// How many vertices there are.
    pub fn vertices(&self) -> usize {
        self.shares.len() / self.stride
    }

    /// The most influences that a vertex can have.
    pub fn max_influences(&self) -> usize {
        self.stride
    }

    /// The same as [`max_influences`](Self::max_influences).
    #[deprecated = "it is now `max_influences`"]
    pub fn most_influences(&self) -> usize {
        self.max_influences()
    }
}
