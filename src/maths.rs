//! Our own versions of the C library's inexact functions, under their C names.
//!
//! Platforms differ in the last digit of these, and one digit soon becomes another game. Luau's `^` calls `pow`, and
//! libraries reach `acosf` and `cosf` through the standard library, where no setting of ours can redirect them. The
//! linker binds a name to the program's own definition before it looks in the system's, on every platform.

macro_rules! portable {
    ($($type:ty: $($name:ident)+, with two $($binary:ident)+, both $both:ident;)+) => {$(
        $(#[unsafe(no_mangle)]
        extern "C" fn $name(x: $type) -> $type {
            libm::$name(x)
        })+

        $(#[unsafe(no_mangle)]
        extern "C" fn $binary(x: $type, y: $type) -> $type {
            libm::$binary(x, y)
        })+

        /// Compilers call this in place of a sine and a cosine of the same number.
        #[unsafe(no_mangle)]
        extern "C" fn $both(x: $type, sin: &mut std::mem::MaybeUninit<$type>, cos: &mut std::mem::MaybeUninit<$type>) {
            let both = libm::$both(x);
            sin.write(both.0);
            cos.write(both.1);
        }
    )+};
}

portable! {
    f64: sin cos tan asin acos atan sinh cosh tanh exp exp2 expm1 log log2 log10 log1p cbrt,
        with two pow atan2 hypot, both sincos;
    f32: sinf cosf tanf asinf acosf atanf sinhf coshf tanhf expf exp2f expm1f logf log2f log10f log1pf cbrtf,
        with two powf atan2f hypotf, both sincosf;
}

/// What Apple's compilers call in place of `sincos`.
#[cfg(target_vendor = "apple")]
mod apple {
    #[repr(C)]
    struct Both<T>(T, T);

    #[unsafe(no_mangle)]
    extern "C" fn __sincos_stret(x: f64) -> Both<f64> {
        let (sin, cos) = libm::sincos(x);
        Both(sin, cos)
    }

    #[unsafe(no_mangle)]
    extern "C" fn __sincosf_stret(x: f32) -> Both<f32> {
        let (sin, cos) = libm::sincosf(x);
        Both(sin, cos)
    }
}
