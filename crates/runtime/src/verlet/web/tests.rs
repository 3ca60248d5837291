use glam::Vec3;

use super::*;
use crate::verlet::{Effort, Limb, Marionette, Puppet};

fn curtain(side: usize) -> (Web, Vec<PointId>) {
    let mut web = Web::default();
    let cloth = web.add_cloth(side, side, 1.0, |at| Vec3::new(2.0 * at.x - 1.0, -2.0 * at.y, 0.0));
    cloth[..side].iter().for_each(|&point| web.pin(point));
    (web, cloth)
}

#[test]
fn a_hanging_rope_settles_on_the_catenary() {
    // Two metres of rope, from a V between pins 1.2 m apart.
    let mut web = Web { drag: 3.0, ..Web::default() };
    let rope = web.add_rope((-20..=20).map(|i: i32| Vec3::new(0.03 * i as f32, 0.04 * i.abs() as f32 - 0.8, 0.0)), 1.0);
    web.pin(rope[0]);
    web.pin(rope[40]);
    web.advance(10.0);
    // Half of it is a·sinh(0.6 / a) long.
    let a = (0..200).fold(0.3f32, |a, _| 0.6 / (1.0 / a).asinh());
    let height = |x: f32| a * ((x / a).cosh() - (0.6 / a).cosh());
    for position in rope.iter().map(|&point| web.position(point)) {
        assert!(
            (position.y - height(position.x)).abs() < 0.01 * -height(0.0),
            "{position} is off {}",
            height(position.x)
        );
    }
}

#[test]
fn a_pendulum_keeps_the_period_of_theory() {
    let mut web = Web { drag: 0.0, ..Web::default() };
    let [pivot, bob] =
        [Vec3::ZERO, Vec3::new(0.1f32.sin(), -0.1f32.cos(), 0.0)].map(|position| web.add_point(position, 1.0, 0.0));
    web.add_stick(pivot, bob);
    web.pin(pivot);
    let mut crossings = Vec::new();
    while crossings.len() < 11 {
        let before = web.position(bob).x;
        web.step();
        crossings.extend((before > 0.0 && web.position(bob).x <= 0.0).then(|| web.seconds()));
    }
    let period = (crossings[10] - crossings[0]) / 10.0;
    assert!((period / (std::f32::consts::TAU / 9.81f32.sqrt()) - 1.0).abs() < 0.01, "{period} s");
}

#[test]
fn the_frame_rate_does_not_change_the_result() {
    let after = |fps: usize| {
        let (mut web, _) = curtain(8);
        web.wind = Vec3::Z * 3.0;
        (0..2 * fps).for_each(|_| web.advance(1.0 / fps as f32));
        web.positions
    };
    assert!(after(23) == after(144) && after(60) == after(23) && after(60)[63].z > 0.1);
}

#[test]
fn one_swipe_leaves_two_pieces() {
    let mut random = fastrand::Rng::with_seed(1);
    for frames in 1..30 {
        let (mut web, _) = curtain(21);
        // The first goes exactly through a row of points.
        let [from, to] =
            [-1.5, 1.5].map(|x| Vec3::new(x, if frames == 1 { -1.0 } else { -0.3 - 1.4 * random.f32() }, 0.0));
        let at = |frame: usize| from.lerp(to, frame as f32 / frames as f32);
        (0..frames).for_each(|frame| _ = web.cut(Vec3::new(0.0, -1.0, 4.0), at(frame), at(frame + 1)));
        assert_eq!(web.pieces(), 2, "in {frames} frames");
    }
}

#[test]
fn a_swipe_cuts_only_where_it_goes_and_the_loose_piece_falls() {
    let (mut web, cloth) = curtain(21);
    let (eye, across) = (Vec3::Z * 4.0, |x| Vec3::new(x, -1.03, 0.0));
    assert!(web.cut(eye, across(-1.5), across(0.02)) > 0 && web.pieces() == 1);
    web.cut(eye, across(0.02), across(1.5));
    web.advance(1.0);
    assert!(web.position(cloth[440]).y < -4.0 && web.position(cloth[21]).y > -0.11);
}

