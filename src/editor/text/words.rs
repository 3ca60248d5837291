//! Splitting text into words, and putting words together.

use crate::document::Document;
use crate::error::{Error, Result, bail, ensure};

#[derive(Debug, Clone)]
pub(in crate::editor) struct Token {
    pub text: String,
    /// Then it is a name, whatever it spells.
    pub is_quoted: bool,
    /// What was typed between the quotes, if that has escapes which Sinew never writes. In a path they are folders.
    pub literal: Option<String>,
}

impl Token {
    /// Whether it is this keyword, in any letter case.
    pub fn is(&self, keyword: &str) -> bool {
        self.text.eq_ignore_ascii_case(keyword)
    }
}

/// Each statement's first line and its words. A statement goes on while a `[` is open.
pub(in crate::editor) fn statements(text: &str) -> impl Iterator<Item = Result<(usize, Vec<Token>)>> {
    let mut lines = text.lines().zip(1..);
    std::iter::from_fn(move || {
        let (mut words, mut first) = (Vec::<Token>::new(), 0);
        let mut depth = 0i64;
        while words.is_empty() || depth > 0 {
            let Some((line, number)) = lines.next() else {
                return (depth > 0).then(|| Err(Error::new("a [ is never closed").at(format!("line {first}"))));
            };
            first = if words.is_empty() { number } else { first };
            let new = match split(line) {
                Ok(new) => new,
                Err(error) => return Some(Err(error.at(format!("line {number}")))),
            };
            let bare = new.iter().filter(|word| !word.is_quoted);
            depth += bare.map(|word| i64::from(word.text == "[") - i64::from(word.text == "]")).sum::<i64>();
            words.extend(new);
        }
        Some(Ok((first, words)))
    })
}

fn split(line: &str) -> Result<Vec<Token>> {
    let (mut words, mut rest) = (Vec::<Token>::new(), line.trim_start());
    while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
        let (text, length) = match first {
            '"' => quoted(rest)?,
            // Word processors curl the quotes.
            '“' | '\'' => match rest[first.len_utf8()..].split_once(if first == '“' { '”' } else { '\'' }) {
                Some((name, after)) => (name.to_owned(), rest.len() - after.len()),
                None => bail!("a quote is never closed"),
            },
            _ => {
                let length =
                    rest.find(|c: char| c.is_whitespace() || c == '[' || c == ']').unwrap_or(rest.len()).max(1);
                (rest[..length].to_owned(), length)
            }
        };
        let typed = (first == '"').then(|| &rest[1..length - 1]);
        let literal = typed.filter(|typed| text.chars().any(char::is_control) && !typed.contains("\\u00"));
        rest = rest[length..].trim_start();
        match words.last_mut() {
            // People put a space after each comma of a place.
            Some(last) if !last.is_quoted && last.text.ends_with(',') => last.text.push_str(&text),
            _ => words.push(Token {
                text,
                is_quoted: matches!(first, '"' | '“' | '\''),
                literal: literal.map(String::from),
            }),
        }
    }
    Ok(words)
}

/// A JSON string and its length. One that is not, such as a Windows path, is taken as it is typed.
fn quoted(text: &str) -> Result<(String, usize)> {
    let mut stream = serde_json::Deserializer::from_str(text).into_iter::<String>();
    match (stream.next(), text[1..].find('"')) {
        (Some(Ok(name)), _) => Ok((name, stream.byte_offset())),
        (_, Some(end)) => Ok((text[1..=end].to_owned(), end + 2)),
        _ => bail!("a quote is never closed"),
    }
}

/// A statement with a list, with each `words` of that list on a line of their own.
pub(in crate::editor) fn unfold(line: &str, words: usize) -> String {
    let (mut text, mut depth, mut count) = (String::new(), 0, 0);
    for word in split(line).unwrap_or_default() {
        let bracket = |bracket: &str| !word.is_quoted && word.text == bracket;
        let gap = match depth {
            1 if bracket("]") => "\n",
            1 if count % words == 0 => "\n  ",
            _ if text.is_empty() => "",
            _ => " ",
        };
        count += usize::from(depth == 1);
        depth += i32::from(bracket("[")) - i32::from(bracket("]"));
        text += gap;
        text += &if word.is_quoted { quote(&word.text) } else { word.text };
    }
    text + "\n"
}

/// With every character that could end the line or steer a terminal spelled out.
pub(in crate::editor) fn quote(name: &str) -> String {
    let spelled = |c: char| match c {
        '"' | '\\' => format!("\\{c}"),
        _ if crate::error::plain(&c.to_string()).chars().count() > 1 => format!("\\u{:04x}", u32::from(c)),
        _ => c.to_string(),
    };
    format!("\"{}\"", name.chars().map(spelled).collect::<String>())
}

/// A value that is written as words, and read back the same. Joints and clips are those of the
/// document that the command is about to be applied to.
pub(in crate::editor) trait Word: Sized {
    fn write(&self, out: &mut Writer);
    fn read(from: &mut Reader) -> Result<Self>;

    /// Refuses a joint or a clip that `document` does not have, wherever the value came from.
    fn check(&self, _document: &Document) -> Result<()> {
        Ok(())
    }
}

pub(in crate::editor) struct Writer<'a> {
    pub document: &'a Document,
    pub text: String,
}

impl Writer<'_> {
    pub fn word(&mut self, word: impl std::fmt::Display) {
        self.text += &format!("{}{word}", if self.text.is_empty() { "" } else { " " });
    }
}

pub(in crate::editor) fn line_of(value: &impl Word, document: &Document) -> String {
    let mut out = Writer { document, text: String::new() };
    value.write(&mut out);
    out.text
}

pub(in crate::editor) struct Reader<'a> {
    pub document: &'a Document,
    words: &'a [Token],
}

impl<'a> Reader<'a> {
    pub fn whole<T: Word>(words: &'a [Token], document: &'a Document) -> Result<T> {
        let mut reader = Self { document, words };
        let value = T::read(&mut reader)?;
        ensure!(reader.is_done(), "\"{}\" is one word too many; a name with spaces needs quotes", reader.words[0].text);
        Ok(value)
    }

    pub fn is_done(&self) -> bool {
        self.words.is_empty()
    }

    pub fn next(&mut self, what: &str) -> Result<&'a Token> {
        self.words.split_off_first().ok_or_else(|| Error::new(format!("{what} is missing")))
    }

    pub fn peek(&self) -> &'a str {
        self.words.first().map_or("", |word| &word.text)
    }

    /// Takes the next word if it is `bare`, and not in quotes.
    pub fn take(&mut self, bare: &str) -> bool {
        let is_next = self.words.first().is_some_and(|word| !word.is_quoted && word.text.eq_ignore_ascii_case(bare));
        self.words = &self.words[usize::from(is_next)..];
        is_next
    }
}
