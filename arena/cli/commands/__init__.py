"""A module for each command or family of commands. Heavy imports wait until one runs."""
