//! The mannequin's idle, walk and wave. Each is a function of the phase, so it loops exactly.

use std::f32::consts::TAU;

use sinew::Result;
use sinew::clip::Clip;
use sinew::glam::{Quat, Vec3, vec3};
use sinew::math::Angles;
use sinew::skeleton::{Pose, Skeleton};

use crate::mannequin::{ANKLE, BALL, HIP, KNEE};

const FPS: f32 = 30.0;
const SIDES: [(&str, f32); 2] = [("left", 1.0), ("right", -1.0)];

pub fn clips(skeleton: &Skeleton) -> Result<Vec<Clip>> {
    type Motion = fn(&mut Figure, f32) -> Result<()>;
    let mut clips = Vec::new();
    for (name, frames, motion) in [("idle", 120, idle as Motion), ("walk", 33, walk), ("wave", 84, wave)] {
        let pose = |frame: u8| {
            let mut figure = Figure { skeleton, pose: skeleton.rest().clone() };
            motion(&mut figure, f32::from(frame) / f32::from(frames)).map(|()| figure.pose)
        };
        let poses: Vec<_> = (0..=frames).map(pose).collect::<Result<_>>()?;
        clips.push(Clip::from_poses(name, skeleton, &poses, FPS, &clips));
    }
    Ok(clips)
}

struct Figure<'a> {
    skeleton: &'a Skeleton,
    pose: Pose,
}

impl Figure<'_> {
    /// The angles are the left side's, and are mirrored for a joint on the right.
    fn turn(&mut self, name: &str, horizontal: f32, vertical: f32, twist: f32) -> Result<()> {
        let sign = if name.starts_with("right") { -1.0 } else { 1.0 };
        self.skeleton.set_angles(
            &mut self.pose,
            self.skeleton.find(name)?,
            Angles::new(sign * horizontal, vertical, sign * twist),
        );
        Ok(())
    }

    fn place_hips(&mut self, shift: Vec3, yaw: f32, roll: f32) -> Result<()> {
        let hips = &mut self.pose[self.skeleton.find("hips")?];
        hips.translation += shift;
        hips.rotation = Quat::from_rotation_y(yaw.to_radians()) * Quat::from_rotation_z(roll.to_radians());
        Ok(())
    }

    /// Bends a leg to put its ankle at `ankle`, with the heel raised by `pitch` degrees.
    fn plant(&mut self, (side, sign): (&str, f32), ankle: Vec3, pitch: f32) -> Result<()> {
        let [thigh, shin, foot] =
            ["UpperLeg", "LowerLeg", "Foot"].map(|part| self.skeleton.find(&format!("{side}{part}")));
        let (thigh, shin, foot, mirror) = (thigh?, shin?, foot?, vec3(sign, 1.0, 1.0));
        let (hips, model) = (self.pose[self.skeleton.find("hips")?].rotation, self.skeleton.model_pose(&self.pose));
        let (upper, lower, reach) =
            ((KNEE - HIP) * mirror, (ANKLE - KNEE) * mirror, hips.inverse() * (ankle * mirror - model.position(thigh)));
        // The law of cosines gives the knee's bend, and the hip then aims the whole leg.
        let cosine = (reach.length_squared() - upper.length_squared() - lower.length_squared())
            / (2.0 * upper.length() * lower.length());
        let bend = cosine.min(0.999).acos() - upper.angle_between(lower);
        self.turn(&format!("{side}LowerLeg"), 0.0, bend.to_degrees(), 0.0)?;
        let knee = self.pose[shin].rotation;
        let hip = Quat::from_rotation_arc((upper + knee * lower).normalize(), reach.normalize());
        self.pose[thigh].rotation = hip;
        self.pose[foot].rotation = (hips * hip * knee).inverse() * Quat::from_rotation_x(pitch.to_radians());
        Ok(())
    }
}

