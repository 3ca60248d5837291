//! Finding a skeleton in a bare mesh.

mod biped;
mod centring;
mod curves;
mod extras;
mod fingers;
mod judging;
mod props;
mod quadruped;
mod volume;

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::{Affine3A, Quat, Vec3};

pub(crate) use fingers::find_fingers;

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

/// A fit that scores less than the first is not chosen unasked, and one under the second gets a warning.
const MIN_SCORES: [f32; 2] = [0.7, 0.88];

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

/// Of a person or an animal, with its tail, ears and wings.
fn fit(volume: &volume::Volume, template: Template) -> Result<Sketch> {
    let mut sketch = if template == Template::Biped { biped::fit(volume) } else { quadruped::fit(volume) }?;
    extras::add(volume, &mut sketch);
    Ok(sketch)
}

/// With no template it chooses one. Also returns a warning if the fit is poor.
pub(crate) fn find_skeleton(
    surface: Surface,
    template: Option<Template>,
    progress: &Progress,
) -> Result<(Skeleton, Option<String>)> {
    let extent = surface.bounds().extent();
    ensure!(!surface.triangles.is_empty() && extent.is_finite(), "there is no surface to find a skeleton in");
    ensure!(
        template != Some(Template::Biped) || extent.y > MIN_BIPED_HEIGHT * extent.max_element(),
        "the mesh is lying down, and a biped must stand along Y: use the Rig step, or `sinew rig --up z`"
    );
    progress.report("Filling the mesh", 0.0)?;
    let mut filled = Filled::squared(surface);
    let guess = template.unwrap_or_else(|| judging::likely_template(&filled.volume));
    if let Some(body) = (guess == Template::Biped && !filled.volume.is_symmetric)
        .then(|| props::without_props(&filled.surface))
        .flatten()
    {
        let bare = Filled::squared(body);
        filled = Filled { to_model: filled.to_model * bare.to_model, ..bare };
    }
    let Filled { surface, volume, to_model } = filled;
    progress.report("Finding limbs", 0.4)?;
    let is_likely = guess != Template::Curves && (template.is_some() || judging::could_be_person(&volume));
    let fitted = match is_likely.then(|| fit(&volume, guess)) {
        Some(Err(error)) if template.is_some() => return Err(error),
        fitted => fitted.and_then(Result::ok).map(|sketch| (judging::score(&volume, &sketch), sketch)),
    };

    let (score, sketch) = match fitted.filter(|fitted| template.is_some() || fitted.0 >= MIN_SCORES[0]) {
        Some(fitted) => fitted,
        None => (1.0, curves::extract(&volume, &RayTree::new(&surface.points, &surface.triangles), progress)?),
    };
    let remedy = if guess == Template::Biped {
        "move its markers in the Rig step, or with `--marker`"
    } else {
        "drag its joints, or try `--template curves`"
    };
    let warning = (score < MIN_SCORES[1])
        .then(|| format!("the skeleton fits poorly, with a score of {:.0}%: {remedy}", 100.0 * score));
    let position = |at: Option<usize>| at.map_or(Vec3::ZERO, |at| to_model.transform_point3(sketch.0[at].2));
    let joint = |(at, (name, parent, _)): (usize, &(String, Option<usize>, Vec3))| {
        Joint::new(name, parent.map(JointId::new), Transform::from_translation(position(Some(at)) - position(*parent)))
    };
    Skeleton::new(sketch.0.iter().enumerate().map(joint).collect()).map(|skeleton| (skeleton, warning))
}
