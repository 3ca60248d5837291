use glam::Vec3;

use super::dog;
use super::{furthest_apart, path_of, vertices, vertices_at};
use crate::bake::{Evolve, MoveSet};
use crate::control::{MoveLibrary, Walker};
use crate::formats::{self, mannequin};
use crate::progress::Progress;
use crate::ragdoll::{RagdollAsset, RagdollWorld, Spawn};
use crate::verlet::Solid;

#[test]
fn the_loops_of_a_move_set_close_and_its_clips_join() {
    for model in [mannequin(), dog()] {
        let clips = model.move_set(&MoveSet::default(), &MoveLibrary::default(), &Progress::default()).unwrap();
        let named = |name: &str| clips.iter().find(|clip| clip.name == name).unwrap();
        let loops = ["idle", "walk", "run"].map(|name| (name, name));
        let from_idle = ["jump", "hit", "knockdown", "death"].map(|name| ("idle", name));
        let back = [("jump", "idle"), ("hit", "idle"), ("knockdown", "get-up"), ("get-up", "idle")];
        for (from, to) in loops.into_iter().chain(from_idle).chain(back) {
            let pop = furthest_apart(
                &vertices_at(&model, named(from), named(from).seconds()),
                &vertices_at(&model, named(to), 0.0),
            );
            assert!(pop < 0.005, "from {from} to {to} it jumps by {pop} m");
        }
    }
}

#[test]
fn a_loops_ground_speed_is_its_travel_and_is_saved() {
    let mut model = dog();
    let set = MoveSet { travels: true, prefix: "dog-".into(), ..MoveSet::default() };
    model
        .move_set(&set, &MoveLibrary::default(), &Progress::default())
        .unwrap()
        .into_iter()
        .for_each(|clip| _ = model.add_clip(clip).unwrap());
    let model = formats::open_bytes(formats::save_bytes(&model, "a.glb").unwrap(), "a.glb").unwrap().document;
    for clip in ["dog-walk", "dog-run"].map(|name| model.shared_clip(name).unwrap()) {
        let hips = path_of(&model, &clip, "hips");
        let speed = (hips[hips.len() - 1].z - hips[0].z) / clip.seconds();
        assert!(speed > 0.2 && (clip.ground_speed().unwrap() / speed - 1.0).abs() < 0.01, "{speed}");
    }
}

#[test]
fn evolution_improves_and_a_seed_repeats_it_on_any_number_of_threads() {
    let learn = |threads: usize| {
        let mut evolution = dog().evolution(&Evolve { seconds: 2.0, ..Evolve::default() }).unwrap();
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| (0..6).try_for_each(|_| evolution.advance())).unwrap();
        (evolution.scores().to_vec(), evolution.best().unwrap())
    };
    let (scores, best) = learn(3);
    assert!(scores[5] > scores[0], "{scores:?}");
    assert!(learn(1) == (scores, best));
}

#[test]
fn a_knockdown_falls_without_skating_however_far_from_the_origin_the_figure_stands() {
    for distance in [0.0, 1000.0] {
        let away = crate::math::Transform {
            translation: glam::vec3(distance, 0.0, distance),
            ..crate::math::Transform::IDENTITY
        };
        let model = super::placed(&crate::formats::mannequin(), away);
        let clips = model.move_set(&Default::default(), &Default::default(), &Default::default()).unwrap();
        let [idle, fall, rise] = [0, 5, 6].map(|at| &clips[at]);
        let skin = |clip, time| super::vertices_at(&model, clip, time);
        assert!(skin(fall, 99.0).iter().all(|point| point.y < 0.7));
        assert!(super::furthest_apart(&skin(fall, 99.0), &skin(rise, 0.0)) < 2e-3);
        assert!(super::furthest_apart(&skin(rise, 99.0), &skin(idle, 0.0)) < 2e-3);
        let (toes, hips) = (super::path_of(&model, fall, "leftToes"), super::path_of(&model, fall, "hips"));
        let is_planted = |&key: &usize| toes[key].y.max(toes[key - 1].y) < toes[0].y + 0.01 && hips[key].y > 0.7;
        assert!((1..toes.len()).filter(is_planted).map(|key| toes[key].distance(toes[key - 1])).sum::<f32>() < 0.05);
    }
}

#[test]
fn a_live_figure_and_its_bake_have_the_same_poses() {
    for (model, name) in [(mannequin(), "attack"), (mannequin(), "roll"), (mannequin(), "death"), (dog(), "lie-down")] {
        let set = MoveSet { moves: vec![name.into(), "combat-idle".into()], fps: 60.0, ..MoveSet::default() };
        let baked = model.move_set(&set, &MoveLibrary::default(), &Progress::default()).unwrap().remove(0);

        // As a game has it: from the saved runtime data, and in a world of its own.
        let asset = RagdollAsset::from_bytes(&model.ragdoll_asset().unwrap().to_bytes()).unwrap();
        let mut world = RagdollWorld::new();
        world.add_collider(Solid::floor(asset.rig.home.y));
        let mut walker = Walker::new(&asset, world.surroundings(), asset.rig.home, Vec3::Z);
        walker.cue(world.surroundings(), name, false).unwrap();
        let figure = world.spawn(&asset, &Spawn::new(&walker.pose()).at(walker.placement())).unwrap();
        world.set_controller(figure, walker).unwrap();
        let mut live = model.skeleton().rest().clone();
        for step in 1..=(baked.seconds() * 60.0).round() as usize {
            world.step();
            world.pose_into(figure, &mut live).unwrap();
            let apart = furthest_apart(&vertices(&model, &live), &vertices_at(&model, &baked, step as f32 / 60.0));
            assert!(apart < 1e-3, "{name} is {apart} m from its bake at step {step}");
        }
    }
}

#[test]
fn a_clip_that_is_saved_as_a_move_plays_back_as_it_was() {
    let (model, mut library) = (mannequin(), MoveLibrary::default());
    let wave = model.shared_clip("wave").unwrap();
    library.add("greeting.move.toml", &model.clip_as_move(&wave).unwrap()).unwrap();
    let set = MoveSet { moves: vec!["greeting".into()], ..MoveSet::default() };
    let played = model.move_set(&set, &library, &Progress::default()).unwrap().remove(0);
    assert!((played.seconds() - wave.seconds()).abs() < 0.04);
    for time in [0.25, 0.5, 0.75].map(|share| share * wave.seconds()) {
        let apart = furthest_apart(&vertices_at(&model, &played, time), &vertices_at(&model, &wave, time));
        assert!(apart < 0.08, "{apart} m at {time} s");
    }
}

#[test]
fn only_the_moves_that_a_model_lacks_are_added_and_their_events_are_saved() {
    let (mut model, set) = (mannequin(), MoveSet { only_missing: true, ..MoveSet::default() });
    let clips = model.move_set(&set, &MoveLibrary::default(), &Progress::default()).unwrap();
    assert!(clips.iter().all(|clip| clip.name != "walk"));
    let attack = clips.into_iter().find(|clip| clip.name == "attack").unwrap();
    assert!(attack.events.iter().any(|event| &*event.name == "strike"));
    model.add_clip(attack.clone()).unwrap();
    assert_eq!(super::reopened(&model).shared_clip("attack").unwrap().events, attack.events);
}