/// From 0 at `from` to 1 at `to`, smoothly.
fn ease(value: f32, from: f32, to: f32) -> f32 {
    let t = ((value - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

fn idle(figure: &mut Figure, phase: f32) -> Result<()> {
    let (sway, breath) = ((phase * TAU).sin(), (2.0 * phase * TAU).sin());
    figure.place_hips(vec3(0.018 * sway, -0.008, 0.0), 1.5 * sway, 1.4 * sway)?;
    figure.turn("spine", -1.6 * sway, 1.0, 0.0)?;
    figure.turn("chest", -0.6 * sway, -1.2 * breath, -sway)?;
    figure.turn("head", 0.0, 1.0 + breath, 7.0 * (phase * TAU + 1.0).sin())?;
    for (side, sign) in SIDES {
        figure.plant((side, sign), ANKLE, 0.0)?;
        figure.turn(&format!("{side}Shoulder"), 3.0 - breath, 0.0, 0.0)?;
        figure.turn(&format!("{side}UpperArm"), 26.0 + breath, -1.0 + sign * sway, 0.0)?;
        figure.turn(&format!("{side}LowerArm"), 0.0, 9.0 + 1.5 * breath, 0.0)?;
    }
    Ok(())
}

/// In place, with the left heel landing at phase 0.
fn walk(figure: &mut Figure, phase: f32) -> Result<()> {
    /// The share of the cycle that a foot is on the ground, and how far the ground carries it in metres.
    const STANCE: f32 = 0.6;
    const TRAVEL: f32 = 0.72;
    let (stride, sway) = ((phase * TAU).cos(), (phase * TAU).sin());
    figure.place_hips(
        vec3(0.018 * sway, -0.022 - 0.017 * (2.0 * (phase - 0.03) * TAU).cos(), 0.0),
        -6.0 * stride,
        2.5 * sway,
    )?;
    figure.turn("spine", -2.5 * sway, 3.0, 4.0 * stride)?;
    figure.turn("chest", -0.5 * sway, 1.0, 7.0 * stride)?;
    figure.turn("head", 0.0, -2.0, -5.0 * stride)?;
    for (side, sign) in SIDES {
        let own = (phase + (1.0 - sign) / 4.0).fract();
        // On the ground it rolls over its heel, lies flat, and then rolls over its ball.
        let grounded = |t: f32| {
            let pitch = -16.0 * (1.0 - ease(t, -0.02, 0.12)) + 46.0 * ((t - 0.33).max(0.0) / (STANCE - 0.33)).powi(2);
            let pivot = if pitch < 0.0 { vec3(ANKLE.x, 0.03, -0.05) } else { BALL };
            (
                pivot
                    + Quat::from_rotation_x(pitch.to_radians()) * (ANKLE - pivot)
                    + vec3(-0.035, 0.0, 0.3 - TRAVEL * t / STANCE),
                pitch,
            )
        };
        let swing = (own - STANCE).max(0.0) / (1.0 - STANCE);
        let ((from, raised), (to, landing)) = (grounded(own.min(STANCE)), grounded(0.0));
        let lift = 0.085 * (swing.powf(0.65) * TAU / 2.0).sin().powi(2);
        // It leaves and meets the ground at the ground's own speed.
        let drift = -TRAVEL / STANCE * (1.0 - STANCE) * 0.6 * swing * (1.0 - swing) * (1.0 - 2.0 * swing);
        figure.plant(
            (side, sign),
            from.lerp(to, ease(swing, 0.0, 1.0)) + vec3(0.0, lift, drift),
            raised + (landing - raised) * ease(swing, 0.1, 0.95),
        )?;
        figure.turn(&format!("{side}Toes"), 0.0, raised.max(0.0) * (1.0 - ease(swing, 0.0, 0.3)), 0.0)?;
        figure.turn(&format!("{side}Shoulder"), 3.0, -2.0 * sign * stride, 0.0)?;
        figure.turn(&format!("{side}UpperArm"), 27.0, -3.0 - 17.0 * sign * stride, 0.0)?;
        figure.turn(&format!("{side}LowerArm"), 0.0, 19.0 - 12.0 * sign * (phase * TAU - 0.5).cos(), 0.0)?;
    }
    Ok(())
}

fn wave(figure: &mut Figure, phase: f32) -> Result<()> {
    idle(figure, phase)?;
    let (standing, beat) = (figure.pose.clone(), 5.0 * phase * TAU);
    figure.turn("rightShoulder", -12.0, 0.0, 0.0)?;
    figure.turn("rightUpperArm", -38.0 - 3.0 * beat.sin(), 22.0, -76.0)?;
    figure.turn("rightLowerArm", 0.0, 72.0 + 19.0 * beat.sin(), 55.0)?;
    figure.turn("rightHand", 0.0, 14.0 * (beat - 0.9).sin(), 0.0)?;
    figure.turn("chest", -3.0, -2.0, -3.0)?;
    figure.turn("head", 5.0, -3.0, -6.0)?;
    figure.pose.blend(&standing, 1.0 - ease(phase, 0.0, 0.22) + ease(phase, 0.76, 1.0));
    Ok(())
}
