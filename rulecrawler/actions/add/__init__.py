"""The work of `add` and of the picker."""
