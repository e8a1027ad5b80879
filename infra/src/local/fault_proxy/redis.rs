//! The proxy in front of Redis. Every fault ends with the connection closed.

use std::{
    io,
    net::SocketAddr,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
};

use tokio::{
    io::{AsyncBufRead, AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
};

use super::{FaultProxy, Mode, Target};
use crate::local::server;

/// The commands with which a driver sets up a connection. They never fail, so a fault's `count`
/// counts only real commands.
const HANDSHAKE: [&str; 6] = ["CLIENT", "CLUSTER", "HELLO", "PING", "READONLY", "SCRIPT"];

pub async fn proxy(listener: TcpListener, engine: SocketAddr, fault_proxy: Arc<FaultProxy>) {
    server::accept(listener, move |client| pass(client, engine, Arc::clone(&fault_proxy))).await;
}

async fn pass(
    mut client: TcpStream,
    engine: SocketAddr,
    fault_proxy: Arc<FaultProxy>,
) -> io::Result<()> {
    let mut engine = TcpStream::connect(engine).await?;
    engine.set_nodelay(true)?;
    let (from_client, mut to_client) = client.split();
    let (mut from_engine, mut to_engine) = engine.split();
    let is_reply_lost = AtomicBool::new(false);

    let commands = async {
        let mut from_client = BufReader::new(from_client);
        loop {
            let (name, command) = read_command(&mut from_client).await?;
            let is_handshake = HANDSHAKE.contains(&name.as_str());
            let mode = if is_handshake {
                Mode::Off
            } else {
                fault_proxy.intercept(Target::Redis, &name, &command)
            };
            match mode {
                Mode::Off => {}
                Mode::LoseReply => is_reply_lost.store(true, Ordering::SeqCst),
                Mode::Hang => break fault_proxy.hang(Target::Redis).await,
                Mode::Throttle => return Ok(Some("-BUSY an injected fault\r\n")),
                _ => break,
            }
            to_engine.write_all(&command).await?;
        }
        Ok::<_, io::Error>(None)
    };
    let replies = async {
        let mut reply = vec![0; 64 * 1024];
        loop {
            let len = from_engine.read(&mut reply).await?;
            if len == 0 || is_reply_lost.load(Ordering::SeqCst) {
                return Ok(None);
            }
            to_client.write_all(&reply[..len]).await?;
        }
    };
    let error_reply = tokio::select! { end = commands => end, end = replies => end };
    to_client.write_all(error_reply?.unwrap_or_default().as_bytes()).await
}

/// Reads one command, and returns its name and its bytes. A command is `*<count>`, followed by
/// `$<length>` and the text of each word.
async fn read_command(client: &mut (impl AsyncBufRead + Unpin)) -> io::Result<(String, Vec<u8>)> {
    let mut name = None;
    let mut command = Vec::new();
    for _ in 0..read_length(client, &mut command).await? {
        let len = read_length(client, &mut command).await?;
        let start = command.len();
        (&mut *client).take(len.saturating_add(2)).read_to_end(&mut command).await?;
        name.get_or_insert_with(|| {
            String::from_utf8_lossy(&command[start..]).trim_end().to_uppercase()
        });
    }
    Ok((name.unwrap_or_default(), command))
}

async fn read_length(
    client: &mut (impl AsyncBufRead + Unpin),
    command: &mut Vec<u8>,
) -> io::Result<u64> {
    let mut line = String::new();
    client.read_line(&mut line).await?;
    command.extend(line.as_bytes());
    let length = line.get(1..).and_then(|digits| digits.trim_end().parse().ok());
    length.ok_or_else(|| io::ErrorKind::InvalidData.into())
}
