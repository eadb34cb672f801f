"""How a rule asks for its page."""
