//! Finding the contact spheres that may meet a collider in a step, and the plane that each must stay in front of.

use std::ops::Range;

use glam::{DVec3, Vec3};

use crate::verlet::DT;
use crate::verlet::body::{Body, ContactSphere};
use crate::verlet::collider::{Collider, Geometry};
use crate::verlet::group::{CachedContact, Group};
use crate::verlet::solid::Solid;
use crate::verlet::triangles::Triangle;

/// A sphere within this share of its figure's length of meeting a collider is a candidate, however slow it is.
const MARGIN: f32 = 0.006;
/// A body may be jerked to this share of the speed of its figure's fastest.
const JERK: f32 = 0.6;
/// The directions that a mesh's triangles are sorted by.
const FACINGS: usize = 6;

/// The part of a collider that a contact is with.
#[derive(Debug, Clone)]
pub(super) struct Surface {
    pub collider: usize,
    /// For a mesh, its triangles near the body that face one way.
    triangles: Range<usize>,
    /// Whether it is one plane, which need not be looked for again as the sphere moves.
    pub is_flat: bool,
}

/// A sphere, as it is at the start of the step.
pub(super) struct Found {
    /// As in [`CachedContact`].
    pub key: [u32; 4],
    pub surface: Surface,
    pub sphere: ContactSphere,
    pub position: DVec3,
    /// From the surface to its centre, and the way out.
    pub distance: f32,
    pub normal: Vec3,
}

#[derive(Debug, Clone, Default)]
pub(super) struct NarrowPhase {
    /// Near each body, in their collider's space.
    triangles: Vec<Triangle>,
}

/// The contacts of one body with one collider in the last step. Contacts are springs, so a sphere may have sunk past the
/// middle of a thin wall. It is looked for on the side that it came from.
struct Sunk<'a>(&'a [CachedContact]);

impl<'a> Sunk<'a> {
    fn of(group: &'a Group, body: usize, collider: usize) -> Self {
        let key = [body as u32, collider as u32];
        let from = &group.cache[group.cache.partition_point(|cached| cached.key[..2] < key[..])..];
        let own = &from[..from.partition_point(|cached| cached.key[..2] == key)];
        Self(if own.iter().any(|cached| cached.way_out != Vec3::ZERO) { own } else { &[] })
    }

    fn way_out(&self, sphere: usize) -> Vec3 {
        self.0.iter().filter(|cached| cached.key[3] as usize == sphere).map(|cached| cached.way_out).sum()
    }

    fn deepest(&self) -> f32 {
        self.0.iter().map(|cached| cached.way_out.length()).fold(0.0, f32::max)
    }
}

/// The one of `triangles` that a point is nearest the face of.
fn nearest(triangles: &[Triangle], point: Vec3, within: f32) -> Option<(f32, Vec3)> {
    let near = triangles.iter().filter(|triangle| triangle.height(point).abs() < within);
    let found = near.filter_map(|triangle| triangle.distance(point)).min_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
    found.filter(|found| found.0 < within)
}

impl NarrowPhase {
    pub fn clear(&mut self) {
        self.triangles.clear();
    }

    /// The distance from a surface to a point, and the way out, in world space.
    pub fn measure(&self, collider: &Collider, surface: &Surface, point: DVec3) -> Option<(f32, Vec3)> {
        let local = collider.now.to_local(point);
        let (distance, normal) = match &collider.geometry {
            Geometry::Solid(solid) => {
                Some(solid.distance(local)).map(|(distance, normal)| (distance as f32, normal.as_vec3()))
            }
            Geometry::Mesh(_) => nearest(&self.triangles[surface.triangles.clone()], local.as_vec3(), f32::INFINITY),
        }?;
        Some((distance, collider.now.rotation.as_quat() * normal))
    }

