"""Rules, their runs and their health."""
