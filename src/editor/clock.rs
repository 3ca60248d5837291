//! Which clip is shown, and when in it.

/// Keys made by hand are this many seconds apart.
pub(crate) const FRAME: f32 = 1.0 / 30.0;

#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) struct Clock {
    pub clip: Option<usize>,
    /// The layer of it that is keyed and edited. None is the clip's own keys.
    pub layer: Option<usize>,
    /// In seconds.
    pub time: f32,
    pub is_playing: bool,
    pub is_looping: bool,
}

impl Default for Clock {
    fn default() -> Self {
        Self { clip: None, layer: None, time: 0.0, is_playing: false, is_looping: true }
    }
}

impl Clock {
    pub(super) fn choose(&mut self, clip: Option<usize>) {
        *self = Self { clip, layer: None, time: 0.0, is_playing: self.is_playing && clip.is_some(), ..*self };
    }

    /// Plays on by `seconds` in a clip that is `length` long.
    pub(super) fn advance(&mut self, seconds: f32, length: f32) {
        if self.is_playing {
            self.time += seconds;
            if self.time >= length {
                self.is_playing = self.is_looping && length > 0.0;
                self.time = if self.is_playing { self.time % length } else { length };
            }
        }
    }
}
