//! A change to one file of a case. `docs/corpus.md` gives the keys.

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::events;
use super::files::{Entry, Files};

#[derive(Clone, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Edit {
    pub file: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub remove: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub folder: bool,
    pub link: Option<String>,
    pub write: Option<String>,
    /// Where the search for `find` starts.
    pub after: Option<String>,
    pub line: Option<usize>,
    pub find: Option<String>,
    pub replace: Option<String>,
    pub append: Option<String>,
    /// The `seq` of the event of a journal that `set`, `unset` or `remove` is about.
    pub event: Option<i64>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub add_event: Vec<toml::Table>,
    /// The file is a contract, and its new id takes the place of the old in every file.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub new_id: bool,
    /// JSON pointers to delete.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unset: Vec<String>,
    /// JSON pointers, each with its new value as JSON text.
    #[serde(skip_serializing_if = "toml::Table::is_empty")]
    pub set: toml::Table,
    /// How many bytes to keep.
    pub cut: Option<usize>,
    /// How long a line of spaces to put first, for a file too large to keep in a case.
    pub pad: Option<u32>,
    pub save_as: Option<Saving>,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Saving {
    #[serde(rename = "crlf")]
    Crlf,
    #[serde(rename = "bom")]
    Bom,
    #[serde(rename = "utf-16")]
    Utf16,
}

impl Edit {
    pub fn of(file: &str) -> Self {
        Self {
            file: file.to_owned(),
            ..Self::default()
        }
    }

    pub fn setting(file: &str, pointer: &str, value: &Value) -> Self {
        Self {
            set: toml::Table::from_iter([(pointer.to_owned(), value.to_string().into())]),
            ..Self::of(file)
        }
    }

    pub fn unsetting(file: &str, pointer: &str) -> Self {
        Self {
            unset: vec![pointer.to_owned()],
            ..Self::of(file)
        }
    }

    pub fn writing(file: &str, text: &str) -> Self {
        Self {
            write: Some(text.to_owned()),
            ..Self::of(file)
        }
    }

    pub fn appending(file: &str, text: &str) -> Self {
        Self {
            append: Some(text.to_owned()),
            ..Self::of(file)
        }
    }

    pub fn cutting(file: &str, bytes_kept: usize) -> Self {
        Self {
            cut: Some(bytes_kept),
            ..Self::of(file)
        }
    }

    pub fn removing(file: &str) -> Self {
        Self {
            remove: true,
            ..Self::of(file)
        }
    }

    /// An edit that changes nothing is refused: its case would not test what it says.
    pub fn apply(&self, files: &mut Files) -> Result<()> {
        let name = &self.file;
        if self.remove && self.event.is_none() {
            return files.remove(name);
        }
        let entry = self.entry(files)?;
        if files.entries.get(name) == Some(&entry) {
            bail!("the edit of `{name}` changes nothing");
        }
        let id = |files: &Files| {
            events::contract_id(files, name).with_context(|| format!("`{name}` is not a contract"))
        };
        let old_id = self.new_id.then(|| id(files)).transpose()?;
        files.entries.insert(name.clone(), entry);
        if let Some(old_id) = old_id {
            files.replace_everywhere(&old_id, &id(files)?);
        }
        Ok(())
    }

    fn entry(&self, files: &Files) -> Result<Entry> {
        let name = &self.file;
        if self.folder {
            return Ok(Entry::Folder);
        }
        if let Some(target) = &self.link {
            return Ok(Entry::Link(target.clone()));
        }
        let Some(text) = self.write.as_deref().or(files.text(name)) else {
            bail!("there is no text file `{name}` to edit");
        };
        let edited = self
            .edited(text.to_owned())
            .with_context(|| format!("cannot edit `{name}`"))?;
        Ok(Entry::File(self.saved(edited)))
    }

