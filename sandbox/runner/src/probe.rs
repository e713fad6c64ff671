//! The two pods of `sonde doctor`. One listens, and the other keeps saying whether it can reach that.

use std::net::{IpAddr, TcpListener, TcpStream};
use std::time::Duration;

use anyhow::{Context, Result};
use sonde_protocol::Limits;

use crate::{Engine, Host, Sandbox, wall};

pub const LISTEN: &str = "listen";
pub const KNOCK: &str = "knock";
pub const REACHED: &str = "reached";
pub const BLOCKED: &str = "blocked";
const PORT: u16 = 8099;
const PAUSE: Duration = Duration::from_millis(300);

/// None unless this process is such a pod's.
pub fn serve_if_asked() -> Option<Result<()>> {
    let mut arguments = std::env::args().skip(1);
    let serve = match arguments.next()?.as_str() {
        LISTEN => listen,
        KNOCK => knock,
        _ => return None,
    };
    Some(arguments.next().and_then(|own| own.parse().ok()).context("give the listener's address").and_then(serve))
}

fn listen(address: IpAddr) -> Result<()> {
    TcpListener::bind((address, PORT))?.incoming().for_each(drop);
    Ok(())
}

/// The first line is how this node's inner wall stands, as JSON.
fn knock(address: IpAddr) -> Result<()> {
    let wall = tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(has_file_rules());
    println!("{}", serde_json::to_string(&wall)?);
    loop {
        let is_reached = TcpStream::connect_timeout(&(address, PORT).into(), PAUSE).is_ok();
        println!("{}", if is_reached { REACHED } else { BLOCKED });
        std::thread::sleep(PAUSE);
    }
}

/// An error if no program could be confined.
async fn has_file_rules() -> Result<bool, String> {
    let (folder, limits) =
        (sonde_protocol::WORK_FOLDER.as_ref(), Limits { memory_bytes: 1 << 20, disk_bytes: 1 << 20, seconds: 1 });
    Sandbox::start(Engine::Native, Host::Container, folder, &[], limits, folder).await.map_err(|own| own.message)?;
    Ok(wall::require_file_rules().is_ok())
}
