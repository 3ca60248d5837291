//! Separable CMA-ES (Ros and Hansen 2008): a normal distribution that moves toward its best samples, and learns a
//! spread for each coordinate.

#[derive(Debug, Clone)]
pub(super) struct Search {
    pub mean: Vec<f32>,
    /// The step size, and each coordinate's variance in units of it.
    step: f32,
    variances: Vec<f32>,
    /// The recent steps of the mean, which adapt those two.
    step_path: Vec<f32>,
    variance_path: Vec<f32>,
    /// Of the better half, best first. They sum to 1.
    weights: Vec<f32>,
    random: fastrand::Rng,
}

impl Search {
    /// About the origin, with a standard deviation of 1.
    pub fn new(dimensions: usize, population: usize, seed: u64) -> Self {
        let parents = population / 2;
        let weight = |rank: usize| (parents as f32 + 0.5).ln() - (rank as f32).ln();
        let (sum, zeros) = ((1..=parents).map(weight).sum::<f32>(), vec![0.0; dimensions]);
        Self {
            mean: zeros.clone(),
            step: 1.0,
            variances: vec![1.0; dimensions],
            step_path: zeros.clone(),
            variance_path: zeros,
            weights: (1..=parents).map(|rank| weight(rank) / sum).collect(),
            random: fastrand::Rng::with_seed(seed),
        }
    }

    pub fn sample(&mut self) -> Vec<f32> {
        // Box and Muller's transform.
        let mut normal =
            || (-2.0 * (1.0 - self.random.f32()).ln()).sqrt() * (std::f32::consts::TAU * self.random.f32()).cos();
        self.mean
            .iter()
            .zip(&self.variances)
            .map(|(mean, variance)| mean + self.step * variance.sqrt() * normal())
            .collect()
    }

    /// From a generation's samples, best first. The rates are the paper's.
    pub fn learn(&mut self, ranked: &[&[f32]]) {
        let (count, mass) =
            (self.mean.len() as f32, self.weights.iter().map(|weight| weight * weight).sum::<f32>().recip());
        let (step_rate, path_rate) = ((mass + 2.0) / (count + mass + 3.0), 4.0 / (count + 4.0));
        let separable = (count + 2.0) / 3.0;
        let rank_one = separable * 2.0 / ((count + 1.3).powi(2) + mass);
        let rank_many = separable * 2.0 * (mass - 2.0 + mass.recip()) / ((count + 2.0).powi(2) + mass);
        let follow = |path: &mut f32, rate: f32, shift: f32| {
            *path = (1.0 - rate) * *path + (rate * (2.0 - rate) * mass).sqrt() * shift
        };
        for (at, (mean, variance)) in self.mean.iter_mut().zip(&mut self.variances).enumerate() {
            let offsets =
                ranked.iter().zip(&self.weights).map(|(sample, weight)| ((sample[at] - *mean) / self.step, weight));
            let (shift, spread) = offsets.fold((0.0, 0.0), |sums, (offset, weight)| {
                (sums.0 + weight * offset, sums.1 + weight * offset * offset)
            });
            *mean += self.step * shift;
            follow(&mut self.step_path[at], step_rate, shift / variance.sqrt());
            follow(&mut self.variance_path[at], path_rate, shift);
            *variance += rank_one * (self.variance_path[at].powi(2) - *variance) + rank_many * (spread - *variance);
        }
        let length = self.step_path.iter().map(|part| part * part).sum::<f32>().sqrt();
        self.step *= (step_rate / (1.0 + step_rate) * (length / (count - 0.5).sqrt() - 1.0)).exp();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_bottom_of_a_narrow_valley() {
        let cost =
            |point: &Vec<f32>| point.iter().zip(0..).map(|(x, at)| 2_f32.powi(at) * (x - 3.0).powi(2)).sum::<f32>();
        let mut search = Search::new(10, 16, 1);
        for _ in 0..120 {
            let mut samples: Vec<_> = (0..16).map(|_| search.sample()).collect();
            samples.sort_by(|a, b| cost(a).total_cmp(&cost(b)));
            search.learn(&samples.iter().map(Vec::as_slice).collect::<Vec<_>>());
        }
        assert!(cost(&search.mean) < 1e-3, "{:?}", search.mean);
    }
}
