//! A change to one file of a case. `docs/corpus.md` gives the keys.

use anyhow::{Context, Result, bail};
use serde::{Deserialize, Serialize};
use serde_json::Value;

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
    /// JSON pointers to delete.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unset: Vec<String>,
    /// JSON pointers, each with its new value as JSON text.
    #[serde(skip_serializing_if = "toml::Table::is_empty")]
    pub set: toml::Table,
    /// How many bytes to keep.
    pub cut: Option<usize>,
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

    pub fn on_line(file: &str, line: usize, find: &str, replace: &str) -> Self {
        Self {
            line: Some(line),
            find: Some(find.to_owned()),
            replace: Some(replace.to_owned()),
            ..Self::of(file)
        }
    }

    /// An edit that changes nothing is refused: its case would not test what it says.
    pub fn apply(&self, files: &mut Files) -> Result<()> {
        let name = &self.file;
        let entry = if self.remove {
            let count = files.entries.len();
            files
                .entries
                .retain(|other, _| !crate::engine::rules::covers(name, other));
            return if files.entries.len() < count {
                Ok(())
            } else {
                bail!("there is no `{name}` to remove")
            };
        } else if self.folder {
            Entry::Folder
        } else if let Some(target) = &self.link {
            Entry::Link(target.clone())
        } else {
            let text = self
                .write
                .as_deref()
                .or(files.text(name))
                .with_context(|| format!("there is no text file `{name}` to edit"))?;
            Entry::File(
                self.saved(
                    self.edited(text.to_owned())
                        .with_context(|| format!("cannot edit `{name}`"))?,
                ),
            )
        };
        if files.entries.insert(name.clone(), entry.clone()) == Some(entry) {
            bail!("the edit of `{name}` changes nothing");
        }
        Ok(())
    }

    fn edited(&self, mut text: String) -> Result<String> {
        if let Some(find) = &self.find {
            let mut from = text
                .split_inclusive('\n')
                .take(self.line.unwrap_or(1).saturating_sub(1))
                .map(str::len)
                .sum();
            for anchor in self.after.iter() {
                from += text[from..]
                    .find(anchor)
                    .with_context(|| format!("it does not hold {anchor:?}"))?
                    + anchor.len();
            }
            let start = from
                + text[from..]
                    .find(find)
                    .with_context(|| format!("it does not hold {find:?}"))?;
            text.replace_range(
                start..start + find.len(),
                self.replace.as_deref().context("`find` needs `replace`")?,
            );
        }
        text.push_str(self.append.as_deref().unwrap_or_default());
        if !self.set.is_empty() || !self.unset.is_empty() {
            let mut document: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))?;
            self.unset
                .iter()
                .try_for_each(|pointer| put(&mut document, pointer, None))?;
            for (pointer, value) in &self.set {
                let value = value
                    .as_str()
                    .and_then(|json| serde_json::from_str(json).ok());
                put(
                    &mut document,
                    pointer,
                    Some(value.with_context(|| {
                        format!(
                            "the value of {pointer} must be JSON in a string, such as '\"pending\"'"
                        )
                    })?),
                )?;
            }
            text = format!("{document:#}\n");
        }
        Ok(text)
    }

    fn saved(&self, text: String) -> Vec<u8> {
        let mut bytes = match self.save_as {
            None => text.into_bytes(),
            Some(Saving::Crlf) => text
                .replace("\r\n", "\n")
                .replace('\n', "\r\n")
                .into_bytes(),
            Some(Saving::Bom) => {
                format!("\u{feff}{}", text.trim_start_matches('\u{feff}')).into_bytes()
            }
            Some(Saving::Utf16) => format!("\u{feff}{}", text.trim_start_matches('\u{feff}'))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
        };
        bytes.truncate(self.cut.unwrap_or(usize::MAX));
        bytes
    }
}

/// Sets or deletes the value at a JSON pointer. The step `-` appends to an array.
pub fn put(document: &mut Value, pointer: &str, value: Option<Value>) -> Result<()> {
    let missing = || format!("there is no {pointer}");
    let (parent, step) = pointer.rsplit_once('/').with_context(missing)?;
    match (
        document.pointer_mut(parent).with_context(missing)?,
        value,
        step.parse::<usize>(),
    ) {
        (Value::Object(members), Some(value), _) => _ = members.insert(step.to_owned(), value),
        (Value::Object(members), None, _) => {
            _ = members.shift_remove(step).with_context(missing)?
        }
        (Value::Array(items), Some(value), _) if step == "-" => items.push(value),
        (Value::Array(items), Some(value), Ok(index)) if index < items.len() => {
            items[index] = value
        }
        (Value::Array(items), None, Ok(index)) if index < items.len() => _ = items.remove(index),
        _ => bail!(missing()),
    }
    Ok(())
}

/// The edits as `case.toml` has them.
pub fn to_toml(edits: &[Edit]) -> Result<String> {
    edits
        .iter()
        .map(|edit| {
            Ok(format!(
                "\n[[edit]]\n{}",
                toml::to_string(edit)?.replace("\n[set]\n", "\n[edit.set]\n")
            ))
        })
        .collect()
}
