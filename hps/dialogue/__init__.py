"""Holding a conversation: weighing readings, wording replies, and the turns that result."""
