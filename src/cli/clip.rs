//! `sinew clip`.

use super::args;
use super::jobs::{ensure_clip_output, save_with_clips};
use crate::clip::Clip;
use crate::document::clip_edits::{self, ClipEditor};
use crate::document::{foot_lock, layers};
use crate::error::Result;
use crate::formats::Format;
use crate::keys::ClipEdit;

pub(super) fn edit(options: &args::Clip) -> Result<()> {
    ensure_clip_output(&options.output.path)?;
    let mut document = options.model.open_figure_for(&options.output.path)?;
    let (skeleton, rig) = (document.skeleton(), document.rig()?);
    let copy = |name: &str| document.find_clip(name).map(|at| document.clips[at].flattened(skeleton));
    let (mut clip, edits) = (copy(&options.clip)?, ClipEditor::new(&rig));
    clip.loops = Some(document.loops(&clip));
    let (trim, factor) = (options.trim.unwrap_or_default(), options.retime.unwrap_or(1.0));
    let next = options.then.as_deref().map(copy).transpose()?.unwrap_or_default();
    type Step<'a> = &'a dyn Fn(&mut Clip) -> Result<()>;
    let steps: [(bool, Step); _] = [
        (options.trim.is_some(), &|clip| clip.trim(trim[0], trim[1])),
        (options.find_loop, &|clip| edits.find_loop(clip, options.blend)),
        (options.mirror, &|clip| edits.mirror(clip)),
        (options.reverse, &clip_edits::reverse),
        (options.retime.is_some(), &|clip| clip_edits::retime(clip, factor)),
        (options.recentre, &|clip| edits.recentre(clip)),
        (options.then.is_some(), &|clip| edits.join(clip, &next, options.blend)),
        (options.is_loop, &|clip| edits.make_loop(clip, options.blend)),
        (options.clear_floor, &|clip| layers::clear_floor(clip, &rig).map(drop)),
        (options.lock_feet, &|clip| foot_lock::lock_feet(clip, &rig).map(drop)),
        (options.find_footsteps, &|clip| edits.find_footsteps(clip)),
    ];
    steps.into_iter().filter(|step| step.0).try_for_each(|step| step.1(&mut clip))?;
    let is_move = Format::of(&options.output.path)? == Format::Move;
    clip.name =
        options.name.clone().unwrap_or_else(|| if is_move { clip.name } else { format!("{} edited", clip.name) });
    if is_move {
        // The document's own clip of that name is not saved, and would only make this one take a number.
        document.clips = Default::default();
    }
    save_with_clips(&mut document, vec![clip], &options.output)
}
