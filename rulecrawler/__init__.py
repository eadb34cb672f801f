"""Follow list pages that have no feed. The Python modules are not a public interface: see docs/compatibility.md."""

__version__ = "2.0.0"
