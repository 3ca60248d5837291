//! Two jets stir dye in a tank, and the flow carries streamers: `cargo run --example fluid [OUT.gif]`.
//!
//! The fluid is that of Stam 1999, "Stable Fluids". Hue shows the dye's density, and brightness the speed.

use std::f32::consts::TAU;
use std::ops::{Add, Mul};

use sinew::glam::{IVec2, Vec2, Vec3};
use sinew::verlet::Web;

/// Lengths in the fluid are in cells, with Y down.
const SIZE: IVec2 = IVec2::new(160, 100);
const PIXELS_A_CELL: i32 = 3;
const CELLS_A_METRE: f32 = 50.0;
/// A frame is two steps of the streamers.
const DT: f32 = 2.0 * Web::STEP;
const FRAMES: usize = 210;
const PRESSURE_SWEEPS: usize = 30;
/// Over-relaxation of those sweeps.
const RELAXATION: f32 = 1.7;
/// In cells a second, and in cells.
const JET_SPEED: f32 = 70.0;
const JET_RADIUS: f32 = 4.0;
/// Vorticity confinement gives back the eddies that advection smooths away (Fedkiw et al. 2001). In cells.
const CONFINEMENT: f32 = 1.2;
/// The shares of the speed and of the dye that are lost each second.
const DRAG: f32 = 0.15;
const FADE: f32 = 0.12;
/// The share of its speed through the fluid that a streamer loses in each step.
const STREAMER_DRAG: f32 = 0.3;

/// A value for each cell. Beyond the walls it is that of the nearest cell.
struct Field<T>(Vec<T>);

fn cells() -> impl Iterator<Item = IVec2> {
    (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| IVec2::new(x, y)))
}

impl<T: Copy + Add<Output = T> + Mul<f32, Output = T>> Field<T> {
    fn new(value: impl Fn(IVec2) -> T) -> Self {
        Self(cells().map(value).collect())
    }

    fn at(&self, cell: IVec2) -> T {
        self.0[(cell.y.clamp(0, SIZE.y - 1) * SIZE.x + cell.x.clamp(0, SIZE.x - 1)) as usize]
    }

    fn sample(&self, position: Vec2) -> T {
        let (cell, t) = (position.floor().as_ivec2(), position.fract_gl());
        let row = |cell| self.at(cell) * (1.0 - t.x) + self.at(cell + IVec2::X) * t.x;
        row(cell) * (1.0 - t.y) + row(cell + IVec2::Y) * t.y
    }

    /// The central differences along X and Y.
    fn slopes(&self, cell: IVec2) -> [T; 2] {
        IVec2::AXES.map(|axis| self.at(cell + axis) * 0.5 + self.at(cell - axis) * -0.5)
    }
}

struct Fluid {
    velocity: Field<Vec2>,
    pressure: Field<f32>,
    density: Field<f32>,
}

impl Fluid {
    fn step(&mut self, seconds: f32) {
        // Each jet's position, direction and dye. They sweep out of step with each other.
        let jets = [
            (Vec2::new(12.0, 60.0), Vec2::from_angle(0.6 * (1.1 * seconds).sin() - 0.2), 1.0),
            (Vec2::new(148.0, 40.0), -Vec2::from_angle(0.6 * (0.8 * seconds).cos() - 0.2), 0.5),
        ];
        let curl = Field::new(|cell| self.velocity.slopes(cell)[0].y - self.velocity.slopes(cell)[1].x);
        let swirl = Field::new(|cell| curl.at(cell).abs());
        // Each cell takes what was upstream of it, which is stable at any speed.
        let upstream = |cell: IVec2| cell.as_vec2() - self.velocity.at(cell) * DT;
        let share = |cell: IVec2, jet: Vec2| (-cell.as_vec2().distance_squared(jet) / JET_RADIUS.powi(2)).exp();
        self.density = Field::new(|cell| {
            let carried = self.density.sample(upstream(cell)) * (1.0 - FADE * DT);
            jets.iter().fold(carried, |own, &(jet, _, dye)| own + (dye - own) * share(cell, jet))
        });
        let moved = Field::new(|cell| {
            let eddy = -Vec2::from(swirl.slopes(cell)).normalize_or_zero().perp() * curl.at(cell) * CONFINEMENT;
            let carried = self.velocity.sample(upstream(cell)) * (1.0 - DRAG * DT) + eddy * DT;
            let open = Vec2::from(cell.cmpgt(IVec2::ZERO) & cell.cmplt(SIZE - 1));
            jets.iter().fold(carried, |own, &(jet, aim, _)| own.lerp(aim * JET_SPEED, share(cell, jet))) * open
        });

        // Pressure takes out what would compress it. The last frame's is the first guess.
        let divergence = Field::new(|cell| moved.slopes(cell)[0].x + moved.slopes(cell)[1].y);
        for (at, cell) in (0..PRESSURE_SWEEPS).flat_map(|_| cells().enumerate()) {
            let around: f32 =
                [IVec2::X, IVec2::NEG_X, IVec2::Y, IVec2::NEG_Y].map(|to| self.pressure.at(cell + to)).iter().sum();
            self.pressure.0[at] += RELAXATION * ((around - divergence.0[at]) / 4.0 - self.pressure.0[at]);
        }
        self.velocity = Field::new(|cell| moved.at(cell) - Vec2::from(self.pressure.slopes(cell)));
    }

