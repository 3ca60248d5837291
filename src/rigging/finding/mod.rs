//! Finding a skeleton in a bare mesh.

mod biped;
mod centring;
mod curves;
mod extras;
mod fingers;
mod judging;
mod props;
mod quadruped;
mod stance;
mod volume;

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Affine3A, Quat, Vec3};

pub(crate) use fingers::find_fingers;
pub(crate) use stance::{Stance, stances};

use super::stand;
use crate::error::{Result, ensure};
use crate::math::Transform;
use crate::math::geometry::principal_axes;
use crate::mesh::RayTree;
use crate::progress::Progress;
use crate::skeleton::{Joint, JointId, Skeleton};
use crate::skin::Surface;

/// In radians off an axis. A mesh is turned by a slight angle only if that makes it symmetric.
const SLIGHTLY_ASKEW: f32 = 0.03;
const PLAINLY_ASKEW: f32 = 0.3;
/// As a share of its longest side.
const MIN_BIPED_HEIGHT: f32 = 0.45;
/// Seen from above, a mesh plainly has a long axis if it spreads this many times as much along it as across.
const MIN_ELONGATION: f32 = 3.0;

/// A fit that scores less is not chosen unasked.
const MIN_CHOSEN_SCORE: f32 = 0.7;
const MIN_GOOD_SCORE: f32 = 0.88;

/// A skeleton of a known shape, to be fitted to a mesh that stands upright.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Template {
    /// In a T or A pose. Its joints have VRM's humanoid names.
    Biped,
    /// On all fours.
    Quadruped,
    /// Any shape: a chain along the middle of each of the mesh's own limbs.
    Curves,
}

/// Joints by name, parent and position. Parents come first.
#[derive(Default)]
struct Sketch(Vec<(String, Option<usize>, Vec3)>);

impl Sketch {
    fn add(&mut self, name: impl Into<String>, parent: Option<usize>, position: Vec3) -> usize {
        self.0.push((name.into(), parent, position));
        self.0.len() - 1
    }

    /// Each hangs from the one before. Returns the last.
    fn chain(&mut self, parent: usize, joints: impl IntoIterator<Item = (String, Vec3)>) -> usize {
        joints.into_iter().fold(parent, |parent, (name, position)| self.add(name, Some(parent), position))
    }
}

/// A mesh filled with voxels, in a space where it is one unit long, so that every constant is a share of its size.
struct Filled {
    surface: Surface,
    volume: volume::Volume,
    to_model: Affine3A,
}

impl Filled {
    fn new(mut surface: Surface, rotation: Quat) -> Self {
        surface.points.iter_mut().for_each(|point| *point = rotation * *point);
        let bounds = surface.bounds();
        surface.points.iter_mut().for_each(|point| *point = (*point - bounds.centre()) / bounds.size());
        let to_turned = Affine3A::from_translation(bounds.centre()) * Affine3A::from_scale(Vec3::splat(bounds.size()));
        Self {
            volume: volume::Volume::new(&surface),
            surface,
            to_model: Affine3A::from_quat(rotation.inverse()) * to_turned,
        }
    }

    /// Turned about Y to face along an axis, if it plainly faces between two.
    fn squared(surface: Surface) -> Self {
        let plain = Self::new(surface, Quat::IDENTITY);
        if plain.volume.is_symmetric {
            return plain;
        }
        let from_above = || plain.volume.positions().map(|position| position.with_y(0.0));
        let centre = volume::mean(from_above()).unwrap_or_default();
        let [(axis, long), (_, short), _] = principal_axes(from_above().map(|position| (position - centre, 1.0)));
        let askew = (axis.x.atan2(axis.z) + FRAC_PI_4).rem_euclid(FRAC_PI_2) - FRAC_PI_4;
        if askew.abs() < SLIGHTLY_ASKEW {
            return plain;
        }
        let turned = Self::new(plain.surface.clone(), Quat::from_rotation_y(-askew));
        match turned.volume.is_symmetric || (askew.abs() > PLAINLY_ASKEW && long > MIN_ELONGATION * short) {
            true => Self { to_model: plain.to_model * turned.to_model, ..turned },
            false => plain,
        }
    }
}

/// Of a person or an animal, with its tail, ears and wings, and whether its facing is sure. That is `forward`, if it is given.
fn fit(volume: &volume::Volume, template: Template, forward: Option<Vec3>) -> Result<(Sketch, bool)> {
    let fit = if template == Template::Biped { biped::fit } else { quadruped::fit };
    let (mut sketch, is_sure) = fit(volume, forward)?;
    extras::add(volume, &mut sketch);
    Ok((sketch, is_sure || forward.is_some()))
}