    fn edited(&self, mut text: String) -> Result<String> {
        if let Some(find) = &self.find {
            let start = self.position_of(find, &text)?;
            let replacement = self.replace.as_ref().context("`find` needs `replace`")?;
            text.replace_range(start..start + find.len(), replacement);
        }
        if let Some(appended) = &self.append {
            text.push_str(appended);
        }
        if let Some(length) = self.pad {
            text = format!("{}\n{text}", " ".repeat(length as usize));
        }
        if let Some(seq) = self.event {
            let change = |event| (!self.remove).then(|| self.edited_json(event)).transpose();
            text = events::edit(&text, seq, change)?;
        } else if !self.set.is_empty() || !self.unset.is_empty() {
            let document = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
            text = format!("{:#}\n", self.edited_json(document)?);
        }
        for fields in &self.add_event {
            text = events::add(&text, fields)?;
        }
        Ok(text)
    }

    fn position_of(&self, find: &str, text: &str) -> Result<usize> {
        let search = |words: &str, from: usize| match text[from..].find(words) {
            Some(offset) => Ok(from + offset),
            None => bail!("it does not hold {words:?}"),
        };
        let lines_skipped = self.line.unwrap_or(1).saturating_sub(1);
        let skipped = text.split_inclusive('\n').take(lines_skipped);
        let mut from = skipped.map(str::len).sum();
        if let Some(anchor) = &self.after {
            from = search(anchor, from)? + anchor.len();
        }
        search(find, from)
    }

    fn edited_json(&self, mut document: Value) -> Result<Value> {
        for pointer in &self.unset {
            unset(&mut document, pointer).with_context(|| format!("there is no {pointer}"))?;
        }
        for (pointer, value) in &self.set {
            let Some(Ok(value)) = value.as_str().map(serde_json::from_str) else {
                bail!("the value of {pointer} must be JSON in a string, such as '\"pending\"'");
            };
            set(&mut document, pointer, value).with_context(|| format!("there is no {pointer}"))?;
        }
        Ok(document)
    }

    fn saved(&self, text: String) -> Vec<u8> {
        let with_mark = |text: &str| format!("\u{feff}{}", text.trim_start_matches('\u{feff}'));
        let mut bytes = match self.save_as {
            None => text.into_bytes(),
            Some(Saving::Crlf) => text
                .replace("\r\n", "\n")
                .replace('\n', "\r\n")
                .into_bytes(),
            Some(Saving::Bom) => with_mark(&text).into_bytes(),
            Some(Saving::Utf16) => with_mark(&text)
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
        };
        if let Some(length) = self.cut {
            bytes.truncate(length);
        }
        bytes
    }
}

/// Sets the value at a JSON pointer. The step `-` appends to an array. `None` if there is no such place.
fn set(document: &mut Value, pointer: &str, value: Value) -> Option<()> {
    match parent_of(document, pointer)? {
        (Value::Object(members), key) => {
            members.insert(key.to_owned(), value);
        }
        (Value::Array(items), "-") => items.push(value),
        (Value::Array(items), step) => {
            let index: usize = step.parse().ok()?;
            *items.get_mut(index)? = value;
        }
        _ => return None,
    }
    Some(())
}

/// Takes out the value at a JSON pointer.
pub fn unset(document: &mut Value, pointer: &str) -> Option<Value> {
    match parent_of(document, pointer)? {
        (Value::Object(members), key) => members.shift_remove(key),
        (Value::Array(items), step) => {
            let index = step.parse().ok().filter(|index| *index < items.len())?;
            Some(items.remove(index))
        }
        _ => None,
    }
}

/// The value that a pointer's last step is taken in, and that step.
fn parent_of<'a>(document: &'a mut Value, pointer: &'a str) -> Option<(&'a mut Value, &'a str)> {
    let (parent, step) = pointer.rsplit_once('/')?;
    Some((document.pointer_mut(parent)?, step))
}

/// The edits as `case.toml` has them.
pub fn to_toml(edits: &[Edit]) -> Result<String> {
    let mut text = String::new();
    for edit in edits {
        text.push_str("\n[[edit]]\n");
        text.push_str(&toml::to_string(edit)?.replace("\n[set]\n", "\n[edit.set]\n"));
    }
    Ok(text)
}
