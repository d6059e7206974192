"""The Multi-Granularity Semantic Collaborative Reasoning Network. Equations are numbered as in
its paper."""
