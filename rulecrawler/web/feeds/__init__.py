"""Atom, RSS, JSON Feed and iCalendar."""
