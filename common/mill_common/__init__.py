"""What the engine and the arena both need, and which knows nothing of mill games."""
