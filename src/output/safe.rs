//! Keeps a plan's text from becoming anything but text: a terminal escape, a workflow command, or markup.

use std::io::{self, Write};

use serde::Serialize;

/// The runners of GitHub and Azure Pipelines obey these before a `[` anywhere in a line, whatever format is printed.
const COMMANDS: [&str; 2] = ["##", "##vso"];

/// A character that moves the cursor, ends a line, reorders text or has no place in XML.
fn is_active(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// The same number of characters, none of them active.
pub fn inert(text: &str) -> String {
    let visible = |character| match character {
        '\t' | '\n' | '\r' => ' ',
        _ if is_active(character) => char::REPLACEMENT_CHARACTER,
        _ => character,
    };
    text.chars().map(visible).collect()
}

/// Text for a terminal or a log, which may start a line.
pub fn plain(text: &str) -> String {
    let text = without_commands(&inert(text));
    if text.trim_start().starts_with("::") {
        text.replacen("::", ": :", 1)
    } else {
        text
    }
}

/// A line of a diff. It keeps its tabs and its CR, so that the diff of an ordinary file applies.
pub fn diff_line(line: &str) -> String {
    let (words, end) = line
        .strip_suffix('\r')
        .map_or((line, ""), |words| (words, "\r"));
    let cells: Vec<String> = words.split('\t').map(plain).collect();
    cells.join("\t") + end
}

/// For lines that were put together from inert pieces.
pub fn without_commands(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for part in text.split_inclusive('[') {
        match part
            .strip_suffix('[')
            .filter(|before| opens_a_command(before))
        {
            Some(before) => safe.extend([before, " ["]),
            None => safe.push_str(part),
        }
    }
    safe
}

fn opens_a_command(before_a_bracket: &str) -> bool {
    COMMANDS
        .iter()
        .any(|command| before_a_bracket.ends_with(command))
}

pub fn xml(text: &str) -> String {
    plain(text)
        .replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}

pub fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in plain(text).chars() {
        let after_www = character == '.'
            && escaped
                .get(escaped.len().saturating_sub(3)..)
                .is_some_and(|end| end.eq_ignore_ascii_case("www"));
        if after_www || "\\`*_{}[]<>#|~&$!:".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
        // A word joiner keeps `@name` from being a mention or an address.
        if character == '@' {
            escaped.push('\u{2060}');
        }
    }
    escaped
}

/// Pretty JSON that parses to the same value, with nothing active in its strings.
pub fn json(value: &impl Serialize, out: &mut dyn Write) -> io::Result<()> {
    value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut *out,
        Escaping(Default::default()),
    ))?;
    writeln!(out)
}

struct Escaping<'a>(serde_json::ser::PrettyFormatter<'a>);

macro_rules! delegate {
    ($($method:ident($($argument:ident: $ty:ty)?);)*) => {$(
        fn $method<W: ?Sized + Write>(&mut self, out: &mut W $(, $argument: $ty)?) -> io::Result<()> {
            self.0.$method(out $(, $argument)?)
        }
    )*};
}

impl serde_json::ser::Formatter for Escaping<'_> {
    delegate! {
        begin_array(); end_array(); begin_array_value(first: bool); end_array_value();
        begin_object(); end_object(); begin_object_key(first: bool); begin_object_value(); end_object_value();
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        fragment: &str,
    ) -> io::Result<()> {
        let mut written = 0;
        for (at, character) in fragment.char_indices() {
            if is_active(character) || (character == '[' && opens_a_command(&fragment[..at])) {
                write!(
                    out,
                    "{}\\u{:04x}",
                    &fragment[written..at],
                    u32::from(character)
                )?;
                written = at + character.len_utf8();
            }
        }
        out.write_all(&fragment.as_bytes()[written..])
    }
}
