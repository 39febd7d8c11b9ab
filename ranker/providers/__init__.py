"""The models and services that score blocks and answer typed questions."""
