use glam::Vec3;

use super::dog;
use super::{furthest_apart, path_of, vertices_at};
use crate::bake::{Direction, Walk};
use crate::clip::Clip;
use crate::control::{Gait, Pace, Style};
use crate::document::Document;
use crate::formats::mannequin;

fn looped(model: &Document, walk: Walk) -> Clip {
    model.bake_walk("loop", &Walk { speed: model.usual_speed(&walk).unwrap(), ..walk }, &Default::default()).unwrap()
}

/// For the left fore, right fore, left hind and right hind paw: whether it is down, in each of 60 parts of a cycle.
fn footfalls(pace: Pace) -> Vec<Vec<bool>> {
    let model = dog();
    let clip =
        looped(&model, Walk { gait: Gait { pace: Some(pace), ..Gait::default() }, fps: 60.0, ..Walk::default() });
    let (skeleton, part) = (model.skeleton(), &model.parts[0]);
    let frames: Vec<_> = (0..60).map(|at| vertices_at(&model, &clip, at as f32 / 60.0 * clip.seconds())).collect();
    let is_down = |paw| {
        let is_own =
            |&vertex: &usize| skeleton.ancestry(part.owner(skeleton, vertex).unwrap()).any(|above| above == paw);
        let sole: Vec<_> = (0..frames[0].len()).filter(is_own).collect();
        frames.iter().map(|points| sole.iter().any(|&vertex| points[vertex].y < 0.006)).collect()
    };
    model.body_plan().unwrap().legs.iter().map(|leg| is_down(leg.last())).collect()
}

#[test]
fn a_dog_walks_on_two_paws_or_more_trots_in_diagonal_pairs_and_gallops_with_a_flight() {
    let fewest_down = |paws: &[Vec<bool>]| (0..60).map(|at| paws.iter().filter(|paw| paw[at]).count()).min();
    assert!(fewest_down(&footfalls(Pace::Walk)) >= Some(2));
    assert_eq!(fewest_down(&footfalls(Pace::Gallop)), Some(0));
    let trot = footfalls(Pace::Trot);
    let together = |a: usize, b: usize| (0..60).filter(|&at| trot[a][at] == trot[b][at]).count();
    assert!(together(0, 3) > 48 && together(1, 2) > 48 && together(0, 1) < 30);
}

#[test]
fn each_direction_travels_its_own_way() {
    let model = mannequin();
    for (direction, wanted) in
        [(Direction::Backward, Vec3::NEG_Z), (Direction::Left, Vec3::X), (Direction::Right, Vec3::NEG_X)]
    {
        let hips = path_of(&model, &looped(&model, Walk { direction, ..Walk::default() }), "hips");
        assert!((hips[hips.len() - 1] - hips[0]).angle_between(wanted) < 0.05, "{direction:?}");
    }
}

#[test]
fn each_style_closes_its_loop_and_looks_unlike_the_others() {
    let model = mannequin();
    let middle = |&style: &Style| {
        let clip =
            looped(&model, Walk { gait: Gait { style, ..Gait::default() }, is_in_place: true, ..Walk::default() });
        let [first, middle, last] = [0.0, 0.5, 1.0].map(|share| vertices_at(&model, &clip, share * clip.seconds()));
        assert!(furthest_apart(&first, &last) < 2e-3, "{style:?}");
        middle
    };
    let middles: Vec<_> = Style::ALL.iter().map(middle).collect();
    assert!((1..middles.len()).all(|a| (0..a).all(|b| furthest_apart(&middles[a], &middles[b]) > 0.05)));
}
