//! Reading the values of options.

use glam::Vec3;

use crate::math::{Angles, MAX_COORDINATE};
use crate::settings::{Correction, Springiness};

pub(super) fn finite(text: &str) -> Result<f32, String> {
    let number = text.trim().parse().ok().filter(|number: &f32| number.is_finite());
    let number = number.ok_or_else(|| format!("\"{text}\" is not a finite number"))?;
    if number.abs() <= MAX_COORDINATE {
        Ok(number)
    } else {
        Err(format!("{text} passes the limit of {MAX_COORDINATE:e}"))
    }
}

pub(super) fn within(low: f32, high: f32) -> impl Fn(&str) -> Result<f32, String> + Clone {
    move |text| {
        Some(finite(text)?)
            .filter(|number| (low..=high).contains(number))
            .ok_or(format!("it must be from {low} to {high}"))
    }
}

fn list(text: &str) -> Result<Vec<f32>, String> {
    text.split(',').map(finite).collect()
}

pub(super) fn vector(text: &str) -> Result<Vec3, String> {
    match list(text)?[..] {
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        _ => Err("it needs three numbers, such as 1.5,0,-2".into()),
    }
}

pub(super) fn setting(text: &str) -> Result<(String, Angles), String> {
    let usage = || "it needs a joint and two or three angles, such as head=30,0".to_owned();
    let (joint, angles) = text.rsplit_once('=').ok_or_else(usage)?;
    match list(angles)?[..] {
        [horizontal, vertical] => Ok((joint.to_owned(), Angles::new(horizontal, vertical, 0.0))),
        [horizontal, vertical, twist] => Ok((joint.to_owned(), Angles::new(horizontal, vertical, twist))),
        _ => Err(usage()),
    }
}

pub(super) fn goal(text: &str) -> Result<(String, Vec3), String> {
    let (joint, position) =
        text.rsplit_once('=').ok_or("it needs a joint and a position, such as leftHand=0.3,1.5,0.4")?;
    Ok((joint.to_owned(), vector(position)?))
}

pub(super) fn chain(text: &str) -> Result<(String, Springiness), String> {
    let Some((joint, values)) = text.rsplit_once('=') else { return Ok((text.to_owned(), Springiness::default())) };
    match values.split(',').map(within(0.0, 1.0)).collect::<Result<Vec<_>, _>>()?[..] {
        [stiffness, damping, gravity] => Ok((joint.to_owned(), Springiness { stiffness, damping, gravity })),
        _ => Err("it needs a joint, alone or with three values, such as tail=0.5,0.3,0.2".into()),
    }
}

/// Parses one of the choices of an enum that knows its own names, and lists them in the help.
macro_rules! choice {
    ($kind:ty) => {
        clap::builder::TypedValueParser::try_map(
            clap::builder::PossibleValuesParser::new(<$kind>::ALL.iter().map(|own| own.name())),
            |name| <$kind>::named(&name),
        )
    };
}
pub(super) use choice;

pub(super) fn correction(text: &str) -> Result<(Correction, String), String> {
    let (name, joint) = text.split_once('=').ok_or("it needs a limb and a joint, such as leftFoot=Bone.012")?;
    Ok((Correction::named(name.trim()).map_err(|error| error.to_string())?, joint.to_owned()))
}

pub(super) fn direction(text: &str) -> Result<Vec3, String> {
    let (sign, axis) =
        text.trim().strip_prefix('-').map_or((1.0, text.trim().trim_start_matches('+')), |axis| (-1.0, axis));
    match ["x", "y", "z"].iter().position(|name| name.eq_ignore_ascii_case(axis)) {
        Some(at) => Ok(Vec3::AXES[at] * sign),
        None => vector(text)
            .ok()
            .and_then(Vec3::try_normalize)
            .ok_or_else(|| "it needs an axis such as -z, or a direction such as 1,0,1".into()),
    }
}

pub(super) fn pair(text: &str) -> Result<(String, String), String> {
    let (joint, other) =
        text.split_once('=').ok_or("it needs a joint of the model and one of the source, such as head=Neck1")?;
    Ok((joint.to_owned(), other.to_owned()))
}

pub(super) fn pixels(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.trim().parse().ok().filter(|side| (16..=2048).contains(side));
    let sides = text.split_once(['x', 'X', '×']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "it needs a width and a height from 16 to 2048, such as 640x480".into())
}
