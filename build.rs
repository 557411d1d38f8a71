//! Settings of the build that must hold for `cargo install --git` too, which ignores `.cargo/config.toml`.

use std::path::PathBuf;

fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let target = std::env::var("TARGET").unwrap_or_default();
    if !target.starts_with("x86_64") {
        build_luau_unfused(&target);
    }
    if target.contains("linux") {
        link_statically(&["stdc++"]);
    } else if target.ends_with("windows-gnu") {
        link_statically(&["stdc++", "pthread", "winpthread"]);
    }
}

/// Builds the C++ runtime into the program, since a player may not have it.
///
/// Other crates ask for these libraries by name, and the linker takes the first that it finds. So it is given a folder
/// that holds only their static forms.
fn link_statically(libraries: &[&str]) {
    let folder = PathBuf::from(std::env::var_os("OUT_DIR").unwrap_or_default()).join("static");
    for name in libraries.iter().map(|library| format!("lib{library}.a")) {
        let copy = || {
            let mut compiler = cc::Build::new().cpp(true).get_compiler().to_command();
            let found = compiler.arg(format!("-print-file-name={name}")).output()?.stdout;
            std::fs::create_dir_all(&folder)?;
            std::fs::write(folder.join(&name), std::fs::read(String::from_utf8_lossy(&found).trim())?)
        };
        if let Err(error) = copy() {
            println!("cargo:warning=cannot link {name}, so exported games will need its shared form: {error}");
        }
    }
    println!("cargo:rustc-link-search=native={}", folder.display());
}

/// Builds Luau for a processor that can multiply and add in one step, with the compiler told not to.
///
/// A fused step rounds once where two round twice, so `%`, and a vector's length, dot and cross, would differ from
/// x86-64's. There the compiler does not fuse, and mlua builds Luau itself.
fn build_luau_unfused(target: &str) {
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
