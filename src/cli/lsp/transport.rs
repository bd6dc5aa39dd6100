//! The protocol's messages on standard input and output.

use std::io::{self, ErrorKind};
use std::thread::{self, JoinHandle};

use lsp_server::{Connection, Message};

use crate::cli::writing::print_aside;

/// `Connection::stdio` would give up at the first message that is not valid, such as one with half a surrogate pair.
/// The thread ends once the connection is dropped and all that was sent has been written.
pub fn open() -> io::Result<(Connection, JoinHandle<io::Result<()>>)> {
    let (ours, Connection { sender, receiver }) = Connection::memory();
    thread::Builder::new().spawn(move || {
        loop {
            match Message::read(&mut io::stdin().lock()) {
                Ok(Some(message)) => _ = sender.send(message),
                Err(error) if error.kind() == ErrorKind::InvalidData => {
                    print_aside("plancheck skipped a message that is not valid JSON-RPC.");
                }
                Ok(None) | Err(_) => return,
            }
        }
    })?;
    let writer = thread::Builder::new().spawn(move || {
        let mut messages = receiver.into_iter();
        messages.try_for_each(|message| message.write(&mut io::stdout().lock()))
    })?;
    Ok((ours, writer))
}
