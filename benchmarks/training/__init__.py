"""Train the adapters that the presets ship. See docs/training.md."""
