//! What the FBX reader, which is C, needs of a C library. There is none for this target.
//!
//! Each function has the contract of its namesake in C, which the reader keeps.

use std::alloc::{Layout, alloc, dealloc, realloc};
use std::ffi::{CStr, c_char, c_int};
use std::ptr::{copy, copy_nonoverlapping, null, null_mut};
use std::slice::from_raw_parts;

macro_rules! maths {
    ($($name:ident($($value:ident),*) = $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($value: f64),*) -> f64 {
            $body
        }
    )*};
}

maths! {
    ufbx_sqrt(x) = x.sqrt();
    ufbx_sin(x) = x.sin();
    ufbx_cos(x) = x.cos();
    ufbx_tan(x) = x.tan();
    ufbx_asin(x) = x.asin();
    ufbx_acos(x) = x.acos();
    ufbx_atan(x) = x.atan();
    ufbx_atan2(y, x) = y.atan2(x);
    ufbx_pow(x, y) = x.powf(y);
    ufbx_fmin(a, b) = a.min(b);
    ufbx_fmax(a, b) = a.max(b);
    ufbx_fabs(x) = x.abs();
    ufbx_copysign(x, y) = x.copysign(y);
    ufbx_nextafter(x, y) = if x < y { x.next_up() } else if x > y { x.next_down() } else { y };
    ufbx_rint(x) = x.round_ties_even();
    ufbx_floor(x) = x.floor();
    ufbx_ceil(x) = x.ceil();
}

#[unsafe(no_mangle)]
extern "C" fn ufbx_isnan(x: f64) -> c_int {
    x.is_nan().into()
}

macro_rules! memory {
    ($($name:ident($($value:ident: $kind:ty),*) -> $result:ty = $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($value: $kind),*) -> $result {
            // SAFETY: the caller keeps C's contract.
            unsafe { $body }
        }
    )*};
}

/// Enough for any type of C's.
const ALIGNMENT: usize = 8;

/// C lets an empty run of bytes start at null.
unsafe fn bytes<'a>(start: *const u8, count: usize) -> &'a [u8] {
    // SAFETY: the caller has so many bytes there.
    if count == 0 { &[] } else { unsafe { from_raw_parts(start, count) } }
}

/// Up to `most` letters of a string, which need not end within those.
unsafe fn letters(start: *const u8, most: usize) -> impl Iterator<Item = u8> {
    // SAFETY: nothing is read past the string's end, or past `most`.
    (0..most).map(move |at| unsafe { *start.add(at) }).take_while(|&letter| letter != 0)
}

memory! {
    ufbx_strlen(text: *const c_char) -> usize = CStr::from_ptr(text).count_bytes();
    ufbx_strcmp(a: *const c_char, b: *const c_char) -> c_int = CStr::from_ptr(a).cmp(CStr::from_ptr(b)) as c_int;
    ufbx_strncmp(a: *const u8, b: *const u8, most: usize) -> c_int = letters(a, most).cmp(letters(b, most)) as c_int;
    ufbx_memcmp(a: *const u8, b: *const u8, count: usize) -> c_int = bytes(a, count).cmp(bytes(b, count)) as c_int;
    ufbx_memchr(start: *const u8, value: c_int, count: usize) -> *const u8 =
        bytes(start, count).iter().position(|&own| own == value as u8).map_or(null(), |at| start.add(at));
    ufbx_memcpy(to: *mut u8, from: *const u8, count: usize) -> *mut u8 = { copy_nonoverlapping(from, to, count); to };
    ufbx_memmove(to: *mut u8, from: *const u8, count: usize) -> *mut u8 = { copy(from, to, count); to };
    ufbx_memset(to: *mut u8, value: c_int, count: usize) -> *mut u8 = { to.write_bytes(value as u8, count); to };
    ufbx_malloc(size: usize) -> *mut u8 = Layout::from_size_align(size.max(1), ALIGNMENT).map_or(null_mut(), |layout| alloc(layout));
    ufbx_realloc(old: *mut u8, was: usize, size: usize) -> *mut u8 =
        if old.is_null() { ufbx_malloc(size) } else { realloc(old, Layout::from_size_align_unchecked(was.max(1), ALIGNMENT), size.max(1)) };
    ufbx_free(old: *mut u8, was: usize) -> () = if !old.is_null() { dealloc(old, Layout::from_size_align_unchecked(was.max(1), ALIGNMENT)) };
}
