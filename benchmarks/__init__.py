"""How fast the council is, through every way in. docs/speed.md explains the figures."""
