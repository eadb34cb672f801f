"""Works out what a click, form or redirect would request."""
