"""What stands between an address and its list, and how to get past it. `actions.discovery` tries what these suggest."""
