//! The password in `scheme://user:password@host`.

use super::{randomness::is_placeholder, scan::Secret};

pub(super) fn password(text: &[u8], colon: usize) -> Option<Secret> {
    let slashes = [&b"://"[..], b":\\/\\/"].into_iter().find(|slashes| text[colon..].starts_with(slashes))?;
    let start = colon + slashes.len();
    let length = text[start..].iter().take(2048).take_while(|&&byte| byte > b' ' && !b"\"`<>".contains(&byte)).count();
    let url = &text[start..start + length];
    let user = url.iter().position(|byte| b":/?#[,\\'".contains(byte)).filter(|&end| url[end] == b':')?;
    let rest = &url[user + 1..];
    let ends_authority = |byte: &u8| b"/?#,;'\\)".contains(byte);
    // Passwords are often not escaped. One may hold `/` or `#` unless it could be a port, and `@` up to the last.
    let first_at = memchr::memchr(b'@', rest)?;
    if let Some(end) = rest[..first_at].iter().position(ends_authority) {
        let is_port = rest[..end].iter().all(u8::is_ascii_digit) && (end > 0 || rest[0] == b'/')
            || is_placeholder(&rest[..end]) && end > 1;
        if is_port || rest[..first_at].contains(&b':') || rest[..end] == *b"port" {
            return None;
        }
    }
    let host = rest[first_at..].iter().position(ends_authority).map_or(rest.len(), |end| first_at + end);
    let password = &rest[..memchr::memrchr(b'@', &rest[..host])?];
    let start = start + user + 1;
    (!password.is_empty() && !is_placeholder(password))
        .then(|| Secret { range: start..start + password.len(), kind: "password" })
}
