use std::sync::Arc;

use fearless_simd::Level;
use glam::{DVec3, Quat, Vec3};

use super::*;

const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

/// 20 cm cubes of 8 kg.
fn cubes(positions: &[DVec3], joints: Vec<Joint>) -> Group {
    let corners = crate::math::Bounds { min: Vec3::splat(-0.1), max: Vec3::splat(0.1) }.corners();
    let (own, mut all) = (corners.map(|centre| ContactSphere { centre, radius: 0.0, meets_floor: true }), Vec::new());
    let shape = Shape { ends: [Vec3::ZERO; 2], radius: 0.1 };
    let bodies = positions.iter().map(|&at| Body::new(at, [8.0, 8.0 * 0.04 / 6.0], shape, &own, &mut all)).collect();
    Group::new(1.8, bodies, all, joints, Arc::default())
}

fn run(world: &mut World, seconds: f64) {
    (0..(seconds / STEP).round() as usize).for_each(|_| world.step());
}

fn body(world: &World, group: usize) -> &Body {
    &world.groups[group].as_ref().unwrap().bodies[0]
}

fn solid(solid: Solid) -> Collider {
    Collider::new(Geometry::Solid(solid))
}

#[test]
fn free_fall_follows_half_g_t_squared_however_far_from_the_origin() {
    for x in [0.0, 1e7] {
        let mut world = World::new(GRAVITY);
        world.add_group(cubes(&[DVec3::X * x], Vec::new()));
        run(&mut world, 2.0);
        assert!((body(&world, 0).position.y + 0.5 * 9.81 * 4.0).abs() < 2e-3);
    }
}

/// How far a cube goes in two seconds on a slope, with a friction of 0.5.
fn slide(degrees: f32, floor: Collider) -> f32 {
    // Tilting gravity is tilting the floor.
    let mut world = World::new(Quat::from_rotation_z(degrees.to_radians()) * GRAVITY);
    world.friction = 0.5;
    world.add_collider(floor);
    world.add_group(cubes(&[DVec3::Y * 0.1], Vec::new()));
    run(&mut world, 2.0);
    body(&world, 0).position.x as f32
}

/// Level, in half-metre squares.
fn tiled_floor() -> Collider {
    let corner = |x: i32, z: i32| Vec3::new(x as f32, 0.0, z as f32) * 0.5;
    let squares = (-4..20)
        .flat_map(|x| (-4..4).map(move |z| [corner(x, z), corner(x, z + 1), corner(x + 1, z + 1), corner(x + 1, z)]));
    Collider::new(Geometry::Mesh(Arc::new(TriangleMesh::new(squares.flat_map(|[a, b, c, d]| [[a, b, c], [a, c, d]])))))
}

#[test]
fn friction_holds_below_its_angle_and_slides_by_coulombs_law_above() {
    for floor in [solid(Solid::floor(0.0)), tiled_floor()] {
        let (crept, slid, (sin, cos)) = (slide(20.0, floor.clone()), slide(40.0, floor), 40f32.to_radians().sin_cos());
        let expected = 0.5 * 9.81 * (sin - 0.5 * cos) * 4.0;
        assert!(crept.abs() < 1e-3 && (slid / expected - 1.0).abs() < 0.03, "crept {crept}; slid {slid} of {expected}");
    }
}

#[test]
fn no_speed_takes_a_body_through_a_thin_slab_or_a_mesh() {
    for floor in [solid(Solid::block(Vec3::Y * -0.005, Vec3::new(9.0, 0.01, 9.0))), tiled_floor()] {
        let (mut world, mut cube) = (World::new(GRAVITY), cubes(&[DVec3::Y * 3.0], Vec::new()));
        (cube.bodies[0].velocity, world.friction) = (Vec3::NEG_Y * 100.0, 0.8);
        world.add_collider(floor);
        world.add_group(cube);
        for seconds in [0.1, 1.0] {
            run(&mut world, seconds);
            assert!(body(&world, 0).position.y > 0.09, "{}", body(&world, 0).position);
        }
    }
}

