//! What each playground starts with. Positions are in metres, from the floor below the model.

use glam::{Quat, Vec3};

use super::Playground;
use crate::math::Bounds;
use crate::verlet::{Marionette, Puppet, Solid};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Toy {
    Rope,
    Curtain,
    /// A sheet that falls on the open model.
    Sheet,
    Puppets,
    Marionette,
}

impl Toy {
    pub const ALL: [(Self, &str); 5] = [
        (Self::Rope, "Rope and shapes"),
        (Self::Curtain, "Curtain"),
        (Self::Sheet, "Sheet over the model"),
        (Self::Puppets, "Stick puppets"),
        (Self::Marionette, "Marionette"),
    ];

    /// What there is to see.
    pub fn bounds(self) -> Bounds {
        let (side, height) = match self {
            Self::Rope | Self::Puppets => (1.9, 2.4),
            Self::Curtain => (1.6, 2.5),
            Self::Sheet => (1.2, 2.2),
            Self::Marionette => (1.4, 3.5),
        };
        Bounds { min: Vec3::new(-side, 0.0, -0.4), max: Vec3::new(side, height, 0.8) }
    }
}

impl Playground {
    pub(super) fn build(&mut self) {
        let web = &mut self.web;
        match self.toy {
            Toy::Rope => {
                let rope = web.add_rope((0..=24).map(|link| Vec3::new(-0.7 + 0.05 * link as f32, 2.3, 0.0)), 1.0);
                let corners = |size: f32| Bounds { min: Vec3::splat(-size), max: Vec3::splat(size) }.corners();
                let weight = web.add_shape(corners(0.13).map(|corner| corner + Vec3::new(0.7, 2.17, 0.13)), 1.0);
                web.add_stick(rope[24], weight[2]);
                web.pin(rope[0]);
                let tipped = |corner| Quat::from_rotation_z(0.5) * Quat::from_rotation_y(0.4) * corner;
                web.add_shape(corners(0.22).map(|corner| tipped(corner) + Vec3::new(1.15, 1.6, 0.0)), 4.0);
                let pyramid = [0, 3, 5, 6].map(|corner| tipped(corners(0.2)[corner]) + Vec3::new(0.35, 1.0, 0.4));
                web.add_shape(pyramid, 2.0);
                self.solids.push(Solid::block(Vec3::new(1.2, 0.2, 0.0), Vec3::new(1.0, 0.4, 1.0)));
            }
            Toy::Curtain => {
                // Gathered into pleats, with a hook at the front and the back of each.
                let pleat = |x: f32| 0.06 * (x * 7.0 * std::f32::consts::TAU).cos();
                let cloth = web.add_cloth(57, 40, 1.6, |at| Vec3::new(2.4 * at.x - 1.2, 2.4 - 2.1 * at.y, pleat(at.x)));
                cloth[..57].iter().step_by(4).for_each(|&hook| web.pin(hook));
                (web.wind, web.tears_at, web.friction) = (Vec3::new(0.5, 0.0, -1.3), 2.2, 0.3);
                self.solids.push(Solid::sphere(Vec3::new(0.4, 0.45, -0.6), 0.45));
            }
            Toy::Sheet => {
                web.add_cloth(49, 49, 1.5, |at| Vec3::new(2.2 * at.x - 1.1, 2.1, 2.2 * at.y - 1.1));
                web.friction = 1.0;
            }
            Toy::Puppets => (0..3).for_each(|_| self.add_puppet()),
            Toy::Marionette => {
                let marionette = Marionette::new(web, Vec3::ZERO, 1.8);
                web.drag = 1.0;
                self.puppets.push(marionette.puppet.clone());
                self.marionette = Some(marionette);
            }
        }
    }

    /// Throws another in from the side.
    pub(super) fn add_puppet(&mut self) {
        let side = [0.0, -1.0, 1.0][self.puppets.len() % 3];
        let puppet = Puppet::new(&mut self.web, Vec3::new(1.3 * side, 0.5, 0.2 * (self.puppets.len() / 3) as f32), 1.8);
        self.web.push(puppet.shoulder, Vec3::new(0.4 - 0.8 * side, 3.0, -0.3));
        self.puppets.push(puppet);
    }
}
