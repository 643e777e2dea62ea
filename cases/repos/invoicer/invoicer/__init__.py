"""An invoicing API."""