#[test]
fn a_moving_platform_wakes_and_carries_what_lies_on_it() {
    let mut world = World::new(GRAVITY);
    world.friction = 0.8;
    world.add_collider(solid(Solid::block(Vec3::NEG_Y * 0.5, Vec3::ONE)));
    world.add_group(cubes(&[DVec3::Y * 0.1], Vec::new()));
    run(&mut world, 2.0);
    assert!(world.is_asleep());
    for step in 1..=120 {
        world.colliders[0].as_mut().unwrap().next.position =
            DVec3::new(1.0, 0.5, 0.0) * (f64::from(step) * STEP).powi(2);
        world.step();
    }
    assert!(body(&world, 0).position.distance(DVec3::new(4.0, 2.1, 0.0)) < 0.01, "{}", body(&world, 0).position);
    let weight: f32 = world.groups[0].iter().flat_map(|group| &group.touches).map(|touch| touch.impulse / DT).sum();
    assert!((weight / (8.0 * (9.81 + 1.0)) - 1.0).abs() < 0.05, "{weight} N");
}

#[test]
fn colliding_bodies_keep_their_momentum_and_wake_a_sleeper() {
    let mut world = World::new(Vec3::ZERO);
    world.add_group(cubes(&[DVec3::ZERO], Vec::new()));
    run(&mut world, 1.0);
    assert!(world.is_asleep());
    let mut thrown = cubes(&[DVec3::NEG_X], Vec::new());
    thrown.bodies[0].velocity = Vec3::X * 2.0;
    world.add_group(thrown);
    run(&mut world, 1.0);
    let [struck, thrown] = [0, 1].map(|group| body(&world, group).velocity.x);
    assert!((struck + thrown - 2.0).abs() < 1e-4 && struck >= thrown - 1e-4, "{struck} and {thrown}");
}

/// Up to 24 bodies, of masses a thousandfold apart, many of which hang from the first. It turns and flails.
fn random_tree(seed: u64) -> World {
    let mut random = fastrand::Rng::with_seed(seed);
    let (fan, range, mut bodies, mut joints) = (random.f32(), 3.0 * random.f32(), Vec::<Body>::new(), Vec::new());
    for at in 0..random.usize(4..25) {
        let [arm, reach] = [0; 2].map(|_| Vec3::from([0; 3].map(|_| 0.4 * random.f32() - 0.2)));
        let (mass, mut position) = (10f32.powf(range * random.f32()), DVec3::ZERO);
        if at > 0 {
            let parent = if random.f32() < fan { 0 } else { random.usize(..at) };
            position = bodies[parent].position + (arm + reach).as_dvec3();
            joints.push(Joint::new([parent, at], [arm, -reach], [Quat::IDENTITY; 2], [[-1.0, 1.0]; 3]));
        }
        bodies.push(Body::new(
            position,
            [mass, 0.01 * mass],
            Shape { ends: [Vec3::ZERO; 2], radius: 0.0 },
            &[],
            &mut Vec::new(),
        ));
        (bodies[at].velocity, bodies[at].spin) = (Vec3::Y.cross(position.as_vec3()), Vec3::Y + arm);
    }
    let mut world = World::new(Vec3::ZERO);
    world.add_group(Group::new(1.8, bodies, Vec::new(), joints, Arc::default()));
    world
}

#[test]
fn no_tree_of_bodies_gains_energy_whatever_its_masses() {
    for seed in 0..200 {
        let mut world = random_tree(seed);
        let start = world.energy();
        for step in 0..30 {
            world.step();
            assert!(world.energy() <= start * 1.0001, "tree {seed}, step {step}: {} J from {start}", world.energy());
        }
    }
}

