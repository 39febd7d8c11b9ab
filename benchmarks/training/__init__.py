"""Train the adapters that the presets ship. See docs/quality.md."""
