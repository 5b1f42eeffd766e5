//! Taking apart a cell that writes several things. See [`Notation`](crate::Notation).

/// Follows brackets and quotes through a text.
#[derive(Default)]
struct Nesting {
    depth: isize,
    is_quoted: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Takes a letter, and says whether the text is then outside all brackets and quotes.
    fn is_outside_after(&mut self, letter: char) -> bool {
        match letter {
            _ if std::mem::take(&mut self.is_escaped) => {}
            '\\' => self.is_escaped = self.is_quoted,
            '"' => self.is_quoted = !self.is_quoted,
            '(' | '{' | '[' if !self.is_quoted => self.depth += 1,
            ')' | '}' | ']' if !self.is_quoted => self.depth -= 1,
            _ => {}
        }
        self.depth <= 0 && !self.is_quoted
    }
}

/// The items of `5,3,1`, `(4,9) (5,6)` or `a "b c"`: what commas and spaces separate outside brackets
/// and quotes.
pub fn split_items(list: &str) -> impl Iterator<Item = &str> {
    let mut nesting = Nesting::default();
    let is_separator =
        move |letter| nesting.is_outside_after(letter) && matches!(letter, ',' | ' ');
    list.split(is_separator).filter(|item| !item.is_empty())
}

/// The inside of `{1,2}`, but not of `{1} {2}`.
pub fn inside_brackets(text: &str) -> Option<&str> {
    let inside = [('{', '}'), ('(', ')'), ('[', ']')]
        .into_iter()
        .find_map(|(a, b)| text.strip_prefix(a)?.strip_suffix(b))?;
    let mut nesting = Nesting::default();
    (text.find(|letter| nesting.is_outside_after(letter)) == Some(text.len() - 1)).then_some(inside)
}

/// The name that a word spells.
pub fn unquoted(word: &str) -> String {
    let Some(inside) = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')) else {
        return word.to_owned();
    };
    let (mut name, mut characters) = (String::new(), inside.chars().peekable());
    while let Some(character) = characters.next() {
        let escapes = |&next: &char| matches!((character, next), ('\\', '\\') | ('\\' | '"', '"'));
        name.push(characters.next_if(escapes).unwrap_or(character));
    }
    name
}
