use ziggurat_mcp::http::{Access, AccessError};

/// Only judges the address. Nothing is bound.
fn refusal(address: &str, token: Option<&str>) -> Option<AccessError> {
    Access::new(address.parse().unwrap(), token).err()
}

#[test]
fn any_address_but_loopback_needs_a_token() {
    for address in ["127.0.0.1:1", "127.8.0.1:1", "[::1]:1", "[::ffff:127.0.0.1]:1"] {
        assert_eq!(refusal(address, None), None, "{address}");
    }
    for address in ["0.0.0.0:1", "[::]:1", "192.0.2.1:1", "[::ffff:192.0.2.1]:1"] {
        assert_eq!(refusal(address, None), Some(AccessError::TokenRequired), "{address}");
        assert_eq!(refusal(address, Some("0123456789abcdef\r\n")), None, "{address}");
    }
}

#[test]
fn a_weak_token_is_refused_even_on_loopback() {
    for token in ["", "\n", "0123456789abcde", "01234567 89abcdef", "01234567\n89abcdef"] {
        assert_eq!(refusal("127.0.0.1:1", Some(token)), Some(AccessError::TokenWeak), "{token:?}");
    }
}
