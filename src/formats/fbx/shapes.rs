//! Blend shapes. A glTF has no in-betweens, so each becomes a morph target of its own, and a channel's one weight is
//! spread over them.

use super::vector;
use crate::mesh::Morph;

/// One blend channel.
#[derive(Clone)]
pub(super) struct Channel {
    pub element: u32,
    /// Its weight at rest. A full shape is at 1.
    pub rest: f32,
    /// The weight at which each of its shapes is shown whole.
    pub stops: Vec<f32>,
}

impl Channel {
    pub fn new(source: &ufbx::BlendChannel) -> Self {
        let finite = |number: f64| Some(number as f32).filter(|number| number.is_finite()).unwrap_or(0.0);
        let stops = source.keyframes.iter().map(|key| finite(key.target_weight)).collect();
        Self { element: source.element.element_id, rest: finite(source.weight), stops }
    }

    /// Of each of its shapes: the two on either side of `weight` share it, where no shape at all stands at 0.
    pub fn weights(&self, weight: f32) -> Vec<f32> {
        let mut stops: Vec<_> = self.stops.iter().copied().zip((0..).map(Some)).collect();
        stops.extend((!self.stops.contains(&0.0)).then_some((0.0, None)));
        stops.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut weights = vec![0.0; self.stops.len()];
        if let Some(pair) = stops.windows(2).find(|pair| weight <= pair[1].0).or(stops.windows(2).last()) {
            let share = Some((weight - pair[0].0) / (pair[1].0 - pair[0].0)).filter(|t| t.is_finite()).unwrap_or(1.0);
            for (&(_, shape), share) in pair.iter().zip([1.0 - share, share]) {
                shape.into_iter().for_each(|shape: usize| weights[shape] = share);
            }
        }
        weights
    }
}

/// A morph for each shape of a channel, on vertices that stand at these control points. The last has the channel's name.
pub(super) fn morphs(channel: &ufbx::BlendChannel, points: &[usize]) -> Vec<Morph> {
    let morph = |(at, key): (usize, &ufbx::BlendKeyframe)| {
        let offset = |&point: &usize| {
            Some(vector(ufbx::get_blend_shape_vertex_offset(&key.shape, point)))
                .filter(|v| v.is_finite())
                .unwrap_or_default()
        };
        let name = match at + 1 == channel.keyframes.len() {
            true => channel.element.name.to_string(),
            false => format!("{} {:.0}%", channel.element.name, 100.0 * key.target_weight),
        };
        Morph { name, positions: points.iter().map(offset).collect(), ..Morph::default() }
    };
    channel.keyframes.iter().enumerate().map(morph).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_in_between_is_whole_at_its_stop_and_gone_at_the_ends() {
        let channel = Channel { element: 0, rest: 0.0, stops: vec![0.5, 1.0] };
        let weights = [0.0, 0.25, 0.5, 0.75, 1.0].map(|weight| channel.weights(weight));
        assert_eq!(weights, [[0.0, 0.0], [0.5, 0.0], [1.0, 0.0], [0.5, 0.5], [0.0, 1.0]]);
    }
}
