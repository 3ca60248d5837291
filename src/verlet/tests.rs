use fearless_simd::Level;
use glam::{DQuat, DVec3};

use super::*;

const GRAVITY: DVec3 = DVec3::new(0.0, -9.81, 0.0);

/// A 20 cm cube of 8 kg.
fn cube(position: DVec3) -> Body {
    let corner = |i: u32| DVec3::new(f64::from(i & 1), f64::from(i >> 1 & 1), f64::from(i >> 2)) * 0.2 - 0.1;
    let probes = (0..8).map(|i| Probe { centre: corner(i), radius: 0.0, meets_floor: true }).collect();
    Body::new(position, 8.0, 8.0 * 0.04 / 6.0, Shape { ends: [DVec3::ZERO; 2], radius: 0.1 }, probes)
}

fn run(world: &mut World, seconds: f64) {
    (0..(seconds / STEP).round() as usize).for_each(|_| world.step());
}

#[test]
fn free_fall_follows_half_g_t_squared() {
    let mut world = World::new(1.8, GRAVITY);
    world.add_group(vec![cube(DVec3::ZERO)], Vec::new(), &[]);
    run(&mut world, 2.0);
    assert!((world.bodies[0].position.y + 0.5 * 9.81 * 4.0).abs() < 1e-8);
}

/// How far a cube goes in two seconds on a slope, with a friction of 0.5.
fn slide(degrees: f64) -> f64 {
    // Tilting gravity is tilting the floor.
    let mut world = World::new(1.8, DQuat::from_rotation_z(degrees.to_radians()) * GRAVITY);
    world.friction = 0.5;
    world.set_solids(vec![Solid::Floor { point: DVec3::ZERO, normal: DVec3::Y }]);
    world.add_group(vec![cube(DVec3::Y * 0.1)], Vec::new(), &[]);
    run(&mut world, 2.0);
    world.bodies[0].position.x
}

#[test]
fn friction_holds_below_its_angle_and_slides_by_coulombs_law_above() {
    assert!(slide(20.0).abs() < 1e-3, "crept {}", slide(20.0));
    let (sin, cos) = 40f64.to_radians().sin_cos();
    let expected = 0.5 * 9.81 * (sin - 0.5 * cos) * 4.0;
    assert!((slide(40.0) / expected - 1.0).abs() < 0.03, "slid {} of {expected}", slide(40.0));
}

#[test]
fn colliding_bodies_keep_their_momentum_and_wake_a_sleeper() {
    let mut world = World::new(1.8, DVec3::ZERO);
    world.add_group(vec![cube(DVec3::ZERO)], Vec::new(), &[]);
    run(&mut world, 1.0);
    assert!(world.is_asleep());
    let mut thrown = cube(DVec3::NEG_X);
    thrown.add_velocity(DVec3::X * 2.0, DVec3::ZERO);
    world.add_group(vec![thrown], Vec::new(), &[]);
    run(&mut world, 1.0);
    let [struck, thrown] = [0, 1].map(|body| world.bodies[body].velocity().x);
    assert!((struck + thrown - 2.0).abs() < 1e-6 && struck >= thrown, "{struck} and {thrown}");
}

/// Up to 24 bodies, of masses a thousandfold apart, many of which hang from the first. It turns and flails.
fn random_tree(seed: u64) -> World {
    let mut random = fastrand::Rng::with_seed(seed);
    let (fan, range, mut bodies, mut joints) = (random.f64(), 3.0 * random.f64(), Vec::<Body>::new(), Vec::new());
    for at in 0..random.usize(4..25) {
        let [arm, reach] = [0; 2].map(|_| DVec3::from([0; 3].map(|_| 0.4 * random.f64() - 0.2)));
        let (mass, mut place) = (10f64.powf(range * random.f64()), DVec3::ZERO);
        if at > 0 {
            let parent = if random.f64() < fan { 0 } else { random.usize(..at) };
            place = bodies[parent].position + arm + reach;
            joints.push(Joint::new([parent, at], [arm, -reach], [DQuat::IDENTITY; 2], [[-1.0, 1.0]; 3]));
        }
        bodies.push(Body::new(place, mass, 0.01 * mass, Shape { ends: [DVec3::ZERO; 2], radius: 0.0 }, Vec::new()));
        bodies[at].add_velocity(DVec3::Y.cross(place), DVec3::Y + arm);
    }
    let mut world = World::new(1.8, DVec3::ZERO);
    world.add_group(bodies, joints, &[]);
    world
}

#[test]
fn no_tree_of_bodies_gains_energy_whatever_its_masses() {
    for seed in 0..200 {
        let mut world = random_tree(seed);
        let start = world.energy();
        for step in 0..30 {
            world.step();
            assert!(world.energy() <= start, "tree {seed}, step {step}: {} J from {start}", world.energy());
        }
    }
}

/// Chains of three cubes that tumble onto a box and each other, some with muscles and one on a string.
fn tumbling_chains(level: Level) -> World {
    let (mut world, mut random) = (World::new(1.8, GRAVITY), fastrand::Rng::with_seed(3));
    let mut any = || DVec3::from([0; 3].map(|_| random.f64() - 0.5));
    (world.level, world.friction) = (level, 0.6);
    world.set_solids(vec![Solid::floor(0.0), Solid::block(glam::Vec3::ZERO, glam::Vec3::splat(0.8))]);
    for number in 0..11 {
        let place = any() * 2.0 + DVec3::Y * 1.6;
        let mut bodies: Vec<_> = (0..3).map(|at| cube(place + DVec3::Z * 0.25 * f64::from(at))).collect();
        bodies.iter_mut().for_each(|body| body.add_velocity(any() * 3.0, any() * 60.0));
        let joint = |at: usize| {
            let mut joint =
                Joint::new([at, at + 1], [DVec3::Z / 8.0, DVec3::Z / -8.0], [DQuat::IDENTITY; 2], [[-0.4, 1.5]; 3]);
            (joint.damping, joint.friction) = (0.1, 0.2);
            if number % 4 == 0 {
                joint.muscle =
                    Muscle { target: DQuat::IDENTITY, target_spin: DVec3::ZERO, spring: Spring::critical(0.05, 20.0) };
            }
            joint
        };
        world.add_group(bodies, (0..2).map(joint).collect(), &[]);
    }
    world.pulls.insert(0, Pull::new(32, DVec3::X * 0.1, DVec3::Y, Spring::critical(24.0, 10.0)));
    run(&mut world, 3.0);
    world
}

#[test]
fn figures_move_the_same_to_the_bit_in_lanes_as_one_by_one() {
    let places = |world: &World| format!("{:?}", (&world.bodies, &world.joints));
    let plain = tumbling_chains(Level::baseline());
    assert!(plain.bodies.iter().any(|body| body.blow != DVec3::ZERO), "some must have met");
    assert!(plain.bodies.iter().all(|body| (0.0..1.5).contains(&body.position.y)));
    let levels = std::iter::once(Level::new());
    #[cfg(target_arch = "x86_64")]
    let levels = levels.chain(Level::new().as_avx2().map(Level::Avx2));
    for level in levels {
        assert!(places(&tumbling_chains(level)) == places(&plain), "{level:?}");
    }
}
