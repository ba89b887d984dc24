"""What differs between desktop systems: one module for each, with the same functions."""