    /// From deep blue through magenta to gold as the dye thickens.
    fn colour(&self, position: Vec2) -> Vec3 {
        let hue = 0.58 + 0.55 * self.density.sample(position).clamp(0.0, 1.0);
        let brightness = 1.0 - 0.92 * (-4.0 * self.velocity.sample(position).length() / JET_SPEED).exp();
        (Vec3::new(0.0, 1.0, 2.0) / 3.0).map(|phase| 0.55 + 0.45 * (TAU * (hue - phase)).cos()) * brightness
    }
}

fn draw(fluid: &Fluid, web: &Web) -> Vec<u8> {
    let size = SIZE * PIXELS_A_CELL;
    let pixel = |at: i32| IVec2::new(at % size.x, at / size.x).as_vec2() / PIXELS_A_CELL as f32;
    let mut picture: Vec<_> = (0..size.x * size.y).map(|at| fluid.colour(pixel(at))).collect();
    for stick in web.sticks() {
        let [from, to] = stick.ends().map(|end| web.position(end).truncate() * CELLS_A_METRE * PIXELS_A_CELL as f32);
        let (low, high) = ((from.min(to).as_ivec2() - 1).max(IVec2::ZERO), (from.max(to).as_ivec2() + 3).min(size));
        for at in (low.y..high.y).flat_map(|y| (low.x..high.x).map(move |x| IVec2::new(x, y))) {
            let along = ((at.as_vec2() - from).dot(to - from) / from.distance_squared(to)).clamp(0.0, 1.0);
            let cover = (1.3 - at.as_vec2().distance(from.lerp(to, along))).clamp(0.0, 1.0);
            let own = &mut picture[(at.y * size.x + at.x) as usize];
            *own = own.lerp(Vec3::ONE, cover);
        }
    }
    picture.iter().flat_map(|colour| (255.0 * colour).to_array().map(|part| part as u8)).collect()
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut fluid =
        Fluid { velocity: Field::new(|_| Vec2::ZERO), pressure: Field::new(|_| 0.0), density: Field::new(|_| 0.0) };
    let mut web = Web::default();
    (web.gravity, web.drag) = (Vec3::ZERO, 0.0);
    for peg in (0..8).map(|at| Vec3::new(0.7 + 0.6 * (at % 4) as f32, 0.7 + 0.6 * (at / 4) as f32, 0.0)) {
        let streamer = web.add_rope((0..=22).map(|link| peg + Vec3::Y * 0.025 * link as f32), 0.05);
        web.pin(streamer[0]);
    }

    let path = std::env::args().nth(1).unwrap_or("fluid.gif".into());
    let [width, height] = (SIZE * PIXELS_A_CELL).to_array().map(|side| side as u16);
    let mut gif = gif::Encoder::new(std::fs::File::create(&path)?, width, height, &[])?;
    gif.set_repeat(gif::Repeat::Infinite)?;
    for frame in 0..FRAMES {
        fluid.step(frame as f32 * DT);
        for _ in 0..2 {
            for point in web.points() {
                let flow = fluid.velocity.sample(web.position(point).truncate() * CELLS_A_METRE) / CELLS_A_METRE;
                web.push(point, (flow.extend(0.0) - web.velocity(point)) * STREAMER_DRAG);
            }
            web.step();
        }
        // Delays are whole hundredths of a second.
        let picture = gif::Frame::from_rgb_speed(width, height, &draw(&fluid, &web), 10);
        gif.write_frame(&gif::Frame { delay: [3, 3, 4][frame % 3], ..picture })?;
    }
    gif.into_inner()?;
    println!("wrote {path}");
    Ok(())
}
