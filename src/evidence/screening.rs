//! Keeps the proofs of a folder from having Rocq load a plugin, or touch a file outside the audit.
//!
//! Each command that could do so names its file in a string, and lusproof writes strings in only two places.

/// The first line of a Rocq file that has any other string outside comments, or a doubtful start of a comment.
pub fn suspect_line(text: &[u8]) -> Option<usize> {
    let (mut at, mut depth) = (0, 0);
    let line = |at: usize| 1 + text[..at].iter().filter(|&&byte| byte == b'\n').count();
    while at < text.len() {
        let (before, rest) = text.split_at(at);
        at += match rest {
            // After a symbol, Rocq may take the parenthesis for a part of that.
            [b'(', b'*', ..] if depth == 0 && before.last().is_some_and(|byte| !byte.is_ascii_whitespace()) => {
                return Some(line(at));
            }
            [b'(', b'*', ..] => {
                depth += 1;
                2
            }
            [b'*', b')', ..] if depth > 0 => {
                depth -= 1;
                2
            }
            // Rocq reads strings in comments too, and a comment cannot end inside one.
            [b'"', rest @ ..] => {
                let string = rest.split(|&byte| byte == b'"').next().unwrap_or_default();
                if depth == 0 && !is_harmless(before, string) {
                    return Some(line(at));
                }
                string.len() + 2
            }
            _ => 1,
        };
    }
    None
}

fn is_harmless(before: &[u8], string: &[u8]) -> bool {
    let sibling = string.strip_prefix(b"./").and_then(|name| name.strip_suffix(b".v"));
    before.ends_with(b"\nLoad ") && sibling.is_some_and(|stem| stem.iter().all(u8::is_ascii_alphanumeric))
        || before.ends_with(b" Set Warnings ")
}
