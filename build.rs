//! Builds Luau for processors that can multiply and add in one step, with the compiler told not to.
//!
//! A fused step rounds once where two round twice, so `%`, and a vector's length, dot and cross, would differ from
//! x86-64's. There the compiler does not fuse, and mlua builds Luau itself. This is not in `.cargo/config.toml` because
//! `cargo install --git` ignores that.

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|processor| processor == "x86_64") {
        return;
    }
    let target = std::env::var("TARGET").unwrap_or_default();
    // Microsoft's compiler only fuses when asked to, and finds its own C++ library.
    let is_microsoft = target.contains("msvc");
    if !is_microsoft {
        let flags = std::env::var("LUAU_CXXFLAGS").unwrap_or_default() + " -ffp-contract=off";
        // SAFETY: no other thread has been started.
        unsafe { std::env::set_var("LUAU_CXXFLAGS", flags) };
    }
    // The same settings as mlua's own build.
    let luau = luau0_src::Build::new().set_max_cstack_size(1_000_000).set_vector_size(3).build();
    println!("cargo:rustc-link-search=native={}", luau.lib_dir().display());
    for library in luau.libs() {
        // The linker meets these before mlua, and would keep only what Plumb itself calls.
        println!("cargo:rustc-link-lib=static:+whole-archive={library}");
    }
    if !is_microsoft {
        println!("cargo:rustc-link-lib={}", if target.contains("apple") { "c++" } else { "stdc++" });
    }
}