    /// Calls `found` for one body of a group, in the order of the keys. `fastest` is the group's top speed.
    pub fn search(
        &mut self,
        group: &Group,
        at: usize,
        fastest: f32,
        colliders: &[Option<Collider>],
        found: &mut impl FnMut(Found),
    ) {
        let (body, spheres) = (&group.bodies[at], &group.spheres[group.bodies[at].spheres.clone()]);
        let speed = body.top_speed().max(JERK * fastest);
        for (number, collider) in colliders.iter().enumerate().filter_map(|(number, own)| Some((number, own.as_ref()?)))
        {
            let sunk = if matches!(collider.geometry, Geometry::Solid(Solid::Floor { .. })) {
                Sunk(&[])
            } else {
                Sunk::of(group, at, number)
            };
            let carried = collider.displacement(body.position).length();
            let travel = speed * DT + carried + MARGIN * group.size + sunk.deepest();
            if collider.clearance(body.position) as f32 > body.reach + travel {
                continue;
            }
            let mut offer = |surface: &Surface, facing: usize, sphere: usize, (distance, normal): (f32, Vec3)| {
                let (key, surface) = ([at, number, facing, sphere].map(|part| part as u32), surface.clone());
                found(Found {
                    key,
                    surface,
                    sphere: spheres[sphere],
                    position: body.point(spheres[sphere].centre),
                    distance: distance - normal.dot(sunk.way_out(sphere)),
                    normal,
                });
            };
            let whole = Surface { collider: number, triangles: 0..0, is_flat: false };
            match &collider.geometry {
                Geometry::Solid(Solid::Floor { .. }) => {
                    let Some((height, normal)) = self.measure(collider, &whole, body.position) else { continue };
                    let (up, surface) = (body.orientation.conjugate() * normal, Surface { is_flat: true, ..whole });
                    let gap = |sphere: &ContactSphere| height + up.dot(sphere.centre) - sphere.radius;
                    let own = || spheres.iter().enumerate().filter(|(_, sphere)| sphere.meets_floor);
                    let within = own().map(|own| gap(own.1)).fold(f32::MAX, f32::min).max(0.0)
                        + tipping(body, fastest, group.size);
                    for (sphere, own) in own().filter(|own| gap(own.1) < travel.min(within)) {
                        offer(&surface, 0, sphere, (gap(own) + own.radius, normal));
                    }
                }
                Geometry::Solid(_) => {
                    for (sphere, own) in spheres.iter().enumerate() {
                        let near =
                            self.measure(collider, &whole, body.point(own.centre) + sunk.way_out(sphere).as_dvec3());
                        near.filter(|near| near.0 < own.radius + travel)
                            .into_iter()
                            .for_each(|near| offer(&whole, 0, sphere, near));
                    }
                }
                Geometry::Mesh(mesh) => {
                    let (centre, first) = (collider.now.to_local(body.position).as_vec3(), self.triangles.len());
                    let reach = body.reach + travel;
                    mesh.visit(centre - reach, centre + reach, |triangle| {
                        self.triangles.extend((triangle.height(centre).abs() < reach).then_some(triangle));
                    });
                    self.triangles[first..].sort_unstable_by_key(Triangle::facing);
                    let (all, rotation) = (&self.triangles[first..], collider.now.rotation.as_quat());
                    for facing in 0..FACINGS {
                        let range =
                            all.partition_point(|t| t.facing() < facing)..all.partition_point(|t| t.facing() <= facing);
                        let surface = Surface { triangles: first + range.start..first + range.end, ..whole };
                        for (sphere, own) in spheres.iter().enumerate().filter(|_| !range.is_empty()) {
                            let point =
                                centre + rotation.conjugate() * (body.orientation * own.centre + sunk.way_out(sphere));
                            let Some((distance, normal)) = nearest(&all[range.clone()], point, own.radius + travel)
                            else {
                                continue;
                            };
                            // What is in front of one side of a thin wall is behind the other, and not inside it.
                            if distance >= 0.0 || nearest(all, point, -distance).is_none_or(|other| other.0 < 0.0) {
                                offer(&surface, facing, sphere, (distance, rotation * normal));
                            }
                        }
                    }
                }
            }
        }
    }
}

/// How much nearer a plane one sphere of a body can come in a step than another does. One that starts more than this
/// above the lowest cannot reach it.
fn tipping(body: &Body, fastest: f32, size: f32) -> f32 {
    (2.0 * body.spin.length() * body.reach).max(fastest) * DT + MARGIN * size
}
