use glam::Vec3;

use super::samples::{MANNEQUIN, dog, mannequin};
use super::*;
use crate::error::ErrorKind;
use crate::skeleton::JointId;
use crate::verlet::Solid;

/// The mannequin 1.5 m above a floor, and its left hand.
fn aloft() -> (RagdollWorld, FigureId, JointId) {
    let (mut world, asset) = (RagdollWorld::new(), mannequin());
    world.add_collider(Solid::floor(-1.5));
    let figure = world.spawn(&asset, &Spawn::new(asset.skeleton().rest())).unwrap();
    (world, figure, asset.skeleton().find("leftHand").unwrap())
}

fn run(world: &mut RagdollWorld, steps: usize) {
    (0..steps).for_each(|_| world.step());
}

#[test]
fn version_1_of_the_runtime_data_loads_and_saves_as_it_was() {
    assert_eq!(mannequin().to_bytes(), MANNEQUIN);
    assert_eq!([mannequin(), dog()].map(|asset| asset.plan().legs.len()), [2, 4]);
    assert!((mannequin().size() - 1.8).abs() < 0.05);
}

#[test]
fn bad_bytes_give_an_error() {
    let kind = |bytes: &[u8]| RagdollAsset::from_bytes(bytes).unwrap_err().kind();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let (mut damaged, at) = (MANNEQUIN.to_vec(), random.usize(12..MANNEQUIN.len()));
        damaged[at] ^= 1 << random.u8(..8);
        assert_eq!([kind(&damaged), kind(&MANNEQUIN[..at])], [ErrorKind::InvalidData; 2]);
    }
    let mut later = MANNEQUIN.to_vec();
    later[8] = 200;
    assert_eq!(
        [kind(&later), kind(b""), kind(b"glTF")],
        [ErrorKind::Unsupported, ErrorKind::InvalidData, ErrorKind::InvalidData]
    );
}

#[test]
fn a_pinned_figure_hangs_below_its_pin_and_falls_when_released() {
    let (mut world, figure, hand) = aloft();
    let nail = world.figure(figure).unwrap().position(hand);
    let pin = world.pin(figure, hand, nail).unwrap();
    run(&mut world, 300);
    assert!(world.held_point(pin).unwrap().distance(nail) < 0.01);
    assert!(world.figure(figure).unwrap().centre_of_mass().y < nail.y - 0.5);
    world.release(pin).unwrap();
    run(&mut world, 120);
    assert!(world.figure(figure).unwrap().centre_of_mass().y < -1.0);
    assert_eq!(world.drag(pin, nail).unwrap_err().kind(), ErrorKind::NotFound);
}

#[test]
fn a_rope_keeps_its_length() {
    let (mut world, figure, hand) = aloft();
    let (position, hook) = (world.figure(figure).unwrap().position(hand), Vec3::Y * 3.0);
    let rope = world.hang(figure, hand, position, hook).unwrap();
    run(&mut world, 240);
    assert!((world.held_point(rope).unwrap().distance(hook) / position.distance(hook) - 1.0).abs() < 0.01);
}

#[test]
fn a_thrown_ball_passes_through_its_target() {
    let (mut world, target) = (RagdollWorld::new(), Vec3::new(5.0, 1.0, 0.0));
    world.throw(Vec3::Y, target, 2.0, 10.0).unwrap();
    run(&mut world, 30);
    assert!(world.balls().next().unwrap().0.distance(target) < 0.02);
}

#[test]
fn a_hard_landing_leaves_the_joints_tight_at_the_default_setting() {
    for asset in [super::samples::mannequin(), super::samples::dog()] {
        let worst = |seed: u64| {
            let mut world = RagdollWorld::new();
            world.add_collider(Solid::floor(0.0));
            let spawn = Spawn::new(asset.skeleton().rest()).at(Placement::at(Vec3::Y)).moving(Vec3::Z).toppling(seed);
            let figure = world.spawn(&asset, &spawn).unwrap();
            let errors = (0..120).map(|_| (world.step(), world.figure(figure).unwrap().joint_errors()).1);
            errors.fold([0.0f32; 2], |worst, now| [worst[0].max(now[0]), worst[1].max(now[1])])
        };
        let mut falls: Vec<_> = (0..7).map(worst).collect();
        falls.sort_by(|a, b| a[1].total_cmp(&b[1]));
        // A limit that a landing drives a joint through acts one substep late, so the worst fall may be a little past it.
        assert!(falls.iter().all(|fall| fall[0] < 0.002) && falls[3][1] < 1.5 && falls[6][1] < 5.0, "{falls:?}");
    }
}
