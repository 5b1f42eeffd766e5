//! The tarball of `make dist`.

use std::env::consts::ARCH;
use std::fs;
use std::path::Path;
use std::process::Command;

use crate::image::{Image, docker};
use crate::sandbox::Sandbox;
use crate::{NIMGRID, REPOSITORY, machine_can, output_of};

#[test]
#[ignore = "make test-cluster"]
fn the_tarball_runs_on_glibc_2_28_and_has_its_completions_and_man_pages() {
    if !machine_can("the tarball", "which patchelf man") {
        return;
    }
    let sandbox = Sandbox::new();
    let mut dist = Command::new(format!("{REPOSITORY}/scripts/dist.sh"));
    let tarball = output_of(dist.arg(NIMGRID).arg(sandbox.path("dist")));
    let home = sandbox.path("any where");
    fs::create_dir(&home).unwrap();
    let bash =
        |script: &str| output_of(Command::new("bash").args(["-ec", script]).current_dir(&home));
    bash(&format!("tar -xzf '{}' --strip-components=1", tarball.trim()));

    // A cluster's modules put their own libraries first.
    sandbox.write("modules/libstdc++.so.6", "not the one");
    let libraries = bash("LD_LIBRARY_PATH=../modules ldd bin/nimgrid");
    let mut others = libraries.lines().filter(|l| l.contains("=>") && !l.contains("any where"));
    let glibc = ["libc.so", "libm.so", "libdl.so", "librt.so", "libpthread.so"];
    assert!(others.all(|line| glibc.iter().any(|name| line.contains(name))), "{libraries}");

    // The toolchain has RHEL 8's C library, with its loader.
    let sysroot = Path::new(&std::env::var("ROCKSDB_LIB_DIR").unwrap())
        .join(format!("../{ARCH}-conda-linux-gnu/sysroot/lib64"));
    let old = format!("'{0}/ld-2.28.so' --library-path '{0}'", sysroot.display());
    let run = "run chomp --rows 8 --cols 10 --format csv";
    assert_eq!(bash(&format!(r#"LD_BIND_NOW=1 {old} "$PWD/bin/nimgrid" {run}"#)), sandbox.ok(run));

    let completed = bash(
        "source share/bash-completion/completions/nimgrid
         COMP_WORDS=(nimgrid cluster slurm --part) COMP_CWORD=3
         _nimgrid nimgrid --part slurm; echo ${COMPREPLY[*]}",
    );
    assert_eq!(completed, "--partition\n");
    bash("grep -q max-move share/zsh/site-functions/_nimgrid");
    bash("grep -q max-move share/fish/vendor_completions.d/nimgrid.fish");
    assert!(bash("man -M share/man nimgrid").contains("combinatorial"));
    assert!(bash("man -M share/man nimgrid-run-chomp").contains("--rows"));
}

#[test]
#[ignore = "make test-cluster"]
fn it_runs_where_there_is_nothing_but_glibc() {
    let Some(image) = Image::build("the image") else { return };
    let run = "run chomp --rows 8 --cols 10 --format csv";
    let contained = docker(&format!("run --rm --network none {} {run}", image.name));
    assert_eq!(contained, Sandbox::new().ok(run));
}
