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
