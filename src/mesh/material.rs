//! Metal-rough materials and their textures.

use std::borrow::Cow;
use std::sync::Arc;

use glam::{Affine2, Vec3, Vec4};

use crate::error::{Error, Result};

/// The longest side of an image that is decoded, in pixels.
const MAX_PIXELS_A_SIDE: u32 = 16_384;

/// An image file's bytes. They are decoded only to be drawn, and saved as they came.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Image {
    /// For messages.
    pub name: String,
    /// PNG, JPEG, WebP, GIF, BMP or TGA.
    #[serde(with = "serde_bytes")]
    pub bytes: Vec<u8>,
}

impl Image {
    /// Holds `bytes` without looking at them.
    pub fn new(name: impl Into<String>, bytes: Vec<u8>) -> Self {
        Self { name: name.into(), bytes }
    }

    fn reader(&self) -> image::ImageReader<std::io::Cursor<&[u8]>> {
        // TGA alone has no signature.
        let format = image::guess_format(&self.bytes).unwrap_or(image::ImageFormat::Tga);
        let mut reader = image::ImageReader::with_format(std::io::Cursor::new(&self.bytes[..]), format);
        let mut limits = image::Limits::default();
        (limits.max_image_width, limits.max_image_height) = (Some(MAX_PIXELS_A_SIDE), Some(MAX_PIXELS_A_SIDE));
        reader.limits(limits);
        reader
    }

    fn fault(&self, cause: image::ImageError) -> Error {
        Error::new(format!("image \"{}\" cannot be shown: {cause}", self.name))
    }

    /// Whether the header is that of an image which can be drawn.
    pub(crate) fn check(&self) -> Result<()> {
        self.reader().into_dimensions().map(drop).map_err(|cause| self.fault(cause))
    }

    pub(crate) fn decode(&self) -> Result<image::RgbaImage> {
        Ok(self.reader().decode().map_err(|cause| self.fault(cause))?.into_rgba8())
    }

    /// The bytes in one of the two formats that every engine reads; any other becomes a PNG.
    pub(crate) fn as_png_or_jpeg(&self) -> Result<(Cow<'_, [u8]>, image::ImageFormat)> {
        use image::ImageFormat::{Jpeg, Png};
        if let Ok(format @ (Png | Jpeg)) = image::guess_format(&self.bytes) {
            return Ok((Cow::Borrowed(&self.bytes), format));
        }
        let mut bytes = std::io::Cursor::new(Vec::new());
        self.decode()?.write_to(&mut bytes, Png).map_err(|cause| self.fault(cause))?;
        Ok((Cow::Owned(bytes.into_inner()), Png))
    }
}

/// What a texture shows outside 0 to 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Wrap {
    /// Tiles.
    Repeat,
    /// Tiles, flipping every other.
    Mirror,
    /// The edge's colour.
    Clamp,
}

/// An image and how it lies on a mesh.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Texture {
    /// Shared by the textures that use it.
    #[serde(with = "crate::platform::sharing")]
    pub image: Arc<Image>,
    /// Which of the mesh's UV sets.
    pub uv_set: usize,
    /// Applied to the UVs.
    pub transform: Affine2,
    /// Along U and V.
    pub wrap: [Wrap; 2],
    /// Whether pixels stay sharp when enlarged.
    pub is_pixelated: bool,
}

impl Texture {
    /// `colour`, or white, with its alpha from a separate map: that map's own alpha if it has any holes, and else
    /// its brightness. Also returns how the alpha is best shown.
    pub(crate) fn with_opacity(colour: Option<&Self>, opacity: &Self) -> Result<(Self, Alpha)> {
        /// With more than this share of its pixels neither clear nor solid, a map is glass and not a stencil.
        const MAX_PARTIAL_IN_CUTOUT: f32 = 0.25;
        let mask = opacity.image.decode()?;
        let has_holes = mask.pixels().any(|pixel| pixel[3] < u8::MAX);
        let mut pixels =
            colour.map_or(Ok(image::RgbaImage::from_pixel(1, 1, [u8::MAX; 4].into())), |c| c.image.decode())?;
        let (width, height) = (pixels.width().max(mask.width()), pixels.height().max(mask.height()));
        let fitted = |image: image::RgbaImage| match image.dimensions() == (width, height) {
            true => image,
            false => image::imageops::resize(&image, width, height, image::imageops::FilterType::Triangle),
        };
        pixels = fitted(pixels);
        for (pixel, mask) in pixels.pixels_mut().zip(fitted(mask).pixels()) {
            pixel[3] = if has_holes { mask[3] } else { image::Pixel::to_luma(mask)[0] };
        }
        let partial = pixels.pixels().filter(|pixel| (16..240).contains(&pixel[3])).count() as f32;
        let is_glass = partial > MAX_PARTIAL_IN_CUTOUT * width as f32 * height as f32;
        let (base, mut bytes) = (colour.unwrap_or(opacity), std::io::Cursor::new(Vec::new()));
        pixels.write_to(&mut bytes, image::ImageFormat::Png).map_err(|cause| base.image.fault(cause))?;
        let image = Arc::new(Image::new(&base.image.name, bytes.into_inner()));
        Ok((Self { image, ..base.clone() }, if is_glass { Alpha::Blend } else { Alpha::Cutout(0.5) }))
    }

    /// Tiled and filtered, on the first UV set.
    pub fn new(image: Arc<Image>) -> Self {
        Self { image, uv_set: 0, transform: Affine2::IDENTITY, wrap: [Wrap::Repeat; 2], is_pixelated: false }
    }
}

/// What the base colour's alpha does.
#[derive(Debug, Clone, Copy, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Alpha {
    /// Nothing.
    Opaque,
    /// Below this value the surface is a hole.
    Cutout(f32),
    /// The surface is see-through.
    Blend,
}

/// A surface, as glTF describes it. Colours are linear, and each map multiplies its factor.
#[derive(Debug, Clone, PartialEq, serde::Serialize, serde::Deserialize)]
#[non_exhaustive]
pub struct Material {
    /// May be empty.
    pub name: String,
    /// RGBA.
    pub color: Vec4,
    /// sRGB.
    pub color_map: Option<Texture>,
    /// 0 to 1.
    pub metallic: f32,
    /// 0 to 1.
    pub roughness: f32,
    /// Roughness in green, metal in blue.
    pub metal_rough_map: Option<Texture>,
    /// In tangent space.
    pub normal_map: Option<Texture>,
    /// How strongly the normal map tilts.
    pub normal_scale: f32,
    /// Light given off.
    pub emissive: Vec3,
    /// sRGB.
    pub emissive_map: Option<Texture>,
    /// Holes and transparency.
    pub alpha: Alpha,
    /// Whether faces show from behind.
    pub is_double_sided: bool,
    /// Whether the base colour is shown with no lighting.
    pub is_unlit: bool,
}

impl Default for Material {
    /// Pale matt clay.
    fn default() -> Self {
        Self {
            name: String::new(),
            color: Vec4::new(0.6, 0.6, 0.6, 1.0),
            color_map: None,
            metallic: 0.0,
            roughness: 0.7,
            metal_rough_map: None,
            normal_map: None,
            normal_scale: 1.0,
            emissive: Vec3::ZERO,
            emissive_map: None,
            alpha: Alpha::Opaque,
            is_double_sided: true,
            is_unlit: false,
        }
    }
}
