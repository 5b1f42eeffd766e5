//! The image of `deploy/Dockerfile`, on bases that are made here.

use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex, Weak};

use crate::{NIMGRID, REPOSITORY, machine_can, output_of, words};

pub struct Image {
    pub name: String,
    _removal: Cleanup,
}

/// A script that runs when this is dropped, or when the tests die.
pub struct Cleanup(Child);

impl Image {
    /// The tests that run at one time share it.
    pub fn build(what: &str) -> Option<Arc<Self>> {
        static BUILT: Mutex<(u32, Weak<Image>)> = Mutex::new((0, Weak::new()));
        if !machine_can(what, "docker info && which busybox patchelf") {
            return None;
        }
        let (count, built) = &mut *BUILT.lock().unwrap();
        Some(built.upgrade().unwrap_or_else(|| {
            *count += 1;
            let image = Arc::new(Self::new(format!("nimgrid-test-{}-{count}", std::process::id())));
            *built = Arc::downgrade(&image);
            image
        }))
    }

    fn new(name: String) -> Self {
        let _removal = Cleanup::new(
            Command::new("sh"),
            &format!("docker rmi {name} {name}-stage {name}-build {name}-runtime"),
        );
        let script = format!("{REPOSITORY}/tests/cluster/images.sh");
        output_of(Command::new(script).args([NIMGRID, &name]));
        let bases = format!(
            "--build-arg BUILD_IMAGE={name}-build --build-arg RUNTIME_IMAGE={name}-runtime"
        );
        // The first stage gets a name so that it can be removed.
        for target in [format!("{name}-stage --target build"), name.clone()] {
            docker(&format!("build --network none -f deploy/Dockerfile {bases} -t {target} ."));
        }
        Self { name, _removal }
    }
}

impl Cleanup {
    /// `shell` is `sh`, with whatever directory and variables the script needs.
    pub fn new(mut shell: Command, script: &str) -> Self {
        shell.args(["-c", &format!("read -r _; {script}")]).process_group(0);
        Self(
            shell
                .stdin(Stdio::piped())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .spawn()
                .unwrap(),
        )
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        _ = self.0.wait();
    }
}

#[track_caller]
pub fn docker(line: &str) -> String {
    output_of(Command::new("docker").args(words(line)).current_dir(REPOSITORY))
}