/// A skeleton that was found in a mesh.
pub(crate) struct Found {
    pub skeleton: Skeleton,
    pub template: Template,
    /// From 0 to 1: how well it fits.
    pub score: f32,
    pub is_facing_sure: bool,
}

impl Found {
    /// If the fit is poor.
    pub fn warning(&self) -> Option<String> {
        let remedy = match self.template {
            Template::Biped => "move its markers in the Rig step, or with `--marker`",
            Template::Quadruped => "drag its joints, or try `--template curves`",
            Template::Curves => "add or drag joints in the Rig step, or try `--template biped` or `quadruped`",
        };
        (self.score < MIN_GOOD_SCORE)
            .then(|| format!("the skeleton fits poorly, with a score of {:.0}%: {remedy}", 100.0 * self.score))
    }
}

/// The same without what it holds, if that leaves a person.
fn disarmed(filled: Filled, template: Option<Template>) -> Filled {
    let is_odd = !filled.volume.is_symmetric || judging::likely_templates(&filled.volume).is_empty();
    let may_hold = is_odd && template.is_none_or(|template| template == Template::Biped);
    let bare = may_hold.then(|| props::without_props(&filled.surface)).flatten().map(Filled::squared);
    match bare.filter(|bare| template.is_some() || judging::likely_templates(&bare.volume).contains(&Template::Biped)) {
        Some(bare) => Filled { to_model: filled.to_model * bare.to_model, ..bare },
        None => filled,
    }
}

/// With no template it chooses one. `forward` is the way that the figure faces, if that is known.
pub(crate) fn find_skeleton(
    surface: Surface,
    template: Option<Template>,
    forward: Option<Vec3>,
    progress: &Progress,
) -> Result<Found> {
    let whole = surface.bounds();
    ensure!(!surface.triangles.is_empty() && whole.extent().is_finite(), "there is no surface to find a skeleton in");
    let figure = stand::find(&surface).map(|is_stand| surface.part(|point| !is_stand[point]));
    let figure = figure.filter(|figure| !figure.triangles.is_empty());
    let (has_stand, surface) = (figure.is_some(), figure.unwrap_or(surface));
    let extent = surface.bounds().extent();
    ensure!(
        template != Some(Template::Biped) || extent.y > MIN_BIPED_HEIGHT * extent.max_element(),
        "the mesh is lying down, and a biped must stand along Y: use the Rig step, or `sinew rig --up z`"
    );
    progress.report("Filling the mesh", 0.0)?;
    let Filled { surface, volume, to_model } = disarmed(Filled::squared(surface), template);
    progress.report("Finding limbs", 0.4)?;
    let scored =
        |template, (sketch, is_sure): (Sketch, bool)| (judging::score(&volume, &sketch), template, sketch, is_sure);
    let forward = forward.and_then(|forward| to_model.inverse().transform_vector3(forward).with_y(0.0).try_normalize());
    let forward =
        forward.map(|way| if way.x.abs() > way.z.abs() { Vec3::X * way.x.signum() } else { Vec3::Z * way.z.signum() });
    let fitted = match template {
        Some(Template::Curves) => None,
        Some(template) => Some(scored(template, fit(&volume, template, forward)?)),
        None => judging::likely_templates(&volume)
            .iter()
            .filter_map(|&template| Some(scored(template, fit(&volume, template, forward).ok()?)))
            .filter(|fitted| fitted.0 >= MIN_CHOSEN_SCORE)
            .max_by(|a, b| a.0.total_cmp(&b.0)),
    };
    let (score, template, mut sketch, is_facing_sure) = match fitted {
        Some(fitted) => fitted,
        None => {
            let tree = RayTree::new(&surface.points, &surface.triangles);
            scored(Template::Curves, (curves::extract(&volume, &tree, progress)?, true))
        }
    };
    sketch.0.iter_mut().for_each(|joint| joint.2 = to_model.transform_point3(joint.2));
    if has_stand {
        sketch.add(stand::NAME, None, whole.centre().with_y(whole.min.y));
    }
    let joint = |(name, parent, position): &(String, Option<usize>, Vec3)| {
        let offset = position - parent.map_or(Vec3::ZERO, |parent| sketch.0[parent].2);
        Joint::new(name, parent.map(JointId::new), Transform::from_translation(offset))
    };
    Skeleton::new(sketch.0.iter().map(joint).collect()).map(|skeleton| Found {
        skeleton,
        template,
        score,
        is_facing_sure,
    })
}
