"""The expressions that users write: selectors and Java regexes. Pure."""
