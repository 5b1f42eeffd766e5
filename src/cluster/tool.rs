//! Running a cluster manager's own commands.

use std::io::{self, ErrorKind, Write};
use std::process::{Command, Output, Stdio};

use anyhow::{Result, bail};

/// Runs `command` on `input`, and returns what it prints. If it fails, the error is what it said.
pub async fn run(mut command: Command, input: &str) -> Result<String> {
    let (name, input) = (command.get_program().display().to_string(), input.to_owned());
    let output = match tokio::task::spawn_blocking(move || feed(&mut command, &input)).await? {
        Ok(output) => output,
        Err(error) if error.kind() == ErrorKind::NotFound => {
            bail!("{name} is not on the PATH; run this where it is, or add --print")
        }
        Err(error) => bail!("cannot run {name}: {error}"),
    };
    match String::from_utf8_lossy(&output.stderr).trim() {
        _ if output.status.success() => Ok(String::from_utf8_lossy(&output.stdout).into()),
        "" => bail!("{name} ended with {}", output.status),
        said => bail!("{said}"),
    }
}

fn feed(command: &mut Command, input: &str) -> io::Result<Output> {
    let mut child =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
    let stdin = child.stdin.take();
    std::thread::scope(|scope| {
        // A command that will not read its input says why itself.
        scope.spawn(|| stdin.map(|mut stdin| stdin.write_all(input.as_bytes())));
        child.wait_with_output()
    })
}
