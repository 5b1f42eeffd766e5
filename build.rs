//! Links a prebuilt RocksDB, and the C++ library that it was built for, into each program. Each package
//! that links RocksDB runs this.
//!
//! Loading the shared RocksDB would be a third of a short run. And in Python, an older C++ library may be
//! loaded already, which the loader would give to it. The codecs that it names stay shared.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed=ROCKSDB_LIB_DIR");
    let Ok(prebuilt) = env::var("ROCKSDB_LIB_DIR") else { return Ok(()) };
    println!("cargo::rustc-link-arg=-Wl,-rpath,{prebuilt}");
    let (rocksdb, packages) =
        (Path::new(&prebuilt).join("librocksdb.a"), Path::new(&prebuilt).join("../conda-meta"));
    // Only conda-forge's build is known to need just these codecs.
    let is_known = rocksdb.exists() && packages.exists() && env::var("TARGET")?.contains("linux");
    let Some(compiler) = env::var_os("RUSTC_LINKER").filter(|_| is_known) else { return Ok(()) };
    let found = Command::new(compiler).arg("-print-file-name=libstdc++.a").output()?;
    let standard = PathBuf::from(String::from_utf8(found.stdout)?.trim());

    // The linker looks in this folder first, and finds no shared library there.
    let folder = PathBuf::from(env::var("OUT_DIR")?);
    for (archive, name) in [(rocksdb, "librocksdb.a"), (standard, "libstdc++.a")] {
        _ = fs::remove_file(folder.join(name));
        std::os::unix::fs::symlink(archive, folder.join(name))?;
    }
    println!("cargo::rustc-link-search=native={}", folder.display());
    for codec in ["snappy", "lz4", "zstd", "z"] {
        println!("cargo::rustc-link-arg=-l:lib{codec}.so.1");
    }
    Ok(())
}
