use glam::Vec3;

use super::dog;
use super::{furthest_apart, path_of, vertices, vertices_at};
use crate::bake::{Fall, Reaction, Walk};
use crate::clip::Clip;
use crate::control::{Outcome, Style};
use crate::document::Document;
use crate::formats::{self, mannequin};
use crate::mesh::Mesh;
use crate::skin::Part;

fn react(model: &Document, clip: Option<usize>, reaction: &Reaction) -> crate::Result<Clip> {
    model.react("hit", clip, reaction, &Default::default()).map(|made| made.0)
}

fn struck(model: &Document, outcome: Outcome, push: Vec3) -> Clip {
    react(model, None, &Reaction { outcome, push, ..Reaction::default() }).unwrap()
}

fn lowest(path: &[Vec3]) -> f32 {
    path.iter().map(|point| point.y).fold(f32::MAX, f32::min)
}

/// How far it ends from its stance, wherever it then stands and faces.
fn off_stance(model: &Document, clip: &Clip) -> f32 {
    let (stance, end) =
        (vertices(model, &model.walker(Style::Plain).unwrap().pose()), vertices_at(model, clip, clip.seconds()));
    stance.iter().zip(end).map(|(stance, end)| (stance.y - end.y).abs()).fold(0.0, f32::max)
}

#[test]
fn a_stagger_steps_with_the_blow_and_ends_in_the_stance() {
    let model = mannequin();
    for direction in [Vec3::Z, Vec3::NEG_Z, Vec3::X] {
        let clip = struck(&model, Outcome::Stagger, direction * 1.5);
        let foot = path_of(&model, &clip, "leftFoot");
        assert!((foot[foot.len() - 1] - foot[0]).dot(direction) > 0.2, "{direction}");
        assert!(lowest(&path_of(&model, &clip, "head")) > 1.2 && off_stance(&model, &clip) < 0.01, "{direction}");
    }
}

#[test]
fn a_knockdown_goes_down_and_gets_up_from_any_side() {
    let model = mannequin();
    for direction in [Vec3::Z, Vec3::NEG_Z, Vec3::X] {
        let clip = struck(&model, Outcome::Knockdown, direction * 3.0);
        assert!(lowest(&path_of(&model, &clip, "hips")) < 0.35 && off_stance(&model, &clip) < 0.01, "{direction}");
    }
}

#[test]
fn falling_forward_the_hands_land_before_the_head() {
    let (model, clip) = (mannequin(), struck(&mannequin(), Outcome::Knockdown, Vec3::Z * 3.0));
    let lands = |joint| path_of(&model, &clip, joint).iter().position(|point| point.y < 0.2).unwrap_or(usize::MAX);
    assert!(lands("leftHand").min(lands("rightHand")) < lands("head"));
}

#[test]
fn a_death_ends_lying_still_and_depends_on_what_is_struck() {
    let model = mannequin();
    let [head, gut] = ["head", "spine"].map(|name| {
        let joint = model.skeleton.find(name).ok();
        let reaction = Reaction { outcome: Outcome::Death, push: Vec3::NEG_Z, joint, ..Reaction::default() };
        let clip = react(&model, None, &reaction).unwrap();
        let [before, end] = [0.1, 0.0].map(|left| vertices_at(&model, &clip, clip.seconds() - left));
        assert!(end.iter().all(|point| (-0.03..0.7).contains(&point.y)) && furthest_apart(&before, &end) < 0.02);
        vertices_at(&model, &clip, 0.8)
    });
    assert!(furthest_apart(&head, &gut) > 0.3);
}

#[test]
fn a_hand_that_holds_a_sword_leaves_the_wound_to_the_other() {
    for [armed, free] in [["leftHand", "rightHand"], ["rightHand", "leftHand"]] {
        let mut model = mannequin();
        let mut sword = Part::new("sword", Mesh::new(vec![Vec3::ZERO, Vec3::Y * 0.03, Vec3::Z * 0.6], vec![[0, 1, 2]]));
        sword.node = model.skeleton.find(armed).ok();
        model.parts.push(sword);
        let clip = struck(&model, Outcome::Stagger, Vec3::NEG_Z * 1.2);
        let chest = path_of(&model, &clip, "chest");
        let [armed, free] = [armed, free].map(|hand| {
            path_of(&model, &clip, hand)
                .iter()
                .zip(&chest)
                .map(|(hand, chest)| hand.distance(*chest))
                .fold(f32::MAX, f32::min)
        });
        assert!(free < 0.27 && armed > 0.3, "{armed} {free}");
    }
}

