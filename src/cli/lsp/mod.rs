//! `lsp`: a language server on standard input and output.

mod convert;
mod positions;
mod server;
mod transport;

use std::time::{Duration, Instant};

use anyhow::Result;
use lsp_server::{Connection, Message};
use lsp_types::{
    CodeActionProviderCapability, HoverProviderCapability, ServerCapabilities, TextDocumentSyncKind,
};

use super::flags::{self, Flags};
use server::Server;

/// Not every editor watches files for a server, so it looks again by itself when it has been idle.
const SHORTEST_PAUSE: Duration = Duration::from_secs(1);
/// The pause is at least this many times as long as the last check took.
const PAUSE_PER_CHECK: u32 = 30;

#[derive(clap::Args)]
pub struct Arguments {
    /// Accepted because some editors pass it. There is no other way to connect
    #[arg(long)]
    stdio: bool,
    #[command(flatten)]
    flags: Flags,
}

pub fn run(arguments: Arguments) -> Result<u8> {
    let request = flags::request(arguments.flags)?;
    let (connection, writer) = transport::open()?;
    let (id, _) = connection.initialize_start()?;
    let capabilities = ServerCapabilities {
        text_document_sync: Some(TextDocumentSyncKind::FULL.into()),
        hover_provider: Some(HoverProviderCapability::Simple(true)),
        code_action_provider: Some(CodeActionProviderCapability::Simple(true)),
        ..ServerCapabilities::default()
    };
    let server_info =
        serde_json::json!({ "name": "plancheck", "version": env!("CARGO_PKG_VERSION") });
    connection.initialize_finish(
        id,
        serde_json::json!({ "capabilities": capabilities, "serverInfo": server_info }),
    )?;

    let was_shut_down = serve(&connection, Server::new(request))?;
    drop(connection);
    if let Ok(written) = writer.join() {
        written?;
    }
    Ok(u8::from(!was_shut_down))
}

/// Tells whether the editor asked for a shutdown before it left.
fn serve(connection: &Connection, mut server: Server) -> Result<bool> {
    let mut pause = SHORTEST_PAUSE;
    loop {
        let mut request = None;
        match connection.receiver.recv_timeout(pause) {
            Ok(Message::Notification(notification)) if notification.method == "exit" => {
                return Ok(false);
            }
            Ok(Message::Notification(notification)) => server.follow(notification),
            Ok(Message::Request(asked)) if connection.handle_shutdown(&asked)? => return Ok(true),
            Ok(Message::Request(asked)) => request = Some(asked),
            Ok(Message::Response(_)) => continue,
            Err(error) if error.is_disconnected() => return Ok(false),
            Err(_) => {}
        }
        // Keys that were typed during the last check are taken together.
        if request.is_none() && !connection.receiver.is_empty() {
            continue;
        }
        let started = Instant::now();
        for notification in server.check() {
            connection.sender.send(notification.into())?;
        }
        pause = SHORTEST_PAUSE.max(started.elapsed() * PAUSE_PER_CHECK);
        if let Some(request) = request {
            connection.sender.send(server.answer(request).into())?;
        }
    }
}
