"""Coding agents as hosts. An idle hook loads this package, so heavy imports wait until there is a plan."""