#[test]
fn a_large_curtain_barely_stretches() {
    let (mut web, cloth) = curtain(100);
    web.advance(1.0);
    let stretch = |stick: &Stick| web.position(stick.ends[0]).distance(web.position(stick.ends[1])) / stick.length;
    assert!(web.sticks().map(stretch).fold(0.0, f32::max) < 1.02);
    assert!(web.position(cloth[9950]).y > -2.04);
}

#[test]
fn a_hard_pull_tears_only_what_can_tear() {
    let pulled = |tears_at| {
        let (mut web, cloth) = curtain(15);
        web.tears_at = tears_at;
        web.advance(1.0);
        assert_eq!(web.pieces(), 1);
        web.grab(cloth[217]);
        for step in 0..90 {
            web.drag_to(Vec3::new(0.0, -2.0, 0.06 * step as f32));
            web.step();
        }
        (web.pieces(), web.position(cloth[217]).length())
    };
    assert!(pulled(2.0).0 > 1);
    assert!(matches!(pulled(f32::INFINITY), (1, ..2.03)));
}

#[test]
fn cloth_drapes_over_a_ball_and_a_shape_keeps_its_form() {
    let mut web = Web::default();
    web.set_solids(vec![Solid::floor(0.0), Solid::sphere(Vec3::Y, 0.4)]);
    let cloth = web.add_cloth(21, 21, 0.5, |at| Vec3::new(at.x - 0.5, 1.0, at.y - 0.5) * 1.5);
    let shape = web.add_shape([Vec3::ZERO, Vec3::X, Vec3::Y, Vec3::Z].map(|corner| 0.4 * corner + 2.0), 1.0);
    web.push(shape[1], Vec3::Y * 5.0);
    web.advance(4.0);
    assert!((web.position(cloth[220]).y - 1.42).abs() < 0.02 && web.position(cloth[0]).y < 0.9);
    assert!(cloth.iter().all(|&point| web.position(point).distance(Vec3::Y) > 0.4));
    assert!((web.position(shape[0]).distance(web.position(shape[1])) - 0.4).abs() < 1e-3);
    assert!(shape.iter().all(|&point| web.position(point).y > 0.0 && web.velocity(point).length() < 0.02));
}

#[test]
fn a_waving_hand_barely_moves_the_torso() {
    let mut web = Web { gravity: Vec3::ZERO, ..Web::default() };
    let puppet = Puppet::new(&mut web, Vec3::ZERO, 1.8);
    let (points, mut ways) = ([puppet.hands[0], puppet.shoulder], [0.0; 2]);
    for step in 0..180 {
        puppet.work(&mut web, Limb::LeftArm, if step % 60 < 30 { Effort::Flex } else { Effort::Extend });
        let before = points.map(|point| web.position(point));
        web.step();
        (0..2).for_each(|at| ways[at] += web.position(points[at]).distance(before[at]));
    }
    assert!(ways[0] > 2.0 && ways[1] < 0.12 * ways[0], "{ways:?}");
}

#[test]
fn a_puppet_falls_in_a_heap_unless_it_has_strings() {
    let mut web = Web::default();
    web.set_solids(vec![Solid::floor(0.0)]);
    let limp = Puppet::new(&mut web, Vec3::X * 2.0, 1.8);
    assert!((web.position(limp.head).y - 1.8 * 7.0 / 7.5).abs() < 0.05);
    let dancer = Marionette::new(&mut web, Vec3::ZERO, 1.8);
    for _ in 0..300 {
        dancer.dance(&mut web);
        web.step();
    }
    assert!(web.position(limp.head).y < 0.6 && web.position(dancer.puppet.head).y > 1.4);
}
