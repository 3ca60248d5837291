//! A car of points and sticks drives over bumps: `cargo run --example car [OUT.gif]`.

mod sketch;

use sinew::glam::{Quat, Vec3};
use sinew::verlet::{PointId, Solid, Web};
use sketch::Sketch;

/// A hub, and then the points of its rim.
fn add_wheel(web: &mut Web, centre: Vec3) -> Vec<PointId> {
    const SPOKES: usize = 14;
    let on_rim =
        |at: usize| centre + Quat::from_rotation_z(at as f32 * std::f32::consts::TAU / SPOKES as f32) * Vec3::X * 0.36;
    let hub = web.add_point(centre, 6.0, 0.05);
    let rim: Vec<_> = (0..SPOKES).map(|at| web.add_point(on_rim(at), 1.0, 0.045)).collect();
    for at in 0..SPOKES {
        let spoke = web.add_stick(hub, rim[at]);
        web.stick_mut(spoke).radius = 0.006;
        web.add_stick(rim[at], rim[(at + 1) % SPOKES]);
        web.add_spring(rim[at], rim[(at + 3) % SPOKES], 1.0);
    }
    [hub].into_iter().chain(rim).collect()
}

/// Pushes each point of the rim round, until that moves at 4 m/s.
fn drive(web: &mut Web, wheel: &[PointId]) {
    for &point in &wheel[1..] {
        let round = (web.position(point) - web.position(wheel[0])).cross(Vec3::Z).normalize();
        let speed = (web.velocity(point) - web.velocity(wheel[0])).dot(round);
        web.push(point, round * (4.0 - speed).clamp(-1.0, 1.0) * 0.15);
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    // Everything lies in one plane, and nothing pushes it out.
    let mut web = Web::default();
    let wheels = [-0.8, 0.8].map(|x| add_wheel(&mut web, Vec3::new(x, 0.45, 0.0)));
    let body = [(-1.0, 1.05), (0.0, 0.55), (1.0, 1.0), (-0.1, 1.45)].map(|(x, y)| Vec3::new(x, y, 0.0));
    let body = web.add_shape(body, 24.0);
    for (wheel, above) in wheels.iter().zip([body[0], body[2]]) {
        web.add_stick(body[1], wheel[0]);
        let suspension = web.add_spring(above, wheel[0], 0.25);
        web.stick_mut(suspension).radius = 0.008;
    }
    let bump = |at: usize| Vec3::new(4.0 + 2.3 * at as f32, -2.0 + 0.22 + 0.13 * (at as f32 * 1.9).sin(), 0.0);
    web.set_solids((0..12).map(|at| Solid::sphere(bump(at), 2.0)).chain([Solid::floor(0.0)]).collect());
    web.friction = 1.2;

    let frame = |_| {
        for _ in 0..2 {
            wheels.iter().for_each(|wheel| drive(&mut web, wheel));
            web.step();
        }
        let (middle, ground) = (web.position(body[1]).with_y(1.1), |x| Vec3::new(x, -1.0, 0.0));
        let mut sketch = Sketch::new(middle, 3.6);
        sketch.line(ground(middle.x - 5.0), ground(middle.x + 5.0), 1.0, 0.3);
        (0..12).for_each(|at| sketch.line(bump(at), bump(at), 2.0, 0.3));
        sketch.web(&web);
        sketch
    };
    sketch::save_gif("car.gif", (0..240).map(frame))
}
