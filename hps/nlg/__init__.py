"""Natural language generation: referring expressions, replies and explanations."""