/// Chains of three cubes that tumble onto a box, some with motors and one on a string. They are `spread` metres apart.
fn tumbling_chains(level: Level, numbers: std::ops::Range<u64>, spread: f64, is_parallel: bool) -> World {
    let mut world = World::for_level(GRAVITY, level);
    (world.friction, world.is_parallel) = (0.6, is_parallel);
    world.add_collider(solid(Solid::floor(0.0)));
    world.add_collider(solid(Solid::block(Vec3::ZERO, Vec3::new(900.0, 0.8, 0.8))));
    for number in numbers {
        let mut random = fastrand::Rng::with_seed(number);
        let mut any = || Vec3::from([0; 3].map(|_| random.f32() - 0.5));
        let start = (any() * 2.0 + Vec3::Y * 1.6).as_dvec3() + DVec3::X * spread * number as f64;
        let joint = |at: usize| {
            let mut joint =
                Joint::new([at, at + 1], [Vec3::Z / 8.0, Vec3::Z / -8.0], [Quat::IDENTITY; 2], [[-0.4, 1.5]; 3]);
            (joint.damping, joint.friction) = (0.1, 0.2);
            joint.motor.spring = if number % 4 == 0 { Spring::critical(0.05, 20.0) } else { Spring::default() };
            joint
        };
        let mut group = cubes(&[0.0, 0.25, 0.5].map(|z| start + DVec3::Z * z), (0..2).map(joint).collect());
        group.bodies.iter_mut().for_each(|body| (body.velocity, body.spin) = (any() * 3.0, any() * 60.0));
        group.pulls.extend(
            (number == 10).then(|| Pull::new(2, Vec3::X * 0.1, start.with_y(1.0), Spring::critical(24.0, 10.0))),
        );
        world.add_group(group);
    }
    run(&mut world, 3.0);
    world
}

#[test]
fn a_figure_moves_the_same_alone_as_in_a_crowd_on_any_threads() {
    let crowd = tumbling_chains(Level::new(), 0..20, 10.0, true);
    for number in [0, 7, 10, 19] {
        let alone = tumbling_chains(Level::new(), number..number + 1, 10.0, false);
        assert_eq!(body(&alone, 0).position, body(&crowd, number as usize).position);
    }
}

#[test]
fn a_heap_comes_to_lie_with_any_vector_instructions() {
    for level in [Level::new(), Level::baseline()] {
        let world = tumbling_chains(level, 0..11, 0.0, false);
        let groups = || world.groups.iter().flatten();
        assert!(groups().flat_map(|group| &group.bodies).all(|body| (0.0..1.5).contains(&body.position.y)));
        assert!(groups().all(|group| group.rollbacks == 0 && group.joint_errors()[0] < 2e-3));
    }
}

/// A chain of `count` links of 100 g, lying along X from a kinematic first one, with a last of 100 kg.
fn weighted_chain(count: usize) -> Group {
    let shape = Shape { ends: [Vec3::ZERO; 2], radius: 0.0 };
    let link = |at: usize| {
        let mass = if at + 1 == count { 100.0 } else { 0.1 };
        Body::new(DVec3::X * 0.1 * at as f64, [mass, 1e-3 * mass], shape, &[], &mut Vec::new())
    };
    let joint = |at| Joint::new([at, at + 1], [Vec3::X * 0.05, Vec3::X * -0.05], [Quat::IDENTITY; 2], [[-2.0, 2.0]; 3]);
    Group::new(1.8, (0..count).map(link).collect(), Vec::new(), (0..count - 1).map(joint).collect(), Arc::default())
}

#[test]
fn a_light_chain_that_swings_a_heavy_weight_neither_stretches_nor_gains_energy() {
    for count in [3, 20] {
        let mut world = World::new(GRAVITY);
        world.add_group(weighted_chain(count));
        let (start, mut lowest) = (world.energy(), 0f64);
        for _ in 0..180 {
            world.groups[0].iter_mut().for_each(|group| group.bodies[0].move_to(DVec3::ZERO, Quat::IDENTITY));
            world.step();
            let group = world.groups[0].as_ref().unwrap();
            let (gap, energy) = (group.joint_errors()[0], world.energy());
            assert!(gap < 2e-3 && energy < start + 1.0, "{count} links: {gap} m, {energy} J");
            lowest = lowest.min(group.bodies[count - 1].position.y);
        }
        assert!((lowest / (0.1 * count as f64 - 0.15) + 1.0).abs() < 0.05, "it swung down to {lowest} m");
    }
}
