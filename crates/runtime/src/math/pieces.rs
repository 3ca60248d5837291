//! Which points are joined to which.

/// Disjoint sets.
pub struct Pieces(Vec<u32>);

impl Pieces {
    /// Each of `count` items on its own.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// So many points, joined as the corners of `triangles` are.
    pub fn of_triangles(count: usize, triangles: &[[u32; 3]]) -> Self {
        let mut pieces = Self::new(count);
        triangles.iter().for_each(|&[a, b, c]| [b, c].into_iter().for_each(|other| pieces.join(a, other)));
        pieces
    }

    pub fn leader(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            self.0[item as usize] = self.0[self.0[item as usize] as usize];
            item = self.0[item as usize];
        }
        item
    }

    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.leader(a), self.leader(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Each item's piece, numbered in order of first item, and how many pieces there are.
    pub fn into_numbers(mut self) -> (Vec<u32>, usize) {
        let (mut numbers, mut count) = (vec![0; self.0.len()], 0);
        for item in 0..self.0.len() {
            let leader = self.leader(item as u32) as usize;
            numbers[item] = if leader == item { count } else { numbers[leader] };
            count += u32::from(leader == item);
        }
        (numbers, count as usize)
    }
}
