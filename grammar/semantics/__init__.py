"""What phrases mean, and how those meanings become networks."""
