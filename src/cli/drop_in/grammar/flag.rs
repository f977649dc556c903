//! The shape of these command lines: flags with one dash, each followed by its values.

use std::any::type_name;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, Error, Result, anyhow, bail, ensure};

use crate::chess::Seconds;

#[derive(Clone, Debug, PartialEq)]
pub struct Flag {
    /// The name includes the dash.
    pub name: String,
    pub values: Vec<String>,
}

/// One word after a flag, as `key=text`. For a flag that takes a single value, the key is empty.
#[derive(Clone, Copy)]
pub struct KeyValue<'a> {
    pub key: &'a str,
    pub text: &'a str,
}

impl Flag {
    pub fn split(words: &[String]) -> Result<Vec<Self>> {
        let mut flags: Vec<Self> = Vec::new();
        for word in words {
            let is_flag = word.strip_prefix('-').is_some_and(|rest| !rest.starts_with(|it: char| it.is_ascii_digit()));
            match flags.last_mut() {
                _ if is_flag => flags.push(Self { name: word.clone(), values: Vec::new() }),
                Some(flag) => flag.values.push(word.clone()),
                None => bail!("`{word}` is not a flag; -help lists them"),
            }
        }
        Ok(flags)
    }

    pub fn words(&self) -> impl Iterator<Item = String> {
        [&self.name].into_iter().chain(&self.values).cloned()
    }

    /// Reads a flag that takes no value, and so is always true.
    pub fn switch(&self) -> Result<bool> {
        ensure!(self.values.is_empty(), "it takes no value, but got `{}`", self.values.join(" "));
        Ok(true)
    }

    pub fn value(&self) -> Result<KeyValue<'_>> {
        match self.values.as_slice() {
            [text] => Ok(KeyValue { key: "", text }),
            values => bail!("it takes one value, but got {}", values.len()),
        }
    }

    /// Reads a flag that has only this key.
    pub fn single_key(&self, key: &str) -> Result<KeyValue<'_>> {
        let value = KeyValue::of(self.value()?.text);
        if value.key == key { Ok(value) } else { Err(value.unknown()) }
    }

    pub fn optional_value(&self) -> Result<Option<KeyValue<'_>>> {
        (!self.values.is_empty()).then(|| self.value()).transpose()
    }

    /// Gives `read` each `key=value`, and names that word in its error.
    pub fn read_keys(&self, mut read: impl FnMut(KeyValue) -> Result<()>) -> Result<()> {
        self.values.iter().try_for_each(|word| read(KeyValue::of(word)).with_context(|| format!("`{word}`")))
    }
}

impl<'a> KeyValue<'a> {
    /// Splits the word at its first `=`. A word without one is a key with empty text.
    pub fn of(word: &'a str) -> Self {
        let (key, text) = word.split_once('=').unwrap_or((word, ""));
        Self { key, text }
    }

    pub fn number<T: FromStr>(self) -> Result<T> {
        let kind = match type_name::<T>().as_bytes()[0] {
            b'f' => "a number",
            b'u' => "a whole number from 0 up",
            _ => "a whole number",
        };
        self.text.parse().map_err(|_| anyhow!("`{}` is not {kind}, or is too large", self.text))
    }

    pub fn positive(self) -> Result<u32> {
        Some(self.number()?).filter(|&number| number > 0).context("it must be at least 1")
    }

    pub fn millis(self) -> Result<Seconds> {
        Ok(Seconds(Duration::from_millis(self.number::<u32>()?.into())))
    }

    pub fn non_empty<T: From<&'a str>>(self) -> Result<T> {
        ensure!(!self.text.is_empty(), "it needs a value");
        Ok(self.text.into())
    }

    pub fn boolean(self) -> Result<bool> {
        self.choice(&[("true", true), ("false", false)])
    }

    pub fn choice<T: Copy>(self, choices: &[(&str, T)]) -> Result<T> {
        let found = choices.iter().find(|(name, _)| *name == self.text).map(|&(_, choice)| choice);
        found.with_context(|| {
            let names: Vec<_> = choices.iter().map(|&(name, _)| name).collect();
            format!("`{}` is not supported; choose from {}", self.text, names.join(", "))
        })
    }

    pub fn unknown(self) -> Error {
        anyhow!("there is no key `{}` here; -help lists the keys", self.key)
    }
}

/// Assigns in an expression that has the type of a parsing step.
pub fn set<T>(place: &mut T, value: T) -> Result<()> {
    *place = value;
    Ok(())
}
