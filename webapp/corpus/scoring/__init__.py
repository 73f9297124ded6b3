"""The engine's models on stored documents: scores, their evidence, and refits."""
