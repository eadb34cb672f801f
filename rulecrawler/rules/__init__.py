"""The table of a rule's columns, a rule as plain data, and a compiled rule. Pure."""