#[test]
fn a_dog_falls_on_its_side_and_rises() {
    let (model, clip) = (dog(), struck(&dog(), Outcome::Knockdown, Vec3::X * 2.0));
    let hips = path_of(&model, &clip, "hips");
    assert!(lowest(&hips) < 0.5 * hips[0].y && off_stance(&model, &clip) < 0.01);
}

#[test]
fn five_takes_of_a_death_all_end_differently() {
    let (model, blow) =
        (mannequin(), Reaction { outcome: Outcome::Death, push: Vec3::NEG_Z * 1.5, ..Reaction::default() });
    let ends = [1, 2, 3, 4, 5].map(|take| vertices_at(&model, &react(&model, None, &blow.varied(take)).unwrap(), 20.0));
    for (at, one) in ends.iter().enumerate() {
        let nearest = ends[..at].iter().map(|other| furthest_apart(one, other)).fold(f32::MAX, f32::min);
        assert!(nearest > 0.7, "take {at} ends within {nearest} m of another");
    }
}

#[test]
fn a_seed_repeats_a_variation_and_another_differs() {
    let (model, blow) =
        (mannequin(), Reaction { outcome: Outcome::Death, push: Vec3::NEG_Z * 2.0, ..Reaction::default() });
    let [a, again, b] =
        [1, 1, 2].map(|number| vertices_at(&model, &react(&model, None, &blow.varied(number)).unwrap(), 9.0));
    assert!(a == again && furthest_apart(&a, &b) > 0.2);
}

#[test]
fn a_run_on_the_spot_carries_its_speed_into_a_death_and_a_fall() {
    let mut model = mannequin();
    let run = model
        .bake_walk("run", &Walk { speed: 5.0, is_in_place: true, ..Walk::default() }, &Default::default())
        .unwrap();
    let clip = model.add_clip(run).ok();
    let death = react(&model, clip, &Reaction { outcome: Outcome::Death, time: 0.2, ..Reaction::default() });
    for made in [death, model.bake("fall", &Fall { clip, time: 0.2, ..Fall::default() })] {
        let end = path_of(&model, &made.unwrap(), "hips").pop().unwrap();
        assert!(end.z > 1.5, "{end}");
    }
}

#[test]
fn a_stagger_under_a_blast_is_refused() {
    let blast = Reaction { push: Vec3::Z * 30.0, ..Reaction::default() };
    assert!(react(&mannequin(), None, &blast).unwrap_err().to_string().contains("cannot stay on its feet"));
}

#[test]
fn a_tough_figure_gives_less_ground_and_is_saved_so() {
    let [soft, tough] = [0.0, 1.0].map(|tough| {
        let mut model = mannequin();
        model.physics.temperament.tough = tough;
        let model = formats::open_bytes(formats::save_bytes(&model, "a.glb").unwrap(), "a.glb").unwrap().document;
        path_of(&model, &struck(&model, Outcome::Stagger, Vec3::Z * 1.5), "hips").pop().unwrap().z
    });
    assert!(tough < 0.8 * soft, "{tough} and {soft} m");
}

#[test]
fn a_leg_flies_up_as_a_dead_body_lands_on_its_back() {
    let (model, blow) =
        (mannequin(), Reaction { outcome: Outcome::Death, push: Vec3::NEG_Z * 1.5, ..Reaction::default() });
    let clip = react(&model, None, &Reaction { seed: 2, ..blow }).unwrap();
    let landing = path_of(&model, &clip, "chest").iter().position(|point| point.y < 0.3).unwrap();
    let feet = ["leftFoot", "rightFoot"].map(|foot| path_of(&model, &clip, foot).split_off(landing));
    assert!(feet.iter().flatten().any(|point| point.y > 0.35) && feet.iter().all(|path| path[path.len() - 1].y < 0.2));
}
